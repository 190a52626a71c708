"""The `console`, `pycon`, `python` and `jsonnet` examples of each page, in order and in one folder.

A `console` example is `$ command`, continued by `> ` lines, and then its output if that is shown.
A `python` or `jsonnet` block whose first line is a comment that names a file is saved there, for
the commands that follow. Any other `python` block is a fragment.
`sh` blocks need real corpora, a network or hours, and are not run.
"""

import doctest
import importlib
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import mrp_parser.graphs.graph

ROOT = Path(__file__).parents[1]
BLOCK = re.compile(r"^```(console|pycon|python|jsonnet)\n(.*?)^```", re.MULTILINE | re.DOTALL)
COMMAND = re.compile(r"^\$ (.*\n(?:> .*\n)*)((?:(?!\$ ).*\n)*)", re.MULTILINE)
FILE_NAME = re.compile(r"(?:#|//) ([\w/]+\.(?:py|jsonnet))\n")
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md")), *ROOT.glob("mrp_parser/**/README.md")]


@pytest.fixture
def project(tmp_path, monkeypatch, tiny_encoder, small_archive):
    """A checkout's data and configs, with a tiny encoder in the place of MiniLM."""
    for name in "fixtures", "training_config":
        shutil.copytree(ROOT / name, tmp_path / name)
    parts = tmp_path / "training_config/parts.libsonnet"
    parts.write_text(re.sub(r"minilm: '.*'", f"minilm: '{tiny_encoder}'", parts.read_text()))
    shutil.copy(small_archive, tmp_path)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)


def run_console(block):
    examples = COMMAND.findall(block)
    assert examples
    for command, shown in examples:
        script = ["bash", "-e", "-o", "pipefail", "-c", command.replace("\n> ", "\n")]
        result = subprocess.run(script, capture_output=True, text=True, stdin=subprocess.DEVNULL)
        assert result.returncode == 0, command + result.stderr[-2000:]
        assert not shown or result.stdout == shown


@pytest.mark.parametrize(
    "page", [page for page in PAGES if BLOCK.search(page.read_text())], ids=lambda page: page.name
)
def test_examples(page, project):
    from allennlp.common import Params

    names = {}
    for language, block in BLOCK.findall(page.read_text()):
        if language == "console":
            run_console(block)
        elif language == "pycon":
            test = doctest.DocTestParser().get_doctest(block, names, page.name, str(page), 0)
            assert doctest.DocTestRunner().run(test, clear_globs=False).failed == 0
            names = test.globs
        elif named := FILE_NAME.match(block):
            Path(named[1]).write_text(block)
        elif language == "jsonnet":
            Path("training_config/mine.jsonnet").write_text(block)
            assert Params.from_file("training_config/mine.jsonnet")["model"]["type"] == "mrp_parser"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_a_file_and_its_heading(page):
    for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / file if file else page
        headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.MULTILINE)
        anchors = [re.sub(r"[^\w -]", "", text).lower().replace(" ", "-") for text in headings]
        assert not anchor or anchor in anchors, f"{file}#{anchor}"


@pytest.mark.parametrize(
    "path",
    [path for path in sorted(ROOT.glob("mrp_parser/**/*.py")) if b">>> " in path.read_bytes()],
    ids=lambda path: path.stem,
)
def test_the_examples_in_docstrings(path):
    module = importlib.import_module(".".join(path.relative_to(ROOT).with_suffix("").parts))
    failed, attempted = doctest.testmod(module, extraglobs=vars(mrp_parser.graphs.graph))
    assert attempted and not failed
