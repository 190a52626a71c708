"""Pair the graphs of two corpora: by id where the ids agree, and otherwise by text or order."""

from collections import defaultdict, deque
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from itertools import product
from typing import Literal

from mrp_parser.errors import InputError, MrpParserError
from mrp_parser.formats import penman
from mrp_parser.graphs.graph import OTHER_NAMES, Graph, same_framework
from mrp_parser.scoring import resegmentation
from mrp_parser.scoring.realignment import realigned, same_text
from mrp_parser.scoring.shapes import common_view

Key = tuple[str, str | None, str]
Method = Literal["id", "text", "order"]
Corpus = list[Graph | None]  # None stands for an item that could not be read
Partners = dict[int, int]  # a place in the gold corpus for each paired place in the system's

_IDS_SHOWN = 10


@dataclass(slots=True)
class Pairing:
    """How graphs were paired, and the ids of those that did not pair off cleanly."""

    paired_by: Method = "id"
    missing: list[str] = field(default_factory=list)  # only in gold: scored against nothing
    surplus: list[str] = field(default_factory=list)  # only in the system's: ignored
    repeated: list[str] = field(default_factory=list)  # again in either: the first is scored
    other_text: list[str] = field(default_factory=list)  # scored, though the texts differ

    def warnings(self, system: str) -> Iterator[str]:
        """What a user should know before trusting the score. `system` names that corpus."""
        if self.paired_by != "id":
            yield f"{system}: paired with the gold graphs by {self.paired_by}, not by id"
        yield from listed(self.missing, f"missing from {system}, scored as empty")
        yield from listed(self.surplus, f"surplus in {system}, ignored")
        yield from listed(self.repeated, "repeated, scored only the first time")
        other = "with another text than the gold one, so anchors may not match"
        yield from listed(self.other_text, other)


def listed(ids: list[str], what: str) -> Iterator[str]:
    """A line about these graphs, if there are any."""
    if ids:
        shown = ", ".join(ids[:_IDS_SHOWN]) + ", ..." * (len(ids) > _IDS_SHOWN)
        yield f"{len(ids):,} graph{'s' * (len(ids) > 1)} {what}: {shown}"


def pair_off(
    gold: Iterable[Graph | None],
    system: Iterable[Graph | None],
    notes: Pairing,
    framework: str | None = None,
) -> Iterator[tuple[Graph, Graph]]:
    """Each gold graph (of `framework`, if given) with the system's, or else with an empty one."""
    golds, systems = _chosen(list(gold), list(system), framework)
    if recut := resegmentation.recut(golds, systems):
        systems = list(recut)
        notes.paired_by, partners = "text", _by_order(golds, systems)
    else:
        notes.paired_by, partners = _partners(golds, systems)
    frameworks = _frameworks(golds)

    def name(graph: Graph) -> str:
        is_plain = all(same_framework(graph.framework, other) for other in frameworks)
        return graph.id if is_plain else f"{graph.id} ({graph.framework or 'no framework'})"

    gold_repeats = _repeats(golds)
    system_repeats = _repeats(systems) if notes.paired_by == "id" else {}
    repeated = {
        key_of(graph): graph for graph in [*gold_repeats.values(), *system_repeats.values()]
    }
    notes.repeated += map(name, repeated.values())
    unpaired = {place: graph for place, graph in _placed(golds) if place not in gold_repeats}
    pairs = []
    for place, graph in _placed(systems):
        if place in partners and (partner := unpaired.pop(partners[place], None)):
            if partner.input and graph.input and not same_text(partner.input, graph.input):
                notes.other_text.append(name(graph))
            pairs.append((partner, graph))
        elif place not in system_repeats:
            notes.surplus.append(name(graph))
    notes.missing += map(name, unpaired.values())
    pairs += [(graph, Graph(graph.id)) for graph in unpaired.values()]
    view = common_view([pair[0] for pair in pairs], [pair[1] for pair in pairs])
    return ((view(wanted), view(found)) for wanted, found in pairs)


def on_gold_text(gold: Graph, system: Graph) -> Graph:
    """`system` with its anchors in the gold text, if that is another spelling of its own."""
    if gold.input and system.input and same_text(gold.input, system.input):
        return realigned(system, gold.input)
    return system


def key_of(graph: Graph) -> Key:
    # MRP 2019 was all English and has no `language` field.
    return str(graph.metadata.get("language") or "eng"), graph.framework, graph.id


