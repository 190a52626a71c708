"""Which model to run and how, checked before the seconds that loading torch takes."""

import os
import re
from dataclasses import dataclass
from typing import Literal, get_args

from mrp_parser.errors import InputError, UsageError

Precision = Literal["int8", "float32", "bfloat16"]

NO_MODEL = (
    "No model comes with the package. To train one, run `mrp-parser init` for a config and sample "
    "data, and then `allennlp train CONFIG -s FOLDER`, which writes FOLDER/model.tar.gz"
)


def check_confidence(confidence: bool, format: str) -> None:
    if confidence and format != "mrp":
        raise UsageError(f"{format} has no place for confidences; write mrp")


@dataclass(frozen=True)
class Settings:
    """The arguments of `mrp_parser.load`."""

    archive: str
    device: str = "cpu"
    precision: Precision | None = None
    threads: int | None = None

    def __post_init__(self) -> None:
        if not re.fullmatch(r"cpu|cuda(:[0-9]+)?", self.device):
            raise UsageError(f"no device {self.device!r}; choose from cpu, cuda, cuda:N")
        if self.precision not in (None, *get_args(Precision)):
            names = ", ".join(get_args(Precision))
            raise UsageError(f"no precision {self.precision!r}; choose from {names}")
        if self.threads is not None and self.threads < 1:
            raise UsageError(f"threads must be at least 1, not {self.threads}")
        if not os.path.exists(self.archive):
            raise InputError("there is no such model archive", self.archive)

    @property
    def cuda_device(self) -> int:
        """The device as AllenNLP numbers it."""
        return -1 if self.device == "cpu" else int(self.device.partition(":")[2] or 0)
