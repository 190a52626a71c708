"""What makes a graph well formed, after the validator of the MRP shared tasks.

>>> problems(Graph("1", "Hi", "eds", nodes=(Node(0, "greet"),), tops=(1,)))
['top 1 is not a node', 'node 0 has 0 anchors, but an EDS node has exactly one']
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from datetime import datetime
from graphlib import CycleError, TopologicalSorter

from mrp_parser.graphs import dependencies
from mrp_parser.graphs.graph import Edge, Graph, is_set

# How nodes relate to the text: they are tokens (0), cover any spans (1) or are unanchored (2).
FLAVORS = {
    **dict.fromkeys(("ccd", "conllu", "dm", "pas", "psd", "sdp", "ud"), 0),
    **dict.fromkeys(("eds", "ptg", "ucca"), 1),
    **dict.fromkeys(("amr", "drg"), 2),
}
UCCA_CATEGORIES = frozenset("ACDEFGHLNPQRSTU")


def problems(graph: Graph) -> list[str]:
    """Every rule that `graph` breaks. A graph without nodes can be valid."""
    found = [*_header_problems(graph), *structural_problems(graph)]
    if graph.framework in _FRAMEWORK_RULES:
        found.extend(_FRAMEWORK_RULES[graph.framework](graph))
    return found


def structural_problems(graph: Graph) -> Iterator[str]:
    """Faults that leave a graph unusable in any framework, so that readers refuse it."""
    ids = set()
    for node in graph.nodes:
        if node.id in ids:
            yield f"two nodes have the id {node.id}"
        ids.add(node.id)
        for start, end in node.anchors:
            if start > end:
                yield f"node {node.id}: anchor {start}:{end} ends before it starts"
            elif start < 0:
                yield f"node {node.id}: anchor {start}:{end} starts before the text"
            elif graph.input is not None and end > len(graph.input):
                yield (
                    f"node {node.id}: anchor {start}:{end} is outside the text, "
                    f"which has {len(graph.input)} characters"
                )
    reached = 0
    for form, start, end, _ in graph.tokens:
        if not reached <= start < end <= len(graph.input or ""):
            yield f"token {form[:40]!r} at {start}:{end} is empty, out of order or outside the text"
        reached = start
    for edge in graph.edges:
        if edge.source not in ids:
            yield f"{_name(edge)}: source {edge.source} is not a node"
        if edge.target not in ids:
            yield f"{_name(edge)}: target {edge.target} is not a node"
    for top in graph.tops:
        if top not in ids:
            yield f"top {top} is not a node"


def stamp_problems(graph: Graph) -> Iterator[str]:
    """Faults in the fields that an MRP file must have, but that our writer supplies."""
    if "flavor" not in graph.metadata:
        yield '"flavor" is missing'
    if "time" not in graph.metadata:
        yield '"time" is missing'
    elif not is_time(graph.metadata["time"]):
        yield '"time" must be YYYY-MM-DD or YYYY-MM-DD (HH:MM)'


def is_time(value: object) -> bool:
    """Whether `value` is a time as MRP files spell it."""
    if not isinstance(value, str):
        return False
    try:
        datetime.strptime(value, "%Y-%m-%d (%H:%M)" if "(" in value else "%Y-%m-%d")
    except ValueError:
        return False
    return True


def _header_problems(graph: Graph) -> Iterator[str]:
    if not graph.id:
        yield '"id" is empty'
    if not graph.input:
        yield '"input" is missing or empty'
    if graph.framework is None:
        yield '"framework" is missing'
    elif graph.framework not in FLAVORS:
        yield f"framework {graph.framework!r} is none of {', '.join(sorted(FLAVORS))}"
    else:
        expected = FLAVORS[graph.framework]
        flavor = graph.metadata.get("flavor", expected)
        if not isinstance(flavor, int) or flavor != expected:
            yield f'"flavor" is {flavor!r}, but that of {graph.framework} is {expected}'


def _eds_problems(graph: Graph) -> Iterator[str]:
    for node in graph.nodes:
        if not node.label:
            yield f"node {node.id} has no label, but an EDS node needs one"
        if len(node.anchors) != 1:
            yield f"node {node.id} has {len(node.anchors)} anchors, but an EDS node has exactly one"


def _ud_problems(graph: Graph) -> Iterator[str]:
    """A sentence may lack its basic tree or its enhanced graph, but not a part of one."""
    words = dependencies.words(graph)
    number = {word.id: f"word {index}" for index, word in enumerate(words, 1)}
    basic, enhanced = dependencies.basic(graph), dependencies.enhanced(graph)
    if len(graph.tops) > 1:
        yield f"the basic tree has {len(graph.tops)} roots"
    if len(basic) > len({relation.dependent for relation in basic}):
        yield "a word has several heads in the basic tree"
    for name, relations in ("basic tree", basic), ("enhanced graph", enhanced):
        reached = _reached(None, (relation[:2] for relation in relations))
        if relations and (lost := sorted(number.keys() - reached)):
            yield f"the {name} does not lead from the root to {number[lost[0]]}"


def _ucca_problems(graph: Graph) -> Iterator[str]:
    parents: dict[int, set[int]] = {node.id: set() for node in graph.nodes}
    for edge in graph.edges:
        if not edge.label:
            yield f"{_name(edge)} has no label, but a UCCA edge needs one"
        elif edge.label.upper() not in UCCA_CATEGORIES:
            yield f"{_name(edge)}: {edge.label!r} is not a UCCA category"
        if edge.source == edge.target:
            yield f"{_name(edge)} is a loop"
        elif not edge.is_remote and edge.target in parents:
            parents[edge.target].add(edge.source)

    sources = {edge.source for edge in graph.edges}
    for node in graph.nodes:
        if len(parents[node.id]) > 1:
            yield f"node {node.id} has {len(parents[node.id])} primary parents"
        if not (node.id in sources or node.anchors or is_set(node.properties, "implicit")):
            yield f"node {node.id} is a leaf, but is neither anchored nor implicit"

    roots = [node for node, above in parents.items() if not above]
    if len(roots) > 1:
        yield f"nodes {roots[0]} and {roots[1]} are both roots, but a UCCA graph has one"
    elif any(edge.target in roots and edge.source != edge.target for edge in graph.edges):
        yield f"the root, node {roots[0]}, has a remote parent"
    try:
        TopologicalSorter(parents).prepare()
    except CycleError as error:
        yield f"primary edges form a cycle through node {min(error.args[1])}"


def _amr_problems(graph: Graph) -> Iterator[str]:
    """What PENMAN needs to write a graph."""
    for node in graph.nodes:
        if not node.label:
            yield f"node {node.id} has no label, but an AMR node needs one"
    for edge in graph.edges:
        if not edge.label:
            yield f"{_name(edge)} has no label, but an AMR edge needs one"
    if not graph.nodes:
        return
    if len(graph.tops) != 1:
        yield f"there are {len(graph.tops)} tops, but an AMR graph has exactly one"
    start = graph.nodes[0].id
    links = [link for edge in graph.edges for link in (edge[:2], (edge.target, edge.source))]
    if lost := {node.id for node in graph.nodes} - _reached(start, links):
        yield f"no path joins nodes {start} and {min(lost)}, but an AMR graph is connected"


def _name(edge: Edge) -> str:
    return f"edge {edge.source} -> {edge.target}"


def _reached(start: int | None, links: Iterable[tuple[int | None, int]]) -> set[int | None]:
    targets = defaultdict(list)
    for source, target in links:
        targets[source].append(target)
    reached = [start]
    for node in reached:
        reached += targets.pop(node, [])
    return set(reached)


_FRAMEWORK_RULES: dict[str, Callable[[Graph], Iterator[str]]] = {
    "amr": _amr_problems,
    "eds": _eds_problems,
    "ucca": _ucca_problems,
    "ud": _ud_problems,
    "conllu": _ud_problems,
}
