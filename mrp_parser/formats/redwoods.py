"""What makes an EDS from the ERG's treebanks look like one from the MRP 2019 shared task.

>>> unknown_word("_titans/nns_u_unknown"), unknown_word("_legalizing/vbg_u_unknown")
('_titan_n_unknown', '_legalize_v_unknown')
"""

import re
from collections import defaultdict
from itertools import accumulate

from delphin.eds import EDS
from delphin.lnk import Lnk

# Wikipedia's markup in WeScience: ⌊>a link>⌋, ⌊=A heading¦2=⌋.
_MARKUP = re.compile(r"⌊.|(?:¦[0-9])?.⌋")
_NOT_PROSE = re.compile("⌊[×◊λ]")  # a formula, code or a template
_OPENING = "([{\"'“‘"
_CLOSING = re.compile(r"""[)\]}"”.?!;,:]|['’](?!\w)""")

_UNKNOWN = re.compile(r"_(.+)/([a-z$]+)_u_unknown")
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


def conform(structure: EDS, sentence: str) -> str:
    """Change `structure` in place, and return the text that its anchors now count in."""
    kept = [True] * len(sentence)
    for markup in _MARKUP.finditer(sentence):
        kept[markup.start() : markup.end()] = [False] * len(markup[0])
    text, offsets = _MARKUP.sub("", sentence), [0, *accumulate(kept)]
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
        node.predicate = unknown_word(_MARKUP.sub("", node.predicate))
        node.carg = node.carg and _MARKUP.sub("", node.carg)
        node.properties, node.type = {}, None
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
