"""A study's results as SVG."""

from collections.abc import Callable, Sequence
from io import BytesIO
from itertools import cycle

from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from mrp_parser.errors import printable
from mrp_parser.report.analysis import length_name
from mrp_parser.study.comparison import Result

_MARKERS = "os^Dv<>"


def by_length(results: Sequence[Result]) -> bytes:
    def draw(axes: Axes, result: Result, marker: str) -> list[Line2D]:
        groups = result.by_length()
        axes.set_xticks(list(groups), list(map(length_name, groups)))
        return axes.plot(list(groups), [100 * own.f1 for own in groups.values()], marker=marker)

    return _svg(results, draw, "Words")


def by_speed(results: Sequence[Result]) -> bytes:
    def draw(axes: Axes, result: Result, marker: str) -> list[Line2D]:
        return axes.plot([result.speed or 0], [100 * result.f1], marker)

    return _svg(results, draw, "Sentences per second")


def _svg(
    results: Sequence[Result], draw: Callable[[Axes, Result, str], list[Line2D]], x_label: str
) -> bytes:
    # Names stay text, and the same results give the same file.
    with rc_context({"text.parse_math": False, "svg.fonttype": "none", "svg.hashsalt": "study"}):
        figure, svg = Figure(figsize=(7.5, 3.8), layout="constrained"), BytesIO()
        axes = figure.subplots(subplot_kw={"xlabel": x_label, "ylabel": "MRP F1"})
        lines = [draw(axes, *pair)[0] for pair in zip(results, cycle(_MARKERS))]
        axes.grid(alpha=0.3)
        names = [printable(result.name) for result in results]
        figure.legend(lines, names, loc="outside right upper")
        figure.savefig(svg, format="svg", metadata={"Date": None, "Creator": None})
    return svg.getvalue()
