"""From an archive to a parser."""

import importlib
import pkgutil
from typing import TYPE_CHECKING

from mrp_parser.errors import InputError, MrpParserError
from mrp_parser.parsing.process import quietly, without_collection
from mrp_parser.parsing.settings import Settings

if TYPE_CHECKING:
    from mrp_parser.parsing.parser import Parser


def load(settings: Settings) -> "Parser":
    with without_collection(), quietly():
        return _load(settings)


def _load(settings: Settings) -> "Parser":
    import torch
    from allennlp.common.checks import ConfigurationError
    from allennlp.models import load_archive

    from mrp_parser.dataset_readers.graph_reader import GraphReader
    from mrp_parser.models.graph_parser import GraphParser
    from mrp_parser.parsing.parser import Parser

    if settings.cuda_device >= (gpus := torch.cuda.device_count()):
        raise MrpParserError(f"no device {settings.device!r}; the number of GPUs here is {gpus}")
    _register_components()
    overrides = {"model.precision": settings.precision} if settings.precision else {}
    try:
        # Layers draw random weights before they get the archive's.
        with torch.random.fork_rng(devices=[]):
            archive = load_archive(settings.archive, settings.cuda_device, overrides)
    except (ConfigurationError, OSError) as error:
        raise InputError(f"cannot load the model: {error}", settings.archive) from error
    model, reader = archive.model, archive.validation_dataset_reader
    if not (isinstance(model, GraphParser) and isinstance(reader, GraphReader)):
        raise InputError("the model is not one of mrp_parser's", settings.archive)
    return Parser(model.eval(), reader, settings.threads)


def _register_components() -> None:
    """AllenNLP's own search for plugins would also import code from the working directory."""
    for name in "mrp_parser.dataset_readers", "mrp_parser.modules", "mrp_parser.models":
        for module in pkgutil.walk_packages(importlib.import_module(name).__path__, f"{name}."):
            importlib.import_module(module.name)
