"""Turns a parser's certainties into probabilities that mean what they say.

A parser is too sure of itself: it has only been trained on decisions that follow right ones.
A logistic regression corrects that (after Platt 1999).
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import chain, islice
from typing import NamedTuple

import numpy
from numpy.typing import NDArray

from mrp_parser.graphs.graph import Graph
from mrp_parser.parsing.confidence import Certainty
from mrp_parser.parsing.predictions import Prediction

Doubles = NDArray[numpy.float64]

_SUREST = -1e-6  # float32 cannot tell greater log-probabilities apart
_BINS = 10


class Calibration(NamedTuple):
    """The weights of the three log-odds and of a constant. By default, `joint` stays as it is."""

    own: float = 0.0
    joint: float = 1.0
    nearby: float = 0.0
    constant: float = 0.0

    @classmethod
    def fit(cls, certainties: Sequence[Certainty], verdicts: Sequence[bool]) -> "Calibration":
        """A Gaussian prior around the default keeps it finite where every verdict is the same."""
        from scipy.optimize import minimize  # slow to import, and parsing does not need it

        inputs, targets = _log_odds(certainties), numpy.array(verdicts, float)
        unfitted = numpy.array(cls())

        def loss(weights: Doubles) -> tuple[float, Doubles]:
            logits, offset = inputs @ weights, weights - unfitted
            value = (numpy.logaddexp(0, logits) - targets * logits).sum() + offset @ offset / 2
            return value, inputs.T @ (_sigmoid(logits) - targets) + offset

        return cls(*minimize(loss, unfitted, jac=True, method="L-BFGS-B").x.tolist())

    def probabilities(self, certainties: Sequence[Certainty]) -> Doubles:
        return _sigmoid(_log_odds(certainties) @ numpy.array(self))

    def error(self, certainties: Sequence[Certainty], verdicts: Sequence[bool]) -> float:
        """The gap between mean probability and the share that is right, averaged over ten bins."""
        probabilities = self.probabilities(certainties)
        surplus = probabilities - numpy.array(verdicts, float)
        gaps, _ = numpy.histogram(probabilities, _BINS, (0, 1), weights=surplus)
        return float(abs(gaps).sum() / len(certainties))


def with_confidence(
    predictions: Sequence[Prediction], calibrations: Mapping[str, Calibration]
) -> list[Graph]:
    """Each graph with a probability, to four places, for each of its nodes and edges."""
    probabilities = {}
    for part, calibration in calibrations.items():
        certainties = list(chain.from_iterable(p.certainties[part] for p in predictions))
        probabilities[part] = iter(calibration.probabilities(certainties).round(4).tolist())
    graphs = []
    for graph, by_part in predictions:
        confidence = {
            part: list(islice(probabilities[part], len(own))) for part, own in by_part.items()
        }
        graphs.append(replace(graph, metadata={**graph.metadata, "confidence": confidence}))
    return graphs


def _log_odds(certainties: Sequence[Certainty]) -> Doubles:
    """(parts, 4), with a last column of ones."""
    logs = numpy.fromiter(chain.from_iterable(certainties), float).reshape(
        -1, len(Certainty._fields)
    )
    logs = numpy.nan_to_num(logs).clip(-30, _SUREST)
    return numpy.column_stack([logs - numpy.log(-numpy.expm1(logs)), numpy.ones(len(logs))])


def _sigmoid(logits: Doubles) -> Doubles:
    return numpy.exp(-numpy.logaddexp(0, -logits))
