"""Settings of the whole process, which loading and parsing change and then put back."""

import gc
import logging
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager


@contextmanager
def without_collection() -> Iterator[None]:
    """We make many objects, and each full collection would walk all of torch's too."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


@contextmanager
def using_threads(threads: int | None) -> Iterator[None]:
    import torch

    with ExitStack() as undo:
        if threads is not None:
            undo.callback(torch.set_num_threads, torch.get_num_threads())
            torch.set_num_threads(threads)
        yield


@contextmanager
def quietly() -> Iterator[None]:
    """Without the reports and progress bars that libraries print as they load a model."""
    from transformers.utils import logging as transformers_logging

    with ExitStack() as undo:
        # Importing AllenNLP sets a class of its own.
        undo.callback(logging.setLoggerClass, logging.getLoggerClass())
        undo.callback(logging.disable, logging.root.manager.disable)
        logging.disable(max(logging.WARNING, logging.root.manager.disable))
        if transformers_logging.is_progress_bar_enabled():
            undo.callback(transformers_logging.enable_progress_bar)
            transformers_logging.disable_progress_bar()
        yield
