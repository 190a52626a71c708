"""A graph that is being written, and what may come next. Whatever it allows is well formed.

A symbol takes two choices. The first is a *pointer*: 0 for an end, 1 + 2i for a node at word i,
and 2 + 2j for a reference to node j. The second is the label.
"""

import copy
from collections.abc import Iterator
from typing import Any, NamedTuple

from mrp_parser.decoders.decoder import Candidate, PartScores
from mrp_parser.decoders.text_to_graph.labels import Labels, LabelSet
from mrp_parser.decoders.text_to_graph.notation import Symbol, Use, most_symbols
from mrp_parser.graphs.skeleton import Arc, Skeleton, Span, Vertex

END_POINTER = 0
NO_LABEL = 0  # that of an end, and of a symbol that no label fits, which then writes nothing
NO_WORD = -1


def pointer_of(symbol: Symbol) -> int:
    if symbol.label.use == "end":
        return END_POINTER
    return 2 * symbol.place + (2 if symbol.label.use == "reference" else 1)


class Node(NamedTuple):
    host: int = NO_WORD
    label: int = NO_LABEL
    score: float = 0.0  # the log-probability of its symbol
    nearby: float = 0.0  # and of those that were written while it was open
    # Of its latest children and references: the labels, the latest first, and the last word.
    latest_labels: tuple[int, ...] = (NO_LABEL,) * 3
    latest_word: int = NO_WORD
    barred_while_open: LabelSet = 0
    barred_in_reference: LabelSet = 0


class Hypothesis:
    """For the `words` of a batch. `step_ids` numbers the steps of all that are scored together."""

    def __init__(self, labels: Labels, words: range, step_ids: Iterator[int]) -> None:
        self.words = words
        self.log_probability = 0.0
        self.nodes: list[Node] = []
        self.open: tuple[int, ...] = ()  # nodes, the innermost last
        self.steps: tuple[int, ...] = ()  # one for each symbol, with the one that is being chosen
        self.hosts: tuple[int, ...] = ()  # of the nodes, like the next
        self.node_steps: tuple[int, ...] = ()  # the first step at which each was open
        self.last_label = NO_LABEL
        self.room = most_symbols(len(words))
        self.pointer: int | None = None  # if it waits for a label
        self._labels = labels
        self._step_ids = step_ids
        self._pointer_score = 0.0
        self._arcs: dict[Arc, float] = {}
        self._is_finished = False

    def open_node(self, depth: int = 0) -> Node:
        """The innermost one or, `depth` further out, an ancestor. Beyond the root it is blank."""
        return self.nodes[self.open[-1 - depth]] if depth < len(self.open) else Node()

    def observe(self) -> bool:
        if self.pointer is None and not self._is_finished:
            self.steps += (next(self._step_ids),)
            self.node_steps += self.steps[-1:] * (len(self.nodes) - len(self.node_steps))
        return not self._is_finished

    def pointed_at(self) -> tuple[Use, int]:
        """What the pointer stands for, and its word or node."""
        assert self.pointer is not None
        if self.pointer == END_POINTER:
            return "end", 0
        place, is_reference = divmod(self.pointer - 1, 2)
        return "reference" if is_reference else "child" if self.open else "root", place

    def allowed_labels(self) -> LabelSet:
        use, place = self.pointed_at()
        allowed = self._labels.by_use[use] & ~self.open_node().barred_while_open
        if use == "reference":
            allowed &= ~self.nodes[place].barred_in_reference
        return allowed or 1 << NO_LABEL

    def apply(self, choice: int, log_probability: float = 0.0) -> None:
        self.log_probability += log_probability
        if self.pointer is None:
            self.pointer, self._pointer_score = choice, log_probability
            return
        (use, place), score = self.pointed_at(), self._pointer_score + log_probability
        self.pointer, self.last_label = None, choice
        if self.open:
            self._update(self.open[-1], nearby=self.open_node().nearby + score)
        if use == "end":
            self._is_finished, self.open = not self.open, self.open[:-1]
            return
        self.room -= 1
        if choice == NO_LABEL:
            return
        other = place if use == "reference" else len(self.nodes)
        if use != "reference":
            self.nodes.append(Node(place, choice, score, score))
            self.hosts += (place,)
        if use != "root":
            self._link(other, choice, score)
        if use != "reference":
            self.open += (other,)

    def _link(self, other: int, label_id: int, score: float) -> None:
        here, label = self.open[-1], self._labels.all[label_id]
        source, target = (other, here) if label.is_inverse else (here, other)
        self._arcs.setdefault(Arc(source, target, label.role), score)
        latest = (label_id, *self.nodes[here].latest_labels[:-1])
        self._update(here, latest_labels=latest, latest_word=self.hosts[other])
        for end, is_incoming in (source, False), (target, True):
            while_open, in_reference = self._labels.barred_by(label.role, is_incoming)
            self._update(
                end,
                barred_while_open=self.nodes[end].barred_while_open | while_open,
                barred_in_reference=self.nodes[end].barred_in_reference | in_reference,
            )

    def _update(self, node: int, **fields: Any) -> None:
        self.nodes[node] = self.nodes[node]._replace(**fields)

    def fork(self) -> "Hypothesis":
        twin = copy.copy(self)
        twin.nodes, twin._arcs = self.nodes[:], dict(self._arcs)
        return twin

    def order(self) -> list[int]:
        """The nodes by their hosts, as the candidate has them."""
        return sorted(range(len(self.nodes)), key=self.hosts.__getitem__)

    def candidate(self) -> Candidate:
        labels, order = self._labels.all, self.order()
        vertices = (Vertex(labels[n.label].kind, (Span(n.host, n.host),)) for n in self.nodes)
        written = Skeleton(len(self.words), (*vertices,), (*self._arcs,), (0,) * bool(self.nodes))
        parts = PartScores(
            [self.nodes[node].score for node in order],
            list(self._arcs.values()),
            [self.nodes[node].nearby for node in order],
        )
        return Candidate(written.only(order), self.log_probability, parts)
