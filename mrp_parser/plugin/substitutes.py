"""A gold EDS with a word replaced by one of a kind that the treebanks are poor in.

The substitute is analysed as the treebanks analyse its like: an address is a name, a date in
figures is a day of the month, and a signed number is a number. Each function returns the graph
itself if it has no fitting word.
"""

import random
import string
from collections.abc import Collection, Iterator
from dataclasses import replace
from typing import NamedTuple

import regex

from mrp_parser.graphs.graph import Anchor, Graph, Node
from mrp_parser.plugin.habits import carg_of, retyped

_CURRENCIES = {"€": "_euro_n_1", "£": "_pound_n_cur", "¥": "_yen_n_2", "₹": "_rupee_n_1"}
# A word between spaces, with the punctuation that an anchor includes. "$" is a word too.
_LONE_WORD = regex.compile(
    r"""(?<![^ $]) [("“]* (?: ( \$ ) | ( \w (?: \S* \w )? ) [)"”.,;:?!]* (?! [^ %] ) )""",
    regex.VERBOSE,
)
_PLURAL_FIGURE = regex.compile(r"(?!1$)[1-9][0-9,]*(\.[0-9]+)?|0\.[0-9]+")
_DATE_IN_FIGURES = regex.compile(r"\d+([-/])\d+\1\d+")
_WEEKDAY = regex.compile(r"\w+day\b(?!,? the\b)")  # not "Monday the first"
_BEFORE_DATE = ("since ", "until ", "by ", "before ", "after ")
_DATES = (
    *["{y}-{m:02}-{d:02}"] * 4,
    *("{d:02}/{m:02}/{y}", "{m:02}/{d:02}/{y}", "{m}/{d}/{y}", "{m}/{d}/{yy:02}"),
    *("{d:02}.{m:02}.{y}", "{m:02}-{d:02}-{y}", "{y}/{m:02}/{d:02}"),
)
_ADDRESSES = (
    *("{a}@{host}", "{a}.{b}@{host}", "{a}{n}@{host}", "{A}.{b}@{host}", "@{a}", "{host}"),
    *("www.{host}", "http://www.{host}/", "https://{host}", "https://{host}/{a}"),
    *("https://{host}/{a}?{b}={n}", "http://{host}/{a}/{b}.html", "https://{a}.{host}/{A}_{n}"),
    "{n}-{n2}-{n3}",
)
_DOMAINS = ("com", "com", "com", "org", "net", "edu", "io", "co.uk")


class _Site(NamedTuple):
    """A node over a single word."""

    node: Node
    place: Anchor
    word: str


def with_other_numbers(graph: Graph) -> Graph:
    """Each keeps its shape, which can matter to the analysis, and stays a plural."""
    changes = {}
    for site in _figures(graph):
        figure = regex.sub("[1-9]", lambda _: random.choice("123456789"), site.word)
        if figure != "1":
            changes[site] = figure, _with_carg(site.node, figure)
    return _substituted(graph, changes)


def with_signed_number(graph: Graph) -> Graph:
    """Only a number that counts something, since "Boeing -747" is not English."""
    counting = {edge.source for edge in graph.edges if edge.label == "ARG1"}
    counting |= _targets(graph, "times")
    if not (sites := [site for site in _figures(graph) if site.node.id in counting]):
        return graph
    site = random.choice(sites)
    figure = random.choice("---+") + site.word
    return _substituted(graph, {site: (figure, _with_carg(site.node, figure))})


def with_other_currency(graph: Graph) -> Graph:
    sign, label = random.choice(list(_CURRENCIES.items()))
    sites = (site for site in _sites(graph, ["_dollar_n_1"]) if site.word == "$")
    return _substituted(graph, {site: (sign, site.node._replace(label=label)) for site in sites})


