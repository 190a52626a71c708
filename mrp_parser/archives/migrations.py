"""What format 1 stored, as format 2 stores it."""

import re
from collections.abc import Mapping
from typing import Any

from mrp_parser.labels.lexicon import Entry, Lexicon
from mrp_parser.labels.rules import Rule

INVENTORY_NAMESPACE = "mrp_inventory_labels"  # of the vocabulary; its one token was the inventory

_PARTNER = re.compile(r"(?:partners\.(\d+)\.)?(.*)")
_CALIBRATION = re.compile(r"calibrations\.(\w+)\.weights")
# Within one network, in this order.
_RENAMINGS = (
    (r"^(embedder|contextualizer)\.", r"words.\1."),
    (r"^tagger\.heads\.", "tagger.outputs."),
    (r"^(state_encoder\.layers\.\d+\.)item(s|_queries|_output)\.", r"\1element\2."),
    (r"^(state_encoder|action_scorer|reranker)\.", r"heads.\1."),
)


def weight_name(old: str) -> str | None:
    """None for a partner's calibration, which was never used."""
    match = _PARTNER.fullmatch(old)
    assert match
    partner, name = match.groups()
    if calibration := _CALIBRATION.fullmatch(name):
        return None if partner else f"calibrator.{calibration[1]}"
    for pattern, replacement in _RENAMINGS:
        name = re.sub(pattern, replacement, name)
    return f"networks.{int(partner) + 1 if partner else 0}.{name}"


def inventory(old: Mapping[str, Any]) -> dict[str, Any]:
    lexicons = {
        tag: Lexicon.of(
            list(map(Rule.from_json, lexicon["rules"])),
            [Entry(*entry) for entry in lexicon["entries"]],
        )
        for tag, lexicon in old["lexicons"].items()
    }
    return {
        "framework": old["framework"],
        "learned": old["learned"],
        "variables": [],
        "family": "transition",
        "decoder": {key: old[key] for key in ("system", "kinds", "roles", "merges")},
        "lexicons": {tag: lexicon.to_json() for tag, lexicon in lexicons.items()},
    }
