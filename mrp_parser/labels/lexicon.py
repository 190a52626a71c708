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

from more_itertools import map_reduce

from mrp_parser.graphs.skeleton import Kind
from mrp_parser.labels.rules import EditIndex, Rule, is_phrase, learn_rules, rules_for

_CACHED_LOOKUPS = 1 << 14

Examples = Mapping[tuple[Kind, str, str | None], int]  # the frequency of (kind, words, value)


class Entry(NamedTuple):
    """How often nodes of a kind, over some words, took a rule."""

    kind: Kind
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


class Tables(NamedTuple):
    """Entries, added up in the ways that they are looked up."""

    kind_rules: dict[Kind, list[int]]
    word_rules: dict[str, list[tuple[int, int]]]  # by words in lower case: rule and frequency
    values: dict[str | None, int]  # their frequencies
    spellings: dict[Kind, dict[str, str]]  # the values that have capitals, by their lower case


class _Group(NamedTuple):
    """Some rules, in the forms in which they are needed."""

    ids: set[int]
    bits: int
    affixes: list[tuple[int, str | None, str]]  # each rule's id, prefix and suffix


class Lexicon:
    def __init__(self, rules: Sequence[Rule], tables: Tables) -> None:
        self.rules = rules
        self.tables = tables
        self._rule_ids = {rule: index for index, rule in enumerate(rules)}
        self._kind_rules = {kind: set(ids) for kind, ids in tables.kind_rules.items()}
        self._kind_rules.setdefault(None, set(range(len(rules))))
        self._kind_edits = {kind: self._by_edit(ids) for kind, ids in self._kind_rules.items()}
        # For the kinds of node that leave no choice.
        self.only_rules = {
            kind: rules[min(ids)] for kind, ids in self._kind_rules.items() if len(ids) == 1
        }
        self.options = lru_cache(_CACHED_LOOKUPS)(self._options)
        self.rule_for = lru_cache(_CACHED_LOOKUPS)(self._rule_for)

    @classmethod
    def of(cls, rules: Sequence[Rule], entries: Iterable[Entry]) -> Self:
        return cls(rules, _added(Tables({}, {}, {}, {}), rules, entries))

    @classmethod
    def fit(cls, examples: Examples) -> Self:
        return cls.of(*_learn(examples))

    def extended(self, examples: Examples) -> Self:
        """With a further corpus. Its new rules are appended, so the old keep their numbers."""
        further_rules, further = _learn(examples)
        ids, entries = dict(self._rule_ids), []
        for entry in further:
            rule = further_rules[entry.rule]
            # A rule that the kind already takes has trained weights, and more data behind it.
            alike = map(ids.get, rules_for(entry.words, rule.apply(entry.words)))
            known = set(self.tables.kind_rules.get(entry.kind, ())).intersection(alike)
            entries.append(
                entry._replace(rule=min(known) if known else ids.setdefault(rule, len(ids)))
            )
        return type(self)(list(ids), _added(self.tables, list(ids), entries))

    def value(self, kind: Kind, words: str, rule: Rule) -> str | None:
        """What the rule gives. From lower-case words, a known value gets its capitals: "Fri"."""
        value = rule.apply(words)
        if value and words.islower() and kind in self.tables.spellings:
            return self.tables.spellings[kind].get(value, value)
        return value

    def _options(self, kind: Kind, words: str) -> Options:
        """The rules that nodes of this kind take and that fit the words; never none."""
        taken = dict(self.tables.word_rules.get(words.lower(), ()))
        fixed, edits = self._kind_edits[kind]
        values, fitting, evidence = self.tables.values, fixed.bits, []
        for index in fixed.ids.intersection(taken):
            value = self.rules[index].prefix
            evidence.append(Evidence(index, value, taken[index], values.get(value, 0)))
        for stem, group in edits.stems(words):
            fitting |= group.bits
            evidence += [
                Evidence(index, value, taken.get(index, 0), values.get(value, 0))
                for index, prefix, suffix in group.affixes
                if (value := f"{prefix}{stem}{suffix}") in values or index in taken
            ]
        return Options(fitting or _bits(self._kind_rules[kind]), tuple(evidence))

    def _rule_for(self, kind: Kind, words: str, value: str | None) -> int | None:
        """The most general of the kind's rules that gives `value`, if one does."""
        ids = {self._rule_ids.get(rule) for rule in rules_for(words, value)}
        return min(self._kind_rules[kind].intersection(ids), default=None)

    def _by_edit(self, ids: Iterable[int]) -> tuple[_Group, EditIndex[_Group]]:
        """The fixed rules, and the others by their edit."""
        groups = map_reduce(ids, lambda index: self.rules[index].edit, reducefunc=self._group)
        fixed = groups.pop(None, self._group([]))
        return fixed, EditIndex({edit: group for edit, group in groups.items() if edit})

    def _group(self, ids: Sequence[int]) -> _Group:
        affixes = [(index, self.rules[index].prefix, self.rules[index].suffix) for index in ids]
        return _Group(set(ids), _bits(ids), affixes)

    def to_json(self) -> dict[str, Any]:
        """Each table is a list of pairs, since a key can be None."""
        tables = {name: list(table.items()) for name, table in self.tables._asdict().items()}
        return {"rules": self.rules, **tables}

    @classmethod
    def from_json(cls, data: Mapping[str, Any]) -> Self:
        tables = Tables(*(dict(data[name]) for name in Tables._fields))
        return cls(list(map(Rule.from_json, data["rules"])), tables)

    def __reduce__(self) -> tuple[Any, ...]:
        # The caches cannot be pickled, and copies must not share them.
        return type(self), (self.rules, self.tables)


def _learn(examples: Examples) -> tuple[list[Rule], list[Entry]]:
    values = defaultdict(set)
    for kind, _, value in examples:
        values[kind].add(value)
    # Where the kind settles the value, the words say nothing and need not be stored.
    # A phrase will not recur, and an archive should not quote its training text.
    telling: Counter[tuple[Kind, str, str | None]] = Counter()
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
    return rules, entries


def _added(old: Tables, rules: Sequence[Rule], entries: Iterable[Entry]) -> Tables:
    kind_rules = defaultdict(set, {kind: set(ids) for kind, ids in old.kind_rules.items()})
    word_rules: dict[str, Counter[int]] = defaultdict(Counter)
    for words, pairs in old.word_rules.items():
        word_rules[words].update(dict(pairs))
    values = Counter(old.values)
    commonest: dict[tuple[Kind, str], str] = {}
    for kind, words, rule, frequency in sorted(entries, key=attrgetter("frequency")):
        kind_rules[kind].add(rule)
        word_rules[words.lower()][rule] += frequency
        values[value := rules[rule].apply(words)] += frequency
        # The commonest spelling comes last, but one in lower case stays.
        if value and commonest.get((kind, value.lower())) != value.lower():
            commonest[kind, value.lower()] = value

    spellings = {kind: dict(known) for kind, known in old.spellings.items()}
    for (kind, lower_case), value in commonest.items():
        if value == lower_case:
            spellings.get(kind, {}).pop(lower_case, None)
        elif lower_case not in old.values:
            spellings.setdefault(kind, {}).setdefault(lower_case, value)
    return Tables(
        {kind: sorted(ids) for kind, ids in kind_rules.items()},
        {words: list(taken.items()) for words, taken in word_rules.items()},
        dict(values),
        spellings,
    )


def _bits(ids: Iterable[int]) -> int:
    return sum(1 << index for index in ids)
