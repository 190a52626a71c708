"""A second opinion on finished hypotheses, from their constituents.

A parser that builds bottom-up chooses an edge before it knows where either of its ends will stop.
The reranker sees the finished spans. It asks of each constituent whether such a span has such a
role, as chart parsers do (Stern et al. 2017), and points at the first and the last word of its
parent. It learns from the gold graphs alone, so training needs no search.
"""

from collections.abc import Sequence
from itertools import chain
from operator import attrgetter

import torch
from allennlp.common import FromParams
from more_itertools import chunked
from torch import Tensor, nn

from mrp_parser.decoders.transition.system import TransitionSystem
from mrp_parser.decoders.transition.trace import Hypothesis
from mrp_parser.errors import MrpParserError
from mrp_parser.frameworks.framework import Framework, TreeFramework
from mrp_parser.graphs.skeleton import Constituent, Skeleton, Span
from mrp_parser.networks.tensors import Words, columns

_WIDTHS, _DISTANCES = 12, 8  # that are told apart
_ROLE_DIM = 64
_PRIOR = -5.0  # in log-odds: few spans are constituents
# Only spans up to this width serve as negative examples, or their number would be quadratic.
_WIDEST_NEGATIVE = 64
_POINTER_LOSS = 0.5
_SCORED_AT_ONCE = 512  # constituents, each of which points at every word


class Reranker(nn.Module, FromParams):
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
        self._weight = weight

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

    def forward(self, words: Words, golds: Sequence[Skeleton]) -> Tensor:
        """The summed loss."""
        sentences = words.vectors.split(words.lengths)
        return torch.stack(list(map(self._loss, sentences, map(self._known, golds)))).sum()

    def rerank(
        self,
        words: Words,
        beams: Sequence[Sequence[Hypothesis]],
        partners: Sequence[tuple["Reranker", Words]] = (),
    ) -> list[list[Hypothesis]]:
        """Each sentence's hypotheses, the best first. Their probabilities now add up to 1.

        `partners` are the other rerankers of an ensemble, each with its own words.
        """
        members = [(r, own.vectors.split(own.lengths)) for r, own in [(self, words), *partners]]
        for row, hypotheses in enumerate(beams):
            totals = torch.tensor([hypothesis.log_probability for hypothesis in hypotheses])
            if len(hypotheses) > 1:
                trees = [self._known(hypothesis.state.skeleton()) for hypothesis in hypotheses]
                scores = [member._score(own[row], trees) for member, own in members]
                totals += self._weight * totals.new_tensor(scores).mean(dim=0)
            for hypothesis, total in zip(hypotheses, totals.log_softmax(0), strict=True):
                hypothesis.log_probability = float(total)
        return [
            sorted(hypotheses, key=attrgetter("log_probability"), reverse=True)
            for hypotheses in beams
        ]

    def _known(self, skeleton: Skeleton) -> list[Constituent]:
        parts = self._framework.constituents(self._framework.complete(skeleton))
        return [part for part in parts if part.role in self._roles]

    # From here on, `words` are one sentence's: (tokens, input_dim).

    def _loss(self, words: Tensor, gold: Sequence[Constituent]) -> Tensor:
        if not gold:
            return words.new_zeros(())
        first, last, role, *parent = self._columns(gold, words.device)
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

    def _score(self, words: Tensor, trees: Sequence[Sequence[Constituent]]) -> list[float]:
        own: dict[tuple[Span, str | None], float] = {}
        placed: dict[Constituent, float] = {}
        # The trees share most of their constituents.
        for parts in chunked(dict.fromkeys(chain(*trees)), _SCORED_AT_ONCE):
            first, last, role, *parent = self._columns(parts, words.device)
            log_odds = self._log_odds(words, first, last).gather(1, role.unsqueeze(1)).squeeze(1)
            both = torch.stack([log_odds, self._point(words, first, last, role, *parent)], dim=1)
            for part, scores in zip(parts, both.nan_to_num(0, 0, 0).tolist(), strict=True):
                own[part[:2]], placed[part] = scores
        # A span's role counts once, or wrapping a unit in a copy of itself would pay.
        return [
            sum(own[key] for key in dict.fromkeys(part[:2] for part in tree))
            + sum(placed[part] for part in tree)
            for tree in trees
        ]

    def _columns(self, constituents: Sequence[Constituent], device: torch.device) -> Tensor:
        rows = [(*span, self._roles[role], *parent) for span, role, parent in constituents]
        return columns(rows, device)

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
