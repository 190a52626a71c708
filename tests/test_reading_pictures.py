"""The pictures of docs/reading.md. To renew them, run its commands in docs/images/reading."""

import re
import shlex
from pathlib import Path

import pytest

from mrp_parser.cli import main

DOCS = Path(__file__).parents[1] / "docs"
PAGE = (DOCS / "reading.md").read_text()
COMMANDS = [shlex.split(line) for line in re.findall(r"^\$ mrp-parser (.*\.svg)$", PAGE, re.M)]


def texts(path):
    """Positions depend on the version of Graphviz."""
    return re.findall(r"<text[^>]*>([^<]*)", path.read_text("utf-8"))


def test_each_picture_has_a_command():
    assert re.findall(r"images/reading/(.*)\)", PAGE) == [command[-1] for command in COMMANDS] != []


@pytest.mark.parametrize("command", COMMANDS, ids=lambda command: command[-1])
def test_a_picture_shows_what_the_default_model_gives(command, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert main(command) == 0
    assert texts(tmp_path / command[-1]) == texts(DOCS / "images/reading" / command[-1]) != []
