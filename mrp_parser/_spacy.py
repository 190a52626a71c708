"""The spaCy component `mrp_parser`, which spaCy finds through an entry point.

Every spaCy program imports this module, so it imports the rest of the package late. Its name
starts with an underscore so that AllenNLP, which imports all other modules, needs no spaCy.
"""

import json
import logging
import multiprocessing
import os
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain
from typing import TYPE_CHECKING, Any

import numpy
from spacy.language import Language
from spacy.tokens import Doc, Span
from spacy.util import minibatch

if TYPE_CHECKING:
    from mrp_parser.extraction.facts import Fact
    from mrp_parser.formats.io.record import Outcome
    from mrp_parser.graphs.graph import Graph
    from mrp_parser.parsing.parser import Parser

logger = logging.getLogger(__name__)


@Language.factory(
    "mrp_parser",
    default_config={"model": None, "device": "cpu", "threads": None, "encoder": None},
    assigns=["span._.mrp_json", "token.is_sent_start"],
)
def make_component(
    nlp: Language,
    name: str,
    model: str | None,
    device: str,
    threads: int | None,
    encoder: str | None,
) -> "Component":
    return Component(archive=model, device=device, threads=threads, encoder=encoder)


class Component:
    """Takes the arguments of `mrp_parser.load`."""

    def __init__(self, **settings: Any) -> None:
        self._settings = settings
        # By process. A forked one cannot use its parent's threads, or even free them.
        self._parsers: dict[int, Parser] = {}
        self._parser()  # so that a bad setting is refused by `add_pipe`

    def __getstate__(self) -> dict[str, Any]:
        return {"_settings": self._settings, "_parsers": {}}

    def __call__(self, doc: Doc) -> Doc:
        return next(self.pipe([doc]))

    def pipe(self, docs: Iterable[Doc], batch_size: int = 1000) -> Iterator[Doc]:
        from mrp_parser.errors import InputError
        from mrp_parser.parsing import items

        for group in minibatch(docs, batch_size):
            sentences = [sentence for doc in group for sentence in _sentences(doc)]
            batches = items.batches((item for _, item in sentences), items.BATCH_SIZE)
            parsed = (self._parser().parse_batch(batch, confidence=True) for batch in batches)
            for (span, _), outcome in zip(sentences, chain.from_iterable(parsed), strict=True):
                if isinstance(outcome, InputError):
                    logger.warning("no graph at character %d: %s", span.start_char, outcome.cause)
                else:
                    _store(outcome.graph, span)
            yield from group

    def _parser(self) -> "Parser":
        from mrp_parser.api import load

        if os.getpid() not in self._parsers:
            settings = dict(self._settings)
            if multiprocessing.parent_process():  # which shares the cores with other workers
                settings["threads"] = settings["threads"] or 1
            self._parsers[os.getpid()] = load(**settings)
        return self._parsers[os.getpid()]


def _sentences(doc: Doc) -> Iterator[tuple[Span, "Outcome"]]:
    """Those of the pipeline. If it gives none, those of `Parser.parse_document`."""
    from mrp_parser.extraction.phrases import OFFSET
    from mrp_parser.graphs.graph import Graph
    from mrp_parser.parsing import items

    own = None if doc.has_annotation("SENT_START") else _split(doc)
    for number, span in enumerate(doc.sents, 1):
        found = own.get(span.start, []) if own is not None else None
        if found is not None and len(found) == 1:
            yield span, items.admit(replace(found[0], id=str(number)))
        elif found != [] and (text := span.text.lstrip()):
            offset = span.end_char - len(text)
            text = text.rstrip().replace("\r", " ").replace("\n", " ")
            yield span, items.admit(Graph(str(number), text, metadata={OFFSET: offset}))


def _split(doc: Doc) -> dict[int, list["Graph"]]:
    """Marks the sentences, and gives them by their first token. Rarely, two start in one."""
    from mrp_parser.extraction.phrases import offset_of
    from mrp_parser.formats.io.record import Item
    from mrp_parser.parsing import prose

    ends = [token.idx + len(token) for token in doc]
    found: dict[int, list[Graph]] = {}
    for outcome in prose.of_text(doc.text):
        if isinstance(outcome, Item):
            first = bisect_left(ends, offset_of(outcome.graph) + 1)
            found.setdefault(first, []).append(outcome.graph)
        else:
            logger.warning("no graph for line %s: %s", outcome.line, outcome.cause)
    # Setting a token's flag looks through the whole document, and this sets them all at once.
    flags = [1 if token == 0 or token in found else -1 for token in range(len(doc))]
    column: Any = numpy.array(flags).astype("uint64")
    doc.from_array(["SENT_START"], column)
    return found


def _store(graph: "Graph", span: Span) -> None:
    """As a string, which spaCy can serialize, with an offset that survives `Doc.from_docs`."""
    from mrp_parser.extraction.phrases import OFFSET, offset_of
    from mrp_parser.formats import mrp
    from mrp_parser.graphs import meaning

    fields = mrp.to_json(meaning.full(graph))
    span._.mrp_json = json.dumps(fields | {OFFSET: offset_of(graph) - span.start_char})


def _graph(span: Span) -> "Graph | None":
    from mrp_parser.extraction.phrases import OFFSET
    from mrp_parser.formats import mrp
    from mrp_parser.graphs import meaning

    if span._.mrp_json is None:
        return None
    fields = json.loads(span._.mrp_json)
    fields[OFFSET] += span.start_char
    return meaning.plain(mrp.from_json(fields, ""))


def _facts(span: Span) -> list["Fact"]:
    return graph.facts() if (graph := _graph(span)) else []


def _nodes(span: Span) -> dict[int, Span]:
    """A node on a part of a token, such as the "re" of "rewrite", gets the whole token."""
    nodes = {}
    for node in graph.walk().values() if (graph := _graph(span)) else ():
        if words := node.words:
            found = span.doc.char_span(words.start, words.end, node.label, alignment_mode="expand")
            if found is not None:
                nodes[node.id] = found
    return nodes


def _all_graphs(doc: Doc) -> list["Graph"]:
    return list(filter(None, map(_graph, doc.sents)))


def _all_facts(doc: Doc) -> list["Fact"]:
    return [fact for sentence in doc.sents for fact in _facts(sentence)]


Span.set_extension("mrp_json", default=None, force=True)
Span.set_extension("mrp_graph", getter=_graph, force=True)
Span.set_extension("mrp_facts", getter=_facts, force=True)
Span.set_extension("mrp_nodes", getter=_nodes, force=True)
Doc.set_extension("mrp_graphs", getter=_all_graphs, force=True)
Doc.set_extension("mrp_facts", getter=_all_facts, force=True)
