"""From a model's files to a parser that runs on torch."""

import torch

from mrp_parser.errors import InputError, MrpParserError
from mrp_parser.networks.environment import parsing_environment
from mrp_parser.parsing.parser import Parser
from mrp_parser.parsing.settings import Settings
from mrp_parser.plugin import archival
from mrp_parser.plugin.model import GraphParser
from mrp_parser.plugin.reader import GraphReader


def load_parser(settings: Settings) -> Parser:
    if settings.cuda_device >= (gpus := torch.cuda.device_count()):
        raise MrpParserError(f"no device {settings.device!r}; the number of GPUs here is {gpus}")
    options = {"model.precision": settings.precision, "model.beam": settings.beam}
    overrides = {key: value for key, value in options.items() if value}
    # Some layers draw random weights before they get the archive's. And in a caller's inference
    # mode, the weights would not count their changes.
    with (
        torch.random.fork_rng(devices=[]),
        torch.inference_mode(False),
        parsing_environment(None, torch.device("cpu")),
    ):
        archive = archival.load(
            settings.archive, settings.cuda_device, overrides, encoder=settings.encoder
        )
    model, reader = archive.model, archive.validation_dataset_reader
    if not (isinstance(model, GraphParser) and isinstance(reader, GraphReader)):
        raise InputError("the model is not one of mrp_parser's", settings.archive)
    return model.eval().parser(reader, settings.threads)
