"""The comments before a CoNLL-U sentence, among which are its id and its text."""

import re
from collections.abc import Iterable
from urllib.parse import quote, unquote

from mrp_parser.graphs.graph import Graph

_STATEMENT = re.compile(r"#\s*(sent_id|text)\s*= ?(.*)", re.DOTALL)
# What is true of one sentence only, and not of a runner-up that repeats it.
_UNIQUE = re.compile(r"#\s*(sent_id|parallel_id|newdoc|newpar)\b")
_NOT_IN_AN_ID = re.compile(r"[\s/]")  # UD keeps the slash for parallel treebanks
_CODE = re.compile("%(20|2F)")


def stated(comments: Iterable[str]) -> dict[str, str]:
    """The values of `sent_id` and `text`, where they have one."""
    matches = filter(None, map(_STATEMENT.match, comments))
    values = {match[1]: match[2] for match in matches if match[2].strip()}
    if "sent_id" in values:
        values["sent_id"] = _CODE.sub(lambda code: unquote(code[0]), values["sent_id"].strip())
    return values


def completed(comments: list[str], graph: Graph) -> list[str]:
    """With the id and the text, both of which UD requires."""
    found = stated(comments)
    needed = {"sent_id": _id_of(graph), "text": f"# text = {(graph.input or '').strip()}"}
    return [*comments, *(line for name, line in needed.items() if name not in found)]


def updated(comments: list[str], graph: Graph) -> list[str]:
    """As they were read, unless the graph has been given another id since."""
    if (given := stated(comments).get("sent_id")) is None:
        is_same = graph.id.isdecimal()  # the sentence's number, which reading gives it again
    else:
        is_same = given == graph.id
    if is_same:
        return comments
    return [_id_of(graph), *(line for line in comments if not _UNIQUE.match(line))]


def _id_of(graph: Graph) -> str:
    return "# sent_id = " + _NOT_IN_AN_ID.sub(lambda found: quote(found[0], safe=""), graph.id)
