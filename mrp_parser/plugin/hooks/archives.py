"""AllenNLP's `archive_model`, and the weights that `diff` compares, in mrp_parser's format."""

import logging
from collections.abc import Iterable
from pathlib import Path

from allennlp.common.file_utils import cached_path
from torch import Tensor

from mrp_parser.errors import InputError
from mrp_parser.formats.io.files import StrPath
from mrp_parser.networks import weights as weight_files
from mrp_parser.plugin import archival

logger = logging.getLogger(__name__)

_WEIGHTS_SUFFIXES = ".th", ".pt", ".pth", ".bin", ".safetensors"


def archive_model(
    folder: StrPath, weights: str, archive_path: StrPath | None, extras: Iterable[str] | None
) -> str:
    """Gives the archive's path, which by default is the training folder's `model.tar.gz`."""
    target = Path(archive_path or folder)
    if target.is_dir():
        target /= "model.tar.gz"
    logger.info("archiving weights and vocabulary to %s", target)
    archival.save(Path(folder), Path(folder, weights), target, extras or ())
    return str(target)


def comparable_weights(source: str, prefix: str | None) -> dict[str, Tensor]:
    """Those of a model or in a file of weights, as floats and in order, less a `prefix`."""
    if source.endswith(_WEIGHTS_SUFFIXES):
        path = Path(cached_path(source, extract_archive="!" in source))
        try:
            state = {name: tensor.float() for name, tensor in weight_files.read(path).items()}
        # Damaged files fail in the many ways of the libraries that read them.
        except Exception as error:
            raise InputError("it is damaged, or holds more than weights", source) from error
    else:
        with archival.opened(source) as stored:
            state = {name: tensor.float() for name, tensor in stored.weights().items()}
    renamed = {name.removeprefix(prefix or ""): tensor for name, tensor in state.items()}
    return {name: renamed[name] for name in sorted(renamed)}
