"""From an archive to a parser."""

from typing import TYPE_CHECKING

from mrp_parser.errors import InputError, MrpParserError
from mrp_parser.parsing.process import keeping_logger_class, without_collection
from mrp_parser.parsing.settings import Settings

if TYPE_CHECKING:
    from mrp_parser.parsing.parser import Parser


def load(settings: Settings) -> "Parser":
    with without_collection(), keeping_logger_class():
        return _load(settings)


def _load(settings: Settings) -> "Parser":
    import torch

    from mrp_parser.parsing.parser import Parser
    from mrp_parser.plugin import archival
    from mrp_parser.plugin.model import GraphParser
    from mrp_parser.plugin.reader import GraphReader

    if settings.cuda_device >= (gpus := torch.cuda.device_count()):
        raise MrpParserError(f"no device {settings.device!r}; the number of GPUs here is {gpus}")
    options = {"model.precision": settings.precision, "model.beam": settings.beam}
    overrides = {key: value for key, value in options.items() if value}
    # Some layers draw random weights before they get the archive's.
    with torch.random.fork_rng(devices=[]):
        archive = archival.load(
            settings.archive, settings.cuda_device, overrides, encoder=settings.encoder
        )
    model, reader = archive.model, archive.validation_dataset_reader
    if not (isinstance(model, GraphParser) and isinstance(reader, GraphReader)):
        raise InputError("the model is not one of mrp_parser's", settings.archive)
    return Parser(model.eval(), reader, settings.threads)
