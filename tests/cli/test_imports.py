"""A command starts quickly if it imports little, and that does not vary from run to run."""

import subprocess
import sys

import pytest

from mrp_parser.cli import COMMANDS

LIST_MODULES = """
import atexit, sys
from mrp_parser.cli import main

atexit.register(lambda: print(*sys.modules, file=sys.stderr))
sys.exit(main())
"""
SLOW = {"allennlp", "dask", "networkx", "pygraphviz", "scipy", "torch", "transformers"}


def run(*arguments):
    """What the command prints, and the modules that it imports."""
    command = [sys.executable, "-c", LIST_MODULES, *arguments]
    result = subprocess.run(command, capture_output=True, text=True, check=True)
    return " ".join(result.stdout.split()), set(result.stderr.split())


@pytest.mark.parametrize("option", ["--help", "--version"])
def test_help_and_version_import_no_subcommand_and_no_format(option):
    _, modules = run(option)
    ours = {name for name in modules if name.startswith("mrp_parser.")}
    assert ours == {"mrp_parser.cli", "mrp_parser.cli.common", "mrp_parser.errors"}
    assert not modules & {*SLOW, "numpy"}


def test_help_gives_every_subcommand_its_summary():
    out, _ = run("--help")
    assert [name for name, summary in COMMANDS.items() if f"{name} {summary}" not in out] == []


@pytest.mark.parametrize("name", COMMANDS)
def test_a_subcommand_imports_only_what_it_needs(name):
    out, modules = run(name, "--help")
    assert COMMANDS[name] in out
    commands = {other for other in COMMANDS if f"mrp_parser.cli.{other}" in modules}
    assert commands == {name, {"report": "score", "facts": "parse"}.get(name, name)}
    assert not modules & SLOW
    assert name == "oracle" or "numpy" not in modules


@pytest.mark.parametrize("command", ["convert {0}", "validate {0}", "score {0} {0} --metric edm"])
def test_reading_and_comparing_graphs_needs_no_numerical_library(command, eds_fixtures):
    _, modules = run(*(word.format(eds_fixtures / "dev.mrp") for word in command.split()))
    assert "mrp_parser.formats.mrp" in modules
    assert not modules & {*SLOW, "numpy"}
