"""The pretrained encoders of a new run: checked before it starts, and saved in its folder."""

import os
from pathlib import Path

import torch
from allennlp.common import Params
from allennlp.common.checks import ConfigurationError
from allennlp.modules import TokenEmbedder

from mrp_parser.archives import settings
from mrp_parser.archives.settings import EMBEDDER, INDEXER, Config
from mrp_parser.errors import MrpParserError, cause_of
from mrp_parser.networks.pretrained import (
    build_encoder,
    fetch_tokenizer,
    most_pieces,
    save_architecture,
)
from mrp_parser.networks.word_embedder import TransformerWordEmbedder

_TRIAL_LENGTHS = 11, 4  # of two windows, so that one has padding


def save(config: Config, folder: Path) -> None:
    """Save the tokenizers and architectures that the config names, if they can work together."""
    parts = settings.pretrained_parts(config)
    for key in dict(parts):
        own = [part for other, part in parts if other == key]
        name = _only_name(key, own)
        (place := settings.encoder_folder(folder, key)).mkdir(parents=True)
        for embedder in (part for part in own if part["type"] == EMBEDDER):
            save_architecture(name, place)
            _try_out(embedder, place)
        for indexer in (part for part in own if part["type"] == INDEXER):
            _save_tokenizer(indexer, place)


def _only_name(key: str, parts: list[Config]) -> str:
    first, *others = (str(part["model_name"]) for part in parts)
    for other in others:
        if os.path.realpath(other) != os.path.realpath(first):
            raise MrpParserError(
                f"the key {key!r} has two encoders, {first!r} and {other!r}, so one would get the"
                " other's word pieces; name it only in the token embedder, or give each its own key"
            )
    return first


def _try_out(options: Config, place: Path) -> None:
    """transformers has a hundred architectures, and does not say which need more than pieces."""
    mask = torch.arange(max(_TRIAL_LENGTHS)) < torch.tensor(_TRIAL_LENGTHS)[:, None]
    try:
        embedder = TokenEmbedder.from_params(Params(dict(options))).eval()
        assert isinstance(embedder, TransformerWordEmbedder)
        with torch.no_grad():
            vectors = embedder.encode(mask.long(), mask)
        if vectors.shape != (*mask.shape, embedder.get_output_dim()):
            raise ValueError("it does not give a vector of its hidden size for each piece")
        with torch.device("meta"):
            build_encoder(place, options.get("layers"))  # as loading the archive will
    except (MrpParserError, ConfigurationError):
        raise
    except Exception as error:
        cause = cause_of(error)
        raise MrpParserError(f"{options['model_name']!r} cannot encode words: {cause}") from error


def _save_tokenizer(indexer: Config, place: Path) -> None:
    name, wanted = indexer["model_name"], indexer.get("max_length")
    tokenizer = fetch_tokenizer(name)
    if limit := most_pieces(place):
        if isinstance(wanted, int) and wanted > limit:
            raise MrpParserError(f"max_length is {wanted}, but {name!r} takes only {limit} pieces")
        # Many tokenizers do not know their encoder's limit.
        tokenizer = tokenizer._replace(max_length=min(tokenizer.max_length, limit))
    tokenizer.save(place)
