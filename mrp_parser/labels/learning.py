"""A lexicon for each tag of a corpus."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence

from mrp_parser.graphs.sentence import Sentence
from mrp_parser.graphs.skeleton import Kind, Skeleton
from mrp_parser.labels.lexicon import Entry, Examples, Lexicon
from mrp_parser.labels.rules import Rule


class _Corpus:
    def __init__(self, sentences: Sequence[Sentence], golds: Sequence[Skeleton]) -> None:
        self._vertices: Counter[tuple[Kind, str]] = Counter()
        self.tagged: dict[str, Counter[tuple[Kind, str, str | None]]] = defaultdict(Counter)
        for sentence, gold in zip(sentences, golds, strict=True):
            for vertex in gold.vertices:
                words = sentence.words(vertex)
                self._vertices[vertex.kind, words] += 1
                for tag, value in vertex.tags.items():
                    self.tagged[tag][vertex.kind, words, value] += 1

    def examples(self, tag: str) -> Examples:
        """The vertices that lack the tag are examples of the value None."""
        tagged, untagged = self.tagged.get(tag, Counter()), self._vertices.copy()
        for (kind, words, _), frequency in tagged.items():
            untagged[kind, words] -= frequency
        return tagged + Counter({(kind, words, None): n for (kind, words), n in untagged.items()})


def fit_lexicons(sentences: Sequence[Sentence], golds: Sequence[Skeleton]) -> dict[str, Lexicon]:
    corpus = _Corpus(sentences, golds)
    return {tag: Lexicon.fit(corpus.examples(tag)) for tag in corpus.tagged}


def extend_lexicons(
    old: Mapping[str, Lexicon],
    old_kinds: Iterable[Kind],
    sentences: Sequence[Sentence],
    golds: Sequence[Skeleton],
) -> dict[str, Lexicon]:
    """New tags come last. Their first rule gives no value, as the old corpus did."""
    corpus = _Corpus(sentences, golds)
    absent = Lexicon.of([Rule(None)], [Entry(kind, "", 0, 0) for kind in old_kinds])
    return {
        tag: old.get(tag, absent).extended(corpus.examples(tag)) for tag in {**old, **corpus.tagged}
    }
