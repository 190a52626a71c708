"""A graph scorer as an AllenNLP metric."""

import torch
from allennlp.nn.util import dist_reduce_sum
from allennlp.training.metrics import Metric
from overrides import overrides

from mrp_parser.errors import MrpParserError
from mrp_parser.graph import Graph
from mrp_parser.scoring import METRICS, Counts


class GraphMetric(Metric):
    """Gives `<name>_precision`, `_recall` and `_f1`, and at the end `<name>_<kind>_f1`."""

    def __init__(self, name: str) -> None:
        if name not in METRICS:
            raise MrpParserError(f"no metric {name!r}; choose from {', '.join(METRICS)}")
        self._name = name
        self.reset()

    def add(self, gold: Graph, system: Graph) -> None:
        self._graphs += 1
        for kind, counts in METRICS[self._name].compare(gold, system).items():
            self._counts[kind] += counts

    @overrides(check_signature=False)
    def get_metric(self, reset: bool) -> dict[str, float]:
        counts, graphs = self._counts, self._graphs
        if reset:
            # Once an epoch, so every process takes part equally often.
            graphs = dist_reduce_sum(graphs)
            table = torch.tensor([(c.gold, c.system, c.correct) for c in counts.values()])
            rows = dist_reduce_sum(table).tolist()
            counts = {kind: Counts(*row) for kind, row in zip(counts, rows, strict=True)}
            self.reset()
        if not graphs:
            return {}
        total = sum(counts.values(), Counts(0, 0, 0))
        figures = {"f1": total.f1}
        if reset:
            figures |= {"precision": total.precision, "recall": total.recall}
            figures |= {f"{kind}_f1": c.f1 for kind, c in counts.items() if c.gold or c.system}
        return {f"{self._name}_{key}": value for key, value in figures.items()}

    @overrides
    def reset(self) -> None:
        self._graphs = 0
        self._counts = dict.fromkeys(METRICS[self._name].kinds, Counts(0, 0, 0))
