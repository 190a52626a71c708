"""Compare a parser's graphs with gold ones.

`score(gold, system, "mrp").total.f1` scores a corpus. `METRICS["mrp"].compare(gold, system)`
gives one sentence's counts, which add up. `bootstrap` says whether two scores really differ.
"""

from mrp_parser.scoring.corpus import METRICS, Score, score
from mrp_parser.scoring.metric import Counts, Metric
from mrp_parser.scoring.significance import Difference, bootstrap

__all__ = ["METRICS", "Counts", "Difference", "Metric", "Score", "bootstrap", "score"]
