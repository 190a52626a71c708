"""What a transition system is: moves, the actions they give rise to, and an oracle.

A move states its precondition and its effect once. Oracle, training and decoding
all go through `TransitionSystem.legal` or `allows`, and `TransitionSystem.apply`.
"""

from abc import ABC, abstractmethod
from collections.abc import Hashable, Iterable, Iterator, Sequence
from typing import Any, ClassVar, Literal, NamedTuple, Self

from mrp_parser.decoders.decoder import kinds_and_roles
from mrp_parser.decoders.transition.macros import Macros
from mrp_parser.decoders.transition.state import NOTHING, State
from mrp_parser.graphs.skeleton import Skeleton, Vertex

Label = str | None  # of an action: a kind, a role or nothing
Labelling = Literal["kind", "role"] | None

# A set of actions: bit i stands for `TransitionSystem.actions[i]`.
ActionSet = int


def first_action(actions: ActionSet) -> int:
    return (actions & -actions).bit_length() - 1


class Move(ABC):
    name: str
    # Whether the move comes in one variant per node kind, one per edge label, or just one.
    labelled_by: ClassVar[Labelling] = None
    # An optional move draws on the budget. The others must be enough to finish any parse.
    optional: bool = False

    def takes(self, label: Label) -> bool:
        """Whether the move has a variant with this label."""
        return True

    @abstractmethod
    def allowed(self, state: State) -> bool:
        """The precondition."""

    def barred_labels(self, state: State) -> Iterable[Label]:
        """The labels that are illegal although the move is allowed."""
        return ()

    @abstractmethod
    def apply(self, state: State, label: Label) -> int | None:
        """The effect. Returns the element that the move creates or adds to, if there is one."""


class Action(NamedTuple):
    move: Move
    label: Label = None

    def __str__(self) -> str:
        return self.move.name if self.label is None else f"{self.move.name}({self.label})"


MoveAndLabel = tuple[Move, Label]  # an action, without the cost of making one


class Oracle(ABC):
    """Leads one parse to a gold graph, or as near to it as the system allows."""

    @abstractmethod
    def right_actions(self, state: State) -> ActionSet:
        """The legal actions that lead on to the gold graph. The first is preferred.

        It is asked once in each state. A static oracle gives one action, and
        relies on that being taken.
        """

    @abstractmethod
    def gold_vertex(self, element: int) -> Vertex:
        """The gold vertex that a node of the parse stands for."""


class RuleOracle(Oracle):
    """A static oracle that takes the first legal action among those that its rules prefer."""

    def __init__(self, system: "TransitionSystem") -> None:
        self.system = system

    @abstractmethod
    def preferences(self, state: State) -> Iterator[MoveAndLabel]: ...

    def note(self, state: State, move: Move, label: Label) -> None:  # noqa: B027
        """Called with the action that is about to be taken."""

    def right_actions(self, state: State) -> ActionSet:
        system = self.system
        for preference in self.preferences(state):
            if system.allows(state, action := system.action_ids[preference]):
                break
        else:  # the budget is spent, and the gold graph is out of reach
            action = first_action(system.legal(state))
        self.note(state, *system.actions[action])
        return 1 << action


