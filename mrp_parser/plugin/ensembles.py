"""Several trained models, joined into one archive whose model has the others as `partners`."""

import json
import os
import shutil
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from allennlp.common import Params
from allennlp.data import DatasetReader, Vocabulary
from allennlp.data.data_loaders import SimpleDataLoader
from torch import Tensor, inference_mode

from mrp_parser import formats
from mrp_parser.archives import contents, settings
from mrp_parser.archives.contents import FORMAT_VERSION
from mrp_parser.archives.layout import CHECKPOINT, CONFIG, VOCABULARY, WEIGHTS
from mrp_parser.archives.settings import Config
from mrp_parser.errors import InputError, MrpParserError
from mrp_parser.frameworks.framework import PLAIN
from mrp_parser.networks.heads import Heads
from mrp_parser.plugin import archival
from mrp_parser.plugin.model import GraphParser
from mrp_parser.plugin.reader import expand, sentence_of
from mrp_parser.plugin.vocabulary import inventory_of

# The first model's hold for the whole ensemble.
_SHARED_OPTIONS = {"metrics", "precision", "beam"}
_NETWORK = "networks.{}."  # in the names of weights


class _Member(NamedTuple):
    config: Config
    weights: dict[str, Tensor]
    vocabulary: Vocabulary
    heads: Heads


def join(sources: Sequence[str], target: Path, dev: Sequence[str] = ()) -> None:
    """Each source is an archive or a training folder.

    The confidences are fitted on the graphs in the files `dev`. Without any, the first model's
    correction stays.
    """
    with tempfile.TemporaryDirectory(prefix=".partial", dir=target.parent) as name:
        folder = Path(name)
        whole = _read(sources[0], folder, suffix="")
        for number, source in enumerate(sources[1:], 2):
            partner = _read(source, folder, suffix=f"_{number}")
            try:
                _add(whole, partner)
            except MrpParserError as error:
                raise InputError(f"cannot join {sources[0]}: {error}", source) from None
        contents.write_manifest(folder)
        (folder / CONFIG).write_text(json.dumps(whole.config))
        whole.vocabulary.save_to_files(str(folder / VOCABULARY))
        archival.write(
            folder, _refitted(folder, whole.weights, dev) if dev else whole.weights, target
        )


def validation_files(source: str) -> list[str]:
    """Those that a training folder was validated on, if all can still be read as they were."""
    try:
        config = contents.read_json(Path(source, CONFIG))
        patterns = config["validation_data_path"]
        paths = expand(patterns) if Path(source, CHECKPOINT).exists() else []
    except (OSError, KeyError, TypeError, InputError):  # opening it will name any fault
        return []
    return paths if all(os.path.exists(p) and formats.format_by_suffix(p) for p in paths) else []


def _read(source: str, folder: Path, suffix: str) -> _Member:
    """Its pretrained encoders are copied to `folder`, and their keys get the `suffix`."""
    with archival.opened(source) as stored:
        config, weights = stored.training_config(), stored.weights()
        model = stored.model(stored.config(), weights)
        if not isinstance(model, GraphParser):
            raise InputError("the model is not one of mrp_parser's")
        if len(model.members) > 1:
            raise InputError("it is an ensemble already; name the models that it was made of")
        keys = _copy_encoders(stored, folder, suffix)
        _rename_keys(config, keys)
    for old, new in keys.items():
        before, after = (f"embedder.token_embedder_{key}." for key in (old, new))
        weights = {name.replace(before, after, 1): tensor for name, tensor in weights.items()}
    return _Member(config, weights, model.vocab, model.members[0].heads)


def _copy_encoders(stored: archival.StoredModel, folder: Path, suffix: str) -> dict[str, str]:
    """Returns the new key of each token embedder. Only those with pretrained files change."""
    embedders = stored.training_config()["model"]["embedder"]["token_embedders"]
    keys = {key: key for key in sorted(embedders)}
    for key in keys:
        if (files := settings.encoder_folder(stored.folder, key)).is_dir():
            keys[key] += suffix
            shutil.copytree(files, settings.encoder_folder(folder, keys[key]))
    # An embedder joins its parts in the order of their keys, so that must not change.
    if sorted(set(keys.values())) != list(keys.values()):
        raise InputError(f"the keys of its token indexers are too alike: {', '.join(keys)}")
    return keys


