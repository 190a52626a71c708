"""What all formats share: compression, UTF-8 lines and atomic output."""

import bz2
import gzip
import io
import lzma
import os
import secrets
import shutil
import sys
import zlib
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from pathlib import Path
from typing import IO, Any

from mrp_parser.errors import InputError, MrpParserError

StrPath = str | os.PathLike[str]

STANDARD_STREAM = "-"

_COMPRESSORS: dict[str, Callable[[IO[bytes], str], Any]] = {
    # Without a name and a time in the header, equal graphs give equal bytes.
    ".gz": lambda stream, mode: gzip.GzipFile("", mode, fileobj=stream, mtime=0),
    ".bz2": bz2.open,
    ".xz": lzma.open,
}


def format_suffix(path: str) -> str:
    """The suffix that names the format: `.mrp` for `DEV.MRP.gz`."""
    name = Path(path.lower())
    return Path(name.stem).suffix if name.suffix in _COMPRESSORS else name.suffix


def check_readable(path: str) -> None:
    """Refuse a path that names no file, which matters more than its suffix."""
    if path == STANDARD_STREAM:
        return
    if os.path.isdir(path):
        raise InputError("is a directory, not a file", path)
    try:
        os.stat(path)
    except OSError as error:
        raise InputError(f"cannot read: {_reason(error)}", path) from None


def check_writable(path: str) -> None:
    """Refuse a path that must not be replaced, before any work is spent on its contents."""
    if path == STANDARD_STREAM:
        return
    if os.path.isdir(path):
        raise MrpParserError(f"{path}: is a directory, not a file")
    # Renaming would get round the permissions of the file itself.
    if os.path.exists(path) and not os.access(path, os.W_OK):
        raise MrpParserError(f"{path}: cannot write: the file is read-only")


def refuse_overwriting(output: str, *inputs: str) -> None:
    """Refuse an output that is one of the inputs, under whatever name."""
    if output == STANDARD_STREAM or not os.path.isfile(output):
        return
    for path in inputs:
        if os.path.exists(path) and os.path.samefile(path, output):
            raise MrpParserError(f"{output}: is also an input; choose another output")


def lines(path: str) -> Iterator[tuple[int, str]]:
    """The numbered lines of a file, without their ends. Only a line feed ends a line.

    Bytes that are not UTF-8 stay in their line for `check_utf8` to find, so that they spoil
    one record and not the rest of the file.
    """
    number = 0
    try:
        with _input(path) as raw, _compressed(raw, path, "rb") as stream:
            text = io.TextIOWrapper(stream, "utf-8-sig", "surrogateescape", newline="\n")
            for number, line in enumerate(text, 1):
                yield number, line.removesuffix("\n").removesuffix("\r")
    except (OSError, EOFError, zlib.error, lzma.LZMAError) as error:
        damaged = getattr(error, "errno", None) is None
        cause = "damaged compressed file" if damaged else "cannot read"
        raise InputError(
            f"{cause}: {_reason(error)}", path, number + 1 if number else None
        ) from None


def check_utf8(text: str, path: str, line: int) -> None:
    """Refuse a piece of `lines(path)` that was not UTF-8 text."""
    try:
        text.encode("utf-8")
    except UnicodeEncodeError as error:
        cause = f"not UTF-8 at column {error.start + 1}; save the file as UTF-8"
        raise InputError(cause, path, line) from None
    if "\0" in text:
        raise InputError("holds a NUL character; save the file as UTF-8 text", path, line)


@contextmanager
def output(path: str) -> Iterator[IO[bytes]]:
    """A stream whose contents replace the file `path` if the block ends without an error."""
    if path == STANDARD_STREAM:
        sys.stdout.flush()
        yield sys.stdout.buffer
        sys.stdout.buffer.flush()
        return
    # Devices and named pipes can be written to, but must not be replaced.
    special = os.path.exists(path) and not os.path.isfile(path)
    try:
        with (
            open(path, "wb") if special else _replacing(path) as raw,
            _compressed(raw, path, "wb") as stream,
        ):
            yield stream
    except OSError as error:
        raise MrpParserError(f"{path}: cannot write: {_reason(error)}") from error


@contextmanager
def _replacing(path: str) -> Iterator[IO[bytes]]:
    target = Path(os.path.realpath(path))  # write through a link, and keep the link
    # `tempfile` would make the result private to its owner, whatever the umask says.
    partial = target.with_name(f".{secrets.token_hex(8)}.partial")
    try:
        with open(partial, "xb") as stream:
            if target.exists():
                shutil.copymode(target, partial)
            yield stream
            stream.flush()
            os.fsync(stream.fileno())
        partial.replace(target)
    finally:
        partial.unlink(missing_ok=True)


def _input(path: str) -> IO[bytes]:
    if path == STANDARD_STREAM:
        return open(sys.stdin.fileno(), "rb", closefd=False)
    return open(path, "rb")


def _compressed(stream: IO[bytes], path: str, mode: str) -> AbstractContextManager[IO[bytes]]:
    compressor = _COMPRESSORS.get(Path(path).suffix.lower())
    return compressor(stream, mode) if compressor else nullcontext(stream)


def _reason(error: Exception) -> str:
    return getattr(error, "strerror", None) or str(error)
