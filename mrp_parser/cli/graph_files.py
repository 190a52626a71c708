"""The graphs of several files, for `facts` and `search`."""

from collections.abc import Iterator, Sequence

from mrp_parser import formats
from mrp_parser.errors import InputError
from mrp_parser.formats.io.record import Outcome


def outcomes(paths: Sequence[str], format: str | None, encoding: str | None) -> Iterator[Outcome]:
    """A path that names no graphs is refused at once. One that breaks later is a bad item."""
    opened = [formats.graph_records(path, format, encoding=encoding) for path in paths]

    def read() -> Iterator[Outcome]:
        for path, records in zip(paths, opened, strict=True):
            try:
                for record in records:
                    yield (record.with_prefix(f"{path}:") if len(paths) > 1 else record).outcome()
            except InputError as error:
                if len(paths) == 1:
                    raise
                yield error

    return read()
