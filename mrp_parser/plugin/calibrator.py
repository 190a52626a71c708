"""The calibrations of a model, which each validation fits anew."""

from collections.abc import Iterable
from itertools import chain
from typing import TypeVar

import torch
from allennlp.common.util import is_distributed
from torch import nn

from mrp_parser.parsing.calibration import Calibration
from mrp_parser.parsing.confidence import PARTS, Certainty, verdicts
from mrp_parser.parsing.predictions import Prediction
from mrp_parser.scoring.mrp import Matching

Observation = TypeVar("Observation")


class Calibrator(nn.Module):
    """It holds them as buffers, so that they are saved with the weights that they belong to."""

    def __init__(self) -> None:
        super().__init__()
        for part in PARTS:
            self.register_buffer(part, torch.tensor(Calibration()))
        self.is_stale = False  # whether the weights have changed since the last fit
        self._observed: dict[str, list[tuple[Certainty, bool]]] = {part: [] for part in PARTS}

    @property
    def calibrations(self) -> dict[str, Calibration]:
        return {part: Calibration(*self.get_buffer(part).tolist()) for part in PARTS}

    def observe(self, prediction: Prediction, matching: Matching) -> None:
        """`matching` is that of the gold graph and the predicted one."""
        for part, are_right in verdicts(prediction.graph, matching).items():
            self._observed[part] += zip(prediction.certainties[part], are_right, strict=True)

    def conclude(self) -> dict[str, float]:
        """Fit again if that is due, give each part's error, and forget what was observed."""
        errors = {}
        for part in PARTS:
            observed, self._observed[part] = _from_all_processes(self._observed[part]), []
            if not observed:
                continue
            certainties, are_right = zip(*observed, strict=True)
            if self.is_stale:
                self.get_buffer(part).copy_(torch.tensor(Calibration.fit(certainties, are_right)))
            errors[part] = self.calibrations[part].error(certainties, are_right)
        self.is_stale = False
        return errors


def _from_all_processes(own: list[Observation]) -> list[Observation]:
    if not is_distributed():
        return own
    by_process: list[Iterable[Observation]] = [()] * torch.distributed.get_world_size()
    torch.distributed.all_gather_object(by_process, own)
    return list(chain.from_iterable(by_process))
