"""A parser to measure: a trained archive, or a config with random weights."""

import json
import logging
import multiprocessing
import tempfile
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import cycle, islice
from pathlib import Path
from typing import Any, TypeVar

from allennlp.common import Params
from allennlp.common.plugins import import_plugins
from allennlp.data import DatasetReader, Vocabulary
from allennlp.models import Model

from benchmarks.forcing import forced_parser
from mrp_parser import formats
from mrp_parser.graphs.graph import Graph
from mrp_parser.parsing.items import BATCH_SIZE
from mrp_parser.parsing.parser import Parser
from mrp_parser.parsing.precisions import Precision
from mrp_parser.plugin import archival
from mrp_parser.plugin.model import GraphParser
from mrp_parser.plugin.reader import GraphReader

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

    def load(self, gold: Sequence[Graph]) -> tuple[GraphParser, Parser]:
        """An untrained model scores every step, and then takes the oracle's action for `gold`."""
        if self.archive:
            archive = archival.load(self.archive, overrides={"model.precision": self.precision})
            model, reader = archive.model, archive.validation_dataset_reader
        else:
            params = self.params()
            vocabulary = Vocabulary.from_params(params["vocabulary"])
            model = Model.from_params(params["model"], vocab=vocabulary)
            reader = DatasetReader.from_params(params["dataset_reader"])
        assert isinstance(model, GraphParser) and isinstance(reader, GraphReader)
        model.eval()
        return model, model.parser(reader) if self.archive else forced_parser(model, reader, gold)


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


def learn_vocabulary(data: str, folder: str, _: Path) -> None:
    """That of `eds_stack_lstm`, for the transition parsers that come without an archive."""
    params = Params.from_file(CONFIGS / "eds_stack_lstm.jsonnet")
    instances = DatasetReader.from_params(params["dataset_reader"]).read(data)
    Vocabulary.from_params(params["vocabulary"], instances=instances).save_to_files(folder)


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
