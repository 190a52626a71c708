"""A config file as `allennlp train` would read it."""

import json

from allennlp.common import Params
from allennlp.common.checks import ConfigurationError

from mrp_parser.archives.settings import Config
from mrp_parser.errors import InputError, cause_of


def read_config(path: str, overrides: Config) -> Config:
    try:
        config: Config = Params.from_file(path, json.dumps(overrides)).as_dict(quiet=True)
    except (ConfigurationError, OSError) as error:
        raise InputError(cause_of(error), path) from None
    if not isinstance(config, dict):
        raise InputError("a config is an object, in braces", path)
    for key in "dataset_reader", "model", "trainer":
        if not isinstance(config.get(key), dict):
            raise InputError(f'the config needs a "{key}" with its settings', path)
    return config
