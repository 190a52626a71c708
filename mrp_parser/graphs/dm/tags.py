"""The lemma, part of speech and frame of each token, as far as an EDS tells them.

A DM frame is a kind and a signature, as in `v_to:e-i-h-i`. The signature lists the types that
the lexical entry allows for each role, filled or not. An EDS does not hold those, so a frame
has one here only where all words of the kind share it.
"""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from mrp_parser.graphs.dm import rules
from mrp_parser.graphs.dm.predications import Predication
from mrp_parser.graphs.graph import Token

_SIGNATURES = {
    **dict.fromkeys(("q", "q_dem"), "i-h-h"),
    **dict.fromkeys(("named", "named_n", "mofy", "dofm", "dofw", "yofc"), "x-c"),
    **dict.fromkeys(("year_range", "season"), "x-c"),
    **dict.fromkeys(("pron", "person", "thing", "time_n", "place_n"), "x"),
    **dict.fromkeys(("card", "ord"), "i-i-c"),
    "numbered_hour": "i-u-u-c",
    "part_of": "x-i",
    "neg": "e-h",
}
# The senses of the other categories, such as `_in_p_temp`, are no part of a frame.
_CATEGORIES_WITH_SENSES = ("n", "v", "a", "q")
_CATEGORIES = (*_CATEGORIES_WITH_SENSES, "p", "c", "x")
_SENSE = re.compile(r"(?!unknown$)[a-z][a-z0-9+-]*")  # a number only tells entries apart

# Tags of the Penn Treebank, by abstract predicate or by the category of a surface predicate.
_PARTS_OF_SPEECH = {
    **dict.fromkeys(("named", "named_n", "mofy", "dofw", "holiday"), "NNP"),
    **dict.fromkeys(("card", "dofm", "yofc", "fraction"), "CD"),
    "ord": "JJ",
    "pron": "PRP",
    "neg": "RB",
    "q": "DT",
    "c": "CC",
}
_MODIFIERS = {"n": "JJ", "v": "RB"}  # the ERG's category `a`, by the category that it modifies

# These can lie on a word that means something else: the "you" of "Go!", the things in "Two left".
_UNSPOKEN = frozenset({"pron", "generic_entity", "part_of", "elliptical_n", "id"})


class _Word(NamedTuple):
    """A token that nodes stand on."""

    form: str
    main: Predication
    predicates: list[str]  # of all its nodes
    forms: list[str]  # of all the tokens of the main node


def tagged(
    tokens: Sequence[Token], predications: Mapping[int, Predication], words: Mapping[int, list[int]]
) -> list[Token]:
    """The tokens with the tags `lemma`, `pos` and `frame`. What is not known is absent."""
    on_token: dict[int, dict[int, Predication]] = defaultdict(dict)
    for node, own in words.items():
        for position in own:
            on_token[position][node] = predications[node]
    possessives = {p.node.anchors for p in predications.values() if p.predicate == "poss"}

    result = list(tokens)
    for position, sharing in on_token.items():
        form, start, end, _ = tokens[position]
        main = _main(form, sharing)
        forms = [tokens[at].form for at in words[main.node.id]]
        word = _Word(form, main, [other.predicate for other in sharing.values()], forms)
        lemma = _lemma(word)
        if "pron" in word.predicates and main.node.anchors in possessives:
            pos, frame = _possessive(word)
        else:
            pos, frame = _part_of_speech(word, lemma, predications), _frame(word)
        tags = ("lemma", lemma), ("pos", pos), ("frame", frame)
        result[position] = Token(form, start, end, tuple(tag for tag in tags if tag[1]))
    return result


def _main(form: str, sharing: Mapping[int, Predication]) -> Predication:
    """Of the nodes on one token: the last part of "six-month", and `time_n` for "now"."""
    spoken = {node: p for node, p in sharing.items() if p.predicate not in _UNSPOKEN} or sharing
    candidates = list(spoken.values())
    if "-" not in form:
        unmodifying = [p for p in candidates if not any(n in spoken for n in p.arguments.values())]
        candidates = unmodifying or candidates
    return max(reversed(candidates), key=lambda candidate: candidate.node.anchors[0].start)


