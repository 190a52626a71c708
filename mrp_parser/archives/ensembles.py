"""Several trained models, joined into one archive whose model has the others as `partners`."""

import json
import re
import shutil
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from torch import Tensor

from mrp_parser import archives
from mrp_parser.archives import CONFIG, VOCABULARY, settings
from mrp_parser.archives.settings import Config
from mrp_parser.errors import InputError
from mrp_parser.formats.files import StrPath

# The first model's hold for the whole ensemble.
_SHARED_OPTIONS = {"metrics", "exploration", "precision", "beam"}
_EMBEDDER = re.compile(r"^embedder\.token_embedder_[^.]+")  # in a weight's name; ends in its key


class _Member(NamedTuple):
    config: Config
    weights: dict[str, Tensor]
    vocabulary: dict[str, bytes]  # by file name


def join(sources: Sequence[StrPath], target: Path) -> None:
    """Each source is an archive or a training folder."""
    with tempfile.TemporaryDirectory(prefix=".partial", dir=target.parent) as name:
        folder = Path(name)
        whole = _read(sources[0], folder, suffix="")
        for number, source in enumerate(sources[1:], 2):
            try:
                _add(whole, _read(source, folder, suffix=f"_{number}"))
            except ValueError as error:
                raise InputError(f"cannot join {sources[0]}: {error}", str(source)) from None
        archives.write_manifest(folder)
        (folder / CONFIG).write_text(json.dumps(whole.config))
        (folder / VOCABULARY).mkdir()
        for file, content in whole.vocabulary.items():
            (folder / VOCABULARY / file).write_bytes(content)
        # The model itself says which partners it can work with.
        (scratch := folder / "scratch").mkdir()
        contents = archives.Contents(folder, scratch, is_archive=False)
        contents.model(contents.config(), whole.weights)
        archives.write(folder, whole.weights, target)


def _read(source: StrPath, folder: Path, suffix: str) -> _Member:
    """Its token indexers get keys that end in `suffix`, and its encoders are copied to `folder`."""
    with archives.opened(source) as contents:
        config, weights = contents.training_config() | contents.config(), contents.weights()
        if config["model"].get("partners"):
            raise InputError("it is an ensemble already; name the models that it was made of")
        embedder = config["model"]["embedder"]
        for key in embedder["token_embedders"]:
            if (files := settings.encoder_folder(contents.folder, key)).is_dir():
                shutil.copytree(files, settings.encoder_folder(folder, key + suffix))
        embedder["token_embedders"] = _renamed(embedder["token_embedders"], suffix)
        for key in config.keys() & settings.READERS:
            config[key]["token_indexers"] = _renamed(config[key]["token_indexers"], suffix)
        vocabulary = {p.name: p.read_bytes() for p in (contents.folder / VOCABULARY).glob("*.txt")}
    renamed = {_EMBEDDER.sub(rf"\g<0>{suffix}", name): tensor for name, tensor in weights.items()}
    return _Member(config, renamed, vocabulary)


def _renamed(parts: Config, suffix: str) -> Config:
    return {key + suffix: part for key, part in parts.items()}


def _add(whole: _Member, partner: _Member) -> None:
    for file, content in partner.vocabulary.items():
        if whole.vocabulary.setdefault(file, content).splitlines() != content.splitlines():
            raise ValueError(
                f"{VOCABULARY}/{file} differs. The models of an ensemble need the same training"
                ' data, and the same "vocabulary" in their configs'
            )
    for key in whole.config.keys() & settings.READERS:
        reader = partner.config.get(key) or partner.config["dataset_reader"]
        whole.config[key]["token_indexers"] |= reader["token_indexers"]
    partners = whole.config["model"].setdefault("partners", [])
    whole.weights.update({f"partners.{len(partners)}.{k}": v for k, v in partner.weights.items()})
    partners.append({k: v for k, v in partner.config["model"].items() if k not in _SHARED_OPTIONS})
