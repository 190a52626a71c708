"""The decoder of the transducer."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import count
from typing import Any, NamedTuple, Self

import numpy

from mrp_parser.arrays import Flags, Floats, Ids, flags, log_softmax
from mrp_parser.decoders.beam import beam_search, width_and_margin
from mrp_parser.decoders.biaffine.hosts import Hosted
from mrp_parser.decoders.decoder import Candidate, Decoder, Search, kinds_and_roles
from mrp_parser.decoders.hosting.decoder import (
    Derivation,
    HostingDecoder,
    as_in_gold,
    gold_segments,
    has_phrases,
)
from mrp_parser.decoders.text_to_graph import notation
from mrp_parser.decoders.text_to_graph.hypothesis import END_POINTER, Hypothesis, pointer_of
from mrp_parser.decoders.text_to_graph.labels import Labels, repeated_ends
from mrp_parser.decoders.text_to_graph.notation import Label
from mrp_parser.decoders.text_to_graph.queries import LABELS, POINTERS, LabelQuery, StepRow, Steps
from mrp_parser.frameworks.framework import Framework
from mrp_parser.graphs.skeleton import Kind, Role, Skeleton
from mrp_parser.network import EncodedBatch

Choices = list[tuple[int, int]]  # a pointer and a label for each symbol


class Supervision(NamedTuple):
    """All symbols of some graphs."""

    steps: Steps
    pointers: Ids
    label_query: LabelQuery
    labels: Ids
    allowed_labels: Flags


@Decoder.register("text_to_graph")
class Transducer(HostingDecoder):
    frameworks = ("eds", "amr", "ucca")

    def __init__(
        self,
        kinds: Sequence[Kind],
        roles: Sequence[Role],
        has_phrases: bool = False,
        labels: Iterable[Sequence[Any]] = (),
        repeated: Iterable[Sequence[Any]] = (),
    ) -> None:
        super().__init__(kinds, roles, has_phrases)
        self.labels = Labels(map(Label._make, labels), ((role, end) for role, end in repeated))

    @classmethod
    def fit(cls, system: str, framework: Framework, golds: Sequence[Skeleton]) -> Self:
        return cls([None], []).extended(golds)

    def extended(self, golds: Sequence[Skeleton]) -> Self:
        parts = [part for gold in golds for _, part in gold_segments(gold)]
        skeletons = [part.skeleton for part in parts]
        labels = (symbol.label for part in parts for symbol in notation.write(part)[0])
        return type(self)(
            *kinds_and_roles([*golds, *skeletons], self.kinds, self.roles),
            self.has_phrases or has_phrases(skeletons),
            [*self.labels.all, *labels],
            [*self.labels.repeated, *repeated_ends(skeletons)],
        )

    def to_json(self) -> dict[str, Any]:
        return super().to_json() | {"labels": self.labels.all, "repeated": self.labels.repeated}

    # Gold graphs.

    def derive(self, gold: Hosted) -> Derivation:
        """Validation data can have a label that is unknown or barred. The graph stops there."""
        symbols, vertices = notation.write(gold)
        hypothesis, choices = Hypothesis(self.labels, range(gold.skeleton.length), count(1)), []
        for symbol in symbols:
            pointer, label = pointer_of(symbol), self.labels.ids.get(symbol.label)
            hypothesis.apply(pointer)
            if label is None or not hypothesis.allowed_labels() >> label & 1:
                break
            hypothesis.apply(label)
            choices.append((pointer, label))
        order = [vertices[node] for node in hypothesis.order()]
        return Derivation(choices, as_in_gold(hypothesis.candidate().skeleton, gold, order))

    def trace(self, gold: Skeleton, words: Sequence[str]) -> Iterator[tuple[str, ...]]:
        yield "symbol", "word"
        for segment, part in gold_segments(gold):
            depth, numbers = 0, count()
            for label, place in notation.write(part)[0]:
                if label.use == "end":
                    depth -= 1
                elif label.use == "reference":
                    yield f"{'  ' * depth}{label} #{place}", ""
                else:
                    yield f"{'  ' * depth}{label}#{next(numbers)}", words[segment[place]]
                    depth += 1

    def supervise(self, golds: Iterable[tuple[range, Choices]]) -> Supervision | None:
        """For ranges of a batch's words. None if there is no symbol."""
        step_ids, step_rows, pointers = count(1), [], []
        label_rows, labels, allowed = [], [], []
        for words, choices in golds:
            hypothesis = Hypothesis(self.labels, words, step_ids)
            for pointer, label in choices:
                hypothesis.observe()
                step_rows.append(StepRow.of(hypothesis))
                pointers.append(pointer)
                hypothesis.apply(pointer)
                if pointer != END_POINTER:
                    label_rows.append(LabelQuery.row(hypothesis))
                    labels.append(label)
                    allowed.append(hypothesis.allowed_labels())
                hypothesis.apply(label)
        if not labels:
            return None
        return Supervision(
            Steps.of(step_rows),
            numpy.array(pointers),
            LabelQuery.of(label_rows),
            numpy.array(labels),
            flags(allowed, len(self.labels.all)),
        )

    # Parsing.

    def search(
        self, batch: EncodedBatch, segments: Sequence[range], search: Search
    ) -> list[list[Candidate]]:
        def log_probabilities(running: list[Hypothesis]) -> Floats:
            """Each symbol takes two turns, so all hypotheses wait for the same kind of choice."""
            if running[0].pointer is not None:
                return self._label_log_probabilities(batch, running)
            steps = Steps.of(list(map(StepRow.of, running)))
            return log_softmax(batch.score(POINTERS, steps)[0], steps.allowed_pointers())

        step_ids = count(1)
        started = [Hypothesis(self.labels, words, step_ids) for words in segments]
        beams = beam_search(started, log_probabilities, *width_and_margin(search))
        return [[hypothesis.candidate() for hypothesis in beam] for beam in beams]

    def _label_log_probabilities(self, batch: EncodedBatch, running: list[Hypothesis]) -> Floats:
        scores = numpy.zeros((len(running), len(self.labels.all)), numpy.float32)
        if rows := [row for row, own in enumerate(running) if own.pointer != END_POINTER]:
            query = LabelQuery.of([LabelQuery.row(running[row]) for row in rows])
            (scores[rows],) = batch.score(LABELS, query)
        allowed = [hypothesis.allowed_labels() for hypothesis in running]
        return log_softmax(scores, flags(allowed, len(self.labels.all)))
