"""What the report says of a corpus: counts in several groupings, and each sentence's mistakes."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from mrp_parser.drawing import Marks
from mrp_parser.errors import OnError
from mrp_parser.graphs.graph import OTHER_NAMES, Graph
from mrp_parser.report.differences import Mistake, mistakes, sides
from mrp_parser.scoring import Counts, Score, mrp
from mrp_parser.scoring.corpus import add_unless_too_large
from mrp_parser.scoring.pairs import Pairing, on_gold_text, pair_off

# What each framework's literature reports, beside the MRP metric.
OWN_METRIC: dict[str | None, str] = {
    **dict.fromkeys(("sdp", *OTHER_NAMES["sdp"]), "sdp"),
    **{"amr": "smatch", "eds": "edm", "ucca": "ucca", "ud": "las", "conllu": "las"},
}
_LABELLED_KINDS = ("labels", "edges", "properties", "attributes")
_LENGTH_STEP, _LONGEST = 10, 50  # in words; longer sentences are one group


def length_group(text: str) -> int:
    """0 without a text, 1 for the shortest sentences, and so on."""
    return -(-min(len(text.split()), _LONGEST + 1) // _LENGTH_STEP)


def length_name(group: int) -> str:
    most = group * _LENGTH_STEP
    if most > _LONGEST:
        return f"over {_LONGEST}"
    return f"{most - _LENGTH_STEP + 1}\u2013{most}" if group else "no text"


class ScoredPair(NamedTuple):
    gold: Graph
    system: Graph
    counts: Counts
    mistakes: list[Mistake]
    marks: tuple[Marks, Marks]

    @property
    def text(self) -> str:
        return self.gold.input or self.system.input or ""

    @property
    def length_group(self) -> int:
        return length_group(self.text)

    @property
    def rank(self) -> tuple[float, int]:
        """Lower is worse."""
        return self.counts.f1 if self.counts.mistakes else 1, -self.counts.mistakes


class Section:
    """The graphs of one framework."""

    def __init__(self, framework: str | None) -> None:
        self.scores = {
            name: Score.start(name) for name in ("mrp", OWN_METRIC.get(framework)) if name
        }
        self.sentences: list[ScoredPair] = []
        self._tally = Counter[tuple[str, str, int]]()  # by kind, label and column of `Counts`

    def add(self, gold: Graph, system: Graph) -> None:
        system = on_gold_text(gold, system)
        matching = mrp.matching(gold, system)
        # All searches come first, so that a pair too large for one is counted in none.
        comparisons = {
            name: matching.comparison() if name == "mrp" else score.metric.match(gold, system)
            for name, score in self.scores.items()
        }
        for name, comparison in comparisons.items():
            self.scores[name].record(gold, system, comparison)

        wanted, found = sides(gold, system, matching)
        columns = (wanted, wanted.triples), (found, found.triples), (wanted, matching.best.shared)
        for column, (side, triples) in enumerate(columns):
            labelled = (triple for triple in triples if triple.kind in _LABELLED_KINDS)
            self._tally.update(
                [(triple.kind, side.spell(triple)[0], column) for triple in labelled]
            )
        listed = list(mistakes(wanted, found, matching.best.partners))
        listed.sort(key=lambda mistake: mrp.KINDS.index(mistake.kind))
        total = mrp.MRP.total(comparisons["mrp"].counts)
        self.sentences.append(
            ScoredPair(gold, system, total, listed, (wanted.marks(), found.marks()))
        )

    @property
    def labels(self) -> dict[tuple[str, str], Counts]:
        """By kind and label. Scores ignore letter case, so all spellings go under the first."""
        spellings: dict[tuple[str, str], str] = {}
        labels: dict[tuple[str, str], Counts] = defaultdict(Counts)
        for kind, label in dict.fromkeys(key[:2] for key in self._tally):
            first = spellings.setdefault((kind, label.lower()), label)
            labels[kind, first] += Counts(*(self._tally[kind, label, n] for n in range(3)))
        return dict(labels)


@dataclass(slots=True)
class Analysis(Pairing):
    sections: dict[str | None, Section] = field(default_factory=dict)

    def warnings(self, system: str) -> Iterator[str]:
        yield from Pairing.warnings(self, system)
        for section in self.sections.values():
            for metric, score in section.scores.items():
                yield from (f"{metric}: {message}" for message in score.search_warnings())


def analyse(
    gold: Iterable[Graph | None],
    system: Iterable[Graph | None],
    framework: str | None = None,
    on_error: OnError | None = None,
) -> Analysis:
    """Pair and compare graphs as `scoring.score` does, under the MRP metric."""
    analysis = Analysis()
    for wanted, found in pair_off(gold, system, analysis, framework):
        if wanted.framework not in analysis.sections:
            analysis.sections[wanted.framework] = Section(wanted.framework)
        add_unless_too_large(analysis.sections[wanted.framework].add, wanted, found, on_error)
    return analysis
