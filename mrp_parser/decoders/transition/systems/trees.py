"""What the systems for dependency trees share."""

from typing import ClassVar

from mrp_parser.decoders.transition.state import NOTHING, State
from mrp_parser.decoders.transition.system import Label, TransitionSystem
from mrp_parser.decoders.transition.systems.words import WordOracle, WordSystem
from mrp_parser.graphs.skeleton import Skeleton
from mrp_parser.graphs.trees import projective, spanning_tree


class TreeSystem(WordSystem):
    frameworks = ("ud",)
    only_projective: ClassVar[bool] = True

    def buildable(self, gold: Skeleton) -> Skeleton:
        any_role = next(iter(self.roles), None)
        arcs = (arc if arc.role in self.roles else arc._replace(role=any_role) for arc in gold.arcs)
        tree = spanning_tree(gold._replace(arcs=tuple(arcs)), any_role)
        return projective(tree) if self.only_projective else tree


class TreeOracle(WordOracle):
    """Its tables go by word. Their last entry serves the root and NOTHING."""

    def __init__(self, system: TransitionSystem, gold: Skeleton) -> None:
        super().__init__(system, gold)
        root = gold.length
        self.heads = [root] * gold.length + [NOTHING - 1]
        self.roles: list[Label] = [None] * (gold.length + 1)
        self.dependents: list[list[int]] = [[] for _ in self.heads]
        for head, word, label in self.gold.arcs:
            self.heads[word], self.roles[word] = head, label
            self.dependents[head].append(word)

    def has_its_dependents(self, state: State, word: int) -> bool:
        return len(state.outgoing.get(word, ())) == len(self.dependents[word])
