"""Markdown's emphasis, links and comments, hidden so that every word keeps its place.

>>> without_markup("**Kim** read [it](a.html) 2*3*4 times.")
'  Kim   read  it          2*3*4 times.'
"""

import re
from collections.abc import Callable, Iterator
from functools import cache

from markdown_it import MarkdownIt, rules_inline
from markdown_it.rules_inline import StateInline
from more_itertools import sliced

Rule = Callable[[StateInline, bool], bool]

_AT_ONCE = 20_000  # characters, since the library's time is quadratic in a long text
_MAY_HAVE_MARKUP = re.compile(r"[*_]|\]\(|~~|<!--|\[\^")
_ASIDE = re.compile(r"<!--.*?-->|\[\^[0-9]+\](?!:)", re.DOTALL)  # a comment, or a footnote's mark
_HIDDEN = "link_open", "link_close", "image", "s_open", "s_close", "aside"
_NOT_A_BREAK = re.compile(r"[^\n]")


def without_markup(text: str) -> str:
    return "".join(map(_hidden, sliced(text, _AT_ONCE)))


def _hidden(text: str) -> str:
    if not _MAY_HAVE_MARKUP.search(text):
        return text
    parts, done = list[str](), 0
    for start, end in _markup(text):
        parts += text[done:start], _NOT_A_BREAK.sub(" ", text[start:end])
        done = end
    return "".join(parts) + text[done:]


def _markup(text: str) -> Iterator[tuple[int, int]]:
    """The library's tokens have no positions, but with these rules they spell the text."""
    start = 0
    is_in_word: list[bool] = []  # for each open emphasis
    for token in _library().parseInline(text)[0].children or ():
        own = "[" if token.type == "link_open" else token.markup or token.content
        end = token.meta.get("end", start + len(own))
        if token.type in ("em_open", "strong_open"):
            is_in_word.append(text[start - 1 : start].isalnum())
        if token.type in ("em_open", "strong_open", "em_close", "strong_close"):
            if not (is_in_word[-1] if token.nesting > 0 else is_in_word.pop()):
                yield start, end
        elif token.type in _HIDDEN:
            yield start, end
        start = end


@cache
def _library() -> MarkdownIt:
    library = MarkdownIt("zero").enable(["emphasis", "strikethrough", "backticks", "link", "image"])
    library.inline.ruler.push("aside", _noting_end(_aside))
    library.inline.ruler.at("backticks", _noting_end(rules_inline.backtick))
    library.inline.ruler.at("link", _noting_end(rules_inline.link))
    library.inline.ruler.at("image", _noting_end(rules_inline.image))
    library.parseInline("*a*")  # it compiles its rules on first use, which threads must not share
    return library


def _aside(state: StateInline, silent: bool) -> bool:
    """The library's rule for HTML would take the chat name in "<bo> hi" too."""
    if not (found := _ASIDE.match(state.src, state.pos, state.posMax)):
        return False
    if not silent:
        state.push("aside", "", 0)
    state.pos = found.end()
    return True


def _noting_end(rule: Rule) -> Rule:
    def noting(state: StateInline, silent: bool) -> bool:
        before = len(state.tokens)
        matches = rule(state, silent)
        if len(state.tokens) > before:
            state.tokens[-1].meta["end"] = state.pos
        return matches

    return noting
