import json
import os
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest

import mrp_parser
from mrp_parser import formats
from mrp_parser.cli import main
from mrp_parser.formats import mrp
from mrp_parser.graphs.graph import Anchor, Edge, Graph, Node

OWLS = Graph(
    "owls",
    "Owls hunt.",
    "eds",
    nodes=(
        Node(0, "udef_q", (Anchor(0, 4),)),
        Node(1, "_owl_n_1", (Anchor(0, 4),)),
        Node(2, "_hunt_v_1", (Anchor(5, 10),)),
    ),
    edges=(Edge(0, 1, "BV"), Edge(2, 1, "ARG1")),
    tops=(2,),
)


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    formats.write([OWLS], "gold.mrp")
    formats.write([replace(OWLS, edges=OWLS.edges[:1])], "system.mrp")


@pytest.fixture
def run(capsys):
    def call(command):
        try:
            status = main(command.split())
        except SystemExit as exit:
            status = exit.code
        return status, *capsys.readouterr()

    return call


def process(command, python_options=(), **options):
    return subprocess.run(
        [sys.executable, *python_options, "-m", "mrp_parser.cli", *command.split()],
        env=os.environ | {"PYTHONPATH": str(Path(mrp_parser.__file__).parents[1])},
        text=True,
        **{"stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | options,
    )


def test_score_prints_a_table(run):
    status, out, err = run("score gold.mrp system.mrp")
    rows = [line.split() for line in out.splitlines()]
    assert (status, err) == (0, "")
    assert ["edges", "2", "1", "1", "100.00", "50.00", "66.67", "0.00"] in rows
    assert ["attributes", "0", "0", "0", "-", "-", "-", "-"] in rows
    assert ["labels", "3", "3", "3", *["100.00"] * 4] in rows
    assert rows[-1] == ["all", "9", "8", "8", "100.00", "88.89", "94.12", "0.00"]


def test_score_gives_the_share_of_whole_graphs(run):
    formats.write([replace(OWLS, id=number) for number in "1234"], "gold.mrp")
    formats.write([replace(OWLS, id="1"), replace(OWLS, id="2", tops=())], "system.mrp")
    header, *rows = map(str.split, run("score gold.mrp system.mrp")[1].splitlines())
    whole = {row[0]: row[-1] for row in rows}
    assert (header[-1], whole["tops"], whole["edges"], whole["all"]) == (
        "whole",
        "25.00",
        "50.00",
        "25.00",
    )
    assert json.loads(run("score gold.mrp system.mrp --json")[1])["whole"] == 0.25


@pytest.mark.parametrize(("metric", "kind"), [("mrp", "edges"), ("edm", "arguments")])
def test_score_prints_json(run, metric, kind):
    _, out, _ = run(f"score gold.mrp system.mrp --json --metric {metric}")
    expected = {"g": 2, "s": 1, "c": 1, "p": 1, "r": 0.5, "f": 2 / 3}
    assert json.loads(out)[kind] == pytest.approx(expected)


def test_score_reports_unpaired_graphs_and_succeeds(run):
    formats.write([OWLS, replace(OWLS, id="mice")], "gold.mrp")
    formats.write([replace(OWLS, id=name) for name in ("bats", "bats", "mice")], "system.mrp")
    status, out, err = run("score gold.mrp system.mrp --json")
    missing, surplus, repeated = err.splitlines()
    assert (status, json.loads(out)["all"]["f"]) == (0, 2 / 3)
    assert "1 graph missing" in missing and missing.endswith("owls")
    assert "1 graph surplus" in surplus and surplus.endswith("bats")
    assert "1 graph repeated" in repeated and repeated.endswith("bats")


def test_oracle_rebuilds_the_graphs(run):
    assert run("oracle gold.mrp --system eds -o out.mrp.gz") == (0, "", "")
    _, out, err = run("score gold.mrp out.mrp.gz --json")
    assert (json.loads(out)["all"]["f"], err) == (1, "")


def test_oracle_prints_a_derivation(run, fixtures):
    Path("dev.conllu").symlink_to(fixtures / "ud/dev.conllu")
    status, out, _ = run("oracle dev.conllu --system arc_eager --trace -o out.conllu")
    title, *table = out.split("\n\n")[0].splitlines()
    rows = [[cell.strip() for cell in row.split("|")] for row in table]
    assert (status, title) == (0, "# dev-01: The cat opened a box.")
    assert rows[:4] == [
        ["action", "stack", "list", "buffer", "new edge"],
        ["", "ROOT", "", "The cat opened a box …", ""],
        ["SHIFT", "ROOT The", "", "cat opened a box .", ""],
        ["LEFT-ARC(det)", "ROOT", "", "cat opened a box .", "cat -det-> The"],
    ]
    assert run("validate out.conllu") == (0, "3 graphs, 0 invalid\n", "")
    assert run("score dev.conllu out.conllu --metric las")[1].split("\n")[2].split() == [
        *("labeled", "16", "16", "16"),
        *["100.00"] * 4,
    ]


def test_a_trace_names_created_nodes(run):
    assert "udef_q#0 -BV-> _n#1" in run("oracle gold.mrp --trace")[1]


def test_options_override_suffixes(run):
    Path("gold.mrp").rename("gold.txt")
    assert run("oracle gold.txt --from mrp -o out.data --to mrp") == (0, "", "")
    assert run("validate out.data --from mrp") == (0, "1 graph, 0 invalid\n", "")


def test_oracle_goes_on_past_graphs_that_it_cannot_read_rebuild_or_write(run):
    graphs = [replace(OWLS, id="mute", input=None), replace(OWLS, id="a b"), OWLS]
    Path("gold.mrp").write_text("{\n" + "".join(map(mrp.encode, graphs)))
    status, _, err = run("oracle gold.mrp -o out.eds")
    broken, mute, spaced, loss, count = err.splitlines()
    assert (status, [graph.id for graph in formats.read("out.eds")]) == (1, ["owls"])
    assert broken.startswith("gold.mrp:1: ") and mute.startswith("gold.mrp:2: graph mute: ")
    assert spaced.startswith("gold.mrp:3: graph a b: cannot be written")
    assert "no place for the text" in loss and "3 bad items" in count


def test_oracle_keeps_the_old_output_if_it_has_nothing_to_write(run):
    Path("junk.mrp").write_text("{")
    Path("other.mrp").write_text('{"id": "bats", "framework": "alignment", "nodes": []}')
    before = Path("system.mrp").read_bytes()
    for arguments, message in [
        ("junk.mrp", "gave no graph"),
        ("gold.mrp --to conllu", "can hold none"),
        ("gold.mrp --alignments other.mrp", "other.mrp: no graph has any of its ids"),
    ]:
        status, _, err = run(f"oracle {arguments} -o system.mrp")
        assert (status, Path("system.mrp").read_bytes()) == (1, before) and message in err


@pytest.mark.parametrize("command", ["oracle gold.mrp", "convert gold.mrp --framework EDS"])
def test_the_default_output_is_mrp_on_stdout(run, command):
    status, out, err = run(command)
    assert (status, len(json.loads(out)["nodes"]), err) == (0, 3, "")


def test_from_is_for_the_files_whose_names_do_not_tell(run, monkeypatch):
    formats.write([OWLS], "out.txt", "penman")
    formats.write([OWLS], "disguised.mrp", "penman")
    with open("out.txt") as stdin:
        monkeypatch.setattr(sys, "stdin", stdin)
        for names in "gold.mrp -", "out.txt gold.mrp", "disguised.mrp disguised.mrp":
            status, out, _ = run(f"score {names} --from penman --json")
            assert (status, json.loads(out)["all"]["f"]) == (0, 1)


@pytest.mark.parametrize("command", ["score", "report -o page.html"])
def test_files_that_cannot_be_compared_get_no_figures(run, command):
    Path("junk.mrp").write_text("{")
    formats.write([replace(OWLS, framework="ptg")], "ptg.mrp")
    for names, message in [
        ("junk.mrp gold.mrp", "junk.mrp: has no good graphs"),
        ("gold.mrp junk.mrp", "junk.mrp: has no good graphs"),
        ("gold.mrp ptg.mrp", "no framework in common: gold has eds, and the system ptg"),
    ]:
        status, out, err = run(f"{command} {names}")
        assert (status, out, Path("page.html").exists()) == (1, "", False) and message in err


def test_validate_wants_an_id_once_in_each_framework(run):
    formats.write([OWLS, replace(OWLS, framework="ptg"), OWLS], "twice.mrp")
    problem = "twice.mrp:3: graph owls: the id is already taken, at twice.mrp:1\n"
    assert run("validate twice.mrp") == (1, "3 graphs, 1 invalid\n", problem)


def test_validate_reports_every_bad_line(run):
    lines = [
        "{broken\n",
        mrp.encode(OWLS),
        mrp.encode(replace(OWLS, id="two\nlines", tops=(9,))),
        mrp.encode(replace(OWLS, id="bare", nodes=(Node(2),), edges=())),
        mrp.encode(replace(OWLS, id="late")).replace('"time"', '"date"'),
    ]
    Path("bad.mrp").write_text("".join(lines))
    status, out, err = run("validate bad.mrp")
    assert (status, out) == (1, "5 graphs, 4 invalid\n")
    assert [line.split(":")[1] for line in err.splitlines()] == ["1", "3", "4", "4", "5"]
    assert "bad.mrp:3: graph two\\nlines: top 9 is not a node\n" in err


@pytest.mark.parametrize(
    ("command", "status", "message"),
    [
        ("", 2, "required: COMMAND"),
        ("score gold.mrp system.mrp --metric bleu", 2, "invalid choice: 'bleu'"),
        ("oracle gold.mrp --system none -o out.mrp", 2, "invalid choice: 'none'"),
        ("score gold.mrp absent.mrp", 1, "absent.mrp: cannot read"),
        ("score gold.mrp words.txt", 1, "words.txt: plain text holds no graphs"),
        ("oracle gold.mrp --trace -o -", 2, "-o must name a file"),
        ("score - -", 2, "only one"),
        ("score gold.mrp gold.mrp --seed -1", 2, "--seed"),
        ("report gold.mrp gold.mrp -o page.html --pictures -1", 2, "--pictures"),
        ("report gold.mrp gold.mrp -o system.mrp", 2, "the suffix means mrp"),
        ("convert gold.mrp -o new.xml", 2, "ucca is only read"),
        ("validate .", 1, "is a directory"),
        ("oracle gold.mrp -o ./gold.mrp", 1, "is also an input"),
        ("oracle gold.mrp -o link.mrp", 1, "is also an input"),
        ("oracle gold.mrp -o absent/out.mrp", 1, "absent/out.mrp: cannot write"),
        ("oracle gold.mrp -o out.csv", 2, "out.csv: unknown suffix"),
    ],
)
def test_errors_are_one_line(run, command, status, message):
    Path("words.txt").write_text("Owls hunt.\n")
    Path("link.mrp").symlink_to("gold.mrp")
    found, out, err = run(command)
    assert (found, out, err.count("\n")) == (status, "", 1)
    assert message in err


def test_version(run):
    assert run("--version") == (0, f"mrp-parser {mrp_parser.__version__}\n", "")


def test_the_real_command_works_in_a_pipeline_without_torch():
    rebuilt = process("oracle - -o -", input=Path("gold.mrp").read_text())
    scored = process("score gold.mrp - --json", ["-X", "importtime"], input=rebuilt.stdout)
    assert json.loads(scored.stdout)["all"]["f"] == 1
    imported = {line.split("|")[-1].strip() for line in scored.stderr.splitlines()}
    assert "argparse" in imported
    assert not imported & {"torch", "allennlp", "transformers"}


@pytest.mark.parametrize("command", ["oracle gold.mrp -o -", "validate gold.mrp"])
def test_a_closed_pipe_gives_one_line(command):
    reader, writer = os.pipe()
    os.close(reader)
    result = process(command, stdout=writer)
    os.close(writer)
    assert result.returncode == 141
    assert result.stderr == "mrp-parser: cannot write the output: Broken pipe\n"


@pytest.mark.parametrize(
    "command",
    ["score system.mrp gold.mrp", "validate gold.mrp", "oracle gold.mrp --trace -o a.mrp"],
)
def test_stdout_is_not_appended_to_an_input(run, command):
    stdout = os.dup(1)
    with open("gold.mrp", "a") as gold:
        os.dup2(gold.fileno(), 1)
    try:
        result = run(command)
    finally:
        os.dup2(stdout, 1)
        os.close(stdout)
    assert result == (1, "", "mrp-parser: stdout: is also an input; choose another output\n")


@pytest.mark.parametrize(
    ("stream", "command", "status", "message"),
    [
        ("stdout", "validate gold.mrp", 1, "cannot write the output"),
        ("stdout", "convert gold.mrp -o a.mrp", 0, ""),
        ("stdin", "validate -", 1, "-: cannot read"),
        ("stderr", "validate absent.mrp", 1, ""),
    ],
)
def test_a_closed_stream_fails_only_if_it_is_used(
    run, monkeypatch, stream, command, status, message
):
    with monkeypatch.context() as patch:
        patch.setattr(sys, stream, None)  # as Python leaves it after `>&-`
        found, out, err = run(command)
        getattr(sys, stream).close()
    assert (found, out, err.count("\n")) == (status, "", bool(message)) and message in err


def test_the_official_invalid_sample_is_invalid(run, mrp_data):
    Path("invalid.mrp").symlink_to(mrp_data.resolve() / "samples/eds/invalid.mrp")
    assert run("validate invalid.mrp")[:2] == (1, "2 graphs, 2 invalid\n")
