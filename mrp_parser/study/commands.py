"""A study's steps, each in a process of its own, which gives its memory back when it ends."""

import os
import re
import subprocess
import sys
from collections.abc import Callable, Sequence
from pathlib import Path

from tqdm import tqdm

from mrp_parser.errors import MrpParserError

Progress = Callable[[str], object]  # takes a line for the user

# In the output of `allennlp train`, whose epochs count from 0.
_EPOCH = re.compile(r" - Epoch (\d+)/(\d+)$")
_BAR = re.compile(r"(?:(\d+)/(\d+)|\d+it) \[\d+:\d+")


def call(module: str, arguments: Sequence[object], log: Path, progress: Progress) -> None:
    """Its output goes to `log`. If it fails, its last line is the error."""
    command = [sys.executable, "-P", "-m", module, *map(str, arguments)]
    environment = os.environ | {"PYTHONIOENCODING": "utf-8", "PYTHONUNBUFFERED": "1"}
    last = ""
    with (
        log.open("a", encoding="utf-8") as lines,
        tqdm(unit=" batches", leave=False, disable=None, delay=1) as bar,
        subprocess.Popen(
            command,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            env=environment,
            encoding="utf-8",
            errors="replace",
        ) as child,
    ):
        try:
            for line in filter(None, map(str.strip, child.stdout or ())):
                if batches := _BAR.search(line):
                    if batches[2]:
                        bar.total = int(batches[2])
                        bar.update(int(batches[1]) - bar.n)
                    continue
                print(last := line, file=lines, flush=True)
                if epoch := _EPOCH.search(line):
                    bar.reset()
                    bar.clear()
                    progress(f"  epoch {int(epoch[1]) + 1} of {int(epoch[2]) + 1}")
            child.wait()
        finally:
            child.kill()  # if this process is stopped; a training can be recovered from any moment
    if child.returncode:
        cause = last if child.returncode > 0 else f"ended by signal {-child.returncode}"
        raise MrpParserError(f"{cause} (the whole output is in {log})")
