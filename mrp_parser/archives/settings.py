"""What an archive keeps of the training config, and what loading takes from that."""

import logging
from collections.abc import Callable, Collection
from pathlib import Path, PurePath
from typing import Any
from urllib.parse import quote

from mrp_parser.archives.layout import ENCODERS
from mrp_parser.errors import MrpParserError

logger = logging.getLogger(__name__)

Config = dict[str, Any]

READERS = ("dataset_reader", "validation_dataset_reader")
INDEXER, EMBEDDER = "mrp_word_pieces", "mrp_transformer"

# They describe the training data, or say where the weights started.
_FOR_TRAINING = {
    *("max_instances", "format", "companion", "alignments", "serialization_dir"),
    *("initializer", "pretrained_file"),
}
_PATHS = {
    *("train_data_path", "validation_data_path", "test_data_path", "companion", "alignments"),
    *("fine_tuned_from", "directory", "pretrained_file", "weights_file_path", "grammar"),
}
_BATCH_SIZE = 128


def without_paths(config: Config) -> Config:
    """The config as a record for anyone to read: files keep their names, but not their folders."""

    def shorten(value: Any) -> Any:
        if isinstance(value, list):
            return [shorten(path) for path in value]
        return PurePath(value).name if isinstance(value, str) else value

    def edit(_: str, part: Config) -> Config:
        is_folder = "model_name" in part and Path(part["model_name"]).exists()
        paths = _PATHS | {"model_name"} if is_folder else _PATHS
        return {key: shorten(value) if key in paths else value for key, value in part.items()}

    return _edited(config, edit)


def named_paths(config: Config) -> list[str]:
    """The files, globs and folders that it reads. A name on the hub looks like one too."""
    found: list[object] = []

    def note(_: str, part: Config) -> Config:
        for key in part.keys() & {*_PATHS, "model_name", "archive_file"}:
            found.extend(part[key] if isinstance(part[key], list) else [part[key]])
        return part

    _edited(config, note)
    return sorted(path for path in found if isinstance(path, str))


def self_contained(config: Config) -> Config:
    """The readers and the model, with nothing that reads another file or limits the input."""

    def edit(_: str, part: Config) -> Config:
        if "_pretrained" in part or "archive_file" in part:
            raise MrpParserError("an archive cannot take parts of its model from another archive")
        return {key: value for key, value in part.items() if key not in _FOR_TRAINING}

    parts = {key: config[key] for key in READERS if config.get(key)}
    return _edited(parts | {"model": config["model"]}, edit)


def for_loading(config: Config) -> Config:
    """The other options of a data loader could drop sentences or start processes."""
    size = (config.get("validation_data_loader") or {}).get("batch_size") or _BATCH_SIZE
    return self_contained(config) | {"validation_data_loader": {"batch_size": int(size)}}


def warn_of_companion(trained: Config, loaded: Config) -> None:
    readers = trained["dataset_reader"], loaded["dataset_reader"]
    had, has = (isinstance(reader, dict) and reader.get("companion") for reader in readers)
    if had and not has:
        logger.warning(
            "The model was trained on a companion's tokens and tags, and now uses the built-in"
            " tokenizer. The override dataset_reader.companion names a companion for this input."
        )


def pretrained_parts(config: Config) -> list[tuple[str, Config]]:
    """The indexers and embedders that name a pretrained encoder, each with its key."""
    found = []

    def note(key: str, part: Config) -> Config:
        if part.get("type") in (INDEXER, EMBEDDER) and "model_name" in part:
            found.append((key, part))
        return part

    _edited(config, note)
    return found


def with_encoder_names(config: Config) -> Config:
    """A copy in which an indexer or an embedder that names no encoder has that of its key."""
    names = {key: part["model_name"] for key, part in pretrained_parts(config)}

    def name(key: str, part: Config) -> Config:
        lacks_name = part.get("type") in (INDEXER, EMBEDDER) and "model_name" not in part
        return part | {"model_name": names[key]} if lacks_name and key in names else part

    return _edited(config, name)


def with_encoders(
    config: Config, folder: Path, types: Collection[str] = (INDEXER, EMBEDDER)
) -> Config:
    """A copy whose tokenizers and encoders come from `folder`, whatever it said before."""

    def point(key: str, part: Config) -> Config:
        is_pretrained = part.get("type") in types
        return part | {"saved": str(encoder_folder(folder, key))} if is_pretrained else part

    return _edited(config, point)


def encoder_folder(folder: Path, key: str) -> Path:
    """An indexer and its embedder share their key, and so a folder. No key leads out of it."""
    return folder / ENCODERS / quote(key, safe="").replace(".", "%2E")


def _edited(config: Config, edit: Callable[[str, Config], Config]) -> Config:
    """A deep copy in which each object has gone through `edit`, with its key."""

    def copy(key: str, value: Any) -> Any:
        if isinstance(value, dict):
            return {name: copy(name, inner) for name, inner in edit(key, value).items()}
        return [copy(key, item) for item in value] if isinstance(value, list) else value

    edited: Config = copy("", config)
    return edited