class TransitionSystem(ABC):
    """A system's moves, spelt out with the node kinds and edge labels of a corpus."""

    name: ClassVar[str]
    frameworks: ClassVar[tuple[str, ...]]  # whose graphs it can build
    moves: ClassVar[tuple[Move, ...]]
    # Whether its oracle answers in any state, and not only along its own derivation.
    has_dynamic_oracle: ClassVar[bool] = False
    # Whether arcs join s0 to the element beneath it, which the state features then describe too.
    uses_s1: ClassVar[bool] = False

    # The budget of optional moves: `RESERVE` at the start and `ALLOWANCE` more with each
    # token. It makes the number of steps linear in the sentence's length, for any weights.
    ALLOWANCE: ClassVar[int] = 40
    RESERVE: ClassVar[int] = 200

    def __init__(
        self, kinds: Sequence[Label], roles: Sequence[Label], merges: Iterable[Sequence[int]] = ()
    ) -> None:
        self.kinds = {kind: index for index, kind in enumerate(kinds)}
        self.roles = {role: index for index, role in enumerate(roles)}
        labels = {"kind": kinds, "role": roles, None: [None]}
        self.actions = [
            Action(move, label)
            for move in self.moves
            for label in labels[move.labelled_by]
            if move.takes(label)
        ]
        self.action_ids: dict[MoveAndLabel, int] = {
            action: index for index, action in enumerate(self.actions)
        }
        self.macros = Macros(len(self.actions), merges)
        # Laid out for `legal`, which runs in every state.
        self._moves = [
            (
                move,
                move.allowed,
                move.labelled_by and move.barred_labels,
                sum(1 << i for i, action in enumerate(self.actions) if action.move is move),
            )
            for move in self.moves
        ]
        self._compulsory_moves = [entry for entry in self._moves if not entry[0].optional]

    def __reduce__(self) -> tuple[Any, ...]:
        # Oracles know the moves by identity, so a copy must not have copies of them.
        return type(self), (list(self.kinds), list(self.roles), self.macros.merges)

    @classmethod
    def spanning(cls, skeletons: Sequence[Skeleton]) -> Self:
        """The system with the kinds and roles of a corpus, in the order of their first use."""
        return cls(*kinds_and_roles(skeletons))

    @property
    def macro_names(self) -> list[Hashable]:
        """For each macro, a name that stays the same when fine-tuning adds actions."""
        return [*self.actions, *range(len(self.macros.merges))]

    def variants(self, action: Action) -> list[Action]:
        """All actions of the same move."""
        return [other for other in self.actions if other.move is action.move]

    @abstractmethod
    def oracle(self, gold: Skeleton) -> Oracle: ...

    def buildable(self, gold: Skeleton) -> Skeleton:
        """The graph most like `gold` among those that the system can build."""
        return gold

    def initial_state(self, length: int) -> State:
        return State(length)

    def is_final(self, state: State) -> bool:
        return state.b0 == NOTHING

    def legal(self, state: State) -> ActionSet:
        """The actions whose preconditions hold: at least one, unless the state is final."""
        legal = 0
        for move, allowed, barred, variants in (
            self._moves if self._has_budget(state) else self._compulsory_moves
        ):
            if allowed(state):
                legal |= variants
                if barred:
                    for label in barred(state):
                        legal &= ~(1 << self.action_ids[move, label])
        return legal

    def allows(self, state: State, action: int) -> bool:
        """Whether `action` is in `legal(state)`, without asking the other moves."""
        move, label = self.actions[action]
        if move.optional and not self._has_budget(state):
            return False
        return move.allowed(state) and not (move.labelled_by and label in move.barred_labels(state))

    def _has_budget(self, state: State) -> bool:
        return state.spent < self.RESERVE + self.ALLOWANCE * state.reached

    def apply(self, state: State, action: int) -> int | None:
        """Take a legal action. Returns the element that it creates or adds to, if there is one."""
        move, label = self.actions[action]
        element = move.apply(state, label)
        state.spent += move.optional
        state.settle()
        return element

    def derive(self, gold: Skeleton) -> tuple[list[int], Skeleton]:
        """The oracle's actions for `gold`, and the graph that they build, with the gold tags."""
        state, oracle, actions = self.initial_state(gold.length), self.oracle(gold), []
        while not self.is_final(state):
            action = first_action(oracle.right_actions(state))
            self.apply(state, action)
            actions.append(action)
        for element, (kind, spans, _) in state.vertices.items():
            state.vertices[element] = Vertex(kind, spans, oracle.gold_vertex(element).tags)
        return actions, state.skeleton()
