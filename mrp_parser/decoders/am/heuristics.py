"""For each framework, which end of an arc keeps it, and what its other end is called as a source.

The tables follow Saarland's (Lindemann et al. 2019), and for UCCA the supplement to Donatelli et
al. (2019). Where a fragment has one name twice, the second gets a number: O, O2, O3.
"""

import re
from collections.abc import Mapping
from typing import NamedTuple

from mrp_parser.graphs.skeleton import Kind, Role

_OTHER_SOURCE = "mod"


class Heuristics(NamedTuple):
    """Roles are given as regular expressions, which ignore case."""

    kept_by_origin: str  # all other arcs are kept by their target
    sources: Mapping[str, str]  # by role; the first that fits counts
    keeping_targets: tuple[Kind, ...] = ()  # kinds that keep all arcs into them
    conjunctions: tuple[Kind, ...] = ()  # kinds whose ARG1 and ARG2 are the sources op1 and op2

    def origin_keeps(self, role: Role, target: Kind) -> bool:
        return target not in self.keeping_targets and bool(_match(self.kept_by_origin, role))

    def source(self, role: Role, origin: Kind) -> str:
        sources = {r"ARG(\d)": r"op\1"} if origin in self.conjunctions else self.sources
        found = (m.expand(name) for roles, name in sources.items() if (m := _match(roles, role)))
        return next(found, _OTHER_SOURCE)


def _match(roles: str, role: Role) -> re.Match[str] | None:
    return re.fullmatch(roles, role or "", re.IGNORECASE)


# A UCCA role can have further categories, and a star: A+S*.
_AND_MORE = r"\b.*"

HEURISTICS = {
    "eds": Heuristics(
        kept_by_origin=r".*",
        sources={"ARG1": "S", r"ARG\d": "O", "BV": "det", "L-.*": "op1", "R-.*": "op2"},
        keeping_targets=("udef_q", "nominalization"),
        conjunctions=("_c", "implicit_conj"),
    ),
    "dm": Heuristics(
        kept_by_origin=r"(?!conj$|.*_c$|mwe$).*",
        sources={
            "ARG1": "S",
            r"ARG\d": "O",
            "BV": "det",
            "poss": "poss",
            "compound|mwe": "comp",
            "conj|.*_c": "coord",
        },
    ),
    "psd": Heuristics(
        kept_by_origin=r".*-arg|.*\.member|CPR",
        sources={
            "ACT-arg": "S",
            "PAT-arg": "O",
            ".*-arg": "oo",
            r".*\.member": "op",
            "APP": "poss",
        },
    ),
    "amr": Heuristics(
        kept_by_origin=r"(ARG|op|snt)\d+|poss|consist|domain",
        sources={"ARG0": "S", r"ARG\d+": "O", r"(op|snt)\d+|domain": r"\g<0>", "poss|part": "poss"},
    ),
    "ucca": Heuristics(
        kept_by_origin="(A|H|C|P|S|N|L|R|LR|LA)" + _AND_MORE,
        sources={
            "[AH]" + _AND_MORE: "a",
            "C" + _AND_MORE: "op",
            "F" + _AND_MORE: "aux",
            "U" + _AND_MORE: "pnct",
        },
    ),
}
