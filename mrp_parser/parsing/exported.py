"""From the files of an exported model to a parser, without torch."""

import math
import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import numpy
from more_itertools import flatten, sliced

from mrp_parser.archives import exports, inventories
from mrp_parser.archives.layout import VOCABULARY
from mrp_parser.archives.settings import encoder_folder
from mrp_parser.archives.tokenizer import PieceTokenizer
from mrp_parser.errors import InputError
from mrp_parser.frameworks.framework import Framework
from mrp_parser.graphs.graph import Graph
from mrp_parser.graphs.sentence import Sentence
from mrp_parser.network import Ensemble, Inputs
from mrp_parser.parsing.calibration import Calibration
from mrp_parser.parsing.onnx_network import OnnxNetwork
from mrp_parser.parsing.parser import Decode, Parser, Result
from mrp_parser.parsing.process import quick_turns
from mrp_parser.parsing.settings import Settings
from mrp_parser.parsing.word_features import PLACEHOLDER, FeatureIds, words_of
from mrp_parser.parsing.word_pieces import PieceSplitter

# By default. Python's own share of the work runs in one thread at a time, so more only wait.
_MOST_THREADS = 4
_GROUP = 50  # sentences that a thread takes at once


def load_parser(folder: Path, settings: Settings) -> Parser:
    description = exports.Description.read(folder)
    if settings.device != "cpu" or settings.precision not in (None, description.precision):
        raise InputError(
            f"it is exported, and so runs only on the CPU and in {description.precision};"
            " use the archive that it was exported from"
        )
    if not (inventory := inventories.read(folder / VOCABULARY)):
        raise InputError("it has no inventory")
    runner = SentenceRunner(folder, description, inventory.framework, settings.threads)
    calibrations = {part: Calibration(*own) for part, own in description.calibrations.items()}
    return Parser(runner, inventory, calibrations, settings.beam or description.beam)


class SentenceRunner:
    """A `Runner` for `OnnxNetwork`. Threads share the sentences."""

    def __init__(
        self,
        folder: Path,
        description: exports.Description,
        framework: Framework,
        threads: int | None,
    ) -> None:
        framework.check_tokenizer(description.tokenizer)
        self._framework = framework
        self._tokenizer = description.tokenizer
        self._splitters = {
            key: PieceSplitter(PieceTokenizer.load(encoder_folder(folder, key)), **options)
            for key, options in description.pieces.items()
        }
        self._features = {key: FeatureIds(**own) for key, own in description.features.items()}
        if not (networks := exports.network_folders(folder)):
            raise InputError("it has no network")
        self._network = Ensemble(list(map(OnnxNetwork, networks)))
        self._threads = threads

    def sentence(self, graph: Graph, path: str | None, line: int | None) -> Sentence:
        return self._framework.sentence(graph, path, line, tokenizer=self._tokenizer)

    def run(
        self, sentences: Sequence[Sentence], decode: Decode[Result], width: int
    ) -> list[Result]:
        def parse(group: Sequence[Sentence]) -> list[Result]:
            return decode(self._network.encode(list(map(self._inputs, group))), group)

        threads = (self._threads or _usual_threads()) if len(sentences) > 1 else 1
        size = min(_GROUP, math.ceil(len(sentences) / threads)) or 1
        groups = list(sliced(sentences, size))
        if threads == 1:
            return list(flatten(map(parse, groups)))
        # A pool that outlived the call would be without its threads after a fork.
        with quick_turns(), ThreadPoolExecutor(threads) as pool:
            return list(flatten(pool.map(parse, groups)))

    def _inputs(self, sentence: Sentence) -> Inputs:
        """As the token indexers give them."""
        words = words_of(sentence, self._framework.has_spacing) or [PLACEHOLDER]
        arrays: dict[str, dict[str, Any]] = {}
        for key, splitter in self._splitters.items():
            pieces = splitter.split(words)
            arrays[key] = dict(zip(pieces._fields, numpy.array(pieces)[:, None], strict=True))
            arrays[key]["mask"] = numpy.ones((1, len(words)), bool)
        for key, feature in self._features.items():
            arrays[key] = {"tokens": numpy.array([feature.of(words)])}
        return Inputs(arrays, [len(sentence.tokens)])


def _usual_threads() -> int:
    """OMP_NUM_THREADS is how a cluster's workers and other programs keep to their share."""
    if (given := os.environ.get("OMP_NUM_THREADS", "")).isdecimal() and int(given):
        return min(int(given), _MOST_THREADS)
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(cores or 1, _MOST_THREADS)
