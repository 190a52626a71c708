"""What all formats share: compression, lines of text of bounded size, and atomic output."""

import bz2
import codecs
import gzip
import io
import lzma
import os
import re
import secrets
import shutil
import stat
import sys
import tempfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from functools import partial
from itertools import chain, islice, tee
from pathlib import Path
from typing import IO, Any

import webencodings

from mrp_parser.errors import InputError, MrpParserError, UsageError

StrPath = str | os.PathLike[str]
Numbered = tuple[int, str]  # a line, or a piece of one, after the line's number

STANDARD_STREAM = "-"
MAX_SIZE = 10_000_000  # characters in a line, or in an item of several lines
MAX_LINES = 200_000  # in an item

_CHUNK = 2**16  # bytes
_PIECES_AHEAD = 200  # so that looking at a file's first lines takes little memory
_SAVE_IT = "save the file as UTF-8, or name its encoding (--encoding)"
_DOUBLE_SUFFIXES = ".eds.json", ".mrs.json", ".dmrs.json"
_COMPRESSORS: dict[str, Callable[[IO[bytes], str], Any]] = {
    # Without a name and a time in the header, equal graphs give equal bytes.
    ".gz": lambda stream, mode: gzip.GzipFile("", mode, fileobj=stream, mtime=0),
    ".bz2": bz2.open,
    ".xz": lzma.open,
}


def format_suffix(path: str) -> str:
    """The suffix that names the format: `.mrp` for `DEV.MRP.gz`."""
    name = Path(path.lower())
    plain = name.stem if name.suffix in _COMPRESSORS else name.name
    return next(filter(plain.endswith, _DOUBLE_SUFFIXES), Path(plain).suffix)


def check_readable(path: str) -> None:
    """Refuse a path that names nothing, which matters more than its suffix."""
    if path == STANDARD_STREAM:
        return
    try:
        os.stat(path)
    except OSError as error:
        raise InputError(f"cannot read: {_reason(error)}", path) from None


def is_regular(path: str) -> bool:
    """And not a terminal or a pipe, which may keep us waiting and can be read only once."""
    status = _status(sys.stdin.fileno() if path == STANDARD_STREAM else path)
    return status is not None and stat.S_ISREG(status.st_mode)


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
    """Refuse an output that is an input or a file in one, under any name, even by redirection."""
    written = _status(1 if output == STANDARD_STREAM else output)
    is_profile = os.path.isfile(os.path.join(output, "relations"))  # which is replaced whole
    if not written or not (stat.S_ISREG(written.st_mode) or is_profile):
        return
    folders = () if output == STANDARD_STREAM else Path(os.path.realpath(output)).parents
    # Stdout has no path that would show its folder, so it is compared with each file there.
    read_folders = filter(os.path.isdir, inputs) if output == STANDARD_STREAM else ()
    parts = [os.path.join(folder, name) for folder in read_folders for name in names_in(folder)]
    for path in *inputs, *parts:
        read = _status(0 if path == STANDARD_STREAM else path)
        if read and os.path.samestat(read, written):
            name = "stdout" if output == STANDARD_STREAM else output
            raise MrpParserError(f"{name}: is also an input; choose another output")
        if Path(os.path.realpath(path)) in folders:
            raise MrpParserError(f"{output}: is a part of the input {path}; choose another output")


def _status(file: str | int) -> os.stat_result | None:
    try:
        return os.stat(file)
    except OSError:
        return None


def names_in(folder: str) -> list[str]:
    """In order, and without hidden files, such as those that macOS adds to an archive."""
    try:
        return sorted(name for name in os.listdir(folder) if not name.startswith("."))
    except OSError as error:
        raise InputError(f"cannot read: {_reason(error)}", folder) from None


def check_encoding(encoding: str | None) -> None:
    if encoding is not None:
        _encoding(encoding)


def _encoding(name: str) -> webencodings.Encoding:
    """By a browser's name for it, or by Python's."""
    if known := webencodings.lookup(name):
        return known
    try:
        "".encode(name)  # which refuses the codecs that are not for text, such as hex
    except (LookupError, ValueError):
        examples = "cp1252, latin1, macintosh, utf-16le or shift_jis"
        raise UsageError(f"unknown encoding {name!r}; use a name such as {examples}") from None
    codec = codecs.lookup(name)
    return webencodings.lookup(codec.name) or webencodings.Encoding(name, codec)


def pieces(path: str, encoding: str | None = None) -> Iterator[Numbered]:
    """The numbered lines of a file with their ends, each in one or more short pieces.

    A byte order mark overrides `encoding`. Without either, bytes that are not UTF-8 stay in their
    line for `check_text` to find, so that they spoil one record and not the rest of the file.
    """
    number = 1
    try:
        with _input(path) as raw, _compressed(raw, path, "rb") as stream:
            # Unlike `read`, this does not wait for a pipe to fill the chunk.
            data = iter(partial(stream.read1, _CHUNK), b"")
            errors = "strict" if encoding else "surrogateescape"
            chunks, _ = webencodings.iter_decode(data, _encoding(encoding or "utf-8"), errors)
            for chunk in _with_line_feeds(chunks):
                for piece in io.StringIO(chunk, newline="\n"):
                    yield number, piece
                    number += piece.endswith("\n")
    except UnicodeError as error:
        name = encoding or getattr(error, "encoding", "UTF-8")
        cause = f"not text in the encoding {name}; {_SAVE_IT}"
        raise InputError(cause, path) from None
    except (OSError, EOFError, zlib.error, lzma.LZMAError) as error:
        damaged = getattr(error, "errno", None) is None
        cause = "damaged compressed file" if damaged else "cannot read"
        raise InputError(
            f"{cause}: {_reason(error)}", path, number if number > 1 else None
        ) from None


