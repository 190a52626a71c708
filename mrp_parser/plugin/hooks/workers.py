"""Training in several processes."""

import torch
from allennlp.nn.util import dist_reduce_sum

from mrp_parser.formats.io.files import StrPath


def join(
    gpu: int, address: str, port: int, rank: int, local: int, total: int, folder: StrPath
) -> None:
    """Starts a worker on its GPU, or at -1 on the CPU. `local` of `total` are on this machine."""
    # Evaluation imports this module too, and has no need of the parser's trainer.
    from mrp_parser.plugin.trainer import join_workers

    if gpu >= 0:
        torch.cuda.set_device(gpu)
    backend = "nccl" if gpu >= 0 else "gloo"
    join_workers(backend, f"tcp://{address}:{port}", rank, local, total, folder)


def summed(*figures: float) -> list[float]:
    """Each figure's sum over the processes, so that the test loss is that of all the data."""
    return [dist_reduce_sum(figure) for figure in figures]
