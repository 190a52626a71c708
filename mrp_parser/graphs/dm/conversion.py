"""From the nodes and edges of an EDS to edges between tokens."""

from collections import defaultdict
from collections.abc import Iterator, Mapping

from mrp_parser.errors import InputError
from mrp_parser.graphs.dm import rules, tags
from mrp_parser.graphs.dm.predications import Predication, predications_of
from mrp_parser.graphs.dm.words import words_of
from mrp_parser.graphs.graph import Anchor, Edge, Graph, Node
from mrp_parser.graphs.tokens import treebank_tokens

_MULTIWORD_LABEL = "mwe"


def from_eds(graph: Graph) -> Graph:
    """The DM graph of an EDS, over the treebank tokens of its text.

    The EDS may have any flaw. Raises `InputError` if it is no EDS, or lacks its text.
    """
    if graph.framework != "eds":
        found = graph.framework or "a graph without a framework"
        raise InputError(f"DM is made from EDS, not from {found}", graph_id=graph.id)
    if graph.input is None:
        cause = "DM needs the text of the EDS; convert --texts FILE supplies it"
        raise InputError(cause, graph_id=graph.id)

    tokens = treebank_tokens(graph.input)
    predications = predications_of(graph)
    words = words_of(predications, tokens)
    heads = _heads(predications, words)
    edges = _acyclic(_edges(predications, words, heads))
    top = heads.get(_outermost(graph.tops[0], predications)) if graph.tops else None
    tops = () if top is None else (top,)

    in_graph = sorted({*tops, *(end for edge in edges for end in edge[:2])})
    tagged = tags.tagged(tokens, predications, words)
    nodes = []
    for position in in_graph:
        form, start, end, token_tags = tagged[position]
        properties = dict(token_tags)
        label = str(properties.pop("lemma", form))
        nodes.append(Node(position, label, (Anchor(start, end),), tuple(properties.items())))
    return Graph(graph.id, graph.input, "dm", tuple(nodes), edges, tops, tuple(tagged))


def _heads(
    predications: Mapping[int, Predication], words: Mapping[int, list[int]]
) -> dict[int, int | None]:
    """The token at which an edge into each node ends, if there is one."""
    heads: dict[int, int | None] = {node: own[-1] for node, own in words.items() if own}
    for first in predications:
        chain = []
        node: int | None = first
        while node is not None and node not in heads:
            heads[node] = None  # which also ends a chain that runs in a circle
            chain.append(node)
            _, _, arguments, rule = predications[node]
            node = next((arguments[role] for role in rule.stands_for if role in arguments), None)
        if node is not None:
            heads.update(dict.fromkeys(chain, heads[node]))
    return heads


def _outermost(top: int, predications: Mapping[int, Predication]) -> int:
    """ERG 2025 makes a conjunct the top, where 1214 and DM have the whole conjunction."""
    conjunction_of = {
        conjunct: node
        for node, predication in predications.items()
        if rules.is_conjunction(predication.predicate)
        for conjunct in predication.arguments.values()
    }
    while top in conjunction_of:
        top = conjunction_of.pop(top)  # so a circle ends
    return top


def _edges(
    predications: Mapping[int, Predication],
    words: Mapping[int, list[int]],
    heads: Mapping[int, int | None],
) -> Iterator[Edge]:
    for own in words.values():
        yield from (Edge(own[-1], word, _MULTIWORD_LABEL) for word in own[:-1])
    for node, predication in predications.items():
        ends = {role: heads[target] for role, target in predication.arguments.items()}
        ends[rules.SELF] = heads[node]
        for head, dependent, label in _relations(predication):
            source, target = ends.get(head), ends.get(dependent)
            if source is not None and target is not None:
                yield Edge(source, target, label)


def _relations(predication: Predication) -> Iterator[rules.Relation]:
    rule = predication.rule
    yield from rule.relations
    if rule.is_word and not rule.relations:
        yield from (rules.Relation(rules.SELF, role, role) for role in predication.arguments)


def _acyclic(edges: Iterator[Edge]) -> tuple[Edge, ...]:
    """Nodes that share a token give loops, parallel edges and circles, which DM does not have.

    Of parallel edges the first stays. A search in depth drops each edge that closes a circle.
    """
    leaving: dict[int, dict[int, Edge]] = defaultdict(dict)
    for edge in edges:
        leaving[edge.source].setdefault(edge.target, edge)
    kept, seen = [], set()
    for first in sorted(leaving):
        if first in seen:
            continue
        stack, untried = [first], {first: iter(leaving[first].values())}
        while stack:
            seen.add(stack[-1])
            step = next(untried[stack[-1]], None)
            if step is None:
                del untried[stack.pop()]
            elif step.target not in untried:  # or it is on the stack
                kept.append(step)
                if step.target not in seen:
                    untried[step.target] = iter(leaving[step.target].values())
                    stack.append(step.target)
    return tuple(sorted(kept))
