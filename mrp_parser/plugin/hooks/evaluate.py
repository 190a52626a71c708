"""The files of `allennlp evaluate`, and the figures that it prints."""

import json
import os
from collections.abc import Sequence
from pathlib import Path

from mrp_parser.archives.settings import Config
from mrp_parser.errors import MrpParserError
from mrp_parser.formats.io import files
from mrp_parser.plugin.hooks import outputs


def output_files(
    inputs: Sequence[object],
    metrics: str | None,
    predictions: str | None,
    auto_names: str,
    model_files: Sequence[object],
    overrides: str | Config,
) -> tuple[list[str], list[str]]:
    """For the metrics and for the predictions: a file for each input, or else none at all."""
    for_metrics = _paths(inputs, metrics, auto_names in ("METRICS", "ALL"), ".outputs")
    for_predictions = _paths(inputs, predictions, auto_names in ("PREDS", "ALL"), ".preds")
    for path in for_metrics + for_predictions:
        if path == files.STANDARD_STREAM:
            raise MrpParserError("evaluate prints its figures anyway; its outputs must be files")
        files.check_writable(path)
        if not Path(path).parent.is_dir():
            raise MrpParserError(f"{path}: cannot write: there is no such folder")
    written = [files.STANDARD_STREAM, *for_metrics, *for_predictions]
    outputs.check(written, [*inputs, *model_files], overrides)
    return for_metrics, for_predictions


def _paths(
    inputs: Sequence[object], given: str | None, is_automatic: bool, suffix: str
) -> list[str]:
    if is_automatic:
        if not all(isinstance(path, str) for path in inputs):
            raise MrpParserError("--auto-names needs inputs that are files, and not JSON")
        return [str(Path(str(path)).with_suffix(suffix)) for path in inputs]
    paths = [] if given is None else os.fspath(given).split(",")
    if paths and len(paths) != len(inputs):
        raise MrpParserError(f"{given}: name one output for each input, with commas between them")
    return paths


def name(inputs: Sequence[object], index: int) -> str:
    """What the figures of one among several inputs start with."""
    stems = [Path(path).stem if isinstance(path, str) else str(n) for n, path in enumerate(inputs)]
    return stems[index] if stems.count(stems[index]) == 1 else str(inputs[index])


def shown(metrics: Config) -> Config:
    print(json.dumps(metrics, indent=2))
    return metrics
