import logging
import sys

import pytest

from mrp_parser.cli import main
from mrp_parser.parsing import loading


@pytest.fixture(scope="session")
def parser(small_archive):
    import mrp_parser

    return mrp_parser.load(small_archive)


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(autouse=True)
def plain_logging():
    """Training in this process leaves handlers that log to stdout."""
    for handler in logging.root.handlers[:]:
        if type(handler) in (logging.StreamHandler, logging.FileHandler):
            logging.root.removeHandler(handler)


@pytest.fixture
def parse(small_archive, parser, capfd, monkeypatch):
    """Runs `mrp-parser parse`, and gives its status, stdout and stderr."""
    load = loading.load
    usual = loading.Settings(str(small_archive))
    monkeypatch.setattr(loading, "load", lambda given: parser if given == usual else load(given))

    def call(*arguments, model=small_archive):
        capfd.readouterr()
        try:
            status = main(["parse", *map(str, ["--model", model] * bool(model) + [*arguments])])
        except SystemExit as exit:
            status = exit.code
        return status, *capfd.readouterr()

    return call


@pytest.fixture
def predict(small_archive, monkeypatch):
    """Runs `allennlp predict` into a file."""
    from allennlp.commands import main

    def call(source, output, *options):
        arguments = "predict", small_archive, source, "--silent", "--output-file", output, *options
        monkeypatch.setattr(sys, "argv", ["allennlp", *map(str, arguments)])
        main()

    return call
