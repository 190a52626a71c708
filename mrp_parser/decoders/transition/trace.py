"""The states of a batch of hypotheses, as integers from which a network can encode them.

A *cell* is an element on top of a parent cell, so one number names the whole content of
a structure, and the cells form trees. Cells 0, 1 and 2 are the empty stack, list and
buffer. The stacks [a], [a, b], [a, c] and again [a, b] are

    3 = (parent 0, element a)    4 = (3, b)    5 = (3, c)    and again 4.

A state is three cells and the state before it. States are numbered from 1. Cells and
states never change and belong to the batch, not to a row of it, so parses can be dropped,
repeated and reordered without touching what a network has computed for them.

Elements and cells come in *waves*: what is in one wave depends only on earlier ones, and
can be computed at once. Within a wave, elements come before cells.
"""

import copy
from collections import defaultdict
from collections.abc import Sequence
from itertools import accumulate
from typing import NamedTuple

import numpy

from mrp_parser.arrays import Ids
from mrp_parser.decoders.transition.features import StateFeatures
from mrp_parser.decoders.transition.state import State
from mrp_parser.decoders.transition.system import ActionSet, TransitionSystem

STRUCTURES = ("stack", "list", "buffer")


class States(NamedTuple):
    """Like `Elements` and `Cells`, a table by columns."""

    id: Ids
    sentence: Ids
    previous: Ids  # 0 in the first state of a hypothesis
    macro: Ids  # that led here from `previous`
    stack: Ids
    list: Ids
    buffer: Ids


class Elements(NamedTuple):
    """Nodes as an action has created them or, with composition, as an action has left them.

    The first elements are the batch's tokens, one sentence after another, and need no record.
    """

    id: Ids
    word: Ids  # the element of the token at which the node was created
    kind: Ids
    action: Ids
    on_stack: Ids  # whether the node was on the stack before the action, or in the buffer
    state: Ids  # this and the next three: the last state observed before the action
    stack: Ids
    list: Ids
    buffer: Ids


class Cells(NamedTuple):
    id: Ids
    parent: Ids
    element: Ids
    sentence: Ids


class Wave(NamedTuple):
    elements: Elements | None
    cells: dict[int, Cells]  # by structure


class Steps(NamedTuple):
    """Some states, and the elements and cells that they need beyond those of earlier `Steps`."""

    states: States
    features: Ids  # (states, slots)
    legal: list[ActionSet]
    waves: list[Wave]


class Trace:
    """Numbers the elements, cells and states of a batch of sentences with the given `lengths`.

    With `composing`, a node becomes a new element whenever an action adds to it.
    """

    def __init__(
        self, system: TransitionSystem, lengths: Sequence[int], composing: bool = False
    ) -> None:
        self.system = system
        self.starts = [0, *accumulate(lengths)]  # the element of each sentence's first token
        self.composing = composing
        self._features = StateFeatures(system)
        self._last_state = self._waves_taken = 0
        self._cell_ids: dict[tuple[int, int], int] = {}
        # The first wave that can use each element as input, and each cell as a parent.
        self._element_ready = [0] * self.starts[-1]
        self._cell_ready = [0] * len(STRUCTURES)
        # What `take` will give. Rows lie end to end in lists of integers, which are quick
        # to extend and to convert, and cost the garbage collector nothing.
        self._states: list[int] = []
        self._descriptions: list[int] = []
        self._legal: list[ActionSet] = []
        self._elements: dict[int, list[int]] = defaultdict(list)  # by wave
        self._cells: list[dict[int, list[int]]] = [defaultdict(list) for _ in STRUCTURES]

    def take(self) -> Steps:
        """The states observed since the last call."""
        waves = []
        while self._elements or any(self._cells):
            elements = self._elements.pop(self._waves_taken, None)
            cells = {
                structure: Cells(*_columns(rows, len(Cells._fields)))
                for structure, by_wave in enumerate(self._cells)
                if (rows := by_wave.pop(self._waves_taken, None))
            }
            waves.append(
                Wave(
                    Elements(*_columns(elements, len(Elements._fields))) if elements else None,
                    cells,
                )
            )
            self._waves_taken += 1
        states = States(*_columns(self._states, len(States._fields)))
        steps = Steps(states, self._features.rows(self._descriptions), self._legal, waves)
        self._states, self._descriptions, self._legal = [], [], []
        return steps

    def add_state(self, state: State, row: tuple[int, ...]) -> int:
        """`row` has the columns of `States` after the id."""
        self._last_state += 1
        self._states.append(self._last_state)
        self._states += row
        self._features.describe(state, self._descriptions)
        self._legal.append(self.system.legal(state))
        return self._last_state

    def add_cell(self, structure: int, parent: int, element: int, sentence: int) -> int:
        ready = self._cell_ready
        cell = self._cell_ids.setdefault((parent, element), len(ready))
        if cell == len(ready):
            wave = max(ready[parent], self._element_ready[element], self._waves_taken)
            self._cells[structure][wave] += cell, parent, element, sentence
            ready.append(wave + 1)
        return cell

    def add_element(self, row: tuple[int, ...], tops: tuple[int, ...]) -> int:
        """`row` has the columns of `Elements` between the id and the three `tops`."""
        element, wave = len(self._element_ready), self._waves_taken
        if self.composing:
            wave = max(wave, *(self._cell_ready[cell] for cell in tops))
        self._elements[wave] += element, *row, *tops
        self._element_ready.append(wave)
        return element


