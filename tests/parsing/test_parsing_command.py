"""`mrp-parser parse`, and `allennlp predict` where it must do the same."""

import gzip
import json
import os
import pty
import re
import signal
import subprocess
import sys
import termios
from collections import Counter
from pathlib import Path

import pytest

from mrp_parser import formats
from mrp_parser.errors import MrpParserError
from mrp_parser.formats import mrp
from mrp_parser.formats.io.record import Item
from mrp_parser.graphs.validation import problems
from mrp_parser.parsing import loading

HARD = Path(__file__).parents[1] / "hard-sentences.txt"
BAD_LINES = [
    b"Owls hunt.",
    b"caf\xe9",
    b"a " * 5001,
    b'{"id": "x", "input": "Owls',
    b'{"id": "y", "framework": "eds"}',
    b"Mice hide.",
]
BAD_PLACES = ["in:2: graph 2: ", "in:3: graph 3: ", "in:4: graph x: ", "in:5: graph y: "]


def graphs(out):
    return [mrp.parse_line(line, "stdout", 0) for line in out.split("\n")[:-1]]


def sentences(out):
    return [(graph.id, graph.input) for graph in graphs(out)]


def contents(graph):
    """Without the nodes' numbers, which are each format's own."""
    nodes = {node.id: node[1:] for node in graph.nodes}
    edges = [(nodes[edge.source], nodes[edge.target], edge.label) for edge in graph.edges]
    return Counter(nodes.values()), Counter(edges), [nodes[top] for top in graph.tops]


def test_hard_sentences_by_every_route_and_in_every_format(parse, predict, parser, monkeypatch):
    decoder = parser._inventory.decoder
    search, ended = decoder.search, []

    def watched(*arguments):
        ranked = search(*arguments)
        ended.extend(decoder.system.is_final(parse.state) for (parse,) in ranked)
        return ranked

    monkeypatch.setattr(decoder, "search", watched)
    # On the longest line, so small a model would use any budget up.
    monkeypatch.setattr(type(decoder.system), "ALLOWANCE", 1)
    monkeypatch.setattr(type(decoder.system), "RESERVE", 40)
    status, out, err = parse(HARD)
    lines = enumerate(HARD.read_bytes().decode().split("\n"), 1)
    assert (status, err.count("\n")) == (0, 1) and ":15: several sentences" in err
    assert sentences(out) == [(str(number), line) for number, line in lines if line.strip()]
    parsed = graphs(out)
    assert ended == [True] * len(parsed)
    for graph in parsed:
        assert problems(graph) == []
        assert all(
            0 <= a.start <= a.end <= len(graph.input) for n in graph.nodes for a in n.anchors
        )

    assert [parser.parse(graph) for graph in parsed] == parsed  # each alone
    predict(HARD, "read.mrp", "--use-dataset-reader")
    assert Path("read.mrp").read_text() == out

    # The other formats get the same parses, which need not be made again.
    by_line = [Item(graph, str(HARD), int(graph.id)) for graph in parsed]
    monkeypatch.setattr(parser, "parse_batch", lambda *_: by_line)
    for name in "out.penman", "out.eds", "out.eds.json":
        status, _, err = parse(HARD, "-o", name)
        refused = re.findall(r"txt:(\d+): graph \1: cannot be written", err)
        held = [graph for graph in parsed if graph.id not in refused]
        assert status == bool(refused) and held
        for graph, read in zip(held, formats.read(name), strict=True):
            text = None if name == "out.eds" else graph.input
            assert (read.id, read.input, contents(read)) == (graph.id, text, contents(graph))


def test_text_arguments_are_lines(parse):
    status, out, _ = parse("--text", " Owls hunt. \n\nHi", "--text", '{"input": "x"}')
    assert (status, sentences(out)) == (
        0,
        [("1", " Owls hunt. "), ("3", "Hi"), ("4", '{"input": "x"}')],
    )


