"""Who did what to whom: a record for each verb and predicative adjective of an EDS graph."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from mrp_parser.errors import InputError
from mrp_parser.extraction import english, negation
from mrp_parser.extraction.contexts import (
    Context,
    contexts_of,
    core_of,
    is_adverb,
    is_modal,
    is_supposition,
)
from mrp_parser.extraction.coordination import conjunction_word, conjunctions_over, conjuncts
from mrp_parser.extraction.lemmas import full_lemma
from mrp_parser.extraction.phrases import NO_PHRASE, Phrase
from mrp_parser.extraction.raising import roles_of
from mrp_parser.extraction.walking import NodeView, Walk
from mrp_parser.graphs import meaning
from mrp_parser.graphs.graph import Graph, Value

ROLES = "ARG1", "ARG2", "ARG3", "ARG4"

_TENSES = {"past": "past", "pres": "present", "fut": "future"}
_FORCES = {"ques": "question", "comm": "command"}
_AFTER_TO = re.compile(r"\bto (?:be |have (?:been )?)?(?:\w+ly )?$", re.IGNORECASE)
_LOOK_BACK = 40  # characters


class Argument(NamedTuple):
    """An unspoken subject has no text, and neither has any argument in a graph without one."""

    text: str | None = None
    start: int | None = None
    end: int | None = None
    node: int | None = None  # the id of its head; for a clause, that of the clause's own fact
    unspoken: bool = False
    conjunction: str | None = None  # "and" for "Kim and Lee"
    conjuncts: tuple["Argument", ...] = ()

    def to_json(self) -> dict[str, Any]:
        fields: dict[str, Any] = {"text": self.text, "from": self.start, "to": self.end}
        if self.unspoken:
            fields["unspoken"] = True
        if self.conjuncts:
            fields["conjunction"] = self.conjunction
            fields["conjuncts"] = [conjunct.to_json() for conjunct in self.conjuncts]
        return fields


class Related(NamedTuple):
    """A modifier, or what embeds a fact. An adverb has no `relation`."""

    relation: str | None
    text: str | None = None
    start: int | None = None
    end: int | None = None

    def to_json(self) -> dict[str, Any]:
        return {"relation": self.relation, "text": self.text, "from": self.start, "to": self.end}


class Fact(NamedTuple):
    id: str  # the sentence's
    predicate: str
    lemma: str
    negated: bool
    tense: str | None
    force: str | None
    modals: tuple[str, ...]
    within: Related | None
    confidence: float | None
    arguments: Mapping[str, Argument]
    modifiers: tuple[Related, ...]
    word: Phrase | None  # the verb or the adjective
    node: int

    def to_json(self) -> dict[str, Any]:
        return {
            "id": self.id,
            "predicate": self.predicate,
            "lemma": self.lemma,
            "negated": self.negated,
            "tense": self.tense,
            "force": self.force,
            "modals": list(self.modals),
            "within": self.within.to_json() if self.within else None,
            "confidence": self.confidence,
            "arguments": {role: argument.to_json() for role, argument in self.arguments.items()},
            "modifiers": [modifier.to_json() for modifier in self.modifiers],
            **(self.word.to_json() if self.word else NO_PHRASE),
        }


def facts_of(graph: Graph) -> list[Fact]:
    """In the order of their words."""
    if graph.framework != "eds":
        cause = f"facts need an EDS graph, not {graph.framework or 'a bare sentence'}"
        raise InputError(cause, graph_id=graph.id)
    walk = Walk(graph)
    contexts = contexts_of(walk)
    heads = [n for n in walk.nodes.values() if n.pos in ("v", "a") and _states(n, contexts[n])]
    heads.sort(key=lambda head: head.node.anchors)
    has_properties = bool(
        graph.additions or meaning.is_full(graph) or meaning.shows_properties(graph)
    )
    confidences = _confidences(graph)
    return [_fact(head, contexts[head], has_properties, confidences) for head in heads]


def _states(node: NodeView, context: Context) -> bool:
    if not node.is_word or node.stem.endswith("-") or node.quantifier:
        return False
    if node.pos == "v":
        return not (is_modal(node) or _is_noun(node, context) or is_supposition(node))
    is_predicative = context.is_clause or node.properties.get("TENSE") in _TENSES
    return is_predicative and bool(node.arguments) and not is_adverb(node)


def _is_noun(verb: NodeView, context: Context) -> bool:
    """The grammar has a verb in "operating officer" and "early trading", which tell of no event."""
    noun = verb.walk.hierarchy.parents[verb].parent
    if verb.arguments or not noun or noun.label != "nominalization":
        return False
    over = context.embedding.node if context.embedding else noun
    modifies_noun = over.label in ("compound", "_of_p") or over.is_word and over.pos == "n"
    has_article = noun.quantifier and noun.quantifier.label != "udef_q"
    return bool(modifies_noun or has_article or noun.modifiers)


def _fact(
    head: NodeView, context: Context, has_properties: bool, confidences: "_Confidences | None"
) -> Fact:
    # Tense and force are sometimes on an operator or a conjunction alone.
    joined = conjunctions_over(head, context.operators)
    properties = [node.properties for node in (head, *reversed(context.operators), *joined)]
    tense = next(filter(None, map(_tense, properties)), None)
    force = next((_FORCES[f] for p in properties if (f := str(p.get("SF"))) in _FORCES), None)
    adjuncts = list(_adjuncts(head, context))
    negators = negation.negators(head, context, adjuncts)
    modals = tuple(filter(None, map(_modal_name, dict.fromkeys([*context.operators, *adjuncts]))))
    shown = (node for node in adjuncts if node not in negators and not _modal_name(node))
    modifiers = sorted(filter(None, map(_modifier, shown)), key=lambda found: found.start or 0)
    within = _embedding(context) or _source(modifiers)
    if not within and not negators:  # "did not sing or dance" asserts that both are false
        within = _alternative(joined)
    if not (within or tense or modals):
        within = _infinitive(head)
    return Fact(
        id=head.walk.graph.id,
        predicate=head.label,
        lemma=full_lemma(head),
        negated=bool(negators),
        tense=tense,
        force=force or ("statement" if has_properties else None),
        modals=modals,
        within=within,
        confidence=confidences.least(head, negators) if confidences else None,
        arguments=_arguments(head),
        modifiers=tuple(modifiers),
        word=head.words,
        node=head.id,
    )


def _tense(properties: Mapping[str, Value]) -> str | None:
    """To the grammar, "has left" is in the present."""
    tense = _TENSES.get(str(properties.get("TENSE")))
    return f"{tense} perfect" if tense and properties.get("PERF") == "+" else tense


def _arguments(head: NodeView) -> dict[str, Argument]:
    arguments, roles = {}, roles_of(head)
    if "ARG1" not in head.arguments and head.stem not in english.WITHOUT_SUBJECT:
        arguments["ARG1"] = Argument(unspoken=True)
    for role in ROLES:
        if node := roles.get(role):
            arguments[role] = _argument(node, head)
    return arguments


def _argument(node: NodeView, head: NodeView) -> Argument:
    if not node.is_spoken:
        return Argument(node=node.id, unspoken=True)
    argument = _spoken(node, head)
    if node.pos != "c" or not node.is_nominal:
        return argument
    parts = tuple([_spoken(conjunct, head) for conjunct in conjuncts(node)])
    return argument._replace(conjunction=conjunction_word(node), conjuncts=parts)


def _spoken(node: NodeView, head: NodeView) -> Argument:
    """In "the owl that hunts", the hunter is "the owl"."""
    hierarchy = node.walk.hierarchy
    clause = None
    if hierarchy.dominates(node, head):
        clause = next((c for c in hierarchy.children[node] if hierarchy.dominates(c, head)), None)
    elif not node.is_nominal:
        # An edge may point at a verb, past the negation that is over it.
        while (parent := hierarchy.parents[node].parent) and parent.label == "neg":
            node = parent
    phrase = node.walk.phrases.headed(node, clause)
    core = core_of(node).id
    return Argument(*phrase, core) if phrase else Argument(node=core)


def _adjuncts(head: NodeView, context: Context) -> Iterator[NodeView]:
    """The adverbs, prepositions and subordinating conjunctions of a clause."""
    for node in (*context.operators, head):
        if node is not head and node.pos in ("a", "p", "x") or node.label == "subord":
            yield node
        yield from (
            child
            for child in node.modifiers
            if child.arguments.get("ARG1") is node and child.pos != "v"
        )


def _modal_name(node: NodeView) -> str | None:
    if is_modal(node):
        return english.MODAL_NAMES.get(node.stem, node.stem)
    word = (node.text or "").lower() if node.pos in ("a", "x") else None
    return word if word in english.HEDGES else None


def _modifier(node: NodeView) -> Related | None:
    if node.stem.endswith("-"):
        return None
    if not (complement := node.arguments.get("ARG2")):
        phrase = _adverbial(node)
        return Related(None, *phrase) if phrase and phrase.text != ":" else None
    relation = _relation(node)
    if not node.walk.hierarchy.parents[node].role and negation.is_excluded(node):
        relation = f"not {relation or ''}".strip()
    return Related(relation, *complement.phrase or ())


def _adverbial(node: NodeView) -> Phrase | None:
    """An adverb over a clause heads all of that, so only its own words are taken."""
    if not node.is_word:
        return None
    is_over_clause = node.walk.hierarchy.dominates(node, node.arguments.get("ARG1", node))
    return node.words if is_over_clause else node.phrase


def _relation(node: NodeView) -> str | None:
    if "comp" in node.label.split("_"):
        return {"more_comp": "than", "comp": "than", "comp_equal": "as"}.get(node.label, node.stem)
    return node.stem if node.is_word else None


def _embedding(context: Context) -> Related | None:
    if not context.embedding:
        return None
    node, condition = context.embedding
    relation = full_lemma(node) if node.pos in ("v", "a") else _relation(node) or node.lemma
    return Related(relation, *(condition.phrase if condition else node.words) or ())


def _source(modifiers: Sequence[Related]) -> Related | None:
    return next((modifier for modifier in modifiers if modifier.relation == "according to"), None)


def _alternative(conjunctions: Sequence[NodeView]) -> Related | None:
    for conjunction in conjunctions:
        if conjunction_word(conjunction) in english.ALTERNATIVES:
            return Related("or", *conjunction.words or ())
    return None


def _infinitive(head: NodeView) -> Related | None:
    """As in "a book to read"."""
    phrases = head.walk.phrases
    start = phrases.anchors[head].start if head in phrases.anchors else 0
    if _AFTER_TO.search(phrases.text, max(start - _LOOK_BACK, 0), start):
        return Related("to", *head.words or ())
    return None


class _Confidences(NamedTuple):
    nodes: Mapping[int, float]
    edges: Sequence[float]

    def least(self, head: NodeView, negators: Sequence[NodeView]) -> float:
        links = [link for node in (head, *negators) for link in node.outgoing]
        nodes = [head, *negators, *(link.node for link in links)]
        return min([self.nodes[n.id] for n in nodes] + [self.edges[link.edge] for link in links])


def _confidences(graph: Graph) -> _Confidences | None:
    """A file's field counts only if it is as the parser writes it."""
    given = graph.metadata.get("confidence")
    if not isinstance(given, dict):
        return None
    for part, members in ("nodes", graph.nodes), ("edges", graph.edges):
        values = given.get(part)
        if not isinstance(values, list) or len(values) != len(members):
            return None
        if not {float, int}.issuperset(map(type, values)):
            return None
    by_id = {node.id: value for node, value in zip(graph.nodes, given["nodes"], strict=True)}
    return _Confidences(by_id, given["edges"])
