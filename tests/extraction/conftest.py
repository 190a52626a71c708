from pathlib import Path

import pytest

import mrp_parser
from mrp_parser.cli import main


@pytest.fixture(scope="session")
def parsed_file():
    """Full graphs from the default model, kept so that the rules' tests outlast the model."""
    return Path(__file__).with_name("parsed.mrp")


@pytest.fixture(scope="session")
def parsed(parsed_file):
    return {graph.input: graph for graph in mrp_parser.read(parsed_file)}


@pytest.fixture(scope="session")
def default_parser():
    return mrp_parser.load()


@pytest.fixture
def command(capsys, tmp_path, monkeypatch):
    """Gives the exit status, stdout and stderr."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        return main(list(map(str, arguments))), *capsys.readouterr()

    return run