@pytest.mark.parametrize(
    ("name", "content", "expected"),
    [
        (
            "a.txt",
            "Hi\n\nOwls\u2028hunt\x85mice\r.\n",
            [("1", "Hi"), ("3", "Owls\u2028hunt\x85mice\r.")],
        ),
        ("a.mrp", '{"input": "Hi"}\n\n{"id": 7, "input": "No."}\n', [("1", "Hi"), ("7", "No.")]),
        ("a", '{Sic} owls\n{"id": "b", "input": "Hi"}\n', [("1", "{Sic} owls"), ("b", "Hi")]),
        ("a.conll", "1\tHi" + "\t_" * 8 + "\n", [("1", "Hi")]),
        ("a.conllu", "# sent_id = s\n1\tHi" + "\t_" * 8 + "\n", [("s", "Hi")]),
    ],
)
def test_files_as_people_save_them(parse, name, content, expected):
    Path(name).write_bytes(content.encode())
    status, out, err = clean = parse(name)
    assert (status, sentences(out), err) == (0, expected, "")
    for other, data in [
        (name.upper(), "\ufeff" + content.replace("\n", "\r\n") + "\r\n \r\n"),
        (name, content.removesuffix("\n")),
    ]:
        Path(other).write_bytes(data.encode())
        assert parse(other) == clean
    Path(f"{name}.gz").write_bytes(gzip.compress(content.encode()))
    assert parse(f"{name}.gz") == clean


def test_the_encoding_and_the_columns_can_be_named(parse):
    Path("a.csv").write_text("key;review\n7;Zoë sang.\n", encoding="cp1252")
    options = "--from csv --encoding cp1252 --text-column review --id-column key"
    status, out, err = parse("a.csv", *options.split())
    assert (status, sentences(out), err) == (0, [("7", "Zoë sang.")], "")


def test_stdin_takes_a_named_format(parse, fixtures, monkeypatch):
    with open(fixtures / "ud/dev.conllu") as stdin:
        monkeypatch.setattr(sys, "stdin", stdin)
        _, out, _ = parse("--from", "conllu")
    assert sentences(out) == [(g.id, g.input) for g in formats.read(fixtures / "ud/dev.conllu")]


def test_ids_do_not_repeat_across_files(parse):
    Path("a.txt").write_text("Hi")
    Path("empty.txt").touch()
    Path("b.mrp").write_text('{"input": "No."}\n{"id": 2, "input": "Hi"}')
    row = "1\tHi" + "\t_" * 8
    Path("c.conllu").write_text(f"{row}\n\n# sent_id = 9\n{row}")
    Path("d.amr").write_text("# ::snt Hi\n(h / hi)")
    status, out, _ = parse("a.txt", "empty.txt", "b.mrp", "c.conllu", "d.amr")
    ids = ["a.txt:1", "b.mrp:1", "2", "c.conllu:1", "9", "d.amr:1"]
    assert (status, [graph.id for graph in graphs(out)]) == (0, ids)


def test_a_damaged_file_among_several_is_one_bad_item(parse):
    Path("a.txt.gz").write_bytes(b"not gzip")
    Path("b.txt").write_text("Hi")
    status, out, err = parse("a.txt.gz", "b.txt")
    assert (status, sentences(out)) == (1, [("b.txt:1", "Hi")])
    assert err.startswith("a.txt.gz:1: damaged compressed file") and "1 bad item" in err


@pytest.mark.parametrize(
    ("content", "format"),
    [
        ("\n# sent_id = 1\n", "conllu"),
        ("# newdoc\n", "conllu"),
        ("1\tHi" + "\t_" * 8, "conllu"),
        ("#SDP 2015\n", "sdp"),
        ("# ::id 1\n", "penman"),
    ],
)
def test_graphs_without_a_suffix_are_not_taken_for_prose(parse, content, format):
    Path("in").write_text(content)
    status, out, err = parse("in")
    assert (status, out) == (1, "") and f"pass --from {format}" in err
    Path("in").write_text("Hi\n" + content)
    assert parse("in")[0] == 0


def test_a_format_of_another_framework_is_refused_before_parsing(
    parse, predict, parser, monkeypatch
):
    monkeypatch.setattr(type(parser), "parse_sentences", lambda *_: pytest.fail("it parsed"))
    Path("a.txt").write_text("Hi\nNo.")
    status, _, err = parse("a.txt", "-o", "out.conllu")
    assert (status, err.count("\n")) == (1, 1) and "and UCCA, not eds" in err
    with pytest.raises(MrpParserError, match="and UCCA, not eds"):
        predict("a.txt", "out.conllu")


