"""The head that scores the label rules. `mrp_parser.labels.tagging` asks it."""

from collections import defaultdict
from collections.abc import Mapping
from typing import cast

import torch
from allennlp.common import FromParams
from allennlp.nn import Activation
from torch import Tensor, nn

from mrp_parser.labels.lexicon import Lexicon
from mrp_parser.labels.tagging import NO_WORD, RuleQuery, RuleTargets, Tagging, TagQuery
from mrp_parser.networks.growth import Growing, Rows
from mrp_parser.networks.tensors import Words, blank, cross_entropy, on_device

# How much a rule's score starts out trusting each column of `TagQuery.evidence`. The network
# learns a correction for each vertex.
_INITIAL_TRUST = {"taken": 2.0, "known": 2.0, "times taken": 1.0, "times known": 0.2}


class Tagger(nn.Module, FromParams, Growing):
    """
    # Parameters

    hidden_dim, activation, dropout : the hidden layer that all tags share.
    """

    def __init__(
        self,
        input_dim: int,
        tagging: Tagging,
        hidden_dim: int = 256,
        activation: str = "relu",
        dropout: float = 0.1,
    ) -> None:
        super().__init__()
        self._tagging = tagging
        self.span = nn.Linear(2 * input_dim, hidden_dim)
        self.structure = nn.Linear(len(tagging.structure), hidden_dim, bias=False)
        nn.init.normal_(self.structure.weight, std=0.3)
        self.activation = Activation.by_name(activation)()
        self.dropout = nn.Dropout(dropout)
        # For each tag: a score for each rule, then the corrections of the trust.
        self.outputs = nn.ModuleList(
            nn.Linear(hidden_dim, len(lexicon.rules) + len(_INITIAL_TRUST))
            for lexicon in tagging.lexicons.values()
        )

    def forward(self, words: Words, query: RuleQuery) -> list[Tensor]:
        hidden = self._hidden(words.vectors, query)
        return [
            _rule_scores(cast(nn.Linear, output), hidden, tag)
            for output, tag in zip(self.outputs, query.tags, strict=True)
        ]

    def blank_query(self) -> RuleQuery:
        tags = [
            TagQuery(
                vertices=blank(f"vertices of {tag}"),
                evidence_rows=blank(f"evidence of {tag}"),
                evidence_rules=blank(f"evidence of {tag}"),
                evidence=blank(f"evidence of {tag}", len(_INITIAL_TRUST), dtype=torch.float32),
            )
            for tag in self._tagging.lexicons
        ]
        structure = blank("vertices", self.structure.in_features, dtype=torch.bool)
        return RuleQuery(blank("vertices", 2), structure, tags)

    def loss(self, words: Words, targets: RuleTargets) -> Tensor:
        """Summed over vertices and tags."""
        losses = map(cross_entropy, self(words, targets.query), targets.rules, targets.allowed)
        return sum(losses, words.vectors.new_zeros(()))

    def _hidden(self, vectors: Tensor, query: RuleQuery) -> Tensor:
        """(vertices, hidden_dim)"""
        words = on_device(query.ends, vectors.device).flatten()
        ends = vectors.index_select(0, words.clamp(min=0)) * (words != NO_WORD).unsqueeze(1)
        structure = on_device(query.structure, vectors.device).to(vectors.dtype)
        summed = self.span(ends.view(-1, self.span.in_features)) + self.structure(structure)
        hidden: Tensor = self.dropout(self.activation(summed))
        return hidden

    def rows(self) -> Mapping[nn.Module, Rows]:
        by_tag = zip(self.outputs, map(_rule_rows, self._tagging.lexicons.values()), strict=True)
        return {self.structure: Rows(self._tagging.structure, dim=1), **dict(by_tag)}


def _rule_scores(output: nn.Linear, hidden: Tensor, tag: TagQuery) -> Tensor:
    """(the tag's vertices, rules): the layer's own scores, plus the evidence that it trusts."""
    rule_count = output.out_features - len(_INITIAL_TRUST)
    vertices, rows, rules, evidence = (on_device(array, hidden.device) for array in tag)
    scores, corrections = output(hidden.index_select(0, vertices)).tensor_split([rule_count], dim=1)
    trust = corrections[rows] + corrections.new_tensor(list(_INITIAL_TRUST.values()))
    summed: Tensor = scores.index_put((rows, rules), (evidence * trust).sum(1), accumulate=True)
    return summed


def _rule_rows(lexicon: Lexicon) -> Rows:
    """A new rule is like its rivals, the other rules of the kinds that take it.

    The first rule of a new tag gives no value. It has no rivals, and so it wins at first.
    """
    takers = defaultdict(list)
    for rules in lexicon.tables.kind_rules.values():
        for rule in filter(None, rules):
            takers[rule].append(rules)
    names: list[int | str] = [*range(len(lexicon.rules)), *_INITIAL_TRUST]
    return Rows(names, like=lambda rule: (rival for rules in takers[rule] for rival in rules))
