import pytest

from mrp_parser import formats
from mrp_parser.cli import main


@pytest.fixture
def run(capfd, tmp_path, monkeypatch):
    """Runs `mrp-parser` in an empty folder."""
    monkeypatch.chdir(tmp_path)
    return lambda *words: (main(list(map(str, words))), *capfd.readouterr())


@pytest.fixture(scope="module")
def load(tmp_path_factory):
    """Reads a text as a file with some suffix."""
    folder = tmp_path_factory.mktemp("loaded")

    def read(suffix, text):
        (folder / f"in{suffix}").write_bytes(text.encode("utf-8", "surrogateescape"))
        return list(formats.read(folder / f"in{suffix}"))

    return read
