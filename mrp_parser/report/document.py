"""The page: `page.html` with its style, its script and an analysis as JSON, all inline.

The script puts the data into the page as text only. The pictures are SVG, compressed until shown.
"""

import base64
import hashlib
import json
import re
import zlib
from collections.abc import Sequence
from dataclasses import astuple
from importlib.resources import files
from string import Template
from typing import Any

from mrp_parser import drawing
from mrp_parser.errors import InputError
from mrp_parser.report.analysis import LENGTH_STEP, LONGEST, Analysis, ScoredPair, Section
from mrp_parser.scoring import Counts, Score

PICTURES = 2000
_FRACTION = re.compile(r"\.\d+")
_COLOURS = {"gold": "#1d64c8", "system": "#c2410c"}  # blue and orange suit the colour-blind too


def page(
    analysis: Analysis,
    gold_name: str = "gold",
    system_name: str = "system",
    pictures: int = PICTURES,
    bad_items: Sequence[InputError] = (),
) -> str:
    """The HTML. The worst `pictures` sentences are drawn, and all have their mistakes listed."""
    from tqdm import tqdm

    wrong = [s for part in analysis.sections.values() for s in part.sentences if s.mistakes]
    # A picture says little where the system gave no graph.
    worst = sorted(wrong, key=lambda s: (not s.system.nodes, s.rank))[:pictures]
    progress = tqdm(worst, "drawing", unit=" sentences", leave=False, disable=None)
    drawn = {id(sentence): _pictures(sentence) for sentence in progress}
    data = {
        "gold": gold_name,
        "system": system_name,
        "notes": {
            "Bad items, left out": list(map(str, bad_items)),
            "Missing from the system's file, scored as empty": analysis.missing,
            "Only in the system's file, ignored": analysis.surplus,
            "Repeated, scored only the first time": analysis.repeated,
            "With another text than the gold one": analysis.other_text,
        },
        "sections": [
            _section(framework or "unknown", section, drawn)
            for framework, section in sorted(analysis.sections.items(), key=lambda x: x[0] or "")
        ],
    }
    html, style, script = (
        files(__package__).joinpath(f"page.{suffix}").read_text("utf-8")
        for suffix in ("html", "css", "js")
    )
    return Template(html).substitute(
        _COLOURS,
        font=base64.b64encode(drawing.font()).decode(),
        style=style,
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        # Without a `<`, no text can end the element that holds the data.
        data=json.dumps(data, separators=(",", ":")).replace("<", "\\u003c"),
    )


def _section(name: str, section: Section, drawn: dict[int, str]) -> dict[str, Any]:
    return {
        "name": name,
        "scores": [_score(metric, score) for metric, score in section.scores.items()],
        "labels": [(*key, astuple(counts)) for key, counts in section.labels.items()],
        "lengths": _lengths(section.sentences),
        "sentences": [
            {
                "id": sentence.gold.id,
                "text": sentence.text,
                "group": sentence.length_group,
                "counts": astuple(sentence.counts),
                "mistakes": sentence.mistakes,
                "pictures": drawn.get(id(sentence)),
            }
            for sentence in sorted(section.sentences, key=lambda sentence: sentence.rank)
        ],
    }


def _score(metric: str, score: Score) -> dict[str, Any]:
    return {
        "metric": metric,
        "headline": score.metric.headline,
        "total": astuple(score.total),
        "kinds": [(kind, astuple(c)) for kind, c in score.counts.items() if c.gold or c.system],
        "inexact": score.pairs - score.exact,
    }


def _lengths(sentences: list[ScoredPair]) -> list[dict[str, Any]]:
    rows = []
    for group in sorted({sentence.length_group for sentence in sentences}):
        members = [sentence.counts for sentence in sentences if sentence.length_group == group]
        most = group * LENGTH_STEP
        name = f"over {LONGEST}" if most > LONGEST else f"{most - LENGTH_STEP + 1}\u2013{most}"
        rows.append(
            {
                "group": group,
                "name": name if group else "no text",
                "sentences": len(members),
                "counts": astuple(sum(members, Counts())),
            }
        )
    return rows


def _pictures(sentence: ScoredPair) -> str:
    panels = []
    for graph, marks, colour in zip(sentence[:2], sentence.marks, _COLOURS.values(), strict=True):
        try:
            panels.append(_trimmed(drawing.svg(graph, marks._replace(colour=colour), panel=True)))
        except InputError:
            panels.append("<p>Too large to draw.</p>")
        if not graph.nodes:
            panels[-1] = "<p>No graph.</p>"
    return base64.b64encode(zlib.compress(json.dumps(panels).encode(), 9)).decode()


def _trimmed(svg: str) -> str:
    """Much smaller, in whole points, with real boxes, and without what the style supplies."""

    def box(match: re.Match[str]) -> str:
        numbers = [float(number) for number in re.findall(r"-?[\d.]+", match[2])]
        (left, *_, right), (top, *_, bottom) = sorted(numbers[::2]), sorted(numbers[1::2])
        size = f'width="{right - left:.0f}" height="{bottom - top:.0f}"'
        return f'<rect{match[1]} rx="8" {size} x="{left:.0f}" y="{top:.0f}"'

    def whole(attribute: re.Match[str]) -> str:
        return _FRACTION.sub("", attribute[0])

    # Text has its brackets and quotation marks escaped, so these patterns find markup only.
    svg = re.sub(r'<path( fill="#[^>]*) d="([^"]*)"', box, svg)
    svg = re.sub(r' (?:xml:space|text-anchor|font-family|class)="[^"]*"|\n(?=<)', "", svg)
    return re.sub(r' (?:d|points|x|y|cx|cy)="[^"]*"', whole, svg)