def test_prose_is_split_unless_it_has_tokens(parse):
    Path("a").write_text('Owls\nhunt. Mice hide.\n{"id": "d", "input": "Mia sang. Ito left."}')
    assert sentences(parse("a", "--split-sentences")[1]) == [
        ("1.1", "Owls hunt."),
        ("2.1", "Mice hide."),
        ("d.1", "Mia sang."),
        ("d.2", "Ito left."),
    ]
    Path("a.conllu").write_text("1\tSing." + "\t_" * 8 + "\n2\tLeave." + "\t_" * 8)
    assert sentences(parse("a.conllu", "--split-sentences")[1]) == [("1", "Sing. Leave.")]


def test_confidences_reach_the_output(parse, predict):
    Path("a.txt").write_text("Owls hunt mice.")
    _, out, _ = parse("a.txt", "--confidence")
    line = json.loads(out)
    assert len(line["confidence"]["nodes"]) == len(line["nodes"]) > 0
    predict("a.txt", "a.mrp", "--predictor-args", '{"confidence": true}')
    assert Path("a.mrp").read_text() == out


def test_bad_items_are_named_and_the_rest_is_parsed(parse):
    Path("in").write_bytes(b"\n".join(BAD_LINES))
    status, out, err = parse("in", "-o", "out.mrp")
    assert (status, out, [graph.id for graph in formats.read("out.mrp")]) == (1, "", ["1", "6"])
    *named, count = err.splitlines()
    assert [line[:15] for line in named] == BAD_PLACES and "4 bad items" in count


@pytest.mark.parametrize("options", [[], ["--use-dataset-reader"]], ids=["lines", "reader"])
def test_allennlp_predict_goes_on_after_bad_items_too(predict, caplog, options):
    lines = [b'{"input": "Hi"}', b"{", b'{"input": "%s"}' % BAD_LINES[2], b'{"input": "No."}']
    Path("in.mrp").write_bytes(b"\n".join(lines))
    with pytest.raises(MrpParserError, match="left out: 2"):
        predict("in.mrp", "out.mrp", *options)
    assert [graph.id for graph in formats.read("out.mrp")] == ["1", "4"]
    named = [record.message for record in caplog.records if record.levelname == "ERROR"]
    assert named[0].startswith("in.mrp:2: ") and named[1].startswith("in.mrp:3: graph 3: ")


def test_a_graph_that_the_format_cannot_hold_is_named_by_its_input(parse, predict, caplog):
    Path("in.mrp").write_text('{"id": "a b", "input": "Hi"}\n{"id": "c", "input": "Hi"}')
    message = "in.mrp:1: graph a b: cannot be written: "
    status, _, err = parse("in.mrp", "-o", "a.eds")
    assert status == 1 and err.startswith(message) and "no place for the text" in err
    with pytest.raises(MrpParserError, match="left out: 1"):
        predict("in.mrp", "b.eds")
    assert message in caplog.text and "no place for the text" in caplog.text
    assert [[graph.id for graph in formats.read(n)] for n in ("a.eds", "b.eds")] == [["c"]] * 2


def test_graphs_are_drawn(parse):
    assert parse("--text", "Hi", "--to", "dot")[1].startswith("digraph")
    assert parse("--text", "Hi\nNo.", "--to", "svg", "-o", "pictures/") == (0, "", "")
    assert sorted(os.listdir("pictures")) == ["1.svg", "2.svg"]


@pytest.mark.parametrize(
    ("name", "data", "message"),
    [
        ("in.txt.gz", gzip.compress(b"Hi\n" * 5)[:-9], "damaged compressed file"),
        ("in.txt", b"\n \n", "gave no graph"),
        ("in.mrp", b"Owls hunt.", "gave no graph"),
    ],
    ids=["truncated", "blank", "all bad"],
)
def test_a_failure_leaves_the_earlier_output(parse, name, data, message):
    Path(name).write_bytes(data)
    Path("out.mrp").write_text("earlier")
    status, _, err = parse(name, "-o", "out.mrp", "--batch-size", 1)
    assert (status, Path("out.mrp").read_text()) == (1, "earlier") and message in err
    assert sorted(os.listdir()) == [name, "out.mrp"]


