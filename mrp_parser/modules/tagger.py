"""Labels and properties for the nodes of finished skeletons.

Tagging comes after the last action, so it sees each node's kind, span and edges, and
takes one pass for a whole batch. For each tag it picks a rule of that tag's lexicon.
"""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import torch
from allennlp.common import FromParams
from torch import Tensor, nn

from mrp_parser.frameworks.framework import Sentence
from mrp_parser.frameworks.lexicon import Lexicon
from mrp_parser.modules.tensors import columns, log_softmax_over, masks
from mrp_parser.transitions.skeleton import Skeleton
from mrp_parser.transitions.system import TransitionSystem

# How much a rule's score starts out trusting: these words took it; it gives a known value;
# and the logarithms of both frequencies. The network learns a correction for each node.
_INITIAL_TRUST = (2.0, 2.0, 1.0, 0.2)


class _Node(NamedTuple):
    kind: str | None
    words: str
    tags: Mapping[str, str]


class Tagging(NamedTuple):
    skeleton: Skeleton
    log_probabilities: list[float]  # for each vertex, of all its tags together


class Tagger(nn.Module, FromParams):
    """
    # Parameters

    hidden_dim, dropout : the hidden layer that all tags share.
    """

    def __init__(
        self,
        input_dim: int,
        system: TransitionSystem,
        lexicons: Mapping[str, Lexicon],
        hidden_dim: int = 256,
        dropout: float = 0.1,
    ) -> None:
        super().__init__()
        self.system = system
        self.lexicons = lexicons
        self.span = nn.Linear(2 * input_dim, hidden_dim)
        # A node's kind, then the roles of its outgoing and of its incoming edges.
        self.structure = nn.Linear(
            len(system.kinds) + 2 * len(system.roles), hidden_dim, bias=False
        )
        nn.init.normal_(self.structure.weight, std=0.3)
        self.dropout = nn.Dropout(dropout)
        self.heads = nn.ModuleList(
            nn.Linear(hidden_dim, len(lexicon.rules) + len(_INITIAL_TRUST))
            for lexicon in lexicons.values()
        )

    def forward(
        self, words: Tensor, sentences: Sequence[Sentence], gold: Sequence[Skeleton]
    ) -> Tensor:
        """The summed loss. A value that no rule reaches is left out of it."""
        loss = words.new_zeros(())
        nodes = _nodes(sentences, gold)
        if not nodes:
            return loss
        hidden = self._encode(words, gold)
        for (tag, lexicon), head in zip(self.lexicons.items(), self.heads, strict=True):
            targets = {
                row: rule
                for row, (kind, text, tags) in enumerate(nodes)
                if not lexicon.only_rule(kind)
                and (rule := lexicon.rule_for(kind, text, tags.get(tag))) is not None
            }
            if targets:
                rules = list(targets.values())
                # In training, the lexicon has counted these very nodes.
                counted = rules if self.training else None
                outputs = head(hidden[list(targets)])
                scores = _score(outputs, lexicon, [nodes[row] for row in targets], counted)
                right = torch.tensor(rules, device=words.device)
                loss = loss + nn.functional.nll_loss(scores, right, reduction="sum")
        return loss

    def predict(
        self, words: Tensor, sentences: Sequence[Sentence], skeletons: Sequence[Skeleton]
    ) -> list[Tagging]:
        nodes = _nodes(sentences, skeletons)
        if not nodes:
            return [Tagging(skeleton, []) for skeleton in skeletons]
        hidden = self._encode(words, skeletons)
        tags: list[dict[str, str]] = [{} for _ in nodes]
        totals = [0.0] * len(nodes)
        for (tag, lexicon), head in zip(self.lexicons.items(), self.heads, strict=True):
            rules = [lexicon.only_rule(node.kind) for node in nodes]
            if rows := [row for row, rule in enumerate(rules) if not rule]:
                scores = _score(head(hidden[rows]), lexicon, [nodes[row] for row in rows])
                best, choices = scores.max(dim=1)
                for row, score, choice in zip(rows, best.tolist(), choices.tolist(), strict=True):
                    rules[row] = lexicon.rules[choice]
                    totals[row] += score
            for node, node_tags, rule in zip(nodes, tags, rules, strict=True):
                if rule and (value := rule.apply(node.words)) is not None:
                    node_tags[tag] = value
        next_tags, next_total = iter(tags).__next__, iter(totals).__next__
        return [
            Tagging(
                skeleton._replace(
                    vertices=tuple(v._replace(tags=next_tags()) for v in skeleton.vertices)
                ),
                [next_total() for _ in skeleton.vertices],
            )
            for skeleton in skeletons
        ]

    def _encode(self, words: Tensor, skeletons: Sequence[Skeleton]) -> Tensor:
        """(vertices of all skeletons, hidden_dim)"""
        kinds, roles = self.system.kinds, self.system.roles
        width, ends, facts = words.size(1), [], []
        nowhere = len(words) * width  # a row of zeros, for vertices without a span
        for sentence, skeleton in enumerate(skeletons):
            bits = [1 << kinds[vertex.kind] for vertex in skeleton.vertices]
            for source, target, role in skeleton.arcs:
                if role in roles:
                    bits[source] |= 1 << len(kinds) + roles[role]
                    bits[target] |= 1 << len(kinds) + len(roles) + roles[role]
            facts += bits
            start = sentence * width
            ends += [
                (start + spans[0].first, start + spans[-1].last) if spans else (nowhere, nowhere)
                for _, spans, _ in skeleton.vertices
            ]
        rows = nn.functional.pad(words.flatten(0, 1), (0, 0, 0, 1))
        spans = torch.cat([rows.index_select(0, end) for end in columns(ends, words.device)], dim=1)
        structure = masks(facts, self.structure.in_features, words.device).to(words.dtype)
        hidden: Tensor = self.dropout((self.span(spans) + self.structure(structure)).relu())
        return hidden


