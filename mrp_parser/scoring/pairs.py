"""Pair the graphs of two corpora by language, framework and id."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import product, starmap

from mrp_parser.errors import InputError, MrpParserError
from mrp_parser.graphs import meaning
from mrp_parser.graphs.graph import OTHER_NAMES, Graph, same_framework
from mrp_parser.scoring.realignment import realigned, same_text

Key = tuple[str, str | None, str]


@dataclass(slots=True)
class Mismatches:
    """The ids of graphs that did not pair off cleanly, with the framework if there are several."""

    missing: list[str] = field(default_factory=list)  # only in gold: scored against nothing
    surplus: list[str] = field(default_factory=list)  # only in the system's: ignored
    repeated: list[str] = field(default_factory=list)  # again in either: the first is scored
    other_text: list[str] = field(default_factory=list)  # scored, though the texts differ


def pair_off(
    gold: Iterable[Graph], system: Iterable[Graph], notes: Mismatches, framework: str | None = None
) -> Iterator[tuple[Graph, Graph]]:
    """Each gold graph (of `framework`, if given) with the system's, or else with an empty one."""
    unpaired: dict[Key, Graph] = {}
    repeated: dict[Key, Graph] = {}
    present = set()
    for graph in gold:
        present.add(graph.framework)
        if _is_wanted(graph, framework):
            (repeated if key_of(graph) in unpaired else unpaired)[key_of(graph)] = graph
    if not present:
        raise MrpParserError("there is no gold graph")
    if not unpaired:
        cause = f"no gold graph has the framework {framework!r}; there are {_names(present)}"
        raise MrpParserError(cause)
    frameworks = {graph.framework for graph in unpaired.values()}

    def name(graph: Graph) -> str:
        is_plain = all(same_framework(graph.framework, other) for other in frameworks)
        return graph.id if is_plain else f"{graph.id} ({graph.framework or 'no framework'})"

    shapes, shapeless = _Shapes(unpaired.values()), list[tuple[Graph, Graph]]()
    seen: set[Key] = set()
    offered = set()
    for graph in system:
        offered.add(graph.framework)
        if not _is_wanted(graph, framework):
            continue
        if (key := key_of(graph)) in seen:
            repeated[key] = graph
        elif partner := _take_partner(key, unpaired):
            if partner.input and graph.input and not same_text(partner.input, graph.input):
                notes.other_text.append(name(graph))
            if graph.nodes or not (partner.additions or meaning.is_full(partner)):
                yield shapes.pair(partner, graph)
            else:
                shapeless.append((partner, graph))
        else:
            notes.surplus.append(name(graph))
        seen.add(key)
    if offered and not any(same_framework(*pair) for pair in product(offered, frameworks)):
        sides = f"gold has {_names(frameworks)}, and the system {_names(offered)}"
        raise MrpParserError(f"there is no framework in common: {sides}")
    yield from starmap(shapes.pair, shapeless)
    notes.repeated += map(name, repeated.values())
    for graph in unpaired.values():
        notes.missing.append(name(graph))
        yield shapes.pair(graph, Graph(graph.id))


class _Shapes:
    """Brings the EDS graphs of two corpora into a shape that both have; see `graphs.meaning`.

    The shape is that of the corpora, since a graph that is empty or missing shows none. The
    system's graphs are streamed, so theirs is known only as far as they have been seen.
    """

    def __init__(self, gold: Iterable[Graph]) -> None:
        golds = list(gold)
        self._gold_is_full = any(map(meaning.is_full, golds))
        self._system_is_full = False
        self._show_properties = any(map(meaning.shows_properties, golds))

    def pair(self, gold: Graph, system: Graph) -> tuple[Graph, Graph]:
        self._system_is_full |= meaning.is_full(system)
        self._show_properties = self._show_properties or meaning.shows_properties(system)
        if self._gold_is_full and self._system_is_full:
            return gold, system
        view = meaning.with_properties if self._show_properties else meaning.plain
        return view(gold), view(system)


def on_gold_text(gold: Graph, system: Graph) -> Graph:
    """`system` with its anchors in the gold text, if that is another spelling of its own."""
    if gold.input and system.input and same_text(gold.input, system.input):
        return realigned(system, gold.input)
    return system


def key_of(graph: Graph) -> Key:
    # MRP 2019 was all English and has no `language` field.
    return str(graph.metadata.get("language") or "eng"), graph.framework, graph.id


def _names(frameworks: set[str | None]) -> str:
    return ", ".join(sorted(name or "none" for name in frameworks))


def _is_wanted(graph: Graph, framework: str | None) -> bool:
    return not framework or same_framework(graph.framework, framework.lower())


def _take_partner(key: Key, unpaired: dict[Key, Graph]) -> Graph | None:
    language, framework, graph_id = key
    keys = [(language, name, graph_id) for name in OTHER_NAMES.get(framework, ())]
    found = [key] if key in unpaired else [other for other in keys if other in unpaired]
    if len(found) > 1:
        names = " or ".join(str(name) for _, name, _ in found)
        cause = f"it could be {names}, which SDP does not say; pick one with --framework"
        raise InputError(cause, graph_id=graph_id)
    return unpaired.pop(found[0]) if found else None
