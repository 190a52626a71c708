"""What the training data says about one tag: its rules, and which words took which.

A tagger chooses among thousands of rules, and would need many epochs to memorise that
"board" is `_board_n_of`. The lexicon tells it: for a node, it gives the rules that fit,
how often these words took each, and how often each resulting value occurred.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from operator import attrgetter
from typing import Any, NamedTuple, Self

from mrp_parser.labels.rules import Edit, Rule, is_phrase, learn_rules, rules_for

_CACHED_LOOKUPS = 1 << 12


class Entry(NamedTuple):
    kind: str | None
    words: str
    rule: int
    frequency: int


class Evidence(NamedTuple):
    """Why a rule is likely for some words."""

    rule: int
    value: str | None
    rule_frequency: int  # how often these words took the rule
    value_frequency: int  # how often any words had the value that it gives


class Options(NamedTuple):
    rules: int  # a set: bit i stands for `Lexicon.rules[i]`
    evidence: tuple[Evidence, ...]


class Lexicon:
    def __init__(self, rules: Sequence[Rule], entries: Sequence[Entry]) -> None:
        self.rules = rules
        self.entries = entries
        self._rule_ids = {rule: index for index, rule in enumerate(rules)}
        self._kind_rules: dict[str | None, set[int]] = defaultdict(set)
        self._word_rules: dict[str, Counter[int]] = defaultdict(Counter)
        self._values: Counter[str | None] = Counter()
        self._spellings: dict[tuple[str | None, str], str] = {}
        for kind, words, rule, frequency in sorted(entries, key=attrgetter("frequency")):
            self._kind_rules[kind].add(rule)
            self._word_rules[words.lower()][rule] += frequency
            self._values[value := rules[rule].apply(words)] += frequency
            # The commonest spelling comes last, but one in lower case stays.
            if value and self._spellings.get(key := (kind, value.lower())) != key[1]:
                self._spellings[key] = value
        self._kind_rules.setdefault(None, set(range(len(rules))))
        self._kind_edits = {kind: self._by_edit(ids) for kind, ids in self._kind_rules.items()}
        # For the kinds of node that leave no choice.
        self.only_rules = {
            kind: rules[min(ids)] for kind, ids in self._kind_rules.items() if len(ids) == 1
        }
        self.options = lru_cache(_CACHED_LOOKUPS)(self._options)
        self.rule_for = lru_cache(_CACHED_LOOKUPS)(self._rule_for)

    @classmethod
    def fit(cls, examples: Mapping[tuple[str | None, str, str | None], int]) -> Self:
        """Learn from the frequencies of (kind, words, value)."""
        values = defaultdict(set)
        for kind, _, value in examples:
            values[kind].add(value)
        # Where the kind settles the value, the words say nothing and need not be stored.
        # A phrase will not recur, and an archive should not quote its training text.
        telling: Counter[tuple[str | None, str, str | None]] = Counter()
        for (kind, words, value), frequency in examples.items():
            settled = len(values[kind]) == 1 and value in (kind, None)
            telling[kind, "" if settled or is_phrase(words) else words, value] += frequency
        chosen = learn_rules((words, value) for _, words, value in telling)
        rules = list(dict.fromkeys(chosen.values()))
        ids = {rule: index for index, rule in enumerate(rules)}
        entries = [
            Entry(kind, words, ids[chosen[words, value]], frequency)
            for (kind, words, value), frequency in telling.items()
        ]
        return cls(rules, entries)

    def value(self, kind: str | None, words: str, rule: Rule) -> str | None:
        """What the rule gives. From lower-case words, a known value gets its capitals: "Fri"."""
        value = rule.apply(words)
        return self._spellings.get((kind, value), value) if value and words.islower() else value

    def _options(self, kind: str | None, words: str) -> Options:
        """The rules that nodes of this kind take and that fit the words; never none."""
        taken: Mapping[int, int] = self._word_rules.get(words.lower(), {})
        fitting, evidence = 0, []
        for edit, (rule_set, ids) in self._kind_edits[kind].items():
            stem = edit.stem(words) if edit else ""
            if stem is None:
                continue
            fitting |= rule_set
            for index in ids if edit else ids.intersection(taken):
                prefix, _, suffix = self.rules[index]
                value = f"{prefix}{stem}{suffix}" if edit else prefix
                if index in taken or value in self._values:
                    evidence.append(
                        Evidence(index, value, taken.get(index, 0), self._values[value])
                    )
        return Options(fitting or _bits(self._kind_rules[kind]), tuple(evidence))

    def _rule_for(self, kind: str | None, words: str, value: str | None) -> int | None:
        """The most general of the kind's rules that gives `value`, if one does."""
        ids = {self._rule_ids.get(rule) for rule in rules_for(words, value)}
        return min(self._kind_rules[kind].intersection(ids), default=None)

    def _by_edit(self, ids: Iterable[int]) -> dict[Edit | None, tuple[int, set[int]]]:
        groups = defaultdict(set)
        for index in ids:
            groups[self.rules[index].edit].add(index)
        return {edit: (_bits(group), group) for edit, group in groups.items()}

    def to_json(self) -> dict[str, Any]:
        return {"rules": self.rules, "entries": self.entries}

    @classmethod
    def from_json(cls, data: Mapping[str, Any]) -> Self:
        rules = [Rule(before, edit and Edit(*edit), after) for before, edit, after in data["rules"]]
        return cls(rules, [Entry(*entry) for entry in data["entries"]])

    def __reduce__(self) -> tuple[Any, ...]:
        # The caches cannot be pickled, and copies must not share them.
        return type(self), (self.rules, self.entries)


def _bits(ids: Iterable[int]) -> int:
    return sum(1 << index for index in ids)
