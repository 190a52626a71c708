"""No command of AllenNLP's may write over what it reads."""

import os
from collections.abc import Iterable

from allennlp.common.params import parse_overrides

from mrp_parser.archives import settings
from mrp_parser.archives.settings import Config
from mrp_parser.errors import MrpParserError
from mrp_parser.formats.io import files
from mrp_parser.plugin.reader import expand


def check(outputs: Iterable[str], inputs: Iterable[object], config: str | Config) -> None:
    """An input may be a glob or a list. `config`, or an archive's overrides, can name more."""
    given = parse_overrides(config) if isinstance(config, str) else config
    # An override's key is a whole path through the config.
    nested = {key: {key.rpartition(".")[2]: value} for key, value in given.items()}
    listed = [path for own in inputs for path in (own if isinstance(own, list) else [own])]
    patterns = [os.fspath(path) for path in listed if isinstance(path, str | os.PathLike)]
    read = list(map(os.path.expanduser, expand(patterns + settings.named_paths(nested))))
    written: set[str] = set()
    for output in outputs:
        files.refuse_overwriting(output, *read)
        if (real := os.path.realpath(output)) in written and real != os.devnull:
            raise MrpParserError(f"{output}: is named for two outputs; give each its own file")
        written.add(real)
