"""What `allennlp train --recover` needs of a run that may be killed at any moment."""

import os
import shutil
from typing import Any

import torch
from allennlp.common import Params
from allennlp.data import Vocabulary
from allennlp.training.learning_rate_schedulers import SlantedTriangular
from allennlp.training.util import make_vocab_from_params


def save_atomically(state: dict[str, Any], path: str) -> None:
    torch.save(state, f"{path}.partial")
    os.replace(f"{path}.partial", path)


def plain_numbers(metrics: dict[str, Any]) -> dict[str, Any]:
    """Checkpoints hold the metrics, and torch refuses to load one with NumPy's scalars."""
    return {
        name: value.item() if getattr(value, "ndim", None) == 0 else value
        for name, value in metrics.items()
    }


def thaw_as_before(scheduler: SlantedTriangular) -> None:
    """A checkpoint has the scheduler's epoch, but not which layers it had thawed by then."""
    if scheduler.gradual_unfreezing:
        for depth, group in enumerate(reversed(scheduler.optimizer.param_groups)):
            for parameter in group["params"]:
                parameter.requires_grad = depth <= scheduler.last_epoch + 1


def make_vocabulary(params: Params, folder: str, recover: bool, dry_run: bool) -> Vocabulary:
    """For a distributed run, and always anew: a killed one may have left none, or half of one."""
    if recover:
        shutil.rmtree(os.path.join(folder, "vocabulary"), ignore_errors=True)
    return make_vocab_from_params(params.duplicate(), folder, print_statistics=dry_run)
