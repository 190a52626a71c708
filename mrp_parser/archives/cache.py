"""The user's cache, which holds each shipped model as an exported one, ready to run."""

import logging
import os
import shutil
import tempfile
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

from platformdirs import user_cache_path

from mrp_parser.archives import differences, exports
from mrp_parser.archives.layout import DIFFERENCES
from mrp_parser.archives.shipped import ShippedModel
from mrp_parser.errors import MrpParserError

logger = logging.getLogger(__name__)

VARIABLE = "MRP_PARSER_CACHE"

Loaded = TypeVar("Loaded")


def load(model: ShippedModel, encoder: str | None, read: Callable[[Path], Loaded]) -> Loaded:
    """`read` gets the model's folder, which is assembled first if it is missing or damaged."""
    cache = Path(os.environ.get(VARIABLE) or user_cache_path("mrp_parser")).expanduser()
    folder = cache / f"{model.folder.name}-{model.digest[:16]}"
    # Damaged files fail in the many ways of the libraries that read them.
    with suppress(Exception):
        return read(folder)
    try:
        return _load_anew(model, encoder, read, folder)
    except OSError as error:
        logger.warning(
            f"cannot keep the model in {cache} ({error.strerror or error}), so every start"
            f" assembles it again; {VARIABLE} names another folder"
        )
    try:
        with tempfile.TemporaryDirectory(prefix="mrp_parser") as temporary:
            return _load_anew(model, encoder, read, Path(temporary, folder.name))
    except OSError as error:
        raise MrpParserError(f"cannot assemble the model: {error}") from error


def _load_anew(
    model: ShippedModel, encoder: str | None, read: Callable[[Path], Loaded], folder: Path
) -> Loaded:
    from filelock import FileLock  # slow to import

    folder.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(folder.with_suffix(".lock")):
        with suppress(Exception):  # another process may have done the work meanwhile
            return read(folder)
        # Under another name until it is whole, since readers take no lock.
        partial = folder.with_suffix(".partial")
        for old in folder, partial:
            if old.exists():
                shutil.rmtree(old)
        try:
            _assemble(model, encoder, partial)
            partial.rename(folder)
        finally:
            shutil.rmtree(partial, ignore_errors=True)
        return read(folder)


def _assemble(model: ShippedModel, encoder: str | None, folder: Path) -> None:
    pretrained = model.encoder.files(encoder)
    model.unpack(folder, pretrained.tokenizer)
    exports.fill_in(folder, differences.read(folder / DIFFERENCES, pretrained.weights))
    (folder / DIFFERENCES).unlink()
    exports.check(folder)
