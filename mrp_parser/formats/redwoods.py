"""What makes an EDS from the ERG's treebanks look like one from the MRP 2019 shared task.

>>> unknown_word("_titans/nns_u_unknown"), unknown_word("_legalizing/vbg_u_unknown")
('_titan_n_unknown', '_legalize_v_unknown')
"""

import re
from collections import defaultdict
from dataclasses import replace
from itertools import accumulate

from delphin.eds import EDS
from delphin.lnk import Lnk
from delphin.mrs import MRS

from mrp_parser.graphs.graph import Graph, Node
from mrp_parser.graphs.meaning import TYPE

# Wikipedia's markup in WeScience: ⌊>a link>⌋, ⌊=A heading¦2=⌋.
_MARKUP = re.compile(r"⌊.|(?:¦[0-9])?.⌋")
_NOT_PROSE = re.compile("⌊[×◊λ]")  # a formula, code or a template
_OPENING = "([{\"'“‘"
_CLOSING = re.compile(r"""[)\]}"”.?!;,:]|['’](?!\w)""")

_UNKNOWN = re.compile(r"_(.+)/([a-z$]+)_u_unknown")
_LEMMATIZED = re.compile(r"_(.+)_([nva])_unknown")
_PARTS_OF_SPEECH = {"j": "a", "r": "a", "v": "v"}  # by a tag's first letter; the rest are nouns
_PLURAL = [(r"(?<=..)ies$", "y"), (r"(ss|sh|ch|x|z)es$", r"\1"), (r"(?<=[^is])s$", "")]
# Endings before which a verb's stem has lost an e.
_SILENT_E = r"([^aeiou][aiu][tdkr]|[^aeiou]in|iat|[iy]z|[^s]s|[cvu]|[^n]g|[bcdfgkptz]l)"
_PARTICIPLE = [
    (r"ied$", "y"),
    (r"([bdgmnprt])\1(?:ed|ing)$", r"\1"),
    (_SILENT_E + "(?:ed|ing)$", r"\1e"),
    (r"(?<=..)(?:ed|ing)$", ""),
]
_SUFFIX_RULES = {
    **dict.fromkeys(("nns", "vbz"), _PLURAL),
    **dict.fromkeys(("vbd", "vbg", "vbn"), _PARTICIPLE),
}


def is_prose(sentence: str) -> bool:
    return not _NOT_PROSE.search(sentence)


def without_markup(text: str) -> str:
    return _MARKUP.sub("", text)


def _kept(sentence: str) -> list[bool]:
    """For each character, whether it is text and not markup."""
    kept = [True] * len(sentence)
    for markup in _MARKUP.finditer(sentence):
        kept[markup.start() : markup.end()] = [False] * len(markup[0])
    return kept


def restore_markup(structure: MRS, sentence: str) -> None:
    """Move the anchors of `structure` from the text without markup to `sentence`."""
    places = [place for place, is_kept in enumerate(_kept(sentence)) if is_kept]
    for rel in structure.rels:
        if 0 <= rel.cfrom < rel.cto <= len(places):
            rel.lnk = Lnk.charspan(places[rel.cfrom], places[rel.cto - 1] + 1)


def conform(structure: EDS, sentence: str) -> str:
    """Change `structure` in place, and return the text that its anchors now count in."""
    text, offsets = without_markup(sentence), [0, *accumulate(_kept(sentence))]
    spans = {
        node.id: (offsets[node.cfrom], offsets[min(node.cto, len(sentence))])
        for node in structure.nodes
        if 0 <= node.cfrom < min(node.cto, len(sentence))
    }
    starts = {start for start, _ in spans.values()}
    spans = {node: _with_punctuation(*span, text, starts) for node, span in spans.items()}
    heads = defaultdict(list)
    for source, _, target in structure.edges:
        heads[target].append(source)
    for node in structure.nodes:
        node.predicate = unknown_word(without_markup(node.predicate))
        node.carg = node.carg and without_markup(node.carg)
        # A node that the grammar leaves unanchored takes the span of its neighbours.
        groups = [node.id], node.edges.values(), heads[node.id]
        found = ([spans[other] for other in group if other in spans] for group in groups)
        around = next(filter(None, found), [(0, len(text))])
        spans[node.id] = min(start for start, _ in around), max(end for _, end in around)
        node.lnk = Lnk.charspan(*spans[node.id])
    return text


def _with_punctuation(start: int, end: int, text: str, starts: set[int]) -> tuple[int, int]:
    """A mark stays outside if it begins a node of its own or a clitic, as in "Kim's"."""
    while start and text[start - 1] in _OPENING:
        start -= 1
    while end not in starts and _CLOSING.match(text, end):
        end += 1
    return start, end


def unknown_word(predicate: str) -> str:
    """For a word that it lacks, the grammar gives form and tag, not lemma and part of speech."""
    if not (match := _UNKNOWN.fullmatch(predicate)):
        return predicate
    lemma, tag = match.groups()
    for suffix, replacement in _SUFFIX_RULES.get(tag, ()):
        lemma, changed = re.subn(suffix, replacement, lemma)
        if changed:
            break
    return f"_{lemma}_{_PARTS_OF_SPEECH.get(tag[0], 'n')}_unknown"


def with_tagged_unknown_words(graph: Graph) -> Graph:
    """The inverse of `unknown_word`, for a full graph whose anchors hold no punctuation."""
    events = {node.id for node in graph.nodes if (TYPE, "e") in node.properties}
    adverbs = {
        edge.source for edge in graph.edges if edge.label == "ARG1" and edge.target in events
    }
    nodes = [_tagged(node, graph.input, node.id in adverbs) for node in graph.nodes]
    return replace(graph, nodes=tuple(nodes))


def _tagged(node: Node, text: str | None, modifies_event: bool) -> Node:
    match = _LEMMATIZED.fullmatch(node.label or "")
    if not (match and text and node.anchors):
        return node
    lemma, part_of_speech = match.groups()
    form = text[slice(*node.anchors[0])].lower()
    # The anchor may be wider than the word, as with a prefix that has a node of its own.
    form = form[form.find(lemma[:-1]) :] if lemma[:-1] in form else form
    if part_of_speech == "a":
        tag = "rb" if modifies_event or (TYPE, "i") in node.properties else "jj"
    else:
        tag = _tag(form, lemma, part_of_speech, node)
    return node._replace(label=f"_{re.sub(r'[ _]', '+', form or lemma)}/{tag}_u_unknown")


def _tag(form: str, lemma: str, part_of_speech: str, node: Node) -> str:
    """The Penn tag that the grammar's tagger is likely to have given a noun or a verb."""
    properties = dict(node.properties)
    tense = properties.get("TENSE")
    if part_of_speech == "n":
        return "nns" if form != lemma or properties.get("NUM") == "pl" else "nn"
    if form == lemma:
        return "vbp" if tense == "pres" else "vb"
    if form.endswith(("s", "ing")):
        return "vbz" if form.endswith("s") else "vbg"
    return "vbd" if tense == "past" and properties.get("PERF") != "+" else "vbn"
