import sys

import pytest


@pytest.fixture
def allennlp(monkeypatch, tmp_path):
    """In this process, which spares importing torch each time."""
    from allennlp.commands import main

    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["allennlp", *map(str, arguments)])
        main()

    return run
