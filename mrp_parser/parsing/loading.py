"""From an archive to a parser."""

from typing import TYPE_CHECKING

from mrp_parser.parsing.process import keeping_logger_class, without_collection
from mrp_parser.parsing.settings import Settings

if TYPE_CHECKING:
    from mrp_parser.parsing.parser import Parser


def load(settings: Settings) -> "Parser":
    """The one place where parsing reaches up to torch and AllenNLP."""
    with without_collection(), keeping_logger_class():
        from mrp_parser.plugin.loading import load_parser

        return load_parser(settings)
