"""The functions that `mrp_parser` offers, besides `read` and `write`."""

import os
from collections.abc import Iterable
from typing import TYPE_CHECKING

from mrp_parser import formats, scoring
from mrp_parser.errors import MrpParserError
from mrp_parser.formats.files import StrPath
from mrp_parser.graph import Graph
from mrp_parser.parsing import loading
from mrp_parser.parsing.settings import NO_MODEL, Precision, Settings

if TYPE_CHECKING:
    from mrp_parser.parsing.parser import Parser


def load(
    archive: StrPath | None = None,
    *,
    device: str = "cpu",
    precision: Precision | None = None,
    threads: int | None = None,
) -> "Parser":
    """The parser in a `model.tar.gz` that `allennlp train` wrote.

    `device` is "cpu", "cuda" or "cuda:N". `precision` defaults to the archive's own, and
    `threads` to torch's setting.
    """
    if archive is None:
        raise MrpParserError(f"pass the path of a model archive. {NO_MODEL}")
    return loading.load(Settings(os.path.expanduser(archive), device, precision, threads))


def score(
    gold: StrPath | Iterable[Graph],
    system: StrPath | Iterable[Graph],
    metric: str = "mrp",
    framework: str | None = None,
) -> scoring.Score:
    """Compare two corpora, each a file or graphs. The result's `total.f1` is the usual figure."""
    return scoring.score(_graphs(gold), _graphs(system), metric, framework)


def _graphs(corpus: StrPath | Iterable[Graph]) -> Iterable[Graph]:
    return formats.read(corpus) if isinstance(corpus, str | os.PathLike) else corpus