def _chosen(gold: Corpus, system: Corpus, framework: str | None) -> tuple[Corpus, Corpus]:
    """The graphs of `framework`, or all. Raises an error if they cannot be compared."""

    def is_wanted(graph: Graph | None) -> bool:
        return not (graph and framework) or same_framework(graph.framework, framework.lower())

    if not (present := _frameworks(gold)):
        raise MrpParserError("there is no gold graph")
    gold = list(filter(is_wanted, gold))
    if not (wanted := _frameworks(gold)):
        cause = f"no gold graph has the framework {framework!r}; there are {_names(present)}"
        raise MrpParserError(cause)
    offered = _frameworks(system)
    if offered and not any(same_framework(*pair) for pair in product(offered, wanted)):
        sides = f"gold has {_names(wanted)}, and the system {_names(offered)}"
        raise MrpParserError(f"there is no framework in common: {sides}")
    return gold, list(filter(is_wanted, system))


def _partners(gold: Corpus, system: Corpus) -> tuple[Method, Partners]:
    if not any(system):
        return "id", {}
    by_id = {} if _ids_are_only_places(gold, system) else _by_key(gold, system, key_of)
    doubtful = _differing_texts(by_id, gold, system)
    if by_id and not doubtful:
        return "id", by_id

    # A parser may respell some texts, so ids and order hold unless the texts pair more graphs.
    by_text, by_order = _by_key(gold, system, _text_key), _by_order(gold, system)
    if len(by_id) - len(doubtful) >= max(len(by_text), 1):
        return "id", by_id
    agreeing = len(by_order) - len(_differing_texts(by_order, gold, system))
    if agreeing >= max(len(by_text), 1):
        return "order", by_order
    if by_text:
        return "text", by_text
    if by_id:
        cause = "wherever the two sides share an id, their texts differ"
        raise MrpParserError(f"no graphs can be paired: {cause}")
    if len(gold) == len(system):
        raise MrpParserError(
            "no graphs can be paired: the two sides share no text, and no id but their numbering"
        )
    raise MrpParserError(
        "no graphs can be paired: the two sides share no id and no text, and order cannot tell, "
        f"since gold has {len(gold):,} and the system {len(system):,}"
    )


def _ids_are_only_places(gold: Corpus, system: Corpus) -> bool:
    """Readers and parsers number unnamed graphs from 0 or 1, as gold ids may be by chance."""
    if any(all(map(penman.is_unnamed, filter(None, side))) for side in (gold, system)):
        return True
    if len(gold) != len(system):
        return False
    for first in 0, 1:
        if all(graph.id == str(first + place) for place, graph in _placed(system)):
            places = {str(first + place) for place in range(len(gold))}
            return any(graph.id not in places for graph in gold if graph)
    return False


def _by_key(gold: Corpus, system: Corpus, key: Callable[[Graph], Key | None]) -> Partners:
    """Graphs with equal keys pair in their order."""
    waiting: dict[Key | None, deque[int]] = defaultdict(deque)
    for place, graph in _placed(gold):
        waiting[key(graph)].append(place)
    partners = {}
    for place, graph in _placed(system):
        if (own := key(graph)) is None:
            continue
        others = [(own[0], name, own[2]) for name in OTHER_NAMES.get(graph.framework, ())]
        found = [own] if waiting.get(own) else list(filter(waiting.get, others))
        if len(found) > 1:
            names = " or ".join(str(name) for _, name, _ in found)
            cause = f"it could be {names}, which SDP does not say; pick one with --framework"
            raise InputError(cause, graph_id=graph.id)
        if found:
            partners[place] = waiting[found[0]].popleft()
    return partners


def _by_order(gold: Corpus, system: Corpus) -> Partners:
    if len(gold) != len(system):
        return {}
    return {
        place: place
        for place, (wanted, found) in enumerate(zip(gold, system, strict=True))
        if wanted and found and same_framework(wanted.framework, found.framework)
    }


def _text_key(graph: Graph) -> Key | None:
    return (*key_of(graph)[:2], _letters(graph.input)) if graph.input else None


def _letters(text: str) -> str:
    """What stays of a text when a parser tokenizes it or folds its case."""
    return "".join(filter(str.isalnum, text.casefold())) or "".join(text.split())


def _differing_texts(partners: Partners, gold: Corpus, system: Corpus) -> list[int]:
    """The places of the system's graphs whose partners are of another sentence."""

    def differ(wanted: Graph | None, found: Graph | None) -> bool:
        first, second = wanted and wanted.input, found and found.input
        return bool(first and second and first != second and _letters(first) != _letters(second))

    return [place for place, partner in partners.items() if differ(gold[partner], system[place])]


def _repeats(corpus: Corpus) -> dict[int, Graph]:
    """The graphs whose key an earlier one has, by their places."""
    first: dict[Key, int] = {}
    return {at: graph for at, graph in _placed(corpus) if first.setdefault(key_of(graph), at) != at}


def _placed(corpus: Corpus) -> Iterator[tuple[int, Graph]]:
    return ((place, graph) for place, graph in enumerate(corpus) if graph)


def _frameworks(corpus: Corpus) -> set[str | None]:
    return {graph.framework for graph in corpus if graph}


def _names(frameworks: set[str | None]) -> str:
    return ", ".join(sorted(name or "none" for name in frameworks))
