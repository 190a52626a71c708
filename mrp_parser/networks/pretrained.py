"""Hugging Face tokenizers and encoders: fetched by name, or rebuilt from files that hold only data.

transformers is slow to import, so each function that needs it imports it.
"""

import json
from pathlib import Path
from typing import Any

import torch

from mrp_parser.archives.tokenizer import PieceTokenizer
from mrp_parser.errors import MrpParserError

_ARCHITECTURE = "config.json"
# Settings that name code to fetch or to run, and some that a bare float32 encoder has no use for.
_IGNORED_SETTINGS = {
    *("auto_map", "custom_pipelines", "quantization_config", "per_layer_config"),
    *("architectures", "dtype", "torch_dtype", "id2label", "label2id", "num_labels"),
    "name_or_path",
}
_DECODER_DEPTHS = "decoder_layers", "num_decoder_layers"  # in BART and in T5


def fetch_tokenizer(name: str) -> PieceTokenizer:
    tokenizer = _auto_tokenizer(name)
    if not tokenizer.is_fast:
        raise MrpParserError(f"{name!r} has no fast tokenizer, which an archive needs")
    unknown = tokenizer.unk_token_id or 0
    limit = int(tokenizer.model_max_length)
    return PieceTokenizer(tokenizer.backend_tokenizer, limit, unknown, running_text=True)


def fetch_mask_piece(name: str) -> int:
    if (piece := _auto_tokenizer(name).mask_token_id) is None:
        raise MrpParserError(f"{name!r} has no mask token, so masking must be 0")
    return int(piece)


def _auto_tokenizer(name: str) -> Any:
    from transformers import AutoTokenizer

    try:
        return AutoTokenizer.from_pretrained(name, trust_remote_code=False)
    except (OSError, ValueError) as error:
        raise MrpParserError(f"cannot load the tokenizer of {name!r}: {error}") from None


def fetch_encoder(name: str, layers: int | None = None) -> Any:
    """With its pretrained weights, and only its first `layers`."""
    from transformers import AutoConfig, AutoModel

    try:
        config = _cut(AutoConfig.from_pretrained(name, trust_remote_code=False), layers)
        model = AutoModel.from_pretrained(
            name, config=config, dtype=torch.float32, trust_remote_code=False
        )
    except (OSError, ValueError, ImportError) as error:
        raise MrpParserError(f"cannot load the encoder {name!r}: {error}") from None
    return _without_decoder(model)


def save_architecture(name: str, folder: Path) -> None:
    from transformers import AutoConfig

    try:
        settings = AutoConfig.from_pretrained(name, trust_remote_code=False).to_dict()
    except (OSError, ValueError) as error:
        raise MrpParserError(f"cannot load the encoder {name!r}: {error}") from None
    (folder / _ARCHITECTURE).write_text(json.dumps(_plain(settings), indent=1))


def build_encoder(folder: Path, layers: int | None = None) -> Any:
    """The architecture that was saved in `folder`, still without its weights."""
    from transformers import AutoConfig, AutoModel

    config = AutoConfig.for_model(**_plain(json.loads((folder / _ARCHITECTURE).read_bytes())))
    config = _cut(config, layers)
    for depth in filter(config.to_dict().get, _DECODER_DEPTHS):
        setattr(config, depth, 1)  # it is about to be dropped
    return _without_decoder(
        AutoModel.from_config(config, dtype=torch.float32, trust_remote_code=False)
    )


def most_pieces(folder: Path) -> int | None:
    """How many the architecture in `folder` can number. None if it has no limit, or is absent."""
    if not (folder / _ARCHITECTURE).exists():
        return None
    with torch.device("meta"):
        encoder = build_encoder(folder)
    positions: int = getattr(encoder.config, "max_position_embeddings", -1)
    # RoBERTa and its kin start to count after the padding piece's id.
    table = getattr(getattr(encoder, "embeddings", None), "position_embeddings", None)
    if table is not None and (padding := getattr(table, "padding_idx", None)) is not None:
        positions = min(positions, len(table.weight) - padding - 1)
    return positions if positions > 0 else None


def _without_decoder(model: Any) -> Any:
    return model.get_encoder() if model.config.is_encoder_decoder else model


def _cut(config: Any, layers: int | None) -> Any:
    if layers is not None:
        if not 1 <= layers <= config.num_hidden_layers:
            raise MrpParserError(f"layers is from 1 to {config.num_hidden_layers}, not {layers}")
        config.num_hidden_layers = layers
        if hasattr(config, "encoder_layers"):  # BART's, which some releases do not link to that
            config.encoder_layers = layers
        if kinds := config.to_dict().get("layer_types"):
            config.layer_types = kinds[:layers]
    return config


def _plain(settings: dict[str, Any]) -> dict[str, Any]:
    """The settings of a text encoder whose code comes with transformers."""
    from transformers import CONFIG_MAPPING
    from transformers.models.auto import modeling_auto as auto

    kind = settings["model_type"]
    text_encoders = {
        *auto.MODEL_FOR_MASKED_LM_MAPPING_NAMES,
        *auto.MODEL_FOR_TOKEN_CLASSIFICATION_MAPPING_NAMES,
    }
    # Models that are made of other models may download those.
    if kind not in text_encoders or CONFIG_MAPPING[kind].sub_configs:
        raise MrpParserError(f"{kind!r} is not among the plain text encoders of transformers")
    return {
        key: value
        for key, value in settings.items()
        # An "implementation" can be a kernel on the hub.
        if not (key in _IGNORED_SETTINGS or key.startswith("_") or key.endswith("implementation"))
    }
