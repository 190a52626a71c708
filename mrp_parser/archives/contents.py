"""Opening a model: an archive, an unpacked one, a training folder or a shipped one.

docs/archives.md has the layout. Every later release must open what this one writes.
"""

import json
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from mrp_parser import __version__
from mrp_parser.archives import packing, settings, shipped
from mrp_parser.archives.layout import CHECKPOINT, CONFIG, DIFFERENCES, MANIFEST, ONNX, WEIGHTS
from mrp_parser.archives.settings import Config
from mrp_parser.errors import InputError, cause_of
from mrp_parser.formats.io.files import StrPath

FORMAT_VERSION = 2


@dataclass(frozen=True)
class Contents:
    """A model's files. None of them is trusted."""

    folder: Path
    scratch: Path  # a temporary folder
    format: int
    weights_file: Path
    pretrained_weights: Path | None = None  # if `weights_file` has differences from those

    def training_config(self) -> Config:
        # Not jsonnet, which could import files and read the environment.
        return read_json(self.folder / CONFIG)

    def config(self) -> Config:
        return settings.for_loading(self.training_config())


@contextmanager
def opened(
    path: StrPath, name: str, encoder: StrPath | None = None, purpose: str = "load"
) -> Iterator[Contents]:
    """Whatever goes wrong in the block is reported as a fault of the model called `name`.

    `encoder` is for a shipped model; see `PretrainedEncoder.files`.
    """
    model = shipped.find(path)
    pretrained = model.encoder.files(encoder) if model else None
    with tempfile.TemporaryDirectory(prefix="mrp_parser") as temporary:
        scratch = Path(temporary)
        is_folder = not pretrained and Path(path).is_dir()
        folder = Path(path) if is_folder else scratch / "contents"
        try:
            weights, start = folder / WEIGHTS, None
            if model and pretrained:
                model.unpack(folder, pretrained.tokenizer)
                weights, start = folder / DIFFERENCES, pretrained.weights
            elif not is_folder:
                packing.unpack(Path(path), folder)
            elif not weights.exists():
                weights = folder / CHECKPOINT
            yield Contents(folder, scratch, format_of(folder), weights, start)
        except InputError as error:
            raise InputError(error.cause, name) from error
        # Damaged files fail in the many ways of the libraries that read them.
        except Exception as error:
            cause = f"it lacks {error}" if isinstance(error, KeyError) else str(error)
            cause = cause_of(cause.replace(f"{folder}/", "").replace(f"{scratch}/", "") or error)
            raise InputError(f"cannot {purpose} the model: {cause}", name) from error


def is_exported(path: str) -> bool:
    """By its files' names. Whatever is wrong with it, `opened` will say."""
    return Path(path, ONNX).is_dir() or packing.holds(Path(path), ONNX)


def write_manifest(folder: Path, **further: object) -> None:
    manifest = {"format": FORMAT_VERSION, "version": __version__, **further}
    (folder / MANIFEST).write_text(json.dumps(manifest, indent=2) + "\n")


def format_of(folder: Path) -> int:
    if not (folder / MANIFEST).is_file():
        raise InputError(f"not a model of mrp_parser: it has no {MANIFEST}")
    found = read_json(folder / MANIFEST)["format"]
    if found not in range(1, FORMAT_VERSION + 1):
        raise InputError(
            f"the model has format {found!r}, and mrp_parser {__version__} reads formats up to"
            f" {FORMAT_VERSION}; upgrade mrp_parser"
        )
    return int(found)


def read_json(path: Path) -> Config:
    try:
        data: Config = json.loads(path.read_bytes())
    except ValueError as error:
        raise InputError(f"{path.name} is not JSON: {error}") from None
    return data
