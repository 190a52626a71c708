"""Search patterns: PENMAN with wildcards, such as `(v / _buy_v_* :ARG1 (n :carg "Acme"))`."""

import fnmatch
import logging
import re
from collections.abc import Callable
from functools import lru_cache
from typing import Any, NamedTuple

import penman
from penman import constant

from mrp_parser.errors import UsageError

MAX_BRANCHES = 50
TEXT = "text"  # a property of every anchored node

Test = Callable[[str], bool]

_VARIABLE = re.compile(r"[^\W\d]\w*")
_INVERTED = "-of"
_END = "end"
_EXAMPLE = "(v / _buy_v_* :ARG2 x)"

# It logs a missing label or value, which we refuse.
logging.getLogger("penman").addHandler(logging.NullHandler())


class Branch(NamedTuple):
    """A role and what follows it. A bare word may turn out to be a value or a variable."""

    source: str  # a variable
    name: str  # the role as written, without its colon
    role: Test
    inverse: Test | None  # for `:ARG1-of`, the role of an edge that comes in
    value: Test | None
    target: str | None  # a variable


class Pattern(NamedTuple):
    root: str
    labels: dict[str, Test]  # by variable
    branches: tuple[Branch, ...]  # each after one that reaches its source


@lru_cache(maxsize=64)
def read(text: str) -> Pattern:
    """Raises `UsageError` for a bad pattern."""
    if text.count("(") > 2 * MAX_BRANCHES:  # or the library would overflow the stack
        raise _too_large()
    root = _tree(text).node
    declared: list[str] = []
    labels: dict[str, Test] = {}
    found: list[tuple[str, str, Any]] = []

    def visit(variable: str | None, branches: list[tuple[str, Any]]) -> None:
        if not variable or not _VARIABLE.fullmatch(variable):
            raise _bad(f"a variable must follow each opening bracket, as in {_EXAMPLE}")
        if variable in declared:
            raise _bad(f"{variable} is in brackets twice; the second time, write it bare")
        declared.append(variable)
        for role, target in branches:
            if target is None or role == ":":
                raise _bad("a role has no name" if role == ":" else f"nothing follows {role}")
            if role == "/":
                labels[variable] = _test(target)
                continue
            found.append((variable, role[1:], target))
            if isinstance(target, tuple):
                visit(*target)

    visit(*root)
    if len(found) > MAX_BRANCHES:
        raise _too_large()
    return Pattern(root[0], labels, tuple(_branch(*branch, declared) for branch in found))


def _tree(text: str) -> penman.Tree:
    # The library stops in silence at what cannot begin a graph, so see that it gets to the end.
    try:
        trees = list(penman.iterparse([*text.splitlines(), f"({_END})"]))
    except penman.DecodeError as error:
        if not error.lineno or error.lineno > len(text.splitlines()):
            raise _bad("a bracket is not closed") from None
        rest = (error.text or "")[error.offset or 0 :]
        raise _bad(f"it is not PENMAN at {rest[:30]!r}") from None
    if len(trees) != 2 or trees[1].node != (_END, []):
        raise _bad(f"it must be one graph in brackets, such as {_EXAMPLE}")
    return trees[0]


def _branch(source: str, name: str, target: Any, declared: list[str]) -> Branch:
    name = name.lower() if name.lower() == TEXT else name
    inverse = _test(name[: -len(_INVERTED)]) if name.lower().endswith(_INVERTED) else None
    if isinstance(target, tuple):
        return Branch(source, name, _test(name), inverse, None, target[0])
    value = None if target in declared else _test(target)
    variable = target if _VARIABLE.fullmatch(target) else None
    return Branch(source, name, _test(name), inverse, value, variable)


def _test(spelling: str) -> Test:
    """The shell's wildcards, and `|` between alternatives, in either case of letters."""
    if spelling.startswith('"'):
        spelling = str(constant.evaluate(spelling))
    # The library's expressions do not backtrack over their stars.
    choices = map(fnmatch.translate, re.split(r"(?<!\[)\|", spelling))
    matches = re.compile("|".join(choices), re.IGNORECASE).match
    return lru_cache(maxsize=1 << 14)(lambda text: matches(text) is not None)


def _bad(cause: str) -> UsageError:
    return UsageError(f"bad pattern: {cause}")


def _too_large() -> UsageError:
    return _bad(f"it has over {MAX_BRANCHES} roles")
