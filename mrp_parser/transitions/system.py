"""What a transition system is: moves, the actions they give rise to, and an oracle.

A move states its precondition and its effect once. Oracle, training and decoding
all go through `TransitionSystem.legal` and `TransitionSystem.apply`.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from typing import ClassVar, Literal, NamedTuple

from mrp_parser.transitions.skeleton import Skeleton, Vertex
from mrp_parser.transitions.state import State

Label = str | None

# A set of actions: bit i stands for `TransitionSystem.actions[i]`.
ActionSet = int


class Move(ABC):
    name: ClassVar[str]
    # Whether the move comes in one variant per node kind, one per edge label, or just one.
    labelled_by: ClassVar[Literal["kind", "role"] | None] = None
    # An optional move draws on the budget. The others must be enough to finish any parse.
    optional: ClassVar[bool] = False

    @abstractmethod
    def allowed(self, state: State) -> bool:
        """The precondition."""

    def barred_labels(self, state: State) -> Iterable[Label]:
        """The labels that are illegal although the move is allowed."""
        return ()

    @abstractmethod
    def apply(self, state: State, label: Label) -> int | None:
        """The effect. Returns the item that the move creates or adds to, if there is one."""


class Action(NamedTuple):
    move: Move
    label: Label = None

    def __str__(self) -> str:
        return self.move.name if self.label is None else f"{self.move.name}({self.label})"


class Oracle(ABC):
    """Leads one parse to a gold graph, or as near to it as the system allows."""

    @abstractmethod
    def right_actions(self, state: State, legal: ActionSet) -> list[int]:
        """The legal actions that lead on to the gold graph, the preferred one first.

        It is asked once in each state. A static oracle gives one action, and
        relies on that being taken.
        """

    @abstractmethod
    def gold_vertex(self, item: int) -> Vertex:
        """The gold vertex that a node of the parse stands for."""


class TransitionSystem(ABC):
    """A system's moves, spelt out with the node kinds and edge labels of a corpus."""

    moves: ClassVar[tuple[Move, ...]]

    # The budget of optional moves: `RESERVE` at the start and `ALLOWANCE` more with each
    # token. It makes the number of steps linear in the sentence's length, for any weights.
    ALLOWANCE: ClassVar[int] = 40
    RESERVE: ClassVar[int] = 200

    def __init__(self, kinds: Sequence[Label], roles: Sequence[Label]) -> None:
        self.kinds = {kind: index for index, kind in enumerate(kinds)}
        self.roles = {role: index for index, role in enumerate(roles)}
        labels = {"kind": kinds, "role": roles, None: [None]}
        self.actions = [
            Action(move, label) for move in self.moves for label in labels[move.labelled_by]
        ]
        self.action_ids = {action: index for index, action in enumerate(self.actions)}
        self._variants = [
            (move, sum(1 << i for i, action in enumerate(self.actions) if action.move is move))
            for move in self.moves
        ]

    @abstractmethod
    def oracle(self, gold: Skeleton) -> Oracle: ...

    def initial_state(self, length: int) -> State:
        return State(length)

    def is_final(self, state: State) -> bool:
        return not state.buffer.items

    def legal(self, state: State) -> ActionSet:
        """The actions whose preconditions hold: at least one, unless the state is final."""
        has_budget = state.spent < self.RESERVE + self.ALLOWANCE * state.reached
        legal = 0
        for move, variants in self._variants:
            if (has_budget or not move.optional) and move.allowed(state):
                legal |= variants
                for label in move.barred_labels(state):
                    legal &= ~(1 << self.action_ids[Action(move, label)])
        return legal

    def apply(self, state: State, action: int) -> int | None:
        """Take a legal action. Returns the item that it creates or adds to, if there is one."""
        move, label = self.actions[action]
        item = move.apply(state, label)
        state.spent += move.optional
        if state.buffer.items:
            state.reached = max(state.reached, state.origins[state.buffer.items[-1]])
        return item

    def derive(self, gold: Skeleton) -> tuple[list[Action], Skeleton]:
        """The oracle's actions for `gold`, and the graph that they build, with the gold tags."""
        state, oracle, actions = self.initial_state(gold.length), self.oracle(gold), []
        while not self.is_final(state):
            action = oracle.right_actions(state, self.legal(state))[0]
            self.apply(state, action)
            actions.append(self.actions[action])
        for item, vertex in state.vertices.items():
            state.vertices[item] = vertex._replace(tags=oracle.gold_vertex(item).tags)
        return actions, state.skeleton()
