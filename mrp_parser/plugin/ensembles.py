"""Several trained models, joined into one archive whose model has the others as `partners`."""

import json
import shutil
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from allennlp.data import Vocabulary
from torch import Tensor

from mrp_parser.archives import settings
from mrp_parser.archives.settings import Config
from mrp_parser.errors import InputError, MrpParserError
from mrp_parser.formats.io.files import StrPath
from mrp_parser.plugin import archival
from mrp_parser.plugin.archival import CONFIG, VOCABULARY

# The first model's hold for the whole ensemble.
_SHARED_OPTIONS = {"metrics", "exploration", "precision", "beam"}


class _Member(NamedTuple):
    config: Config
    weights: dict[str, Tensor]
    model: Any  # a `GraphParser`


def join(sources: Sequence[StrPath], target: Path) -> None:
    """Each source is an archive or a training folder."""
    with tempfile.TemporaryDirectory(prefix=".partial", dir=target.parent) as name:
        folder = Path(name)
        whole = _read(sources[0], folder, suffix="")
        for number, source in enumerate(sources[1:], 2):
            partner = _read(source, folder, suffix=f"_{number}")
            try:
                _add(whole, partner)
            except MrpParserError as error:
                raise InputError(f"cannot join {sources[0]}: {error}", str(source)) from None
        archival.write_manifest(folder)
        (folder / CONFIG).write_text(json.dumps(whole.config))
        whole.model.vocab.save_to_files(folder / VOCABULARY)
        archival.write(folder, whole.weights, target)


def _read(source: StrPath, folder: Path, suffix: str) -> _Member:
    """Its pretrained encoders are copied to `folder`, and their keys get the `suffix`."""
    with archival.opened(source) as contents:
        config, weights = contents.training_config(), contents.weights()
        model = contents.model(contents.config(), weights)
        if model.partners:
            raise InputError("it is an ensemble already; name the models that it was made of")
        keys = {key: key for key in sorted(config["model"]["embedder"]["token_embedders"])}
        for key in keys:
            if (files := settings.encoder_folder(contents.folder, key)).is_dir():
                keys[key] += suffix
                shutil.copytree(files, settings.encoder_folder(folder, keys[key]))
        # An embedder joins its parts in the order of their keys.
        if sorted(set(keys.values())) != list(keys.values()):
            raise InputError(f"the keys of its token indexers are too alike: {', '.join(keys)}")
        readers = ((config[key], "token_indexers") for key in settings.READERS if config.get(key))
        for owner, part in (config["model"]["embedder"], "token_embedders"), *readers:
            owner[part] = {keys[key]: value for key, value in owner[part].items()}
    for old, new in keys.items():
        before, after = (f"embedder.token_embedder_{key}." for key in (old, new))
        weights = {name.replace(before, after, 1): tensor for name, tensor in weights.items()}
    return _Member(config, weights, model)


def _add(whole: _Member, partner: _Member) -> None:
    _add_vocabulary(whole.model.vocab, partner.model.vocab)
    whole.model.check_partner(partner.model)
    for key in filter(whole.config.get, settings.READERS):
        _add_reader(whole.config[key], partner.config.get(key) or partner.config["dataset_reader"])
    # For fine-tuning.
    ours, theirs = (member.config["vocabulary"] for member in (whole, partner))
    ours["min_count"] = (theirs.get("min_count") or {}) | (ours.get("min_count") or {})

    partners = whole.config["model"]["partners"] = whole.config["model"].get("partners") or []
    whole.weights.update({f"partners.{len(partners)}.{k}": v for k, v in partner.weights.items()})
    partners.append({k: v for k, v in partner.config["model"].items() if k not in _SHARED_OPTIONS})


def _add_vocabulary(ours: Vocabulary, theirs: Vocabulary) -> None:
    for name in sorted(ours.get_namespaces() & theirs.get_namespaces()):
        if ours.get_index_to_token_vocabulary(name) != theirs.get_index_to_token_vocabulary(name):
            raise MrpParserError(
                f"{VOCABULARY}/{name}.txt differs. The models need the same training data, and"
                " their vocabularies the same system, macros and min_count"
            )
    ours.extend_from_vocab(theirs)


def _add_reader(ours: Config, theirs: Config) -> None:
    for key, indexer in theirs["token_indexers"].items():
        if ours["token_indexers"].setdefault(key, indexer) != indexer:
            raise MrpParserError(f"they have different token indexers under the key {key!r}")
    # Loading warns if it is missing.
    if theirs.get("companion") and not ours.get("companion"):
        ours["companion"] = theirs["companion"]
