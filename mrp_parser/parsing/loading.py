"""From a model's name or files to a parser, under ONNX Runtime where the model allows it."""

import os
from functools import partial
from typing import TYPE_CHECKING

from mrp_parser.errors import importing_for
from mrp_parser.parsing import packages
from mrp_parser.parsing.process import keeping_logger_class, without_collection
from mrp_parser.parsing.settings import Settings

if TYPE_CHECKING:
    from mrp_parser.parsing.parser import Parser


def load(settings: Settings) -> "Parser":
    with without_collection():
        from mrp_parser.parsing.pickling import UnpickledParser

        packages.include(*settings.packages)
        parser = _on_onnx(settings) or _on_torch(settings)
    parser.reduced = UnpickledParser, (load, settings.absolute(), os.urandom(16))
    return parser


def _on_onnx(settings: Settings) -> "Parser | None":
    from mrp_parser.archives import cache, contents, exports
    from mrp_parser.parsing.exported import load_parser

    if model := settings.shipped:
        if settings.device != "cpu" or settings.precision not in (None, "int8"):
            return None
        return cache.load(model, settings.encoder, partial(load_parser, settings=settings))
    if not contents.is_exported(settings.archive):
        return None
    with contents.opened(settings.archive, settings.archive) as files:
        exports.check(files.folder)
        return load_parser(files.folder, settings)


def _on_torch(settings: Settings) -> "Parser":
    """The one place where parsing reaches up to torch and AllenNLP."""
    purpose = "a GPU or another precision" if settings.shipped else "a model that is not exported"
    with keeping_logger_class():
        with importing_for(purpose):
            from mrp_parser.plugin.loading import load_parser

        return load_parser(settings)
