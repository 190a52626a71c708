"""An inventory that also covers a further corpus.

New kinds, roles, tags and rules are appended, so the old ones keep their numbers. Actions and
macros cannot, since each move's variants lie together.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

from mrp_parser.decoders.inventory import Inventory
from mrp_parser.decoders.transition.system import Label, TransitionSystem
from mrp_parser.frameworks.framework import Sentence
from mrp_parser.labels.lexicon import Entry, Lexicon
from mrp_parser.labels.rules import Rule, rules_for

_NO_VALUE = Rule(None)


def grow_inventory(old: Inventory, sentences: Sequence[Sentence]) -> Inventory:
    framework = old.framework.extended(sentences)
    further = Inventory.fit(sentences, old.system.name, framework=framework)
    kinds = list(old.system.kinds | further.system.kinds)
    roles = list(old.system.roles | further.system.roles)
    places = macro_places(old.system, type(old.system)(kinds, roles))
    merges = [(places[left], places[right]) for left, right in old.system.macros.merges]
    lexicons = {
        tag: _joined(
            old.lexicons.get(tag) or _untagged(old.system.kinds),
            further.lexicons.get(tag) or _untagged(further.system.kinds.keys() - {None}),
        )
        for tag in {**old.lexicons, **further.lexicons}
    }
    return Inventory(framework, type(old.system)(kinds, roles, merges), lexicons)


def macro_places(old: TransitionSystem, new: TransitionSystem) -> list[int]:
    """The new number of each old macro."""
    runs = range(len(new.actions), len(new.actions) + len(old.macros.merges))
    return [*(new.action_ids[action] for action in old.actions), *runs]


def rules_by_kind(lexicon: Lexicon) -> dict[Label, set[int]]:
    taken = defaultdict(set)
    for entry in lexicon.entries:
        taken[entry.kind].add(entry.rule)
    return taken


def _untagged(kinds: Iterable[Label]) -> Lexicon:
    """For a corpus that lacks the tag."""
    return Lexicon([_NO_VALUE], [Entry(kind, "", 0, 0) for kind in sorted(kinds, key=str)])


def _joined(old: Lexicon, further: Lexicon) -> Lexicon:
    ids = {rule: index for index, rule in enumerate(old.rules)}
    taken = rules_by_kind(old)
    counts = Counter({entry[:3]: entry.frequency for entry in old.entries})
    for kind, words, index, frequency in further.entries:
        rule = further.rules[index]
        # A rule that the kind already takes has trained weights, and more data behind it.
        known = taken[kind].intersection(map(ids.get, rules_for(words, rule.apply(words))))
        counts[kind, words, min(known) if known else ids.setdefault(rule, len(ids))] += frequency
    return Lexicon(list(ids), [Entry(*key, frequency) for key, frequency in counts.items()])
