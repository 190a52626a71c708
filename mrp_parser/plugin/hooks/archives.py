"""AllenNLP's `archive_model`, in mrp_parser's format."""

import logging
from collections.abc import Iterable
from pathlib import Path

from mrp_parser.formats.io.files import StrPath
from mrp_parser.plugin import archival

logger = logging.getLogger(__name__)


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
