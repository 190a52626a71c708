"""A graph scorer as an AllenNLP metric."""

import torch
from allennlp.nn.util import dist_reduce_sum
from allennlp.training.metrics import Metric
from overrides import overrides

from mrp_parser.graphs.graph import Graph
from mrp_parser.scoring import Counts, Score
from mrp_parser.scoring.corpus import ALL
from mrp_parser.scoring.mrp import MRP, Matching


class GraphMetric(Metric):
    """Gives `<name>_f1`, and at the end `<name>_precision`, `_recall`, `_whole` and `_<kind>_f1`.

    `<name>_whole` is the share of graphs without a mistake. `<name>_inexact` counts those whose
    search stopped early, if there are any.
    """

    def __init__(self, name: str) -> None:
        self._name = name
        self.reset()

    def add(self, gold: Graph, system: Graph, matching: Matching) -> None:
        """Calibration has searched for the MRP metric's `matching` already."""
        if self._score.metric is MRP:
            self._score.record(gold, system, matching.comparison())
        else:
            self._score.add(gold, system)

    @overrides(check_signature=False)
    def get_metric(self, reset: bool) -> dict[str, float]:
        score = self._score
        inexact = dist_reduce_sum(len(score.inexact)) if reset else 0
        if reset:
            # Once an epoch, so every process takes part equally often.
            _sum_over_processes(score)
            self.reset()
        if not score.pairs:
            return {}
        figures = {"f1": score.total.f1}
        if reset:
            figures |= {"precision": score.total.precision, "recall": score.total.recall}
            figures["whole"] = score.share_whole()
            figures |= {"inexact": inexact} if inexact else {}
            figures |= {
                f"{kind}_f1": c.f1 for kind, c in score.counts.items() if c.gold or c.system
            }
        return {f"{self._name}_{key}": value for key, value in figures.items()}

    @overrides
    def reset(self) -> None:
        self._score = Score.start(self._name)


def _sum_over_processes(score: Score) -> None:
    """Only what the figures need. The counts are summed, since the processes' parts may differ."""
    score.pairs = dist_reduce_sum(score.pairs)
    score.whole[ALL] = dist_reduce_sum(score.whole[ALL])
    table = torch.tensor([(c.gold, c.system, c.correct) for c in score.counts.values()])
    rows = zip(score.counts, dist_reduce_sum(table).tolist(), strict=True)
    score.counts = {kind: Counts(*row) for kind, row in rows}
