"""The gold graphs that a study scores against."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from mrp_parser import formats
from mrp_parser.errors import InputError
from mrp_parser.frameworks import FRAMEWORKS
from mrp_parser.graphs.graph import Graph
from mrp_parser.scoring.pairs import Key, key_of
from mrp_parser.study.runs import Corpus


class Dev(NamedTuple):
    name: str  # in the tables
    corpus: Corpus
    gold: list[Graph]


def read_devs(paths: Sequence[str], framework: str) -> list[Dev]:
    paths = list(dict.fromkeys(paths))
    names = [Path(path).name for path in paths]
    return [
        Dev(path if names.count(name) > 1 else name, Corpus.of(path), _gold(path, framework))
        for path, name in zip(paths, names, strict=True)
    ]


def _gold(path: str, framework: str) -> list[Graph]:
    """What would spoil the scores is refused now, and not after the first training."""
    gold: dict[Key, Graph] = {}
    for record in formats.graph_records(path):
        graph = record.graph()
        if framework in FRAMEWORKS:
            FRAMEWORKS[framework]().sentence(graph, record.path, record.line)
        if gold.setdefault(key_of(graph), graph) is not graph:
            raise InputError("an earlier graph has this id", record.path, record.line, graph.id)
    if not any(graph.nodes for graph in gold.values()):
        raise InputError("there are no gold graphs to score against", path)
    return list(gold.values())
