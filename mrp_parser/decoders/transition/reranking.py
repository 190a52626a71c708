"""A second opinion on finished hypotheses, from their constituents.

A parser that builds bottom-up chooses an edge before it knows where either of its ends will stop.
The head "constituents" sees the finished spans. It says of each constituent whether such a span
has such a role, as chart parsers do (Stern et al. 2017), and points at the first and the last
word of its parent.
"""

from collections.abc import Mapping, Sequence
from itertools import chain
from operator import attrgetter
from typing import NamedTuple

import numpy
from more_itertools import chunked

from mrp_parser.arrays import Ids, columns, log_softmax
from mrp_parser.decoders.transition.trace import Hypothesis
from mrp_parser.frameworks.framework import Framework, TreeFramework
from mrp_parser.graphs.skeleton import Constituent, Role, Skeleton, Span
from mrp_parser.network import EncodedBatch

HEAD = "constituents"

_SCORED_AT_ONCE = 512  # constituents, each of which points at every word


class ConstituentQuery(NamedTuple):
    """Some constituents of one sentence, by columns.

    The answer has two scores for each: the log-odds that its span has its role, and the
    log-probability of its parent's span.
    """

    sentence: int
    first: Ids
    last: Ids
    role: Ids
    parent_first: Ids
    parent_last: Ids

    @classmethod
    def of(
        cls, sentence: int, constituents: Sequence[Constituent], roles: Mapping[Role, int]
    ) -> "ConstituentQuery":
        rows = [(*span, roles[role], *parent) for span, role, parent in constituents]
        return cls(sentence, *columns(rows, 5))


def known_constituents(
    skeleton: Skeleton, framework: Framework, roles: Mapping[Role, int]
) -> list[Constituent]:
    assert isinstance(framework, TreeFramework)
    constituents = framework.constituents(framework.complete(skeleton))
    return [constituent for constituent in constituents if constituent.role in roles]


def rerank(
    beam: Sequence[Hypothesis], batch: EncodedBatch, framework: Framework, weight: float
) -> list[Hypothesis]:
    """One sentence's hypotheses, the best first. Their probabilities now add up to 1."""
    totals = numpy.array([hypothesis.log_probability for hypothesis in beam], numpy.float32)
    if len(beam) > 1:
        roles = beam[0].trace.system.roles
        trees = [known_constituents(h.state.skeleton(), framework, roles) for h in beam]
        totals += weight * numpy.array(tree_scores(trees, batch, beam[0].sentence, roles))
    for hypothesis, total in zip(beam, log_softmax(totals).tolist(), strict=True):
        hypothesis.log_probability = total
    return sorted(beam, key=attrgetter("log_probability"), reverse=True)


def tree_scores(
    trees: Sequence[Sequence[Constituent]],
    batch: EncodedBatch,
    sentence: int,
    roles: Mapping[Role, int],
) -> list[float]:
    role_scores: dict[tuple[Span, Role], float] = {}
    parent_scores: dict[Constituent, float] = {}
    # The trees share most of their constituents.
    for some in chunked(dict.fromkeys(chain(*trees)), _SCORED_AT_ONCE):
        answer = batch.score(HEAD, ConstituentQuery.of(sentence, some, roles))
        pairs = numpy.nan_to_num(numpy.stack(answer, axis=1), posinf=0, neginf=0).tolist()
        for constituent, scores in zip(some, pairs, strict=True):
            role_scores[constituent[:2]], parent_scores[constituent] = scores
    # A span's role counts once, or wrapping a unit in a copy of itself would pay.
    return [
        sum(role_scores[key] for key in dict.fromkeys(constituent[:2] for constituent in tree))
        + sum(parent_scores[constituent] for constituent in tree)
        for tree in trees
    ]
