"""The states of a batch of parses, as integers from which a network can encode them.

A *cell* is an item on top of a parent cell, so one number names the whole content of
a stack, and the cells of a structure form a tree. Cell 0 is the empty structure. The
stacks [a], [a, b], [a, c] and again [a, b] are

    1 = (parent 0, item a)    2 = (1, b)    3 = (1, c)    and again 2.

The action history is such a tree too. A state is then four cell numbers. Cells never
change and belong to the batch, not to a row of it, so parses can be dropped, repeated
and reordered without touching what a network has computed for them.

Items and cells come in *waves*: what is in one wave depends only on earlier ones, and
can be computed at once. Within a wave, items come before cells.
"""

import copy
from dataclasses import dataclass, field
from typing import NamedTuple

from mrp_parser.transitions.state import Pile, State
from mrp_parser.transitions.system import TransitionSystem


class Tops(NamedTuple):
    """A state: the top cell of each structure."""

    stack: int
    parked: int
    buffer: int
    history: int


class Item(NamedTuple):
    """A node as an action has created it or, with composition, as an action has left it.

    Token t of sentence s is item `s * width + t`, and needs no record.
    """

    id: int
    word: int  # the item of the token at which the node was created
    kind: int
    action: int
    on_stack: bool  # whether the node was on the stack before the action, or in the buffer
    stack: int  # this and the next three: the state before the action
    parked: int
    buffer: int
    history: int


class Cell(NamedTuple):
    id: int
    parent: int
    item: int  # in the history, the action
    sentence: int


@dataclass
class Wave:
    items: list[Item] = field(default_factory=list)
    # Of the stack, the list and the buffer.
    cells: tuple[list[Cell], ...] = field(default_factory=lambda: ([], [], []))


@dataclass
class Steps:
    """Some states, and the items and cells that they need beyond those of earlier `Steps`."""

    states: list[Tops] = field(default_factory=list)
    sentences: list[int] = field(default_factory=list)  # of the states
    history: list[Cell] = field(default_factory=list)
    waves: list[Wave] = field(default_factory=list)


class Trace:
    """Numbers the items and cells of a batch whose sentences are padded to `width` tokens.

    With `composing`, a node becomes a new item whenever an action adds to it.
    """

    def __init__(
        self, system: TransitionSystem, sentences: int, width: int, composing: bool = False
    ) -> None:
        self.system = system
        self.width = width
        self.composing = composing
        self._steps = Steps()
        self._waves_taken = 0
        self._history_size = 1
        self._cell_ids: list[dict[tuple[int, int], int]] = [{}, {}, {}]
        # The first wave that can use each item as input, and each cell as a parent.
        self._item_ready = [0] * (sentences * width)
        self._cell_ready = [[0], [0], [0]]

    def take(self) -> Steps:
        """The states observed since the last call."""
        steps, self._steps = self._steps, Steps()
        self._waves_taken += len(steps.waves)
        return steps

    def add_state(self, tops: Tops, sentence: int) -> None:
        self._steps.states.append(tops)
        self._steps.sentences.append(sentence)

    def add_action(self, parent: int, action: int, sentence: int) -> int:
        self._steps.history.append(Cell(self._history_size, parent, action, sentence))
        self._history_size += 1
        return self._history_size - 1

    def add_cell(self, structure: int, parent: int, item: int, sentence: int) -> int:
        ids, ready = self._cell_ids[structure], self._cell_ready[structure]
        cell = ids.setdefault((parent, item), len(ready))
        if cell == len(ready):
            number = max(ready[parent], self._item_ready[item], self._waves_taken)
            self._wave(number).cells[structure].append(Cell(cell, parent, item, sentence))
            ready.append(number + 1)
        return cell

    def add_item(self, word: int, kind: int, action: int, on_stack: bool, before: Tops) -> int:
        number = self._waves_taken
        if self.composing:
            read = zip(self._cell_ready, before[:3], strict=True)
            number = max(number, *(ready[cell] for ready, cell in read))
        item = len(self._item_ready)
        self._wave(number).items.append(Item(item, word, kind, action, on_stack, *before))
        self._item_ready.append(number)
        return item

    def _wave(self, number: int) -> Wave:
        waves, index = self._steps.waves, number - self._waves_taken
        if index == len(waves):
            waves.append(Wave())
        return waves[index]


class Parse:
    """One sentence's state, recorded in a trace. `observe` and `apply` take turns."""

    def __init__(self, trace: Trace, sentence: int, length: int) -> None:
        self.trace = trace
        self.sentence = sentence
        self.state: State = trace.system.initial_state(length)
        self.actions: list[int] = []
        self.log_probabilities: list[float] = []
        self._tops = Tops(0, 0, 0, 0)
        # For each structure, the cell at each height, from the empty one up.
        self._cells = [[0], [0], [0]]
        self._items = {token: sentence * trace.width + token for token in range(length)}
        for root in self.state.vertices:
            self._add_item(root, action=0, on_stack=False)

    @property
    def is_final(self) -> bool:
        return self.trace.system.is_final(self.state)

    def observe(self) -> None:
        """Add the current state to the trace."""
        trace, history = self.trace, self._tops.history
        for structure, pile in enumerate(self._piles()):
            cells = self._cells[structure]
            del cells[pile.kept + 1 :]
            for item in pile.items[pile.kept :]:
                cells.append(trace.add_cell(structure, cells[-1], self._items[item], self.sentence))
            pile.kept = len(pile.items)
        if self.actions:
            history = trace.add_action(history, self.actions[-1], self.sentence)
        stack, parked, buffer = self._cells
        self._tops = Tops(stack[-1], parked[-1], buffer[-1], history)
        trace.add_state(self._tops, self.sentence)

    def apply(self, action: int, log_probability: float = 0.0) -> None:
        trace, state = self.trace, self.state
        self.actions.append(action)
        self.log_probabilities.append(log_probability)
        item = trace.system.apply(state, action)
        is_new = item not in self._items
        if item is None or not (is_new or trace.composing):
            return
        self._add_item(item, action, on_stack=not is_new and item in state.stack.items)
        for pile in self._piles():
            if not is_new and item in pile.items:
                pile.kept = min(pile.kept, pile.items.index(item))

    def fork(self) -> "Parse":
        """A parse that goes on from here independently, in the same trace."""
        twin = copy.copy(self)
        twin.state = self.state.fork()
        twin.actions, twin.log_probabilities = self.actions[:], self.log_probabilities[:]
        twin._cells, twin._items = [cells[:] for cells in self._cells], dict(self._items)
        return twin

    def _add_item(self, item: int, action: int, on_stack: bool) -> None:
        trace, vertex = self.trace, self.state.vertices.get(item)
        word = self.sentence * trace.width + self.state.origins[item]
        kind = trace.system.kinds[vertex.kind if vertex else None]
        self._items[item] = trace.add_item(word, kind, action, on_stack, before=self._tops)

    def _piles(self) -> tuple[Pile, Pile, Pile]:
        return self.state.stack, self.state.parked, self.state.buffer
