"""What becomes of each predicate of the ERG, in its versions 1214 and 2025.

A predicate that is in none of these tables and is no surface predicate vanishes with its edges,
as the abstract quantifiers do. The facts follow the converter that made DM (`etc/dm.cfg` in
ERG 1214, by Angelina Ivanova and Stephan Oepen).
"""

from functools import lru_cache
from typing import NamedTuple

SELF = "ARG0"  # the role in which a node is its own argument


class Relation(NamedTuple):
    """A DM edge between two arguments of a node."""

    head: str
    dependent: str
    label: str


class Rule(NamedTuple):
    is_word: bool = False  # whether the node is a token's, and keeps the edges of no relation
    stands_for: tuple[str, ...] = ()  # edges into the node go on to the first of these it has
    relations: tuple[Relation, ...] = ()


# ERG 1214 gives a conjunct one role or two. The handle leads to the top of a clause, so it wins.
CONJUNCT_ROLES = {"L-HNDL": "ARG1", "R-HNDL": "ARG2", "L-INDEX": "ARG1", "R-INDEX": "ARG2"}

# Predicates of ERG 2025, and those of 1214 in their place.
OLDER_NAMES = {
    "more_comp": "comp",
    "_more_x_comp": "comp",
    "_less_x_comp": "comp_less",
    "_so_x_comp": "comp_so",
    "_too_x_comp": "comp_too",
    "_all+too_x_comp": "comp_too",
    "_enough_x_comp": "comp_enough",
    "basic_numbered_hour": "numbered_hour",
}

# Abstract predicates that are words, as all surface predicates are.
_WORDS = frozenset(
    {
        *("named", "named_n", "pron", "generic_entity", "elliptical_n", "person", "thing"),
        *("card", "basic_card", "ord", "fraction", "interval", "much-many_a", "little-few_a"),
        *("dofm", "dofw", "mofy", "yofc", "year_range", "season", "numbered_hour"),
        *("time", "time_n", "place_n", "manner", "temp", "abstr_deg", "superl"),
        *("cop_id", "id", "ellipsis_expl", "ellipsis_ref", "excl", "polite", "ne_x"),
        # The original converter drops these, and with them the object of "We love Easter".
        *("holiday", "era", "non_day_time", "meas_np", "recip_pro", "reason", "greet", "quoted"),
    }
)

# Nodes that merge with an argument.
_TRANSPARENT = {
    "nominalization": "ARG1",
    "eventuality": "ARG1",
    "unknown": "ARG",
    # A time of day in ERG 2025 joins the hour, which is the whole in 1214, and the minutes.
    "plus_c": "ARG1",
    "minus_c": "ARG1",
}

# Constructions that become an edge from their ARG2 to their ARG1, with its label.
_MODIFICATIONS = {
    "appos": "appos",
    "compound": "compound",
    "compound_name": "compound",
    "loc_nonsp": "loc",
    "loc_sp": "loc",
    "measure": "measure",
    "nonsp": "nonsp",
    "of_p": "of",
    "parenthetical": "parenthetical",
    "poss": "poss",
    "subord": "subord",
    "temp_loc_x": "temp",
    "unspec_manner": "manner",
    "with_p": "instrument",
}

# Words of comparison. Each labels the edge to its adjective, and has an edge `than`.
COMPARATIVES = frozenset(
    {"comp", "comp_less", "comp_so", "comp_too", "comp_enough", "comp_not+so", "comp_not+too"}
)

# Conjunctions without a word. One with a word labels the edge with its predicate.
_CONJUNCTIONS = {"implicit_conj": "conj", "discourse": "discourse"}


def _arithmetic(label: str) -> Rule:
    """The last number heads "two million". ERG 2025 gives what it counts to the operator."""
    return Rule(
        False, ("ARG3",), (Relation("ARG2", "ARG3", label), Relation("ARG3", "ARG1", "ARG1"))
    )


_OTHERS = {
    "neg": Rule(True, (), (Relation(SELF, "ARG1", "neg"),)),
    "part_of": Rule(True, (), (Relation(SELF, "ARG1", "part"),)),
    "plus": _arithmetic("plus"),
    "times": _arithmetic("times"),
    # "As tall as Kim" has no word of comparison: the edge leaves the adjective.
    "comp_equal": Rule(False, ("ARG1",), (Relation("ARG1", "ARG2", "than"),)),
}


class Surface(NamedTuple):
    """The parts of a surface predicate, `_lemma_category_sense`."""

    lemma: str
    category: str
    sense: str


@lru_cache(maxsize=4096)
def surface(predicate: str) -> Surface | None:
    if not predicate.startswith("_"):
        return None
    lemma, category, sense = [*predicate[1:].split("_", 2), "", ""][:3]
    return Surface(lemma, category, sense)


@lru_cache(maxsize=4096)
def rule_for(predicate: str, is_binary: bool) -> Rule:
    """`is_binary` says that the node has both an ARG1 and an ARG2."""
    if parts := surface(predicate):
        # A conjunction that opens a sentence joins nothing, and is a word like any other.
        return _conjunction(predicate) if parts.category == "c" and is_binary else Rule(True)
    if predicate in _OTHERS:
        return _OTHERS[predicate]
    if label := _CONJUNCTIONS.get(predicate):
        return _conjunction(label)
    if label := _MODIFICATIONS.get(predicate):
        return Rule(False, ("ARG2", "ARG1"), (Relation("ARG2", "ARG1", label),))
    if role := _TRANSPARENT.get(predicate):
        return Rule(False, (role,))
    if predicate in COMPARATIVES:
        return Rule(True, (), (Relation(SELF, "ARG1", predicate), Relation(SELF, "ARG2", "than")))
    return Rule(predicate in _WORDS)


def is_conjunction(predicate: str) -> bool:
    parts = surface(predicate)
    return parts.category == "c" if parts else predicate in _CONJUNCTIONS


def _conjunction(label: str) -> Rule:
    return Rule(False, ("ARG1", "ARG2"), (Relation("ARG1", "ARG2", label),))
