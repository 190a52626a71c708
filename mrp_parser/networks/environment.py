"""The settings of torch under which a parser runs, whatever its caller's are."""

import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from threading import Lock

import torch

from mrp_parser.networks.tensors import in_float32

# Threads take turns, since a network has caches and the number of threads is the whole process's.
_turn = Lock()
_is_forked = False


@contextmanager
def parsing_environment(threads: int | None, device: torch.device) -> Iterator[None]:
    # OpenMP would wait for ever for the threads that a fork has left behind.
    threads = 1 if _is_forked else threads
    with _turn, in_float32(device), ExitStack() as undo:
        if threads is not None:
            undo.callback(torch.set_num_threads, torch.get_num_threads())
            torch.set_num_threads(threads)
        yield


def _note_fork() -> None:
    global _turn, _is_forked
    _turn, _is_forked = Lock(), True


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_note_fork)
