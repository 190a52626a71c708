"""The user's cache, which holds each shipped model as an exported one, ready to run."""

import json
import logging
import os
import shutil
import tempfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import TypeVar

from platformdirs import user_cache_path

from mrp_parser.archives import differences, exports
from mrp_parser.archives.layout import DIFFERENCES
from mrp_parser.archives.shipped import PREFIX, ShippedModel
from mrp_parser.errors import MrpParserError, cause_of

logger = logging.getLogger(__name__)

VARIABLE = "MRP_PARSER_CACHE"

_CHECKSUMS = "checksums.json"
_CHUNK = 1 << 18

Loaded = TypeVar("Loaded")


def load(model: ShippedModel, encoder: str | None, read: Callable[[Path], Loaded]) -> Loaded:
    """`read` gets the model's folder, which is assembled first if it is missing or damaged."""
    cache = Path(os.environ.get(VARIABLE) or user_cache_path("mrp_parser")).expanduser()
    folder = cache / f"{model.folder.name}-{model.digest[:16]}"
    with ExitStack() as stack, _naming_the_cause(model):
        try:
            if not _is_whole(folder):
                _keep(model, encoder, folder)
        except OSError as error:
            logger.warning(
                f"cannot keep the model in {cache} ({error.strerror or error}), so every start"
                f" assembles it again; {VARIABLE} names another folder"
            )
            folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="mrp_parser")))
            _assemble(model, encoder, folder)
        return read(folder)


@contextmanager
def _naming_the_cause(model: ShippedModel) -> Iterator[None]:
    try:
        yield
    except MrpParserError:
        raise
    # Such as want of memory, which each library reports in its own way.
    except Exception as error:
        cause = cause_of(error)
        raise MrpParserError(f"cannot load {PREFIX}{model.folder.name}: {cause}") from error


def _keep(model: ShippedModel, encoder: str | None, folder: Path) -> None:
    from filelock import FileLock  # slow to import

    folder.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(folder.with_suffix(".lock")):
        if _is_whole(folder):  # another process has done the work meanwhile
            return
        # Under another name until it is whole, since readers take no lock.
        partial = folder.with_suffix(".partial")
        shutil.rmtree(partial, ignore_errors=True)
        try:
            _assemble(model, encoder, partial)
            shutil.rmtree(folder, ignore_errors=True)
            partial.rename(folder)
        finally:
            shutil.rmtree(partial, ignore_errors=True)


def _assemble(model: ShippedModel, encoder: str | None, folder: Path) -> None:
    pretrained = model.encoder.files(encoder)
    model.unpack(folder, pretrained.tokenizer)
    exports.fill_in(folder, differences.read(folder / DIFFERENCES, pretrained.weights))
    (folder / DIFFERENCES).unlink()
    exports.check(folder)
    files = filter(Path.is_file, folder.rglob("*"))
    checksums = {path.relative_to(folder).as_posix(): _checksum(path) for path in files}
    (folder / _CHECKSUMS).write_text(json.dumps(checksums))


def _is_whole(folder: Path) -> bool:
    """A model that lacks a file, or has a damaged one, could load and give wrong graphs."""
    try:
        checksums = json.loads((folder / _CHECKSUMS).read_bytes())
        return all(_checksum(folder / name) == own for name, own in checksums.items())
    except (OSError, ValueError):
        return False


def _checksum(path: Path) -> int:
    """Against accidents only, and quick enough for every start."""
    checksum = 0
    with path.open("rb") as stream:
        while chunk := stream.read(_CHUNK):
            checksum = zlib.crc32(chunk, checksum)
    return checksum
