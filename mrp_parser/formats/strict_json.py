"""JSON without Python's extensions, so that whatever is read can be written again."""

import json
import math
import re
from typing import Any

from mrp_parser.errors import InputError

_SURROGATE_ESCAPE = re.compile(r"\\u[dD][89a-fA-F]")


def loads(text: str) -> Any:
    """The value of some JSON. Raises `InputError` with the cause and its line in `text`."""
    try:
        value = _DECODER.decode(text)
        if _SURROGATE_ESCAPE.search(text):
            json.dumps(value, ensure_ascii=False).encode("utf-8")
    except json.JSONDecodeError as error:
        problem = error.msg.removesuffix(" at")
        advice = "" if "\n" in text else "; each line must be one whole object"
        cause = f"broken JSON: {problem} at column {error.colno}{advice}"
        raise InputError(cause, line=error.lineno) from None
    except RecursionError:
        raise InputError("the JSON is nested too deeply") from None
    except UnicodeEncodeError:
        raise InputError("broken JSON: a \\u escape is half of a surrogate pair") from None
    except ValueError:
        raise InputError("broken JSON: a number is too large or is NaN") from None
    return value


def _finite(literal: str) -> float:
    number = float(literal)
    if not math.isfinite(number):
        raise ValueError(literal)
    return number


_DECODER = json.JSONDecoder(parse_float=_finite, parse_constant=_finite)
