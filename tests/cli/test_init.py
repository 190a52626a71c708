"""`mrp-parser init`. tests/test_install.py runs the command that it prints."""

import shlex
from pathlib import Path

import pytest

from mrp_parser.cli import main


@pytest.fixture
def init(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)

    def run(*arguments, status=0):
        assert main(["init", *arguments]) == status
        return capsys.readouterr()

    return run


def test_it_offers_every_config_with_its_data(init, configs, fixtures):
    printed = init("--config", "dm", "--", "-a b").out
    for source in *configs.iterdir(), *filter(Path.is_file, fixtures.rglob("*")):
        assert ("-a b" / source.relative_to(configs.parent)).read_bytes() == source.read_bytes()
    assert all(f"  {path.stem} " in printed for path in configs.glob("*.jsonnet"))
    command = shlex.split(printed.splitlines()[-1])
    assert command[1:] == ["train", "./-a b/training_config/dm.jsonnet", "-s", "./-a b/runs/dm"]


def test_it_overwrites_nothing(init):
    init()
    edited, deleted, link = (Path(f"training_config/{n}.jsonnet") for n in ("dm", "psd", "ud_swap"))
    edited.write_text("mine")
    deleted.unlink()
    link.unlink()
    link.symlink_to("elsewhere")
    Path("runs/eds_stack_lstm").mkdir(parents=True)
    printed = init().out
    assert (edited.read_text(), deleted.exists(), link.exists()) == ("mine", True, False)
    assert "Copied 1 file " in printed and printed.endswith("-s runs/eds_stack_lstm_2\n")


def test_a_file_in_the_way_is_named(init):
    Path("taken").write_text("mine")
    assert "taken/fixtures: cannot create" in init("taken", status=1).err
