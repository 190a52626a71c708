"""What the transducer asks the network's heads."""

from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple

import numpy

from mrp_parser.arrays import Flags, Ids
from mrp_parser.decoders.biaffine.hosts import MAX_VERTICES_PER_WORD
from mrp_parser.decoders.text_to_graph.hypothesis import END_POINTER, NO_LABEL, NO_WORD, Hypothesis

# Takes `Steps`, and gives scores of shape (steps, pointers). It remembers the steps' states.
POINTERS = "pointers"
LABELS = "labels"  # takes a `LabelQuery` about such steps, and gives scores (symbols, labels)

HISTORY = 32  # steps that a step can attend to
LABEL_SLOTS = 6  # in `Steps.labels`
LANDMARKS = 3  # in `Steps.landmarks`
LABELS_AT_WORD = 4  # in `LabelQuery.labels_at_word`
NO_STEP = -1


class StepRow(NamedTuple):
    """A hypothesis as it is before a pointer."""

    numbers: tuple[int, ...]  # the columns of `Steps` up to `landmarks`
    history: tuple[int, ...]
    hosts: tuple[int, ...]
    node_steps: tuple[int, ...]

    @classmethod
    def of(cls, hypothesis: Hypothesis) -> "StepRow":
        words, node, parent = hypothesis.words, hypothesis.open_node(), hypothesis.open_node(1)
        numbers = (
            *(hypothesis.steps[-1], words.start, len(words), hypothesis.room),
            *(len(hypothesis.open), hypothesis.open[-1] if hypothesis.open else -1),
            *(hypothesis.last_label, node.label, parent.label, *node.latest_labels),
            *(node.host, node.latest_word, parent.host),
        )
        history = hypothesis.steps[: -HISTORY - 1 : -1]
        return cls(numbers, history, hypothesis.hosts, hypothesis.node_steps)


class Steps(NamedTuple):
    """States of hypotheses, by columns. *Places* are as many as the most words or nodes."""

    id: Ids  # from 1
    start: Ids  # the segment's first word in the batch; the other words are counted from it
    length: Ids
    room: Ids
    depth: Ids
    open_node: Ids
    # (steps, LABEL_SLOTS): of the last symbol, the open node, its parent, and its latest children.
    labels: Ids
    # (steps, LANDMARKS): the words of the open node, of its latest child and of its parent.
    landmarks: Ids
    history: Ids  # (steps, up to HISTORY): the step itself, then those before it
    hosts: Ids  # (steps, places): of the nodes so far
    node_steps: Ids  # (steps, places): where each of those has its state
    counts: Ids  # (steps, places): how many of those each word hosts

    @classmethod
    def of(cls, rows: Sequence[StepRow]) -> "Steps":
        numbers, history, hosts, node_steps = zip(*rows, strict=True)
        table = numpy.array(numbers)
        single, labels, landmarks = numpy.hsplit(table, [-LANDMARKS - LABEL_SLOTS, -LANDMARKS])
        ids, starts, lengths, room, depths, open_nodes = single.T.copy()
        places = max(int(lengths.max()), *map(len, hosts))
        padded_hosts = _padded(hosts, places, NO_WORD)
        counts = numpy.zeros((len(rows), places + 1), numpy.int64)  # the last is for the padding
        numpy.add.at(counts, (numpy.arange(len(rows))[:, None], padded_hosts), 1)
        return cls(
            *(ids, starts, lengths, room, depths, open_nodes, labels.copy(), landmarks.copy()),
            history=_padded(history, max(map(len, history)), NO_STEP),
            hosts=padded_hosts,
            node_steps=_padded(node_steps, places, NO_STEP),
            counts=counts[:, :-1].copy(),
        )

    def allowed_pointers(self) -> Flags:
        """(steps, 1 + 2 * places)"""
        places, has_room = numpy.arange(self.hosts.shape[1]), self.room[:, None] > 0
        is_word = (places < self.length[:, None]) & (self.counts < MAX_VERTICES_PER_WORD)
        is_other_node = (self.hosts != NO_WORD) & (places != self.open_node[:, None])
        allowed = numpy.ones((len(self.id), 1 + 2 * len(places)), bool)
        allowed[:, END_POINTER + 1 :: 2] = has_room & is_word
        allowed[:, END_POINTER + 2 :: 2] = has_room & is_other_node & (self.depth[:, None] > 0)
        return allowed


class LabelQuery(NamedTuple):
    """Symbols that have a pointer to a word or a node."""

    step: Ids
    word: Ids  # in the batch: the new node's host, or that of the node that is referred to
    node_step: Ids  # of that node, or 0
    distance: Ids  # from the open node's host to the word
    labels_at_word: Ids  # (symbols, LABELS_AT_WORD): of the latest nodes there

    @staticmethod
    def row(hypothesis: Hypothesis) -> tuple[int, ...]:
        use, place = hypothesis.pointed_at()
        host = hypothesis.hosts[place] if use == "reference" else place
        node_step = hypothesis.node_steps[place] if use == "reference" else 0
        distance = host - hypothesis.open_node().host if hypothesis.open else 0
        labels = [NO_LABEL] * LABELS_AT_WORD
        if host in hypothesis.hosts:
            labels += [node.label for node in hypothesis.nodes if node.host == host]
        word = hypothesis.words[host]
        return hypothesis.steps[-1], word, node_step, distance, *labels[-LABELS_AT_WORD:]

    @classmethod
    def of(cls, rows: Sequence[tuple[int, ...]]) -> "LabelQuery":
        table = numpy.array(rows, numpy.int64).reshape(-1, 4 + LABELS_AT_WORD)
        step, word, node_step, distance = table[:, :4].T.copy()
        return cls(step, word, node_step, distance, table[:, 4:].copy())


def _padded(rows: Sequence[tuple[int, ...]], width: int, filler: int) -> Ids:
    is_real = numpy.arange(width) < numpy.array(list(map(len, rows)))[:, None]
    table = numpy.full(is_real.shape, filler)
    table[is_real] = numpy.fromiter(chain.from_iterable(rows), numpy.int64)
    return table