def _with_line_feeds(chunks: Iterator[str]) -> Iterator[str]:
    """A lone CR ends a line where it is the usual end. Elsewhere a stray one would shift ids."""
    first = next(chunks, "")
    chunks = chain([first], chunks)
    if first.count("\r") - first.count("\r\n") <= first.count("\n"):
        return chunks
    # The decoder keeps CR and LF in one chunk. To make one character of them would shift offsets.
    whole = map(io.IncrementalNewlineDecoder(None, translate=False).decode, chunks)
    return map(partial(re.compile(r"\r(?!\n)").sub, "\n"), whole)


def lines(path: str, encoding: str | None = None) -> Iterator[Numbered]:
    return lines_of(pieces(path, encoding))


def lines_of(pieces: Iterable[Numbered]) -> Iterator[Numbered]:
    """Without their ends. An over-long one is cut just past the limit, for `check_text`."""
    held: list[str] = []
    size = 0
    for number, piece in pieces:
        if size <= MAX_SIZE + len("\r"):
            held.append(piece)
            size += len(piece)
        if piece.endswith("\n"):
            yield number, _line(held)
            held, size = [], 0
    if held:
        yield number, _line(held)


def _line(pieces: list[str]) -> str:
    line = "".join(pieces).rstrip("\r\n")
    # The mark keeps a line that begins with many spaces from passing for a blank one.
    return line if len(line) <= MAX_SIZE else line[:MAX_SIZE] + "…"


def filled_lines(path: str, encoding: str | None = None) -> Iterator[Numbered]:
    return filled(lines(path, encoding))


def filled(lines: Iterable[Numbered]) -> Iterator[Numbered]:
    """Those that are not blank, less the byte order marks of files joined with `cat`."""
    unmarked = ((number, line.removeprefix("\ufeff")) for number, line in lines)
    return ((number, line) for number, line in unmarked if line.strip())


def peek(pieces: Iterator[Numbered], count: int) -> tuple[list[Numbered], Iterator[Numbered]]:
    """The first `count` filled lines, and all of `pieces` again, since a pipe is read once."""
    pieces, ahead = tee(pieces)
    return list(islice(filled(lines_of(islice(ahead, _PIECES_AHEAD))), count)), pieces


def check_text(text: str, path: str, line: int) -> None:
    """Refuse one or more of `lines(path)` that are too long, or were not UTF-8 text."""
    if len(text) > MAX_SIZE:
        raise InputError(f"the item is longer than the limit, {MAX_SIZE:,} characters", path, line)
    if text.count("\n") >= MAX_LINES:
        raise InputError(f"the item is longer than the limit, {MAX_LINES:,} lines", path, line)
    try:
        text.encode("utf-8")
    except UnicodeEncodeError as error:
        column = error.start - text.rfind("\n", 0, error.start)
        cause = f"not UTF-8 at column {column}; {_SAVE_IT}"
        raise InputError(cause, path, line + text.count("\n", 0, error.start)) from None
    if (at := text.find("\0")) >= 0:
        cause = f"holds a NUL character; {_SAVE_IT}"
        raise InputError(cause, path, line + text.count("\n", 0, at))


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
def folder(path: str) -> Iterator[Path]:
    """A folder whose files move into the folder `path` if the block ends without an error."""
    target = Path(path)
    try:
        if target.exists() and not target.is_dir():
            raise MrpParserError(f"{path}: is a file, not a folder")
        beside = target if target.exists() else target.parent
        with tempfile.TemporaryDirectory(".partial", ".", beside) as unfinished:
            yield Path(unfinished)
            names = os.listdir(unfinished)
            for name in names:
                check_writable(str(target / name))
            target.mkdir(exist_ok=True)
            for name in names:
                Path(unfinished, name).replace(target / name)
    except OSError as error:
        raise MrpParserError(f"{path}: cannot write: {_reason(error)}") from error


@contextmanager
def _replacing(path: str) -> Iterator[IO[bytes]]:
    target = Path(os.path.realpath(path))  # write through a link, and keep the link
    # `tempfile` would make the result private to its owner, whatever the umask says.
    unfinished = target.with_name(f".{secrets.token_hex(8)}.partial")
    try:
        with open(unfinished, "xb") as stream:
            if target.exists():
                shutil.copymode(target, unfinished)
            yield stream
            stream.flush()
            os.fsync(stream.fileno())
        unfinished.replace(target)
    finally:
        unfinished.unlink(missing_ok=True)


def _input(path: str) -> IO[bytes]:
    if path == STANDARD_STREAM:
        return open(sys.stdin.fileno(), "rb", closefd=False)
    return open(path, "rb")


def _compressed(stream: IO[bytes], path: str, mode: str) -> AbstractContextManager[Any]:
    compressor = _COMPRESSORS.get(Path(path).suffix.lower())
    return compressor(stream, mode) if compressor else nullcontext(stream)


def _reason(error: Exception) -> str:
    return getattr(error, "strerror", None) or str(error)
