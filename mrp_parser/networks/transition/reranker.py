"""The head that judges constituents, for `mrp_parser.decoders.transition.reranking`.

It learns from the gold graphs alone, so training needs no search.
"""

from collections.abc import Mapping, Sequence

import torch
from allennlp.common import FromParams
from torch import Tensor, nn

from mrp_parser.decoders.transition.reranking import ConstituentQuery, known_constituents
from mrp_parser.decoders.transition.system import TransitionSystem
from mrp_parser.errors import MrpParserError
from mrp_parser.frameworks.framework import Framework, TreeFramework
from mrp_parser.graphs.skeleton import Skeleton
from mrp_parser.networks.growth import Growing, Rows
from mrp_parser.networks.tensors import Words, on_device

_WIDTHS, _DISTANCES = 12, 8  # that are told apart
_ROLE_DIM = 64
_PRIOR = -5.0  # in log-odds: few spans are constituents
# Only spans up to this width serve as negative examples, or their number would be quadratic.
_WIDEST_NEGATIVE = 64
_POINTER_LOSS = 0.5


class Reranker(nn.Module, FromParams, Growing):
    """
    # Parameters

    hidden_dim, dropout : the hidden layers.
    weight : of its scores, beside the log-probability of a parse's actions.
    """

    def __init__(
        self,
        input_dim: int,
        framework: Framework,
        system: TransitionSystem,
        hidden_dim: int = 256,
        dropout: float = 0.2,
        weight: float = 0.5,
    ) -> None:
        super().__init__()
        if not isinstance(framework, TreeFramework):
            raise MrpParserError(f"a reranker needs constituents, and {framework.name} has none")
        self._framework = framework
        self._roles = system.roles
        self.weight = weight

        def hidden() -> nn.Module:
            return nn.Sequential(nn.ReLU(), nn.Dropout(dropout))

        # For a span's first and for its last word, a summand and a factor.
        self.firsts, self.lasts = (nn.Linear(input_dim, 2 * hidden_dim) for _ in range(2))
        self.widths = nn.Embedding(_WIDTHS, hidden_dim)
        nn.init.normal_(self.widths.weight, std=0.1)
        self.span = nn.Sequential(nn.LayerNorm(hidden_dim), hidden())
        self.role_scores = nn.Linear(hidden_dim, len(system.roles))
        nn.init.constant_(self.role_scores.bias, _PRIOR)

        self.roles = nn.Embedding(len(system.roles), _ROLE_DIM)
        self.keys = nn.Sequential(nn.Linear(input_dim, 2 * hidden_dim), hidden())
        self.queries = nn.Sequential(
            nn.Linear(2 * input_dim + _ROLE_DIM, 2 * hidden_dim),
            hidden(),
            nn.Linear(2 * hidden_dim, 2 * (hidden_dim + _DISTANCES)),
        )

    def forward(self, sentences: Sequence[Tensor], query: ConstituentQuery) -> list[Tensor]:
        """`sentences` has the word vectors of each sentence of the batch."""
        words = sentences[query.sentence]
        first, last, role, *parent = (on_device(column, words.device) for column in query[1:])
        log_odds = self._log_odds(words, first, last).gather(1, role.unsqueeze(1)).squeeze(1)
        return [log_odds, self._point(words, first, last, role, *parent)]

    def loss(self, words: Words, golds: Sequence[Skeleton]) -> Tensor:
        """Summed over the sentences."""
        return torch.stack(list(map(self._loss, words.vectors.split(words.lengths), golds))).sum()

    def rows(self) -> Mapping[nn.Module, Rows]:
        return {self.roles: Rows.alike(self._roles), self.role_scores: Rows.alike(self._roles)}

    # From here on, `words` are one sentence's: (tokens, input_dim).

    def _loss(self, words: Tensor, skeleton: Skeleton) -> Tensor:
        if not (gold := known_constituents(skeleton, self._framework, self._roles)):
            return words.new_zeros(())
        query = ConstituentQuery.of(0, gold, self._roles)
        first, last, role, *parent = (on_device(column, words.device) for column in query[1:])
        # A span is numbered first * length + last.
        length, wanted = len(words), first * len(words) + last
        starts = torch.arange(length, device=words.device).unsqueeze(1)
        ends = starts + torch.arange(_WIDEST_NEGATIVE, device=words.device)
        narrow = (starts * length + ends)[ends < length]
        spans, rows = torch.cat([wanted, narrow]).unique(return_inverse=True)
        scores = self._log_odds(words, spans // length, spans % length)
        targets = torch.zeros_like(scores)
        targets[rows[: len(gold)], role] = 1
        loss = nn.functional.binary_cross_entropy_with_logits(scores, targets, reduction="sum")
        return loss - _POINTER_LOSS * self._point(words, first, last, role, *parent).sum()

    def _log_odds(self, words: Tensor, first: Tensor, last: Tensor) -> Tensor:
        """That a span is a constituent with a role: (spans, roles)."""
        left, left_factor = self.firsts(words).index_select(0, first).chunk(2, dim=1)
        right, right_factor = self.lasts(words).index_select(0, last).chunk(2, dim=1)
        width = self.widths((last - first).clamp(max=_WIDTHS - 1))
        scores: Tensor = self.role_scores(
            self.span(left + right + left_factor * right_factor + width)
        )
        return scores

    def _point(
        self, words: Tensor, first: Tensor, last: Tensor, role: Tensor, start: Tensor, end: Tensor
    ) -> Tensor:
        """The log-probability that each constituent's parent reaches from `start` to `end`."""
        ends = words.index_select(0, first), words.index_select(0, last)
        queries = self.queries(torch.cat([*ends, self.roles(role)], dim=1)).chunk(2, dim=1)
        places = torch.arange(len(words), device=words.device)
        total = words.new_zeros(len(first))
        for query, keys, distances, target in zip(
            queries,
            self.keys(words).chunk(2, dim=1),
            (first.unsqueeze(1) - places, places - last.unsqueeze(1)),  # (constituents, tokens)
            (start, end),
            strict=True,
        ):
            content, by_distance = query.split([keys.size(1), _DISTANCES], dim=1)
            scores = content @ keys.T * keys.size(1) ** -0.5
            scores = scores + by_distance.gather(1, distances.clamp(0, _DISTANCES - 1))
            scores = scores.masked_fill(distances < 0, -float("inf"))
            total = total - nn.functional.cross_entropy(scores, target, reduction="none")
        return total
