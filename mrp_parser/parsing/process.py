"""Settings of the whole process, which loading and parsing change and then put back."""

import ctypes
import gc
import logging
import os
from collections.abc import Iterator
from contextlib import contextmanager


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


def release_memory() -> None:
    """glibc keeps what tensors have freed, in ever more pieces, unless it is told to return it."""
    if os.name == "posix" and (trim := getattr(ctypes.CDLL(None), "malloc_trim", None)):
        trim(0)


@contextmanager
def keeping_logger_class() -> Iterator[None]:
    """Importing AllenNLP sets a class of its own for every later logger."""
    before = logging.getLoggerClass()
    try:
        yield
    finally:
        logging.setLoggerClass(before)
