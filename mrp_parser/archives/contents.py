"""Opening a model: an archive, an unpacked one, a training folder or the package's own.

docs/archives.md has the layout. Every later release must open what this one writes.
"""

import json
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from mrp_parser import __version__
from mrp_parser.archives import default_model, packing, settings
from mrp_parser.archives.settings import ENCODERS, Config
from mrp_parser.errors import InputError
from mrp_parser.formats.io.files import StrPath

FORMAT_VERSION = 2
MANIFEST, CONFIG, VOCABULARY = "mrp_parser.json", "config.json", "vocabulary"
WEIGHTS, CHECKPOINT = "weights.safetensors", "best.th"
DIFFERENCES = "differences.safetensors"  # the default model's weights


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
def opened(path: StrPath, name: str, encoder: StrPath | None = None) -> Iterator[Contents]:
    """Whatever goes wrong in the block is reported as a fault of the model called `name`.

    `encoder` is for the default model; see `default_model.pretrained_files`.
    """
    pretrained = default_model.pretrained_files(encoder) if path == default_model.NAME else None
    with tempfile.TemporaryDirectory(prefix="mrp_parser") as temporary:
        scratch = Path(temporary)
        is_folder = not pretrained and Path(path).is_dir()
        folder = Path(path) if is_folder else scratch / "contents"
        try:
            weights, start = folder / WEIGHTS, None
            if pretrained:
                _assemble_default(folder, pretrained.tokenizer)
                weights, start = default_model.FOLDER / DIFFERENCES, pretrained.weights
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
            cause = " ".join(cause.replace(f"{folder}/", "").replace(f"{scratch}/", "").split())
            raise InputError(f"cannot load the model: {cause[:500]}", name) from error


def _assemble_default(folder: Path, tokenizer: Path) -> None:
    """The package's own files, but for the weights, with the pretrained encoder's tokenizer."""
    # Not `copytree`, which would also copy the modes of a read-only installation.
    for path in default_model.FOLDER.rglob("*"):
        if path.is_file() and path.name != DIFFERENCES:
            copy = folder / path.relative_to(default_model.FOLDER)
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(path, copy)
    for place in (folder / ENCODERS).iterdir():
        shutil.copyfile(tokenizer, place / tokenizer.name)


def write_manifest(folder: Path) -> None:
    (folder / MANIFEST).write_text(json.dumps({"format": FORMAT_VERSION, "version": __version__}))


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