def _columns(rows: list[int], width: int) -> Ids:
    return numpy.fromiter(rows, numpy.int64, len(rows)).reshape(-1, width).T.copy()


class Hypothesis:
    """One sentence's state, recorded in a trace. `observe` and `apply` take turns."""

    def __init__(self, trace: Trace, sentence: int) -> None:
        first, end = trace.starts[sentence : sentence + 2]
        length = end - first
        self.trace = trace
        self.sentence = sentence
        self.state: State = trace.system.initial_state(length)
        self.actions: list[int] = []
        # For each macro, how many of its actions were taken, and its log-probability.
        self.decisions: list[tuple[int, float]] = []
        self.log_probability = 0.0  # of them all
        self._macro = 0  # the latest
        self._observed = 0  # the number of the latest state
        # For each structure, the cell at each height, from the empty one up.
        self._cells = [[empty] for empty in range(len(STRUCTURES))]
        self._elements = dict(enumerate(range(first, end)))
        for root in range(length, len(self.state.origins)):
            self._add_element(root, action=0, on_stack=False)

    def observe(self) -> bool:
        """Add the current state to the trace, unless it is final. Says whether it did."""
        trace, state, sentence = self.trace, self.state, self.sentence
        if trace.system.is_final(state):
            return False
        stack, list_, buffer = self._cells
        for pile, cells in (state.stack, stack), (state.list, list_), (state.buffer, buffer):
            kept = pile.kept
            if len(cells) > kept + 1:
                del cells[kept + 1 :]
            if len(pile.elements) > kept:
                for element in pile.elements[kept:]:
                    cells.append(
                        trace.add_cell(cells[0], cells[-1], self._elements[element], sentence)
                    )
                pile.kept = len(pile.elements)
        row = sentence, self._observed, self._macro, stack[-1], list_[-1], buffer[-1]
        self._observed = trace.add_state(state, row)
        return True

    def apply(self, macro: int, log_probability: float = 0.0) -> None:
        """Take the macro's actions for as long as they are legal. The first one must be."""
        system, state, self._macro = self.trace.system, self.state, macro
        done = 0
        for action in system.macros.runs[macro]:
            if done and (system.is_final(state) or not system.allows(state, action)):
                break
            self.actions.append(action)
            done += 1
            if (element := system.apply(state, action)) is None:
                continue
            if element not in self._elements:
                self._add_element(element, action, on_stack=False)
            elif self.trace.composing:
                self._renew_element(element, action)
        self.decisions.append((done, log_probability))
        self.log_probability += log_probability

    def fork(self) -> "Hypothesis":
        """A parse that goes on from here independently, in the same trace."""
        twin = copy.copy(self)
        twin.state = self.state.fork()
        twin.actions, twin.decisions = self.actions[:], self.decisions[:]
        twin._cells, twin._elements = [cells[:] for cells in self._cells], dict(self._elements)
        return twin

    def _renew_element(self, element: int, action: int) -> None:
        self._add_element(element, action, on_stack=element in self.state.stack.elements)
        for pile in self.state.stack, self.state.list, self.state.buffer:
            if element in pile.elements:
                pile.kept = min(pile.kept, pile.elements.index(element))

    def _add_element(self, element: int, action: int, on_stack: bool) -> None:
        trace, vertex = self.trace, self.state.vertices.get(element)
        word = trace.starts[self.sentence] + self.state.origins[element]
        kind = trace.system.kinds[vertex.kind if vertex else None]
        stack, list_, buffer = self._cells
        tops = stack[-1], list_[-1], buffer[-1]
        self._elements[element] = trace.add_element(
            (word, kind, action, on_stack, self._observed), tops
        )
