"""How many threads torch computes with."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

import torch


@contextmanager
def using_threads(threads: int | None) -> Iterator[None]:
    """The setting is the whole process's, so it is put back."""
    with ExitStack() as undo:
        if threads is not None:
            undo.callback(torch.set_num_threads, torch.get_num_threads())
            torch.set_num_threads(threads)
        yield
