"""`allennlp print-results`: a table of the metrics of runs, or of a run's epochs."""

import json
import re
from pathlib import Path

from mrp_parser.archives.settings import Config
from mrp_parser.errors import InputError


def print_table(folder: str, pattern: str, keys: list[str] | None) -> None:
    """A row for each file under `folder` whose name matches. Without `keys`, it has them all."""
    paths = sorted(Path(folder).rglob(pattern), key=_in_numeric_order)
    if not paths:
        raise InputError(f"there is no {pattern} in or below this folder", folder)
    rows = {path: _read(path) for path in paths}
    keys = keys or list(dict.fromkeys(key for metrics in rows.values() for key in metrics))
    print("model_run", *keys, sep=", ")
    for path, metrics in rows.items():
        print(path, *(metrics.get(key, "N/A") for key in keys), sep=", ")


def _in_numeric_order(path: Path) -> list[str | int]:
    """Epoch 2 comes before epoch 10."""
    parts = re.split("([0-9]+)", str(path))
    return [int(part) if place % 2 else part for place, part in enumerate(parts)]


def _read(path: Path) -> Config:
    try:
        return dict(json.loads(path.read_bytes()))
    except (OSError, ValueError, TypeError) as error:
        raise InputError(f"cannot read the metrics: {error}", str(path)) from None
