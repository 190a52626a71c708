"""Parsed batches on disk, from which a rerun resumes.

A shard is named by a hash of all that decides its contents: the version, the model's bytes, the
options and the batch. So it cannot be taken for another's.
"""

import hashlib
import json
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any, Self

from mrp_parser.errors import InputError, MrpParserError
from mrp_parser.formats import mrp
from mrp_parser.formats.io import files
from mrp_parser.formats.io.record import Item, Outcome
from mrp_parser.graphs import meaning

_SUFFIX = ".shard"


class Shards:
    """A folder of shards, which is removed once the block that uses it succeeds.

    `job` stands for everything but the batch.
    """

    def __init__(self, folder: Path, job: str) -> None:
        self._folder = folder
        self._job = job

    def __enter__(self) -> Self:
        try:
            self._folder.mkdir(exist_ok=True)
        except OSError as error:
            raise MrpParserError(f"{self._folder}: cannot write: {error.strerror}") from None
        return self

    def __exit__(self, failure: type[BaseException] | None, *_: object) -> None:
        if failure is None:
            for path in [*self._folder.glob(f"*{_SUFFIX}"), *self._folder.glob(".*.partial")]:
                path.unlink()
        with suppress(OSError):  # it stays if anything is left in it
            self._folder.rmdir()

    def path(self, batch: Sequence[Outcome]) -> Path:
        digest = hashlib.sha256(ascii((self._job, batch)).encode()).hexdigest()
        return self._folder / (digest + _SUFFIX)


def read(path: Path) -> list[Outcome] | None:
    """None if the shard is missing or damaged, so that its batch is parsed again."""
    try:
        return [_from_json(*entry) for entry in json.loads(path.read_bytes())]
    except (OSError, ValueError, TypeError, InputError):
        return None


def write(path: Path, outcomes: Sequence[Outcome]) -> None:
    with files.output(str(path)) as stream:
        stream.write(json.dumps([_to_json(outcome) for outcome in outcomes]).encode())


def _to_json(outcome: Outcome) -> list[Any]:
    if isinstance(outcome, InputError):
        return [None, *outcome.args]
    # The metadata goes apart, because MRP adds fields of its own to it.
    graph, path, line = outcome
    return [mrp.to_json(meaning.full(graph)), dict(graph.metadata), path, line]


def _from_json(graph: dict[str, Any] | None, *rest: Any) -> Outcome:
    if graph is None:
        return InputError(*rest)
    metadata, *place = rest
    return Item(replace(meaning.plain(mrp.from_json(graph, "")), metadata=metadata), *place)
