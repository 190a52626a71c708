"""`allennlp predict`, which reads and writes through the predictor, and a predictor's defaults."""

import argparse
import json
import os
from collections import deque
from collections.abc import Callable, Iterator
from functools import partial
from itertools import count
from typing import TypeVar

from allennlp.commands.predict import _PredictManager
from allennlp.common.util import JsonDict, lazy_groups_of
from allennlp.predictors import Predictor

from mrp_parser import formats
from mrp_parser.formats.io import files
from mrp_parser.plugin.hooks import outputs
from mrp_parser.plugin.predictor import GraphPredictor

_Input = TypeVar("_Input")


def refuse_overwriting(args: argparse.Namespace) -> None:
    output = args.output_file or files.STANDARD_STREAM
    inputs = args.input_file, args.archive_file, args.weights_file
    outputs.check([output], inputs, args.overrides)


def batch_size(args: argparse.Namespace, predictor: Predictor) -> int:
    """Batches are many times faster, but the other end of a pipe may wait for each answer."""
    default = predictor.default_batch_size if os.path.isfile(args.input_file) else 1
    return args.batch_size or default


def run(manager: _PredictManager) -> None:
    """The predictor draws the predictions, so it can check its output before any is made."""
    predictor, output = manager._predictor, manager._output_file
    if isinstance(predictor, GraphPredictor):
        show = partial(_show, predictor, count()) if manager._print_to_console else None
        use_reader = manager._dataset_reader is not None
        predictor.predict_file(manager._input_file, output, manager._batch_size, use_reader, show)
    else:
        predictor.write_predictions(_predictions(manager), output)


def _show(
    predictor: Predictor, numbers: Iterator[int], given: object, prediction: JsonDict
) -> None:
    print(f"input {next(numbers)}: ", json.dumps(given) if isinstance(given, dict) else given)
    print("prediction: ", predictor.dump_line(prediction))


def _predictions(manager: _PredictManager) -> Iterator[JsonDict]:
    if manager._dataset_reader is None:
        inputs = manager._predictor.load_file(manager._input_file)
        yield from _in_batches(manager, inputs, manager._predict_json)
    else:
        instances = manager._get_instance_data()
        yield from _in_batches(manager, instances, manager._predict_instances)


def _in_batches(
    manager: _PredictManager,
    inputs: Iterator[_Input],
    predict: Callable[[list[_Input]], Iterator[JsonDict]],
) -> Iterator[JsonDict]:
    batches = lazy_groups_of(inputs, manager._batch_size)
    pairs = (pair for batch in batches for pair in zip(batch, predict(batch), strict=False))
    numbers = count()
    for given, prediction in pairs:
        if manager._print_to_console:
            _show(manager._predictor, numbers, given, prediction)
        yield prediction


def load_lines(predictor: Predictor, path: str) -> Iterator[JsonDict]:
    """The default `Predictor.load_file`: an input for each line that is not blank."""
    for record in formats.records(path, "text"):
        yield predictor.load_line(record.graph().input or "")


def write_lines(predictor: Predictor, predictions: Iterator[JsonDict], path: str | None) -> None:
    """The default `Predictor.write_predictions`. The file changes only if every line succeeds."""
    if path is None:
        deque(predictions, maxlen=0)  # drawing them prints them
        return
    files.check_writable(path)
    with files.output(path) as stream:
        for prediction in predictions:
            stream.write(predictor.dump_line(prediction).encode())
