"""What the aligner learns from a corpus, by expectation maximisation."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass, field
from functools import cached_property
from types import MappingProxyType
from typing import Any

import numpy as np

from mrp_parser.frameworks.amr.parts import NEXT_IN_NAME, Alignment, Part
from mrp_parser.frameworks.amr.search import REACH, AlignmentSearch, Array, Weights
from mrp_parser.frameworks.amr.spelling import INFLECTED
from mrp_parser.graphs.graph import Graph, Token
from mrp_parser.graphs.skeleton import Span

_SILENCE = 0.3  # the weight of having no word, for a label not seen before
_DOUBT = 0.05  # what is left for silence and guesses if the label is spelled out
_CHANCE = 16  # a weight that frequent words reach by coincidence

_OFFSETS = np.arange(-REACH, REACH + 1)
_BANDS = np.digitize(_OFFSETS, [-8, -3, -1, 0, 1, 2, 4, 9])
_NEARNESS = np.where(_OFFSETS == 0, 0.3, np.maximum(np.abs(_OFFSETS), 1) ** -1.3)
_NEARNESS /= _NEARNESS.sum()
_BAND_SHARES = np.bincount(_BANDS, _NEARNESS)


@dataclass(frozen=True)
class Aligner:
    """Without arguments, it goes by rules, spelling and nearness alone."""

    # By label and word: how much likelier the word is as that label's than by chance.
    lexicon: dict[str, dict[str, float]] = field(default_factory=dict)
    # By label: the weight of having no word.
    silence: dict[str, float] = field(default_factory=dict)
    # By word: the odds that it belongs to some part. They are low for function words.
    content: dict[str, float] = field(default_factory=dict)
    # By role: how often the child lies in each band of distances from its parent.
    distances: dict[str, list[int]] = field(default_factory=dict)

    @classmethod
    def fit(cls, corpus: Iterable[tuple[Graph, Sequence[Token]]]) -> "Aligner":
        searches = [AlignmentSearch(graph, tokens, {}) for graph, tokens in corpus if tokens]
        aligner = cls()
        # True pairs start out as weak as coincidences, so these are dropped only at the end.
        for least in (1, 1, 1, 1, 1, _CHANCE):
            counts = _Counts()
            for search in searches:
                counts.add(search, search.beliefs(aligner._weights(search)))
            lexicon = counts.lexicon(least)
            aligner = cls(lexicon, counts.silence(), counts.content(), counts.distances())
        return aligner

    def align(
        self,
        graph: Graph,
        tokens: Sequence[Token],
        given: Mapping[Part, Span] = MappingProxyType({}),
    ) -> Alignment:
        """A span for every part, unless there are no tokens. Those `given` are kept."""
        if not tokens:
            return {}
        search = AlignmentSearch(graph, tokens, given)
        return search.best_spans(self._weights(search))

    def to_json(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> "Aligner":
        return cls(**stored)

    def _weights(self, search: AlignmentSearch) -> Weights:
        words = search.words
        content = np.array([self.content.get(word, _content_prior(word)) for word in words])
        silent = np.array([self.silence.get(entry, _SILENCE) for entry in search.entries])
        # A concept that is spelled out belongs there, even if ellipsis makes it share the word.
        doubt = np.where(search.spelled.max(1) >= INFLECTED, _DOUBT, 1)
        own = search.spelled + np.outer(doubt * (1 - silent), content)
        for row, entry in enumerate(search.entries):
            if known := self.lexicon.get(entry):
                own[row] += [known.get(word, 0.0) for word in words]
        return Weights(
            own, (doubt * silent)[:, None], lambda role: self._kernels.get(role, _NEARNESS)
        )

    @cached_property
    def _kernels(self) -> dict[str, Array]:
        kernels = {NEXT_IN_NAME: _NEARNESS * np.where((_OFFSETS > 0) & (_OFFSETS < 4), 2, 0.1)}
        for role, counts in self.distances.items():
            shares = (np.array(counts) + 20 * _BAND_SHARES) / (sum(counts) + 20)
            kernels[role] = _NEARNESS * (shares / _BAND_SHARES)[_BANDS]
        for kernel in kernels.values():
            kernel[0] = kernel[-1] = min(kernel[0], kernel[-1])
        return kernels | {"^" + role: kernel[::-1] for role, kernel in kernels.items()}


def _content_prior(word: str) -> float:
    """Short words tend to be function words."""
    return min(len(word) / 5, 1.0) ** 2 if word[:1].isalnum() else 0.02


class _Counts:
    """The expected counts of one round, and the estimates that follow from them."""

    def __init__(self) -> None:
        self._entries: Counter[str] = Counter()
        self._words: Counter[str] = Counter()
        self._pairs: defaultdict[tuple[str, str], list[float]] = defaultdict(list)
        self._silent: defaultdict[str, float] = defaultdict(float)
        self._owned: defaultdict[str, float] = defaultdict(float)
        self._bands: defaultdict[str, list[int]] = defaultdict(lambda: [0] * len(_BAND_SHARES))

    def add(self, search: AlignmentSearch, beliefs: Array) -> None:
        entries, words = search.entries, search.words
        self._entries.update(entries)
        self._words.update(words)
        for row, at in np.argwhere(beliefs > 0.03).tolist():
            self._pairs[entries[row], words[at]].append(beliefs.item(row, at))
        for entry, share in zip(entries, beliefs.sum(1).tolist(), strict=True):
            self._silent[entry] += 1 - share
        for word, share in zip(words, beliefs.sum(0).tolist(), strict=True):
            self._owned[word] += min(share, 1)
        places, sure = beliefs.argmax(1).tolist(), (beliefs.max(1) > 0.6).tolist()
        for parent, child, role in search.branches:
            if sure[parent] and sure[child]:
                offset = max(-REACH, min(places[child] - places[parent], REACH))
                offset = -offset if role.startswith("^") else offset
                self._bands[role.removeprefix("^")][_BANDS[offset + REACH]] += 1

    def lexicon(self, least: float) -> dict[str, dict[str, float]]:
        total = self._words.total()
        lexicon: dict[str, dict[str, float]] = {}
        for (entry, word), shares in self._pairs.items():
            # One case is left out, or a single wrong guess would confirm itself in the next round.
            count = sum(shares) - max(shares)
            weight = count / (self._entries[entry] + 1) * total / self._words[word]
            if weight > least:
                lexicon.setdefault(entry, {})[word] = _rounded(weight)
        return lexicon

    def silence(self) -> dict[str, float]:
        return {
            entry: _rounded((count + 2 * _SILENCE) / (self._entries[entry] + 2))
            for entry, count in self._silent.items()
            if self._entries[entry] > 2
        }

    def content(self) -> dict[str, float]:
        return {
            word: _rounded((owned + 2 * _content_prior(word)) / (self._words[word] + 2)) ** 2
            for word, owned in self._owned.items()
            if self._words[word] > 2
        }

    def distances(self) -> dict[str, list[int]]:
        return dict(self._bands)


def _rounded(weight: float) -> float:
    return float(f"{weight:.2g}")
