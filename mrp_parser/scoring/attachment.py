"""Attachment scores, as in the CoNLL 2018 and IWPT 2020 shared tasks.

    unlabeled (UAS)   each word with its basic head
    labeled (LAS)     and with its relation, less any subtype: `nmod` for `nmod:poss`
    enhanced (ELAS)   each enhanced dependency, with its whole label

Words are aligned by their places in the text, so the two sides may tokenize differently. With
the same tokens, F1 is the usual accuracy. Punctuation counts.
"""

from collections import defaultdict
from collections.abc import Hashable, Iterator, Mapping

from mrp_parser.errors import InputError
from mrp_parser.graphs import dependencies
from mrp_parser.graphs.dependencies import Dependency
from mrp_parser.graphs.graph import Graph, same_framework
from mrp_parser.scoring.metric import Comparison, Metric, compare_sets
from mrp_parser.scoring.word_alignment import aligned_words


def _tuples(graph: Graph, gold_words: Mapping[int, int]) -> dict[str, set[Hashable]]:
    """A word goes by the id of the gold word that it is, or else by a name that none has."""
    names: dict[int | None, Hashable] = {None: None}
    for word in dependencies.words(graph):
        names[word.id] = gold_words.get(word.id, ("unaligned", word.id))
    basic = [
        (names.get(head, head), names.get(word, word), (label or "").partition(":")[0])
        for head, word, label in dependencies.basic(graph)
    ]
    enhanced = _between_words(dependencies.enhanced(graph), names)
    return {
        "unlabeled": {arc[:2] for arc in basic},
        "labeled": set(basic),
        "enhanced": {(names[head], names[word], label) for head, word, label in enhanced},
    }


def _between_words(
    relations: list[Dependency], words: dict[int | None, Hashable]
) -> Iterator[Dependency]:
    """A path through empty nodes becomes one relation, such as `conj>nsubj`."""
    heads = defaultdict(list)
    for relation in relations:
        heads[relation.dependent].append(relation)
    for relation in relations:
        paths, passed = [relation] if relation.dependent in words else [], set()
        for head, word, label in paths:
            if head in words:
                yield Dependency(head, word, label)
            elif head is not None and head not in passed:
                passed.add(head)
                paths += [Dependency(up.head, word, f"{up.label}>{label}") for up in heads[head]]


def _match(gold: Graph, system: Graph) -> Comparison:
    if gold.nodes and not same_framework(gold.framework, "ud"):
        cause = f"attachment scores are for Universal Dependencies, not for {gold.framework}"
        raise InputError(cause, graph_id=gold.id)
    themselves = {word.id: word.id for word in gold.nodes}
    return compare_sets(_tuples(gold, themselves), _tuples(system, aligned_words(gold, system)))


LAS = Metric(("unlabeled", "labeled", "enhanced"), _match, headline="labeled")
