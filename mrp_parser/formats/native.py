"""What the readers of PyDelphin's own notations share: native EDS, SimpleMRS and SimpleDMRS."""

from collections.abc import Callable, Sequence
from typing import TypeVar

from delphin.exceptions import PyDelphinException

from mrp_parser.errors import InputError

Structure = TypeVar("Structure")

# PyDelphin raises all of these for a structure that it cannot use.
FAILURES = (
    PyDelphinException,
    AssertionError,
    AttributeError,
    LookupError,
    RecursionError,
    StopIteration,
    TypeError,
    ValueError,
)


def decode_one(
    loads: Callable[[str], Sequence[Structure]], text: str, *, smallest: str, cause: str
) -> Structure:
    """The one structure in `text`. Raises `InputError` with `cause` if it is broken.

    PyDelphin drops an unfinished one in silence. The `smallest` valid one is put after it, to
    see that `loads` gets to the end.
    """
    try:
        found = loads(f"{text}\n{smallest}")
    except FAILURES as error:
        line = min(getattr(error, "lineno", None) or 1, text.count("\n") + 1)
        raise InputError(cause, line=line) from None
    if len(found) < 2:
        raise InputError(cause)
    if len(found) > 2:
        raise InputError("each graph must begin on a line of its own")
    return found[0]