@pytest.mark.parametrize(("sent", "status"), [(signal.SIGINT, 130), (signal.SIGTERM, 143)])
def test_a_signal_leaves_the_earlier_output(parse, parser, monkeypatch, sent, status):
    parse_batch = parser.parse_batch

    def until_signalled(batch, *options):
        if batch[0].line == 2:
            signal.raise_signal(sent)
        return parse_batch(batch, *options)

    monkeypatch.setattr(parser, "parse_batch", until_signalled)
    Path("out.mrp").write_text("earlier")
    assert parse("--text", "Hi\nNo.", "-o", "out.mrp", "--batch-size", 1)[0] == status
    assert (os.listdir(), Path("out.mrp").read_text()) == (["out.mrp"], "earlier")


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        ("a.mrp --model m --encoder .", 2, "only a shipped model takes an encoder"),
        ("a.mrp --model none", 1, "none: there is no such model archive"),
        ("a.mrp none.txt --model m", 1, "none.txt: cannot read"),
        ("a.mrp --model m -o ./a.mrp", 1, "is also an input"),
        ("a.mrp --model m -o m --to mrp", 1, "is also an input"),
        ("a.mrp --encoder . -o m --to mrp", 1, "is a part of the input"),
        ("a.mrp --model m -o none/b.mrp", 1, "cannot write"),
        ("a.mrp --model m -o b.txt", 2, "text cannot hold graphs"),
        ("a.mrp --model m -o . --to mrp", 1, "is a directory"),
        (". --model m", 1, "is a directory"),
        ("a.mrp --model m -o b.out", 2, "unknown suffix"),
        ("a.mrp --model m --to conllu --confidence", 2, "no place for confidences"),
        ("a.mrp --model m --text Hi", 2, "one or the other"),
        ("a.mrp --model m --device tpu", 2, "no device 'tpu'"),
        ("a.mrp --model m --precision fp8", 2, "--precision"),
        ("a.mrp --model m --batch-size 0", 2, "--batch-size"),
        ("a.mrp --model m --beam 51", 2, "beam must be from 1 to 50"),
        ("a.mrp --model m --n-best 51", 2, "--n-best must be from 1 to 50"),
        ("a.mrp --model m --threads -1", 2, "--threads"),
        ("a.mrp --model m --workers 2 --scheduler x", 2, "not allowed with"),
    ],
)
def test_wrong_options_are_refused_before_the_model_loads(
    parse, monkeypatch, arguments, status, message
):
    monkeypatch.setattr(loading, "load", lambda _: pytest.fail("the model was loaded"))
    Path("a.mrp").write_text('{"input": "Hi"}')
    Path("m").touch()
    found, out, err = parse(*arguments.split(), model=None)
    assert (found, out, len(err.splitlines())) == (status, "", 1) and message in err


def test_a_sentence_in_the_place_of_a_file_is_pointed_to_its_option(parse):
    status, _, err = parse("Owls hunt mice.")
    assert status == 1 and "pass --text" in err


def test_a_terminal_gets_a_progress_bar(parse, monkeypatch):
    Path("a.txt").write_text("Hi\n\nNo.\n")
    screen, terminal = pty.openpty()
    termios.tcsetwinsize(terminal, (24, 80))
    with open(screen, "rb", buffering=0) as shown, open(terminal, "w") as stderr:
        with monkeypatch.context() as patch:
            patch.setattr(sys, "stderr", stderr)
            status, out, _ = parse("a.txt")
        print("end", file=stderr, flush=True)
        seen = b""
        while b"end" not in seen:
            seen += shown.read(4096)
    assert (status, len(graphs(out))) == (0, 2) and b" 2/2 " in seen


def test_a_coprocess_gets_each_answer_at_once_and_no_chatter(small_archive):
    Path(".allennlp_plugins").write_text("planted")
    Path("planted.py").write_text("raise SystemExit(9)")
    command = [Path(sys.executable).with_name("mrp-parser"), "parse", "--model", small_archive]
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen(command, text=True, bufsize=1, **pipes) as process:
        for line, expected in ("Owls hunt.", "1"), ('\n{"input": "Hi"}', "3"):
            print(line, file=process.stdin)
            assert json.loads(process.stdout.readline())["id"] == expected
        process.send_signal(signal.SIGINT)
        assert process.wait() == 130
        assert (process.stdout.read(), process.stderr.read()) == ("", "mrp-parser: interrupted\n")


def test_runners_up_follow_their_sentence_and_bad_items_keep_their_place(parse):
    Path("a.mrp").write_text('{"id": "a", "input": "Owls hunt."}\n{\n{"id": "b", "input": "Hi"}')
    status, out, err = parse("a.mrp", "--n-best", 2, "--beam", 3)
    assert [json.loads(line)["id"] for line in out.splitlines()] == ["a", "a#2", "b", "b#2"]
    assert status == 1 and "a.mrp:2" in err
