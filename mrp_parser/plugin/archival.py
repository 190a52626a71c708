"""Model archives: self-contained, versioned, and made of data alone.

AllenNLP's `archive_model` and `load_archive` call `save` and `load`. docs/archives.md has the
layout. Every later release must open what this one writes.
"""

import importlib
import json
import pkgutil
import shutil
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from allennlp.common import Params
from allennlp.common.file_utils import cached_path
from allennlp.common.params import parse_overrides, with_overrides
from allennlp.data import DatasetReader, Vocabulary
from allennlp.models import Archive, Model
from torch import Tensor

from mrp_parser import __version__
from mrp_parser.archives import default_model, differences, packing, settings
from mrp_parser.archives.settings import ENCODERS, Config
from mrp_parser.errors import InputError
from mrp_parser.formats.io.files import StrPath
from mrp_parser.networks import weights

FORMAT_VERSION = 1
MANIFEST, CONFIG, VOCABULARY = "mrp_parser.json", "config.json", "vocabulary"
WEIGHTS, CHECKPOINT = "weights.safetensors", "best.th"
DIFFERENCES = "differences.safetensors"  # the default model's weights


def write_manifest(folder: Path) -> None:
    (folder / MANIFEST).write_text(json.dumps({"format": FORMAT_VERSION, "version": __version__}))


def save(folder: Path, checkpoint: Path, target: Path, extras: Iterable[str] = ()) -> None:
    """Archive a training folder. `extras` are globs for more of its files."""
    write(folder, weights.read(checkpoint), target, extras)


def write(folder: Path, state: dict[str, Tensor], target: Path, extras: Iterable[str] = ()) -> None:
    config = settings.without_paths(_read_json(folder / CONFIG))
    names = [MANIFEST, ENCODERS, VOCABULARY, *extras]
    members = {str(p.relative_to(folder)): p for name in names for p in sorted(folder.glob(name))}
    with tempfile.TemporaryDirectory(prefix=".partial", dir=target.parent) as name:
        work = Path(name)
        (work / CONFIG).write_text(json.dumps(config, indent=2))
        weights.write(state, work / WEIGHTS)
        packing.pack(members | {CONFIG: work / CONFIG, WEIGHTS: work / WEIGHTS}, work / "archive")
        (work / "archive").replace(target)


def load(
    path: StrPath,
    cuda_device: int = -1,
    overrides: str | dict[str, Any] = "",
    weights_file: StrPath | None = None,
    encoder: StrPath | None = None,
) -> Archive:
    """`encoder` is for the default model; see `default_model.pretrained_files`."""
    changes = overrides if isinstance(overrides, dict) else parse_overrides(overrides)
    with opened(path, encoder) as contents:
        config = with_overrides(contents.config(), changes)
        settings.warn_of_companion(contents.training_config(), config)
        params = Params(settings.with_encoders(config, contents.folder))
        readers = [
            DatasetReader.from_params(params.pop(key), serialization_dir=str(contents.folder))
            for key in settings.READERS
            if key in params
        ]
        state = weights.read(Path(weights_file)) if weights_file else contents.weights()
        model = contents.model(config, state)
    if cuda_device >= 0:
        model.cuda(cuda_device)
    return Archive(model, Params(config), readers[0], readers[-1], meta=None)


