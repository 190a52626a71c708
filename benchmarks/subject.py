"""A parser to measure: a trained archive, or a config with random weights."""

import json
import logging
import multiprocessing
import tempfile
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import cycle, islice
from pathlib import Path
from typing import Any, TypeVar

from allennlp.common import Params
from allennlp.common.plugins import import_plugins
from allennlp.data import DatasetReader, Vocabulary
from allennlp.models import Model

import mrp_parser
from mrp_parser import formats
from mrp_parser.graphs.graph import Graph
from mrp_parser.graphs.sentence import Sentence
from mrp_parser.parsing.items import BATCH_SIZE
from mrp_parser.parsing.parser import Parser
from mrp_parser.parsing.precisions import Precision
from mrp_parser.plugin import archival

CONFIGS = Path(__file__).parents[1] / "training_config"
MINILM = "sentence-transformers/all-MiniLM-L6-v2"

Result = TypeVar("Result")


@dataclass(frozen=True)
class Subject:
    name: str
    config: str
    encoder: str
    archive: str | None
    vocabulary: str  # a folder or an archive
    precision: Precision

    def params(self, **overrides: Any) -> Params:
        overrides |= {
            "dataset_reader.token_indexers.pieces.model_name": self.encoder,
            "model.embedder.token_embedders.pieces.model_name": self.encoder,
            "model.precision": self.precision,
            "vocabulary": {"type": "from_files", "directory": self.vocabulary},
        }
        return Params.from_file(CONFIGS / f"{self.config}.jsonnet", json.dumps(overrides))

    def parser(self, gold: Sequence[Graph]) -> Parser:
        """An untrained model scores every step, and then takes the oracle's action for `gold`."""
        if self.archive:
            return mrp_parser.load(self.archive, precision=self.precision)
        params = self.params()
        model: Any = Model.from_params(
            params["model"], vocab=Vocabulary.from_params(params["vocabulary"])
        )
        _force(model, gold)
        reader: Any = DatasetReader.from_params(params["dataset_reader"])
        return Parser(model.eval(), reader)


def apart(measure: Callable[..., Result], *arguments: Any) -> Result:
    """In a new process, which has its own peak memory and caches."""
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        result: Result = pool.apply(in_folder, (measure, *arguments))
        pool.close()
        pool.join()
    return result


def in_folder(measure: Callable[..., Any], *arguments: Any) -> Any:
    """Prepare this process, and call `measure` with a temporary folder as its last argument."""
    import_plugins()
    logging.disable(logging.WARNING)
    with tempfile.TemporaryDirectory() as folder:
        return measure(*arguments, Path(folder))


def save_vocabulary(archive: str, folder: str, _: Path) -> None:
    with archival.opened(archive) as contents:
        contents.vocabulary().save_to_files(folder)


def graphs(path: str, count: int) -> list[Graph]:
    """The first `count` graphs. A short file is repeated."""
    return list(islice(cycle(formats.read(path)), count))


def write_text(gold: Sequence[Graph], path: Path) -> Path:
    path.write_text("".join(f"{graph.input}\n" for graph in gold), encoding="utf-8")
    return path


def predict(parser: Parser, text: Path, batch_size: int = BATCH_SIZE) -> None:
    """From a text file to an MRP file."""
    parsed = parser.parse_many(formats.read(text), batch_size=batch_size)
    formats.write(parsed, text.with_suffix(".mrp"))


def _force(model: Any, gold: Sequence[Graph]) -> None:
    framework, system, parse, decode = model.framework, model.system, model.parse, model.decode
    derivations = {
        graph.input: system.macros.shorten(
            system.derive(framework.to_skeleton(framework.sentence(graph)))[0]
        )
        for graph in gold
    }
    batch: list[Sentence] = []

    def steer(parse: Any, actions: Iterator[int]) -> None:
        apply = parse.apply
        parse.apply = lambda _, score: apply(next(actions), score)

    def forced_parse(words: Any, sentences: Sequence[Sentence], confidence: bool) -> Any:
        batch[:] = sentences
        return parse(words, sentences, confidence)

    def forced_decode(words: Any, parses: Sequence[Any], width: int, margin: float) -> Any:
        for sentence, running in zip(batch, parses, strict=True):
            steer(running, iter(derivations[sentence.text]))
        return decode(words, parses, width, margin)

    model.parse, model.decode = forced_parse, forced_decode
