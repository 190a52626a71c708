"""AllenNLP's trainer, made exact when it recovers and when it runs in several processes."""

import atexit
import gc
import os
import socket
from functools import wraps
from pathlib import Path
from typing import Any

import torch
from allennlp.common import Lazy
from allennlp.nn.util import dist_reduce
from allennlp.training import GradientDescentTrainer, Trainer, TrainerCallback
from overrides import overrides
from torch import distributed

from mrp_parser.archives.layout import CHECKPOINT
from mrp_parser.archives.settings import Config
from mrp_parser.errors import MrpParserError
from mrp_parser.formats.io.files import StrPath

_MEETING_FILE = ".rendezvous"


def configure(config: Config, folder: Path) -> None:
    """Give a run the defaults that the parser needs."""
    (folder / _MEETING_FILE).unlink(missing_ok=True)  # a killed run's
    if config["model"].get("type") == "mrp_parser":
        config["trainer"].setdefault("type", "mrp_parser")
        # AllenNLP's only check refuses a bias before a normalization, which BART has.
        config["trainer"].setdefault("run_confidence_checks", False)
        if config.get("distributed"):
            # A batch may have no use for a tagger head, or for the encoder if that is frozen.
            accelerator = {"type": "torch", "find_unused_parameters": True}
            config["distributed"].setdefault("ddp_accelerator", accelerator)


def join_workers(
    backend: str, url: str, rank: int, local: int, total: int, folder: StrPath
) -> None:
    """Start torch's process group, with `local` of its `total` processes on this machine."""
    if "OMP_NUM_THREADS" not in os.environ:
        torch.set_num_threads(max(torch.get_num_threads() // local, 1))
    atexit.register(_leave_workers)
    if local < total:
        distributed.init_process_group(backend, url, world_size=total, rank=rank)
        return
    # torch's TCP store would listen on every interface, and takes orders from anyone.
    store = distributed.FileStore(os.path.join(folder, _MEETING_FILE), total)
    for library in "GLOO", "NCCL":
        os.environ.setdefault(f"{library}_SOCKET_IFNAME", socket.if_indextoname(1))  # loopback
    distributed.init_process_group(backend, store=store, world_size=total, rank=rank)


def _leave_workers() -> None:
    """A thread of gloo's that outlived the interpreter would abort the process, and so the run."""
    if distributed.is_initialized():
        distributed.destroy_process_group()
        gc.collect()  # the trainer holds the group too


@Trainer.register("mrp_parser", constructor="from_partial_objects")
class ParserTrainer(GradientDescentTrainer):
    """Takes the options of `gradient_descent`. The model may sum metrics only on reset."""

    @classmethod
    @wraps(vars(GradientDescentTrainer)["from_partial_objects"].__func__)  # for its signature
    def from_partial_objects(cls, **options: Any) -> Any:
        if options.get("distributed"):
            _even_out(options["data_loader"])
        options["callbacks"] = [*(options.get("callbacks") or ()), Lazy(_RandomState)]
        return super().from_partial_objects(**options)

    @overrides
    def _validation_loss(self, epoch: int) -> tuple[float, float | None, int]:
        """Each process validates its whole share. In lock-step, all would stop with the first."""
        was = self._distributed, self._ddp_wrapped_model
        self._distributed, self._ddp_wrapped_model = False, None
        try:
            return super()._validation_loss(epoch)
        finally:
            self._distributed, self._ddp_wrapped_model = was

    @overrides
    def _maybe_restore_checkpoint(self) -> None:
        """A checkpoint is saved before the best weights are, and a run can die in between."""
        super()._maybe_restore_checkpoint()
        if not (epochs := self._start_after_epochs_completed):
            return
        self._best_model_filename = best = os.path.join(str(self._serialization_dir), CHECKPOINT)
        is_best = self._metric_tracker.best_epoch in (None, epochs - 1)
        if self._primary and is_best and not self._start_after_batches_in_epoch_completed:
            Path(best).unlink(missing_ok=True)  # it may be a hard link to the checkpoint
            self._finalize_model()
            self._save_model_state(best)
            if self._moving_average:
                self._moving_average.restore()


class _RandomState(TrainerCallback):
    """A recovered run drops out the same units as one that was never stopped."""

    @overrides
    def state_dict(self) -> dict[str, Any]:
        return {"torch": torch.get_rng_state()}

    @overrides
    def load_state_dict(self, state_dict: dict[str, Any]) -> None:
        torch.set_rng_state(state_dict["torch"])


def _even_out(loader: Any) -> None:
    """Give each process as many batches as the busiest; the others start over to fill up.

    AllenNLP would skip the surplus, and schedule each process's learning rate by its own count,
    so that their weights drift apart.
    """
    try:
        batches = len(loader)
    except TypeError:
        raise MrpParserError(
            "with max_instances_in_memory, distributed training needs batches_per_epoch"
        ) from None
    if not dist_reduce(batches, distributed.ReduceOp.MIN):
        raise MrpParserError("there are fewer training sentences than processes")
    loader.batches_per_epoch = dist_reduce(batches, distributed.ReduceOp.MAX)
