import numpy
import pytest

from mrp_parser.arrays import log_softmax
from mrp_parser.network import Ensemble, Inputs, pooled


class Opinion:
    """A network, and its own batch, with fixed probabilities as unnormalized logits."""

    def __init__(self, *tables, offset=0):
        self.answer = [numpy.log(numpy.array(table, numpy.float32)) + offset for table in tables]

    lengths = [2]

    def encode(self, groups):
        return self

    keeps_apart = False

    def score(self, head, query):
        assert (head, query) == ("head", "query")
        return self.answer


def probabilities(batch, allowed=None):
    return [numpy.exp(log_softmax(scores, allowed)) for scores in batch.score("head", "query")]


def test_opinions_are_pooled_by_their_geometric_mean():
    batch = pooled([Opinion([0.25, 0.25, 0.5], offset=7), Opinion([0.09, 0.81, 0.1])])
    (found,) = probabilities(batch, numpy.array([True, True, False]))
    assert found == pytest.approx([0.25, 0.75, 0], abs=1e-6)


def test_an_ensemble_pools_each_array_and_spares_its_members():
    members = [Opinion([1, 8], [1, 1]), Opinion([1, 1], [27, 1]), Opinion([1, 1], [1, 1])]
    batch = Ensemble(members).encode([Inputs({}, [2])])
    assert batch.lengths == [2]
    assert probabilities(batch) == [pytest.approx([1 / 3, 2 / 3]), pytest.approx([0.75, 0.25])]
    assert probabilities(members[0])[0] == pytest.approx([1 / 9, 8 / 9])