def _lemma(word: _Word) -> str:
    form, predicate = word.form, word.main.predicate
    if _PARTS_OF_SPEECH.get(predicate) == "NNP" or form == "I" or "." in form:
        return form
    if len(word.forms) > 1:
        return "+".join(word.forms).lower()
    parts = rules.surface(predicate)
    return parts.lemma if parts and _is_inflected(word, parts) else form.lower()


def _is_inflected(word: _Word, parts: rules.Surface) -> bool:
    """A predicate also undoes derivation and abbreviation, which a lemma keeps."""
    has_prefix = sum(other.startswith("_") for other in word.predicates) > 1  # "reopened"
    if has_prefix or not (word.form.isalpha() and parts.lemma.isalpha()):
        return False
    if parts.category == "n":
        return len(word.form) >= len(parts.lemma) - 1  # "mice", but not "auto" for "automobile"
    return parts.category == "v" and parts.lemma != "be"  # DM leaves "is" and "was" as they are


def _possessive(word: _Word) -> tuple[str, str]:
    """DM takes "my" for a quantifier, and "mine" for a pronoun."""
    return ("PRP", "pron:x") if "generic_entity" in word.predicates else ("PRP$", "q:i-h-h")


def _part_of_speech(word: _Word, lemma: str, predications: Mapping[int, Predication]) -> str:
    main, form = word.main, word.form.lower()
    if len(word.forms) > 1 and main.predicate != "named":
        return ""  # the words of "such as" have their own, of which the EDS is silent
    if not (parts := rules.surface(main.predicate)):
        return _PARTS_OF_SPEECH.get(main.predicate, "")
    if not form.isalpha():
        return ""
    match parts.category:
        case "n" if lemma == parts.lemma:
            is_plural = ("NUM", "pl") in main.node.properties or (form != lemma and form[-1] == "s")
            return "NNS" if is_plural else "NN" if form == lemma else ""
        case "v":
            return "MD" if parts.sense == "modal" else _verb_form(form, lemma)
        case "a":
            modified = predications.get(main.arguments.get("ARG1", -1))
            return _modifier(word, rules.surface(modified.predicate) if modified else None)
        case "p" if "ARG2" in main.arguments:  # without an object, it may be a particle
            return "TO" if form == "to" else "IN"
    return _PARTS_OF_SPEECH.get(parts.category, "")


def _verb_form(form: str, lemma: str) -> str:
    """Tense does not tell "sold" in "was sold" from the past, since auxiliaries have no node."""
    if form == lemma:
        return ""
    return "VBG" if form.endswith("ing") else "VBZ" if form.endswith("s") else ""


def _modifier(word: _Word, modified: rules.Surface | None) -> str:
    if not (pos := _MODIFIERS.get(modified.category, "") if modified else ""):
        return ""
    if "superl" in word.predicates:
        return pos + "S"
    # "Different" compares too.
    return pos + "R" if "comp" in word.predicates and word.form.endswith("er") else pos


def _frame(word: _Word) -> str:
    predicate = word.main.predicate
    kind = "comp" if predicate in rules.COMPARATIVES else predicate
    if parts := rules.surface(predicate):
        if parts.category not in _CATEGORIES:
            return ""
        has_sense = parts.category in _CATEGORIES_WITH_SENSES and _SENSE.fullmatch(parts.sense)
        kind = f"{parts.category}_{parts.sense}" if has_sense else parts.category
    if kind == "q_dem" and "generic_entity" in word.predicates:
        return "x:x"  # "this" without a noun
    return f"{kind}:{_SIGNATURES[kind]}" if kind in _SIGNATURES else kind
