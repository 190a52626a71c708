"""Which model to run and how, checked before the model is loaded."""

import os
import re
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

from mrp_parser.archives.shipped import DEFAULT, ShippedModel, find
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
    """The arguments of `mrp_parser.load`, and `--include-package`."""

    archive: str = DEFAULT
    device: str = "cpu"
    precision: Precision | None = None
    threads: int | None = None
    encoder: str | None = None
    beam: int | None = None
    packages: tuple[str, ...] = ()  # to import first, in every process that loads the model

    def __post_init__(self) -> None:
        if not re.fullmatch(r"cpu|cuda(:[0-9]+)?", self.device):
            raise UsageError(f"no device {self.device!r}; choose from cpu, cuda, cuda:N")
        if self.precision is not None:
            check_precision(self.precision)
        if self.threads is not None and self.threads < 1:
            raise UsageError(f"threads must be at least 1, not {self.threads}")
        check_width("beam", self.beam)
        if self.shipped:
            if self.encoder and not os.path.isdir(os.path.expanduser(self.encoder)):
                raise InputError("there is no such folder", self.encoder)
            return
        if self.encoder is not None:
            raise UsageError("only a shipped model takes an encoder; an archive has its own")
        if not os.path.exists(self.archive):
            raise InputError("there is no such model archive", self.archive)

    @property
    def shipped(self) -> ShippedModel | None:
        return find(self.archive)

    def absolute(self) -> Self:
        """For a process with another working directory."""
        if not self.shipped:
            return replace(self, archive=os.path.abspath(self.archive))
        return replace(
            self, encoder=self.encoder and os.path.abspath(os.path.expanduser(self.encoder))
        )

    def files(self) -> list[Path]:
        """The archive, or the files in the model's folder."""
        root = self.shipped.folder if self.shipped else Path(self.archive)
        return sorted(filter(Path.is_file, root.rglob("*"))) if root.is_dir() else [root]

    @property
    def cuda_device(self) -> int:
        """The device as AllenNLP numbers it."""
        return -1 if self.device == "cpu" else int(self.device.partition(":")[2] or 0)
