"""Gold graphs as a decoder would build them from perfect scores: the best that it could do."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from more_itertools import map_reduce

from mrp_parser.decoders.decoder import Decoder, systems_for
from mrp_parser.decoders.inventory import fit_decoder
from mrp_parser.errors import InputError
from mrp_parser.formats.companion import Companion
from mrp_parser.frameworks import FRAMEWORKS
from mrp_parser.frameworks.amr.given import AlignmentCompanion
from mrp_parser.graphs.graph import Graph, same_framework
from mrp_parser.graphs.sentence import Sentence
from mrp_parser.graphs.skeleton import Skeleton
from mrp_parser.graphs.tokens import tokens_around


class Replay(NamedTuple):
    sentence: Sentence
    decoder: Decoder
    gold: Skeleton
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
    fitting = [
        name
        for name, framework in FRAMEWORKS.items()
        if same_framework(framework.graph_framework, graph.framework)
    ]
    served = [FRAMEWORKS[name] for name in fitting if system in (None, *systems_for(name))]
    if not served:
        raise InputError(_no_oracle(graph, fitting, system), path, line, graph.id)
    framework = min(served, key=lambda framework: framework.graph_framework != graph.framework)()
    sentence = framework.sentence(graph, path, line, companion, alignments)
    if not sentence.has_gold:
        raise InputError(f"it has no {framework.name} dependencies", path, line, graph.id)
    if framework.nodes_are_tokens and not (graph.tokens or companion):
        return replace(sentence, tokens=tokens_around(graph))
    return sentence


def replay(sentences: Sequence[Sentence], system: str | None = None) -> list[Replay]:
    """Each framework and its decoder are first fitted on its sentences, as for training."""
    corpora = map_reduce(sentences, lambda sentence: sentence.framework)
    replays = {name: _replay(name, corpus, system) for name, corpus in corpora.items()}
    return [next(replays[sentence.framework]) for sentence in sentences]


def _replay(name: str, sentences: Sequence[Sentence], system: str | None) -> Iterator[Replay]:
    framework = FRAMEWORKS[name].fit(sentences)
    golds = list(map(framework.to_skeleton, sentences))
    decoder = fit_decoder(framework, golds, system)
    for sentence, gold in zip(sentences, golds, strict=True):
        built = framework.well_formed(decoder.replay(gold))
        yield Replay(sentence, decoder, gold, framework.to_graph(built, sentence))


def _no_oracle(graph: Graph, frameworks: list[str], system: str | None) -> str:
    if frameworks:
        names = ", ".join(dict.fromkeys(s for name in frameworks for s in systems_for(name)))
        return f"{system} does not build {graph.framework} graphs; choose from {names}"
    stated = f"is {graph.framework!r}" if graph.framework else "is not stated"
    names = ", ".join(dict.fromkeys(known.graph_framework for known in FRAMEWORKS.values()))
    return f"the framework {stated}; there is an oracle for: {names}"
