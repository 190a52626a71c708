"""Writing a DELPH-IN profile, with an MRS for each graph.

`delphin edm` pairs the items of two profiles by position, and `delphin compare` by id. So the
items come from a skeleton, the profile that gave the sentences, whether they have a graph or not.
"""

import os
import re
from collections import Counter
from collections.abc import Iterable
from pathlib import Path

from delphin import tsdb

from mrp_parser.errors import MrpParserError, UsageError
from mrp_parser.formats import full_graphs, mrs, profile, redwoods
from mrp_parser.formats.io import files
from mrp_parser.graphs.graph import Graph

_RUN, _APPLICATION = profile.OUR_RUN


def _key(name: str) -> tsdb.Field:
    return tsdb.Field(name, ":integer", [":key"])


_SCHEMA = {
    "item": [_key("i-id"), tsdb.Field("i-input", ":string")],
    "run": [
        _key("run-id"),
        tsdb.Field("application", ":string"),
        tsdb.Field("run-comment", ":string"),
    ],
    "parse": [_key("parse-id"), _key("run-id"), _key("i-id"), tsdb.Field("readings", ":integer")],
    "result": [_key("parse-id"), tsdb.Field("result-id", ":integer"), tsdb.Field("mrs", ":string")],
}
_ITEM_NUMBER = re.compile(r"(?:.*-)?([0-9]{1,18})")
_RUNNER_UP = re.compile(r"(.*)#[0-9]+")  # as `parse --n-best` names it


def check_replaceable(path: str) -> None:
    """A profile may be somebody's treebank, so only an earlier output of ours is replaced."""
    if path == files.STANDARD_STREAM:
        raise UsageError("a profile is a folder; name it with -o")
    if os.path.exists(path) and not os.path.isdir(path):
        raise MrpParserError(f"{path}: is a file, not a folder")
    names = set(files.names_in(path)) if os.path.isdir(path) else set()
    has_our_tables = names == {tsdb.SCHEMA_FILENAME, *_SCHEMA}
    if names and not (has_our_tables and profile.skeleton_name(path) is not None):
        cause = f"holds files that {_APPLICATION} did not write; choose a new folder"
        raise MrpParserError(f"{path}: {cause}")


class Results:
    """Turns graphs into rows of the table `result`, and keeps what the other tables need."""

    def __init__(self, skeleton: str | None = None) -> None:
        self._skeleton = skeleton
        self._fields: tsdb.Fields = _SCHEMA["item"]
        self._items: dict[str, tuple[str, ...]] = {}
        if skeleton:
            self._fields, self._items = profile.items(skeleton)
        self._input = tsdb.make_field_index(self._fields)["i-input"]
        self._readings = Counter[str]()
        self._latest: tuple[str, str] | None = None  # a graph's id, and its item
        self._highest = 0

    def encode(self, graph: Graph) -> str:
        """Raises `ValueError`."""
        structure = full_graphs.to_mrs(graph)
        item = self._item_of(graph)
        if self._skeleton:
            redwoods.restore_markup(structure, self._items[item][self._input])
        number = self._readings[item]
        self._readings[item] += bool(graph.nodes)
        structure.surface = None
        return _row([item, number, mrs.spell(structure)]) if graph.nodes else ""

    def _item_of(self, graph: Graph) -> str:
        best = _RUNNER_UP.fullmatch(graph.id)
        if not (best and self._latest and self._latest[0] == best[1]):
            found = _ITEM_NUMBER.fullmatch(graph.id)
            find = self._given_item if self._skeleton else self._new_item
            self._latest = graph.id, find(found[1] if found else "", graph)
        return self._latest[1]

    def _given_item(self, item: str, graph: Graph) -> str:
        if item not in self._items:
            raise ValueError(f"{self._skeleton} has no item with its id")
        if item in self._readings:
            raise ValueError(f"item {item} has its graph already")
        if graph.input not in (None, redwoods.without_markup(self._items[item][self._input])):
            raise ValueError(f"item {item} of {self._skeleton} has another text")
        return item

    def _new_item(self, item: str, graph: Graph) -> str:
        number = int(item) if item and str(int(item)) not in self._items else self._highest + 1
        self._highest = max(self._highest, number)
        self._items[str(number)] = str(number), mrs.one_line(graph.input or "")
        return str(number)

    def write(self, results: Iterable[bytes], path: str) -> None:
        """`results` are from `encode`. The folder changes only after the last."""
        if self._skeleton and os.path.realpath(self._skeleton) == os.path.realpath(path):
            raise MrpParserError(f"{path}: is also an input; choose another output")
        with files.folder(path) as folder:
            with open(folder / "result", "wb") as stream:
                stream.writelines(results)
            tsdb.write_schema(folder, _SCHEMA | {"item": self._fields})
            _write_table(folder / "item", self._items.values())
            name = profile.name_of(self._skeleton) if self._skeleton else ""
            _write_table(folder / "run", [(_RUN, _APPLICATION, name)])
            _write_table(folder / "parse", ((i, _RUN, i, self._readings[i]) for i in self._items))


def _write_table(path: Path, rows: Iterable[Iterable[str | int]]) -> None:
    with open(path, "w", encoding="utf-8", newline="\n") as stream:
        stream.writelines(map(_row, rows))


def _row(cells: Iterable[str | int]) -> str:
    return f"{tsdb.join(list(cells))}\n"
