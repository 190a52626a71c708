"""Which model to run and how, checked before the seconds that loading torch takes."""

import os
import re
from dataclasses import dataclass

from mrp_parser.archives import default_model
from mrp_parser.errors import InputError, UsageError
from mrp_parser.parsing.precisions import Precision, check_precision

WIDEST = 50  # of a beam, or a list of the best graphs


def check_width(name: str, width: int | None) -> None:
    if width is not None and not 1 <= width <= WIDEST:
        raise UsageError(f"{name} must be from 1 to {WIDEST}, not {width}")


def check_confidence(confidence: bool, format: str) -> None:
    if confidence and format != "mrp":
        raise UsageError(f"{format} has no place for confidences; write mrp")


@dataclass(frozen=True)
class Settings:
    """The arguments of `mrp_parser.load`."""

    archive: str = default_model.NAME
    device: str = "cpu"
    precision: Precision | None = None
    threads: int | None = None
    encoder: str | None = None
    beam: int | None = None

    def __post_init__(self) -> None:
        if not re.fullmatch(r"cpu|cuda(:[0-9]+)?", self.device):
            raise UsageError(f"no device {self.device!r}; choose from cpu, cuda, cuda:N")
        if self.precision is not None:
            check_precision(self.precision)
        if self.threads is not None and self.threads < 1:
            raise UsageError(f"threads must be at least 1, not {self.threads}")
        check_width("beam", self.beam)
        if self.is_default:
            return
        if self.encoder is not None:
            raise UsageError("only the default model takes an encoder; an archive has its own")
        if not os.path.exists(self.archive):
            raise InputError("there is no such model archive", self.archive)

    @property
    def is_default(self) -> bool:
        return self.archive == default_model.NAME

    @property
    def cuda_device(self) -> int:
        """The device as AllenNLP numbers it."""
        return -1 if self.device == "cpu" else int(self.device.partition(":")[2] or 0)
