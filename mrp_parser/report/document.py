"""The page: `page.html` with its style, its script and an analysis as JSON, all inline.

The script puts the data into the page as text only.
"""

import base64
import hashlib
import json
from collections.abc import Sequence
from importlib.resources import files
from string import Template
from typing import Any

from mrp_parser import drawing
from mrp_parser.errors import InputError
from mrp_parser.report.analysis import Analysis, ScoredPair, Section, length_name
from mrp_parser.report.pictures import COLOURS, draw
from mrp_parser.scoring import Counts, Score

PICTURES = 2000


def page(
    analysis: Analysis,
    gold_name: str = "gold",
    system_name: str = "system",
    pictures: int = PICTURES,
    bad_items: Sequence[InputError] = (),
    processes: int = 1,
    faults: Sequence[InputError] = (),
) -> str:
    """The HTML. The worst `pictures` sentences are drawn, and all have their mistakes listed."""
    from tqdm import tqdm

    wrong = [s for part in analysis.sections.values() for s in part.sentences if s.mistakes]
    # A picture says little where the system gave no graph.
    worst = sorted(wrong, key=lambda s: (not s.system.nodes, s.rank))[:pictures]
    packed = draw(worst, processes)
    progress = tqdm(packed, "drawing", len(worst), unit=" sentences", leave=False, disable=None)
    drawn = dict(zip(map(id, worst), progress, strict=True))
    data = {
        "gold": gold_name,
        "system": system_name,
        "pairedBy": analysis.paired_by,
        "notes": {
            "Bad items, left out": list(map(str, bad_items)),
            "Malformed, but scored": list(map(str, faults)),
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
        COLOURS,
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
        "labels": [(*key, _numbers(counts)) for key, counts in section.labels.items()],
        "lengths": _lengths(section.sentences),
        "sentences": [
            {
                "id": sentence.gold.id,
                "text": sentence.text,
                "sameText": sentence.gold.input == sentence.system.input,
                "group": sentence.length_group,
                "counts": _numbers(sentence.counts),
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
        "total": _numbers(score.total),
        "kinds": [(kind, _numbers(c)) for kind, c in score.counts.items() if c.gold or c.system],
        "inexact": len(score.inexact),
    }


def _lengths(sentences: list[ScoredPair]) -> list[dict[str, Any]]:
    rows = []
    for group in sorted({sentence.length_group for sentence in sentences}):
        members = [sentence.counts for sentence in sentences if sentence.length_group == group]
        rows.append(
            {
                "group": group,
                "name": length_name(group),
                "sentences": len(members),
                "counts": _numbers(sum(members, Counts())),
            }
        )
    return rows


def _numbers(counts: Counts) -> tuple[int, int, int]:
    return counts.gold, counts.system, counts.correct
