"""Frameworks: each translates between its graphs and what a transition system builds."""

from dataclasses import replace
from typing import NamedTuple

from mrp_parser.errors import InputError
from mrp_parser.formats.companion import Companion
from mrp_parser.frameworks.eds import Eds
from mrp_parser.frameworks.framework import Framework, Sentence
from mrp_parser.frameworks.sdp import Dm, Psd, Sdp
from mrp_parser.frameworks.ud import EnhancedUd, Ud
from mrp_parser.graph import Graph, same_framework
from mrp_parser.tokens import tokens_around
from mrp_parser.transitions.system import TransitionSystem

FRAMEWORKS: dict[str, type[Framework]] = {
    framework.name: framework for framework in (Eds, Sdp, Dm, Psd, Ud, EnhancedUd)
}


class Replay(NamedTuple):
    """The oracle's actions for a graph, and what they build: the best that a parser could do."""

    sentence: Sentence
    system: TransitionSystem
    actions: list[int]
    graph: Graph


def replay(
    graph: Graph,
    system: str | None = None,
    path: str | None = None,
    line: int | None = None,
    companion: Companion | None = None,
) -> Replay:
    """Where nodes are tokens, they are the gold tokens. `path` and `line` are for messages."""
    kinds = [kind for kind in FRAMEWORKS.values() if same_framework(kind.graphs, graph.framework)]
    able = [kind for kind in kinds if any(system in (None, s.name) for s in kind.systems)]
    if not able:
        raise InputError(_no_oracle(graph, kinds, system), path, line, graph.id)
    unfitted = min(able, key=lambda kind: kind.graphs != graph.framework)()
    sentence = unfitted.sentence(graph, path, line, companion)
    if not sentence.has_gold:
        raise InputError(f"it has no {unfitted.name} dependencies", path, line, graph.id)
    if unfitted.nodes_are_tokens and not (graph.tokens or companion):
        sentence = replace(sentence, tokens=tokens_around(graph))

    framework = unfitted.fit([sentence])
    gold = framework.encode(sentence)
    transitions = framework.system_named(system)(
        list(dict.fromkeys([None, *(vertex.kind for vertex in gold.vertices)])),
        list(dict.fromkeys(arc.label for arc in gold.arcs)) or [None],
    )
    actions, built = transitions.derive(gold)
    return Replay(sentence, transitions, actions, framework.decode(built, sentence))


def _no_oracle(graph: Graph, kinds: list[type[Framework]], system: str | None) -> str:
    if kinds:
        names = ", ".join(dict.fromkeys(s.name for kind in kinds for s in kind.systems))
        return f"{system} does not build {graph.framework} graphs; choose from {names}"
    stated = f"is {graph.framework!r}" if graph.framework else "is not stated"
    names = ", ".join(dict.fromkeys(kind.graphs for kind in FRAMEWORKS.values()))
    return f"the framework {stated}; there is an oracle for: {names}"
