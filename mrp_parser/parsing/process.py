"""Settings of the whole process, which loading and parsing change and then put back."""

import ctypes
import gc
import logging
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager

_SWITCH_INTERVAL = 5e-5  # seconds


@contextmanager
def without_collection() -> Iterator[None]:
    """We make many objects, and each full collection would walk all of torch's too."""
    if was_enabled := gc.isenabled():  # or else another thread may just have put it back
        gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


@contextmanager
def quick_turns() -> Iterator[None]:
    """A thread that returns from the network would wait for Python longer than it was away."""
    before = sys.getswitchinterval()
    if before < 2 * _SWITCH_INTERVAL:  # another caller will put it back
        yield
        return
    sys.setswitchinterval(_SWITCH_INTERVAL)
    try:
        yield
    finally:
        sys.setswitchinterval(before)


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