def _nodes(sentences: Sequence[Sentence], skeletons: Sequence[Skeleton]) -> list[_Node]:
    return [
        _Node(vertex.kind, sentence.words(vertex), vertex.tags)
        for sentence, skeleton in zip(sentences, skeletons, strict=True)
        for vertex in skeleton.vertices
    ]


def _score(
    outputs: Tensor, lexicon: Lexicon, nodes: Sequence[_Node], counted: Sequence[int] | None = None
) -> Tensor:
    """Log-probabilities (nodes, rules), from a head's outputs and the lexicon's evidence.

    `counted` has each node's own rule, which is taken out of the evidence again. A word
    that occurs once then looks unseen, and the network learns what to do with those.
    """
    scores, trust = outputs.split([len(lexicon.rules), len(_INITIAL_TRUST)], dim=1)
    options = [lexicon.options(node.kind, node.words) for node in nodes]
    evidence = []
    for row, (node, option) in enumerate(zip(nodes, options, strict=True)):
        for rule, value, rule_frequency, value_frequency in option.evidence:
            if counted:
                rule_frequency -= rule == counted[row]
                value_frequency -= value == lexicon.rules[counted[row]].apply(node.words)
            # A fixed rule is listed only because these words took it.
            if rule_frequency > 0 or (value_frequency > 0 and lexicon.rules[rule].edit):
                evidence.append((row, rule, max(rule_frequency, 0), max(value_frequency, 0)))
    if evidence:
        table = columns(evidence, outputs.device)
        rows, rules, frequencies = table[0], table[1], table[2:].T.to(outputs.dtype)
        features = torch.cat([frequencies.sign(), frequencies.log1p()], dim=1)
        weights = trust[rows] + trust.new_tensor(_INITIAL_TRUST)
        scores = scores.index_put((rows, rules), (features * weights).sum(1), accumulate=True)
    return log_softmax_over(scores, [option.rules for option in options], training=bool(counted))
