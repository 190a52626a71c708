"""The functions that `mrp_parser` offers."""

import logging
import os
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import TYPE_CHECKING

from mrp_parser import formats, scoring
from mrp_parser.archives import shipped
from mrp_parser.errors import OnError
from mrp_parser.formats.io.files import StrPath
from mrp_parser.graphs.graph import Graph
from mrp_parser.parsing import loading
from mrp_parser.parsing.precisions import Precision
from mrp_parser.parsing.settings import Settings
from mrp_parser.scoring.reading import GraphFile

if TYPE_CHECKING:
    from mrp_parser.parsing.parser import Parser


def load(
    archive: StrPath | None = None,
    *,
    device: str = "cpu",
    precision: Precision | None = None,
    threads: int | None = None,
    encoder: StrPath | None = None,
    beam: int | None = None,
) -> "Parser":
    """An English EDS parser of the package's, or the one in an archive.

    `archive` is a path, "mrp_parser:small", "mrp_parser:default" or "mrp_parser:large". `device` is
    "cpu", "cuda" or "cuda:N". `precision` and `beam` default to the model's own, and `threads` to
    the cores. `encoder` is a folder with the pretrained encoder of one of the package's models,
    which otherwise comes from the Hugging Face hub.
    """
    model = shipped.DEFAULT if archive is None else os.path.expanduser(archive)
    folder = None if encoder is None else os.fspath(encoder)
    return loading.load(Settings(model, device, precision, threads, folder, beam))


def read(path: StrPath, format: str | None = None) -> Iterator[Graph]:
    """The graphs of a file, up to the first bad one, which raises `InputError`."""
    return formats.read(os.path.expanduser(path), format)


def write(
    graphs: Graph | Iterable[Graph],
    path: StrPath,
    format: str | None = None,
    on_error: OnError | None = None,
) -> None:
    """Write graphs to `path`, which changes only at the end.

    A graph that the format cannot hold raises `InputError`, unless `on_error` takes that. Anything
    else that it has no place for is logged as a warning.
    """
    graphs = [graphs] if isinstance(graphs, Graph) else graphs
    formats.write(graphs, os.path.expanduser(path), format, on_error)


def score(
    gold: StrPath | Graph | Iterable[Graph],
    system: StrPath | Graph | Iterable[Graph],
    metric: str = "mrp",
    framework: str | None = None,
    on_error: OnError | None = None,
) -> scoring.Score:
    """Compare two files, corpora or graphs. The result's `total.f1` is the usual figure.

    An item that cannot be scored raises `InputError`, unless `on_error` takes that. Whatever else
    bears on the figure, such as graphs without a partner, is logged as a warning.
    """
    if isinstance(gold, Graph) and isinstance(system, Graph):
        system = replace(system, id=gold.id)  # they are a pair, whatever they are called
    wanted, found = _graphs(gold, on_error, False), _graphs(system, on_error, True)
    if isinstance(found, GraphFile):
        result = scoring.score(wanted, found, metric, framework, found.refuse)
        warnings = [*found.warnings(), *result.warnings(found.path)]
    else:
        result = scoring.score(wanted, found, metric, framework, on_error)
        warnings = list(result.warnings("the system's graphs"))
    for message in warnings:
        logging.getLogger(__name__).warning(message)
    return result


def _graphs(
    corpus: StrPath | Graph | Iterable[Graph], on_error: OnError | None, is_system: bool
) -> Iterable[Graph | None]:
    if isinstance(corpus, str | os.PathLike):
        return GraphFile(os.path.expanduser(corpus), None, on_error, is_system=is_system)
    return [corpus] if isinstance(corpus, Graph) else corpus
