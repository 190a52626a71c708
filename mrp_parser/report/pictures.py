"""The report's pictures: gold beside system as SVG, trimmed, and compressed until shown."""

import base64
import json
import re
import signal
import zlib
from collections.abc import Iterator, Sequence

from mrp_parser import drawing
from mrp_parser.errors import InputError
from mrp_parser.report.analysis import ScoredPair

COLOURS = {"gold": "#1d64c8", "system": "#c2410c"}  # blue and orange suit the colour-blind too
_FEWEST_FOR_A_PROCESS = 100  # sentences; it takes as long to start as a few dozen to draw
_SENT_AT_ONCE = 20

# Text has its brackets and quotation marks escaped, so these patterns find markup only.
_BOX = re.compile(r'<path( fill="#[^>]*?) d="M([^"]*)"')
_SUPPLIED_BY_STYLE = re.compile(r' (?:xml:space|text-anchor|font-family|class)="[^"]*"')
_COORDINATES = re.compile(r'( (?:d|points|x|y|cx|cy)="[^"]*")')
_FRACTION = re.compile(r"\.\d+")


def draw(sentences: Sequence[ScoredPair], processes: int) -> Iterator[str]:
    """Each sentence's two pictures, in order. Graphviz draws on one thread in each process."""
    processes = min(processes, len(sentences) // _FEWEST_FOR_A_PROCESS)
    if processes < 2:
        yield from map(_packed, sentences)
        return
    from concurrent.futures import ProcessPoolExecutor
    from multiprocessing import get_context

    # An interruption is for this process to report.
    ignoring = signal.SIGINT, signal.SIG_IGN
    with ProcessPoolExecutor(processes, get_context("spawn"), signal.signal, ignoring) as pool:
        yield from pool.map(_packed, sentences, chunksize=_SENT_AT_ONCE)


def _packed(sentence: ScoredPair) -> str:
    panels = []
    for graph, marks, colour in zip(sentence[:2], sentence.marks, COLOURS.values(), strict=True):
        try:
            panels.append(_trimmed(drawing.svg(graph, marks._replace(colour=colour), panel=True)))
        except InputError:
            panels.append("<p>Too large to draw.</p>")
        if not graph.nodes:
            panels[-1] = "<p>No graph.</p>"
    return base64.b64encode(zlib.compress(json.dumps(panels).encode(), 9)).decode()


def _trimmed(svg: str) -> str:
    """Much smaller, in whole points, with real boxes, and without what the style supplies."""
    svg = _SUPPLIED_BY_STYLE.sub("", _BOX.sub(_rectangle, svg)).replace("\n<", "<")
    # All coordinates are rounded in one call, since a picture has hundreds.
    parts = _COORDINATES.split(svg)
    parts[1::2] = _FRACTION.sub("", "\n".join(parts[1::2])).splitlines()
    return "".join(parts)


def _rectangle(box: re.Match[str]) -> str:
    numbers = list(map(float, box[2].replace("C", " ").replace(",", " ").split()))
    across, down = numbers[::2], numbers[1::2]
    left, top = min(across), min(down)
    size = f'width="{max(across) - left:.0f}" height="{max(down) - top:.0f}"'
    return f'<rect{box[1]} rx="8" {size} x="{left:.0f}" y="{top:.0f}"'
