"""The number formats that a model can run in. Commands check them before torch is loaded."""

from typing import Literal, get_args

from mrp_parser.errors import UsageError

Precision = Literal["int8", "float32", "bfloat16"]
PRECISIONS = get_args(Precision)


def check_precision(precision: str) -> None:
    if precision not in PRECISIONS:
        raise UsageError(f"no precision {precision!r}; choose from {', '.join(PRECISIONS)}")