def _rename_keys(config: Config, keys: dict[str, str]) -> None:
    readers = [(config[name], "token_indexers") for name in settings.READERS if config.get(name)]
    for owner, part in (config["model"]["embedder"], "token_embedders"), *readers:
        owner[part] = {keys[key]: value for key, value in owner[part].items()}


def _add(whole: _Member, partner: _Member) -> None:
    # Before the vocabularies, which differ if the tokenizers do.
    ours, theirs = (m.config["dataset_reader"].get("tokenizer", PLAIN) for m in (whole, partner))
    if ours != theirs:
        raise MrpParserError(f"they have different tokenizers, {ours!r} and {theirs!r}")
    _add_vocabulary(whole.vocabulary, partner.vocabulary)
    whole.heads.check_partner(partner.heads)
    for key in filter(whole.config.get, settings.READERS):
        _add_reader(whole.config[key], partner.config.get(key) or partner.config["dataset_reader"])
    # For fine-tuning.
    ours, theirs = (member.config["vocabulary"] for member in (whole, partner))
    ours["min_count"] = (theirs.get("min_count") or {}) | (ours.get("min_count") or {})

    partners = whole.config["model"]["partners"] = whole.config["model"].get("partners") or []
    partners.append({k: v for k, v in partner.config["model"].items() if k not in _SHARED_OPTIONS})
    before, after = _NETWORK.format(0), _NETWORK.format(len(partners))
    for name, tensor in partner.weights.items():
        if name.startswith(before):
            whole.weights[after + name.removeprefix(before)] = tensor


def _refitted(folder: Path, weights: dict[str, Tensor], dev: Sequence[str]) -> dict[str, Tensor]:
    """The weights of the model in `folder`, after a validation has fitted its confidences."""
    (scratch := folder / "scratch").mkdir()
    stored = archival.StoredModel(folder, scratch, FORMAT_VERSION, folder / WEIGHTS)
    config = settings.with_encoders(stored.config(), folder)
    reader = DatasetReader.from_params(
        Params(config.get("validation_dataset_reader") or config["dataset_reader"])
    )
    instances = [i for i in reader.read(list(dev)) if sentence_of(i).has_gold]
    if not instances:
        raise InputError("has no gold graphs to fit the confidences on", ", ".join(dev))
    model = stored.model(config, weights).eval()
    assert isinstance(model, GraphParser)
    loader = SimpleDataLoader(instances, config["validation_data_loader"]["batch_size"])
    loader.index_with(model.vocab)
    with inference_mode():
        for batch in loader:
            model(**batch)
    model.calibrator.is_stale = True
    model.calibrator.conclude()
    return weights | dict(model.calibrator.state_dict(prefix="calibrator."))


def _add_vocabulary(ours: Vocabulary, theirs: Vocabulary) -> None:
    differing = [
        f"{name}.txt"
        for name in sorted(ours.get_namespaces() & theirs.get_namespaces())
        if ours.get_index_to_token_vocabulary(name) != theirs.get_index_to_token_vocabulary(name)
    ]
    if json.dumps(inventory_of(ours).to_json()) != json.dumps(inventory_of(theirs).to_json()):
        differing.insert(0, "the inventory")
    if differing:
        raise MrpParserError(
            f"{differing[0]} of their vocabularies differs. The models need the same training"
            " data, and their vocabularies the same system, macros and min_count"
        )
    ours.extend_from_vocab(theirs)


def _add_reader(ours: Config, theirs: Config) -> None:
    for key, indexer in theirs["token_indexers"].items():
        if ours["token_indexers"].setdefault(key, indexer) != indexer:
            raise MrpParserError(f"they have different token indexers under the key {key!r}")
    # Loading warns if it is missing.
    if theirs.get("companion") and not ours.get("companion"):
        ours["companion"] = theirs["companion"]
