"""From a training folder to an archive, and from any model's files to AllenNLP's objects.

AllenNLP's `archive_model` and `load_archive` call `save` and `load`.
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

import torch
from allennlp.common import Params
from allennlp.common.file_utils import cached_path
from allennlp.common.params import parse_overrides, with_overrides
from allennlp.data import DatasetReader, Vocabulary
from allennlp.models import Archive, Model
from torch import Tensor

from mrp_parser.archives import contents, differences, migrations, packing, settings, shipped
from mrp_parser.archives.contents import Contents
from mrp_parser.archives.layout import CONFIG, ENCODERS, MANIFEST, VOCABULARY, WEIGHTS
from mrp_parser.archives.settings import Config
from mrp_parser.errors import InputError
from mrp_parser.formats.io.files import StrPath
from mrp_parser.networks import weights
from mrp_parser.plugin.vocabulary import InventoryVocabulary


def save(folder: Path, checkpoint: Path, target: Path, extras: Iterable[str] = ()) -> None:
    """Archive a training folder. `extras` are globs for more of its files."""
    write(folder, weights.read(checkpoint), target, extras)


def write(folder: Path, state: dict[str, Tensor], target: Path, extras: Iterable[str] = ()) -> None:
    config = settings.without_paths(contents.read_json(folder / CONFIG))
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
    """`encoder` is for a shipped model; see `PretrainedEncoder.files`."""
    changes = overrides if isinstance(overrides, dict) else parse_overrides(overrides)
    with opened(path, encoder) as stored:
        config = with_overrides(stored.config(), changes)
        settings.warn_of_companion(stored.training_config(), config)
        params = Params(settings.with_encoders(config, stored.folder))
        readers = [
            DatasetReader.from_params(params.pop(key), serialization_dir=str(stored.folder))
            for key in settings.READERS
            if key in params
        ]
        model = stored.model(config, stored.weights(weights_file))
    if cuda_device >= 0:
        model.cuda(cuda_device)
    return Archive(model, Params(config), readers[0], readers[-1], meta=None)


class StoredModel(Contents):
    def vocabulary(self) -> Vocabulary:
        # From a copy, because AllenNLP writes a lock file where it reads.
        (copy := self.scratch / VOCABULARY).mkdir(exist_ok=True)
        for path in (self.folder / VOCABULARY).iterdir():
            if path.suffix in (".txt", ".json"):
                shutil.copyfile(path, copy / path.name)
        given = self.training_config().get("vocabulary") or {}
        padding, unknown = given.get("padding_token"), given.get("oov_token")
        return InventoryVocabulary.from_files(copy, padding, unknown)

    def weights(self, other_file: StrPath | None = None) -> dict[str, Tensor]:
        """Under the names that they have today. `other_file` has weights of the same format."""
        if self.pretrained_weights and not other_file:
            arrays = differences.read(self.weights_file, self.pretrained_weights)
            state = {name: torch.from_numpy(array) for name, array in arrays.items()}
        else:
            state = weights.read(Path(other_file or self.weights_file))
        if self.format == 1 and self.training_config()["model"].get("type") == "mrp_parser":
            return {new: state[old] for old in state if (new := migrations.weight_name(old))}
        return state

    def model(self, config: Config, state: dict[str, Tensor]) -> Model:
        params = Params(settings.with_encoders(config, self.folder))["model"]
        vocabulary = self.vocabulary()
        with weights.Uninitialized(state):
            model = Model.from_params(params, vocab=vocabulary, serialization_dir=str(self.folder))
        model.load_state_dict(state)
        return model


@contextmanager
def opened(
    path: StrPath, encoder: StrPath | None = None, purpose: str = "load"
) -> Iterator[StoredModel]:
    """`path` may be a URL. Whatever goes wrong in the block is reported as the model's fault."""
    local = path if shipped.find(path) else cached_path(path)
    if contents.is_exported(str(local)):
        cause = "it is exported, and so serves only `mrp-parser parse` and `mrp_parser.load`"
        raise InputError(f"{cause}; use the archive that it was exported from", str(path))
    _register_components()
    with contents.opened(local, str(path), encoder, purpose) as files:
        yield StoredModel(**vars(files))


def _register_components() -> None:
    """AllenNLP's `import_plugins` would also import what the working directory names."""
    for name in "networks", "plugin":
        package = importlib.import_module(f"mrp_parser.{name}")
        for module in pkgutil.walk_packages(package.__path__, f"{package.__name__}."):
            importlib.import_module(module.name)
