"""From a config file and `--overrides` to the settings of a run."""

from allennlp.common.from_params import infer_constructor_params
from allennlp.common.params import with_overrides

from mrp_parser.archives import settings
from mrp_parser.archives.settings import Config

_STATE_ENCODER_TYPE = "model.state_encoder.type"


def overridden(config: Config, overrides: Config) -> Config:
    """Outer keys come first, so that one override can replace a part and another refine it."""
    for key in sorted(overrides, key=lambda key: (key.count("."), key != _STATE_ENCODER_TYPE)):
        config = with_overrides(config, {key: overrides[key]})
        if key == _STATE_ENCODER_TYPE and "model.state_encoder" not in overrides:
            _drop_foreign_options(config["model"]["state_encoder"])
    return settings.with_encoder_names(config) if isinstance(config, dict) else config


def _drop_foreign_options(state_encoder: Config) -> None:
    """The config's options were for its own type, as `highway` is for stack LSTMs."""
    # Reading a config imports this module, and seldom has need of the networks.
    from mrp_parser.networks.transition import StateEncoder

    chosen, constructor = StateEncoder.resolve_class_name(state_encoder["type"])
    accepted = infer_constructor_params(chosen, getattr(chosen, constructor or "__init__"))
    for option in state_encoder.keys() - {"type", *accepted}:
        del state_encoder[option]
