"""DMRS as a LaTeX document, drawn with tikz-dependency, through PyDelphin. Only written."""

from delphin.codecs import dmrstikz as codec

from mrp_parser.formats import full_graphs
from mrp_parser.graphs.graph import Graph

SUFFIXES: tuple[str, ...] = (".tex",)
FRAME = f"{codec.HEADER.lstrip()}\n", codec.JOINER, codec.FOOTER

_SPELLINGS = {
    **{mark: f"\\{mark}" for mark in "%$#_{}"},
    "&": r"\char38{}",  # since \& parts the words of a picture
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    '"': "''",
}
# PyDelphin leaves constants unescaped, and lets its escapes run into the next letter. So marks
# pass through it as surrogates, which no text holds.
_SURROGATES = 0xD800
_HIDE = {ord(mark): _SURROGATES + ord(mark) for mark in _SPELLINGS}
_SHOW = {_SURROGATES + ord(mark): spelling for mark, spelling in _SPELLINGS.items()}


def encode(graph: Graph) -> str:
    structure = full_graphs.to_dmrs(graph)
    for node in structure.nodes:
        node.predicate, node.carg = _hidden(node.predicate), node.carg and _hidden(node.carg)
    for link in structure.links:
        link.role = _hidden(link.role)
    # A picture without words is an error in LaTeX.
    return str(codec.encode(structure)).translate(_SHOW) if structure.nodes else ""


def _hidden(text: str) -> str:
    return "".join(mark if mark.isprintable() else " " for mark in text).translate(_HIDE)
