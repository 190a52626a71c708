"""Labels and properties for the nodes of finished skeletons.

Tagging comes after the last action, so it sees each node's kind, span and edges, and
takes one pass for a whole batch. For each tag it picks a rule of that tag's lexicon.
"""

from collections.abc import Mapping, Sequence
from itertools import islice
from typing import NamedTuple

import numpy
import torch
from allennlp.common import FromParams
from allennlp.nn import Activation
from torch import Tensor, nn

from mrp_parser.decoders.transition.system import TransitionSystem
from mrp_parser.frameworks.framework import Sentence
from mrp_parser.graphs.skeleton import Skeleton, Vertex
from mrp_parser.labels.lexicon import Lexicon
from mrp_parser.networks.tensors import Words, columns, log_softmax_over, masks, on_device, pooled

# How much a rule's score starts out trusting: these words took it; it gives a known value;
# and the logarithms of both frequencies. The network learns a correction for each node.
_INITIAL_TRUST = (2.0, 2.0, 1.0, 0.2)
# Each node has a score for each of thousands of rules, and these should stay in the cache.
_CPU_NODES = 128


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

    hidden_dim, activation, dropout : the hidden layer that all tags share.
    """

    def __init__(
        self,
        input_dim: int,
        system: TransitionSystem,
        lexicons: Mapping[str, Lexicon],
        hidden_dim: int = 256,
        activation: str = "relu",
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
        self.activation = Activation.by_name(activation)()
        self.dropout = nn.Dropout(dropout)
        self.heads = nn.ModuleList(
            nn.Linear(hidden_dim, len(lexicon.rules) + len(_INITIAL_TRUST))
            for lexicon in lexicons.values()
        )
        # The tags of the kinds that have the same ones whatever their words, such as `udef_q`.
        self._settled: dict[str | None, dict[str, str]] = {}
        for kind in system.kinds:
            rules = {tag: lexicon.only_rules.get(kind) for tag, lexicon in lexicons.items()}
            if all(rule and not rule.edit for rule in rules.values()):
                self._settled[kind] = {
                    tag: rule.prefix
                    for tag, rule in rules.items()
                    if rule and rule.prefix is not None
                }

    def forward(
        self, words: Words, sentences: Sequence[Sentence], gold: Sequence[Skeleton]
    ) -> Tensor:
        """The summed loss. A value that no rule reaches is left out of it."""
        loss = words.vectors.new_zeros(())
        nodes, hidden = self._encode(words, sentences, gold)
        for (tag, lexicon), head in zip(self.lexicons.items(), self.heads, strict=True):
            targets = {
                row: rule
                for row, (kind, text, tags) in enumerate(nodes)
                if kind not in lexicon.only_rules
                and (rule := lexicon.rule_for(kind, text, tags.get(tag))) is not None
            }
            if targets:
                rows, rules = columns(list(targets.items()), hidden.device)
                # In training, the lexicon has counted these very nodes.
                counted = list(targets.values()) if self.training else None
                outputs = head(hidden.index_select(0, rows))
                scores = _score(outputs, lexicon, [nodes[row] for row in targets], counted)
                loss = loss + nn.functional.nll_loss(scores, rules, reduction="sum")
        return loss

    def predict(
        self,
        words: Words,
        sentences: Sequence[Sentence],
        skeletons: Sequence[Skeleton],
        partners: Sequence[tuple["Tagger", Words]] = (),
    ) -> list[Tagging]:
        """`partners` are the other taggers of an ensemble, each with its own words."""
        nodes, hidden = self._encode(words, sentences, skeletons)
        members = [(self.heads, hidden)]
        members += [(t.heads, t._encode(own, sentences, skeletons)[1]) for t, own in partners]
        tags: list[dict[str, str]] = [{} for _ in nodes]
        totals = [0.0] * len(nodes)
        for place, (tag, lexicon) in enumerate(self.lexicons.items()):
            rules = [lexicon.only_rules.get(node.kind) for node in nodes]
            undecided = (row for row, rule in enumerate(rules) if not rule)
            while rows := list(islice(undecided, _CPU_NODES if hidden.is_cpu else None)):
                index, some = on_device(numpy.array(rows), hidden.device), [nodes[r] for r in rows]
                outputs = (heads[place](own.index_select(0, index)) for heads, own in members)
                best, choices = pooled([_score(part, lexicon, some) for part in outputs]).max(dim=1)
                for row, score, choice in zip(rows, best.tolist(), choices.tolist(), strict=True):
                    rules[row] = lexicon.rules[choice]
                    totals[row] += score
            for node, node_tags, rule in zip(nodes, tags, rules, strict=True):
                if rule and (value := lexicon.value(node.kind, node.words, rule)) is not None:
                    node_tags[tag] = value

        decided, taggings = zip(tags, totals, strict=True), []
        for skeleton in skeletons:
            vertices, scores = [], []
            for kind, spans, _ in skeleton.vertices:
                found, score = (
                    (self._settled[kind], 0.0) if kind in self._settled else next(decided)
                )
                vertices.append(Vertex(kind, spans, found))
                scores.append(score)
            taggings.append(Tagging(skeleton._replace(vertices=tuple(vertices)), scores))
        return taggings

    def _encode(
        self, words: Words, sentences: Sequence[Sentence], skeletons: Sequence[Skeleton]
    ) -> tuple[list[_Node], Tensor]:
        """The vertices whose tags are not settled, and their vectors: (nodes, hidden_dim)."""
        kinds, roles = self.system.kinds, self.system.roles
        device, starts, nodes, ends, facts = words.vectors.device, words.starts.tolist(), [], [], []
        nowhere = len(words.vectors)  # a row of zeros, for vertices without a span
        for start, sentence, skeleton in zip(starts, sentences, skeletons, strict=True):
            bits = [1 << kinds[vertex.kind] for vertex in skeleton.vertices]
            for source, target, role in skeleton.arcs:
                if role in roles:
                    bits[source] |= 1 << len(kinds) + roles[role]
                    bits[target] |= 1 << len(kinds) + len(roles) + roles[role]
            for vertex, fact in zip(skeleton.vertices, bits, strict=True):
                kind, spans, tags = vertex
                if kind not in self._settled:
                    nodes.append(_Node(kind, sentence.words(vertex), tags))
                    facts.append(fact)
                    ends.append(
                        (start + spans[0].first, start + spans[-1].last)
                        if spans
                        else (nowhere, nowhere)
                    )
        if not nodes:
            return nodes, words.vectors.new_zeros(0, self.span.out_features)
        rows = nn.functional.pad(words.vectors, (0, 0, 0, 1))
        both = rows.index_select(0, columns(ends, device).T.flatten()).view(len(nodes), -1)
        structure = masks(facts, self.structure.in_features, device).to(rows.dtype)
        return nodes, self.dropout(self.activation(self.span(both) + self.structure(structure)))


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
        own_value = counted and lexicon.rules[counted[row]].apply(node.words)
        for rule, value, rule_frequency, value_frequency in option.evidence:
            if counted:
                rule_frequency -= rule == counted[row]
                value_frequency -= value == own_value
            # A fixed rule is listed only because these words took it.
            if rule_frequency > 0 or (value_frequency > 0 and lexicon.rules[rule].edit):
                evidence.append((row, rule, max(rule_frequency, 0), max(value_frequency, 0)))
    if evidence:
        table = columns(evidence, outputs.device)
        rows, rules, frequencies = table[0], table[1], table[2:].T.to(outputs.dtype)
        features = torch.cat([frequencies.sign(), frequencies.log1p()], dim=1)
        weights = trust[rows] + trust.new_tensor(_INITIAL_TRUST)
        scores = scores.index_put((rows, rules), (features * weights).sum(1), accumulate=True)
    fitting = masks([option.rules for option in options], len(lexicon.rules), scores.device)
    return log_softmax_over(scores, fitting, training=bool(counted))