class Contents:
    """An archive's files, or a training folder's. None of them is trusted."""

    def __init__(self, folder: Path, scratch: Path, is_archive: bool) -> None:
        self.folder = folder
        self._scratch = scratch
        self._is_archive = is_archive

    def training_config(self) -> Config:
        # Not jsonnet, which could import files and read the environment.
        return _read_json(self.folder / CONFIG)

    def config(self) -> Config:
        return settings.for_loading(self.training_config())

    def vocabulary(self) -> Vocabulary:
        # From a copy, because AllenNLP writes a lock file where it reads.
        (copy := self._scratch / VOCABULARY).mkdir(exist_ok=True)
        for path in (self.folder / VOCABULARY).glob("*.txt"):
            shutil.copyfile(path, copy / path.name)
        given = self.training_config().get("vocabulary") or {}
        return Vocabulary.from_files(copy, given.get("padding_token"), given.get("oov_token"))

    def weights(self) -> dict[str, Tensor]:
        packed = self._is_archive or (self.folder / WEIGHTS).exists()
        return weights.read(self.folder / (WEIGHTS if packed else CHECKPOINT))

    def model(self, config: Config, state: dict[str, Tensor]) -> Model:
        params = Params(settings.with_encoders(config, self.folder))["model"]
        vocabulary = self.vocabulary()
        with weights.Uninitialized(state):
            model = Model.from_params(params, vocab=vocabulary, serialization_dir=str(self.folder))
        model.load_state_dict(state)
        return model


class _DefaultContents(Contents):
    """The package's own files, completed by those of the pretrained encoder."""

    def __init__(self, scratch: Path, pretrained: default_model.Pretrained) -> None:
        super().__init__(scratch / "contents", scratch, is_archive=False)
        self._pretrained = pretrained
        # Not `copytree`, which would also copy the modes of a read-only installation.
        for path in filter(Path.is_file, default_model.FOLDER.rglob("*")):
            copy = self.folder / path.relative_to(default_model.FOLDER)
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(path, copy)
        for place in (self.folder / ENCODERS).iterdir():
            shutil.copyfile(pretrained.tokenizer, place / pretrained.tokenizer.name)

    def weights(self) -> dict[str, Tensor]:
        stored = weights.read(self.folder / DIFFERENCES)
        return differences.expand(stored, weights.read(self._pretrained.weights))


@contextmanager
def opened(path: StrPath, encoder: StrPath | None = None) -> Iterator[Contents]:
    """Whatever goes wrong in the block is reported as a fault of the archive."""
    pretrained = default_model.pretrained_files(encoder) if path == default_model.NAME else None
    local = default_model.FOLDER if pretrained else Path(cached_path(path))
    _register_components()
    with tempfile.TemporaryDirectory(prefix="mrp_parser") as name:
        folder, scratch = local, Path(name)
        try:
            if is_archive := not folder.is_dir():
                folder = scratch / "contents"
                packing.unpack(local, folder)
            _check_format(folder)
            yield (
                _DefaultContents(scratch, pretrained)
                if pretrained
                else Contents(folder, scratch, is_archive)
            )
        except InputError as error:
            raise InputError(error.cause, str(path)) from error
        # Damaged files fail in the many ways of the libraries that read them.
        except Exception as error:
            cause = f"it lacks {error}" if isinstance(error, KeyError) else str(error)
            cause = " ".join(cause.replace(f"{folder}/", "").replace(f"{scratch}/", "").split())
            raise InputError(f"cannot load the model: {cause[:500]}", str(path)) from error


def _read_json(path: Path) -> Config:
    try:
        data: Config = json.loads(path.read_bytes())
    except ValueError as error:
        raise InputError(f"{path.name} is not JSON: {error}") from None
    return data


def _check_format(folder: Path) -> None:
    if not (folder / MANIFEST).is_file():
        raise InputError(f"not a model of mrp_parser: it has no {MANIFEST}")
    found = _read_json(folder / MANIFEST)["format"]
    if found not in range(1, FORMAT_VERSION + 1):
        raise InputError(
            f"the model has format {found!r}, and mrp_parser {__version__} reads formats up to"
            f" {FORMAT_VERSION}; upgrade mrp_parser"
        )


def _register_components() -> None:
    """AllenNLP's `import_plugins` would also import what the working directory names."""
    for name in "networks", "plugin":
        package = importlib.import_module(f"mrp_parser.{name}")
        for module in pkgutil.walk_packages(package.__path__, f"{package.__name__}."):
            importlib.import_module(module.name)