def with_date(graph: Graph) -> Graph:
    """For a weekday, another date, or a year: "in 1988" becomes "on 2024-03-15"."""
    text = graph.input or ""
    prepositions = {site.place.end + 1: site for site in _sites(graph, ["_in_p_temp"])}
    sites = [
        site
        for site in _proper(graph, ["dofw", "dofm", "yofc"])
        if _WEEKDAY.match(text, site.place.start)
        or _DATE_IN_FIGURES.fullmatch(site.word)
        or site.place.start in prepositions
        or (site.node.label == "yofc" and text.endswith(_BEFORE_DATE, 0, site.place.start))
    ]
    if not sites:
        return graph
    site, year = random.choice(sites), random.randint(1980, 2039)
    day, month = random.randint(1, 28), random.randint(1, 12)
    date = random.choice(_DATES).format(y=year, yy=year % 100, m=month, d=day)
    changes = {site: (date, _with_carg(site.node._replace(label="dofm"), date))}
    if before := prepositions.get(site.place.start):
        on = "On" if before.word.istitle() else "on"
        changes[before] = on, before.node._replace(label="_on_p_temp")
    return _substituted(graph, changes)


def with_address(graph: Graph) -> Graph:
    """For a name of one word. It is made of the sentence's words, which then mean nothing."""
    if not (sites := [site for site in _proper(graph, ["named"]) if site.word.isalpha()]):
        return graph
    site = random.choice(sites)
    words = regex.findall("[a-z]{3,12}", (graph.input or "").lower())
    words.append("".join(random.choices(string.ascii_lowercase, k=random.randint(3, 8))))
    a, b, host = random.choices(words, k=3)
    address = random.choice(_ADDRESSES).format(
        a=a,
        A=a.title(),
        b=b,
        host=f"{host}.{random.choice(_DOMAINS)}",
        n=random.randint(200, 999),
        n2=random.randint(100, 999),
        n3=random.randint(1000, 9999),
    )
    return _substituted(graph, {site: (address, _with_carg(site.node, address))})


def _sites(graph: Graph, labels: Collection[str]) -> Iterator[_Site]:
    """The nodes with these labels whose anchor is one word, apart from its neighbours."""
    for node in graph.nodes:
        if node.label in labels and len(node.anchors) == 1:
            start, end = node.anchors[0]
            match = _LONE_WORD.match(graph.input or "", start)
            if match and match.end(group := match.lastindex or 0) <= end <= match.end():
                yield _Site(node, Anchor(*match.span(group)), match[group])


def _figures(graph: Graph) -> list[_Site]:
    return [
        site
        for site in _sites(graph, ["card"])
        if site.word == carg_of(site.node) and _PLURAL_FIGURE.fullmatch(site.word)
    ]


def _proper(graph: Graph, labels: Collection[str]) -> list[_Site]:
    """Those that are a noun phrase by themselves, and not part of a longer name or date."""
    quantified = {node.anchors for node in graph.nodes if node.label == "proper_q"}
    parts = _targets(graph, "compound", "of_p")
    return [
        site
        for site in _sites(graph, labels)
        if site.node.anchors in quantified and site.node.id not in parts
    ]


def _targets(graph: Graph, *labels: str) -> set[int]:
    sources = {node.id for node in graph.nodes if node.label in labels}
    return {edge.target for edge in graph.edges if edge.source in sources}


def _with_carg(node: Node, carg: str) -> Node:
    properties = ((k, carg if k.lower() == "carg" else v) for k, v in node.properties)
    return node._replace(properties=tuple(properties))


def _substituted(graph: Graph, changes: dict[_Site, tuple[str, Node]]) -> Graph:
    """Each site gets a new word and a new node."""
    edits = {site.place: word for site, (word, _) in changes.items()}
    if not edits or len(edits) < len(changes):  # two nodes would have to agree on one word
        return graph
    nodes = {node.id: node for _, node in changes.values()}
    relabelled = replace(graph, nodes=tuple(nodes.get(node.id, node) for node in graph.nodes))
    changed = retyped(relabelled, edits)
    return graph if changed is relabelled else changed
