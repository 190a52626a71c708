"""The oracle's actions for gold graphs, and what they build: the best that a parser could do."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from more_itertools import map_reduce

from mrp_parser.decoders.transition.system import TransitionSystem
from mrp_parser.decoders.transition.systems import SYSTEMS, system_named
from mrp_parser.errors import InputError
from mrp_parser.formats.companion import Companion
from mrp_parser.frameworks import FRAMEWORKS
from mrp_parser.frameworks.amr.given import AlignmentCompanion
from mrp_parser.frameworks.framework import Framework, Sentence
from mrp_parser.graphs.graph import Graph, same_framework
from mrp_parser.graphs.tokens import tokens_around


class Replay(NamedTuple):
    sentence: Sentence
    system: TransitionSystem
    actions: list[int]
    graph: Graph


def gold_sentence(
    graph: Graph,
    system: str | None = None,
    path: str | None = None,
    line: int | None = None,
    companion: Companion | None = None,
    alignments: AlignmentCompanion | None = None,
) -> Sentence:
    """Where nodes are tokens, they are the gold tokens. `path` and `line` are for messages."""
    kinds = [
        kind
        for kind in FRAMEWORKS.values()
        if same_framework(kind.graph_framework, graph.framework)
    ]
    able = [
        kind
        for kind in kinds
        if any(system in (None, s.name) for s in SYSTEMS.values() if kind.name in s.frameworks)
    ]
    if not able:
        raise InputError(_no_oracle(graph, kinds, system), path, line, graph.id)
    framework = min(able, key=lambda kind: kind.graph_framework != graph.framework)()
    sentence = framework.sentence(graph, path, line, companion, alignments)
    if not sentence.has_gold:
        raise InputError(f"it has no {framework.name} dependencies", path, line, graph.id)
    if framework.nodes_are_tokens and not (graph.tokens or companion):
        return replace(sentence, tokens=tokens_around(graph))
    return sentence


def replay(sentences: Sequence[Sentence], system: str | None = None) -> Iterator[Replay]:
    """Each framework is first fitted on its own sentences, as it would be for training."""
    corpora = map_reduce(sentences, lambda sentence: sentence.framework)
    fitted = {name: FRAMEWORKS[name].fit(corpus) for name, corpus in corpora.items()}
    for sentence in sentences:
        framework = fitted[sentence.framework]
        gold = framework.to_skeleton(sentence)
        transitions = system_named(framework.name, system).spanning([gold])
        actions, built = transitions.derive(gold)
        yield Replay(sentence, transitions, actions, framework.to_graph(built, sentence))


def _no_oracle(graph: Graph, kinds: list[type[Framework]], system: str | None) -> str:
    if kinds:
        names = ", ".join(
            dict.fromkeys(
                s.name for kind in kinds for s in SYSTEMS.values() if kind.name in s.frameworks
            )
        )
        return f"{system} does not build {graph.framework} graphs; choose from {names}"
    stated = f"is {graph.framework!r}" if graph.framework else "is not stated"
    names = ", ".join(dict.fromkeys(kind.graph_framework for kind in FRAMEWORKS.values()))
    return f"the framework {stated}; there is an oracle for: {names}"
