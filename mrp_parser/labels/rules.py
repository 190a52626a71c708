"""Rules that rewrite a node's words into a label or a property value.

One rule serves many words, seen or not (after PERIN, Samuel and Straka 2020):

>>> rule = rules_for("Studies", "_study_n_1")[1]
>>> rule.apply("Berries")
'_berry_n_1'
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any, Generic, NamedTuple, TypeVar

from mrp_parser.labels.numerals import digits

_CASES: dict[str, Callable[[str], str]] = {
    "lower": str.lower,
    "keep": str,
    "title": str.title,
    "upper": str.upper,
    "digits": digits,
}
_SEPARATORS = ("+", "_", "-", "", " ")
_MAX_WORDS = 6
_MAX_AFFIX = 4

Example = tuple[str, str | None]  # words and value
Value = TypeVar("Value")


class Edit(NamedTuple):
    """The way from words to a stem: change the case, join them, and cut both ends."""

    case: str
    separator: str
    head: str
    tail: str

    def stem(self, words: str) -> str | None:
        """The stem, or None if the words do not begin and end as the edit expects."""
        return self.cut(_joined(words, self.case, self.separator))

    def cut(self, text: str) -> str | None:
        end = len(text) - len(self.tail)
        if end > len(self.head) and text.startswith(self.head) and text.endswith(self.tail):
            return text[len(self.head) : end]
        return None


class EditIndex(Generic[Value]):
    """A value for each of many edits, of which few fit any words."""

    def __init__(self, values: Mapping[Edit, Value]) -> None:
        # By the last letter of the tail, which rules most of them out.
        self._edits: dict[tuple[str, str], dict[str, list[tuple[Edit, Value]]]] = {}
        for edit, value in values.items():
            by_letter = self._edits.setdefault((edit.case, edit.separator), {})
            by_letter.setdefault(edit.tail[-1:], []).append((edit, value))

    def stems(self, words: str) -> Iterator[tuple[str, Value]]:
        """For each edit that fits, the stem and the edit's value."""
        for (case, separator), by_letter in self._edits.items():
            text = _joined(words, case, separator)
            for edit, value in (*by_letter.get("", ()), *by_letter.get(text[-1:] or " ", ())):
                if stem := edit.cut(text):
                    yield stem, value


def _joined(words: str, case: str, separator: str) -> str:
    return _CASES[case](words).replace(" ", separator)


class Rule(NamedTuple):
    """A prefix, a stem and a suffix. Without an edit, the prefix alone is the value."""

    prefix: str | None  # None: the node has no such tag
    edit: Edit | None = None
    suffix: str = ""

    @classmethod
    def from_json(cls, fields: Sequence[Any]) -> "Rule":
        prefix, edit, suffix = fields
        return cls(prefix, edit and Edit(*edit), suffix)

    def apply(self, words: str) -> str | None:
        if self.edit is None:
            return self.prefix
        stem = self.edit.stem(words) or self.edit._replace(head="", tail="").stem(words) or ""
        return f"{self.prefix}{stem}{self.suffix}"


def is_phrase(words: str) -> bool:
    """Whether there are too many words for a name or an idiom."""
    return words.count(" ") >= _MAX_WORDS


def rules_for(words: str, value: str | None) -> list[Rule]:
    """The fixed rule for `value`, and those that keep as much of the words as they can."""
    rules = [Rule(value)]
    if value is None or is_phrase(words):
        return rules
    for case in _CASES:
        for separator in _SEPARATORS if " " in words else _SEPARATORS[:1]:
            text = _joined(words, case, separator)
            for start, end in _cuts(len(text)):
                prefix, stem, suffix = value.partition(text[start:end])
                if stem:
                    edit = Edit(case, separator, text[:start], text[end:])
                    rules.append(Rule(prefix, edit, suffix))
                    break
    return rules


def _cuts(length: int) -> Iterable[tuple[int, int]]:
    """Where a stem may lie in a text, longest first. A cut leaves at least two characters."""
    if length:
        yield 0, length
    for cut in range(1, min(2 * _MAX_AFFIX, length - 2) + 1):
        for head in range(max(0, cut - _MAX_AFFIX), min(cut, _MAX_AFFIX) + 1):
            yield head, length - cut + head


def learn_rules(examples: Iterable[Example]) -> dict[Example, Rule]:
    """For each example, a rule that gives its value from its words; the most general first.

    Each example takes the rule that explains most others too. An edit that only ever
    gives one value explains nothing, and loses to the fixed rule.
    """
    candidates = {example: rules_for(*example) for example in dict.fromkeys(examples)}
    support = Counter(rule for rules in candidates.values() for rule in rules)
    values = defaultdict(set)
    for (_, value), rules in candidates.items():
        for rule in rules:
            values[rule].add(value)
    ranking = [rule for rule, _ in support.most_common() if not rule.edit or len(values[rule]) > 1]
    rank = {rule: index for index, rule in enumerate(ranking)}
    best = {e: min(rank[rule] for rule in rules if rule in rank) for e, rules in candidates.items()}
    return {example: ranking[best[example]] for example in sorted(best, key=best.__getitem__)}
