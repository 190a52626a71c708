import json
import re
from itertools import count, islice, pairwise
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import mrp_parser
from mrp_parser.errors import InputError
from mrp_parser.formats import Record, text
from mrp_parser.parsing import markdown, prose, reading
from mrp_parser.parsing.items import WORDS


def split(lines):
    def records():
        offset = 0
        for number, line in enumerate(lines, 1):
            yield Record("a.txt", number, line, text.parse_line, offset=offset)
            offset += len(line) + 1

    return reading.sentences(records(), split=True)


def texts(document):
    return [item.graph.input for item in prose.of_text(document)]


def at_its_offset(graph, document):
    found = document[graph.metadata["offset"] :][: len(graph.input)]
    return re.sub("[\r\n]", " ", found) == graph.input


@pytest.fixture(scope="module")
def default():
    return mrp_parser.load()


@pytest.mark.parametrize("chunk", [1, 30, 20_000])
def test_a_sentence_is_named_by_the_line_where_it_starts(monkeypatch, chunk):
    monkeypatch.setattr(markdown, "CHUNK", chunk)
    lines = ["Owls", "", "Zoë 🙂 sang. Dr. Ito", "  clapped twice. Owls hunt.", "Mice hide. No?"]
    assert [(item.line, item.graph.id, item.graph.input) for item in split(lines)] == [
        (1, "1.1", "Owls"),
        (3, "3.1", "Zoë 🙂 sang."),
        (3, "3.2", "Dr. Ito   clapped twice."),
        (4, "4.1", "Owls hunt."),
        (5, "5.1", "Mice hide."),
        (5, "5.2", "No?"),
    ]


@given(st.lists(st.text('AB.?!"() \t\r\u2028é🙂。', max_size=30), max_size=6))
def test_no_text_is_lost_and_no_id_repeats(lines):
    lines = [line and "So" + line for line in lines]  # which is no marker, rule or code
    graphs = [item.graph for item in split(lines)]
    assert "".join("".join(g.input for g in graphs).split()) == "".join("".join(lines).split())
    assert len({graph.id for graph in graphs}) == len(graphs)


def test_an_endless_paragraph_streams():
    found = islice(split("Owls hunt mice." for _ in count()), 3000)
    assert [item.graph.id for item in found] == [f"{n}.1" for n in range(1, 3001)]


def test_an_endless_sentence_is_refused():
    error = next(split("and so on" for _ in count()))
    assert str(error).startswith("a.txt:1: graph 1.1: the sentence has over 50,000 characters")


def test_a_line_may_be_longer_than_a_sentence():
    assert [item.graph.input for item in split(["Owls hunt. " * 5000])] == ["Owls hunt."] * 5000


def test_a_bad_line_ends_a_paragraph():
    first, error, last = split(["Owls hunt", "caf\udce9", "mice."])
    assert (first.graph.input, last.graph.input) == ("Owls hunt", "mice.")
    assert isinstance(error, InputError) and error.line == 2


@pytest.mark.parametrize("space", "\xa0\x85\u2009\u202f\u3000")
def test_a_wide_space_after_a_capital_stays_in_its_sentence(space):
    texts = [item.graph.input for item in split([f"Owls hunt. Take vitamin C{space}."])]
    assert texts == ["Owls hunt.", f"Take vitamin C{space}."]


LETTER = """Subject: Contract renewal
From: anna@acme.com

Hi Tom,

The board approved the deal on Jan. 5. Legal has not
signed   it yet. See https://acme.com/a.b?x=1 for details.

To do:
- Bob reviews the draft
- Carol signs the contract

# Installation
Run the script.

1. Alice books the room
2. Bob orders lunch

alice: did you push the fix
bob: no i forgot

Best,
Anna
"""
LAYOUTS = [
    (
        LETTER,
        "Subject: Contract renewal/From: anna@acme.com/Hi Tom,/"
        "The board approved the deal on Jan. 5./Legal has not signed   it yet./"
        "See https:||acme.com|a.b?x=1 for details./To do:/Bob reviews the draft/"
        "Carol signs the contract/Installation/Run the script./Alice books the room/"
        "Bob orders lunch/alice: did you push the fix/bob: no i forgot/Best,/Anna",
    ),
    ("It closed in May. Nora said no. Ben left.", "It closed in May./Nora said no./Ben left."),
    ("Call me. i left Acme Corp. The end.", "Call me./i left Acme Corp./The end."),
    (
        "Acme Corp. Ltd. is no. 5, says Dr. Ito.",
        "Acme Corp. Ltd. is no. 5, says Dr. Ito.",
    ),
    ("Run\n```sh\nls\n\n# all\nls -a\n```\nDone", "Run/Done"),
    ("- ```\n  ls\n\n  ```\n\n  Owls\n\n    - hunt\n\nMice", "Owls/hunt/Mice"),
    ("> ```\n> ls\n> ```\n\nOwls", "Owls"),
    ("Run:\n     ```\n     ls\n     ```\nDone", "Run:/Done"),
    ("Owls\n\n```\n\nMice", "Owls/Mice"),
    ("> ```\n> Owls\n\nMice\n```\nls\n```", "Owls/Mice"),
    ("```\nOwls\n\n```sh\nls\n```\nMice", "Owls/Mice"),
    ("```\nOwls```\n\nMice\n```\nls\n```", "Owls```/Mice"),
    ("Action items:\n\n\tBob will send the report", "Action items:/Bob will send the report"),
    ("Terms\n\n    (a) Kim shall pay $5,000;\n    (b) Lee", "Terms/Kim shall pay $5,000;/Lee"),
    ("Hi\n\n    Email bob@acme.com or +1-555-0100.", "Hi/Email bob@acme.com or +1-555-0100."),
    ("Owls\n\n~~~\n\nMice\n\n~~~\n\nVoles", "Owls/Mice/Voles"),
    ("1999. Kim left.", "1999./Kim left."),
    ("a|b\n-|-\nc|d|e", "a/b/c/d/e"),
    ("- [x] Pay the bill\n- [ ] Call Kim\n\n• [X] Go\n☐ Run", "Pay the bill/Call Kim/Go/Run"),
    ("[1] Kim signed.\n[2] Lee left.\n\n[^a]: Pat ran.", "Kim signed./Lee left./Pat ran."),
    ("Owls\n\n<!-- Lee stole the money. -->\n\nMice", "Owls/Mice"),
    ("Owls\n<!-- Lee\n\n- stole it.\n--> Mice", "Owls/Mice"),
    ("Owls hunt. <!-- Lee stole it. --> Mice hide.", "Owls hunt./Mice hide."),
    ("Kim signed.[^1]\n\n[^1]: Lee left.", "Kim signed.[^1]/Lee left."),
    ("~~Kim signed.~~ Lee left.", "~~Kim signed.~~/Lee left."),
    ("    Owls hunt\nmice.\n\n\tMice hide.", "Owls hunt mice./Mice hide."),
    ("Owls\n~~~~\nThey hunt.\n\nMice\n====\n## Voles ##", "Owls/They hunt./Mice/Voles"),
    (
        "Birds\n• owls\n• hawks that\n  dive\na) one\n(b) two",
        "Birds/owls/hawks that   dive/one/two",
    ),
    (
        "We left (see page\n12) for one\nreason: cash.",
        "We left (see page 12) for one reason: cash.",
    ),
    ("Dear Dr. Ito,\nOwls, like bats,\nHunt.", "Dear Dr. Ito,/Owls, like bats, Hunt."),
    ("It was in\n1999. We left.", "It was in 1999./We left."),
    ("Log\n[10:32] al: hi\n<bo> yo\n**Cy Ito:** no", "Log/[10:32] al: hi/<bo> yo/**Cy Ito:** no"),
    ("To: Kim\nOwls hunt\n\nNote: mice\nhide", "To: Kim/Owls hunt/Note: mice hide"),
    ("| Owls | Mice |\n|--|--|\n| a\\|b | a |", "Owls/Mice/a\\|b/a"),
    ("> Owls\n> hunt. *Mice hide.* [Go](a.Go.b)", "Owls > hunt./*Mice hide.*/[Go](a.Go.b)"),
]


@pytest.mark.parametrize(("document", "expected"), LAYOUTS)
def test_the_parts_of_a_document_stand_apart(document, expected):
    assert "/".join(own.replace("/", "|") for own in texts(document)) == expected
    assert [own.split() for own in texts(document.replace("\n", "\r\n"))] == [
        own.split() for own in texts(document)
    ]


def test_deep_nesting_loses_no_text():
    found = " ".join(texts(">" * 200 + " Owls\n\n" + "- " * 200 + "hunt\n- Mice"))
    assert re.findall(r"\w+", found) == ["Owls", "hunt", "Mice"]


@pytest.mark.parametrize(
    "document", [LETTER, "- ```\n  a\n  b\n  ```\n  c\n- d\n  e", "a|b\n-|-\nc|d\ne|f\ng|h"]
)
def test_a_long_block_is_read_in_chunks_with_the_same_result(document, monkeypatch):
    whole = texts(document)
    monkeypatch.setattr(markdown, "CHUNK", 5)
    assert texts(document) == whole


def test_only_known_markdown_has_indented_code_and_tilde_fences(default):
    document = "Owls\n\n    ls\n\n~~~\ncd\n~~~\n\n- ```\n  rm\n  ```\n\n    Voles\n\n```\n\nMice\n"
    plain, known = ["Owls", "ls", "cd", "Voles", "Mice"], ["Owls", "Voles", "Mice"]
    for name, expected in ("a.txt", plain), ("a.MD", known):
        Path(name).write_text(document)
        found = reading.sentences(reading.records(name), split=True)
        assert [item.graph.input for item in found] == expected
        graphs = default.parse_document(document, markdown=expected is known)
        assert [graph.input for graph in graphs] == expected


def test_an_unclosed_comment_hides_nothing():
    found = " ".join(texts("<!-- Owls\n\nMice\n\n<!-- Lee\nstole it -->\n<!-- Voles"))
    assert re.findall(r"\w+", found) == ["Owls", "Mice", "Voles"]


def test_a_row_that_is_all_markup_gets_a_graph():
    Path("a.csv").write_text("id,text\n1,```\n2,---\n3,Lee left.\n")
    found = reading.sentences(reading.records("a.csv"), split=True)
    assert [(item.graph.id, item.graph.input) for item in found] == [
        ("1.1", "```"),
        ("2.1", "---"),
        ("3.1", "Lee left."),
    ]


LAYOUT = ["Owl", "Owl.", "\n", "\n\n", " ", "\t", "    ", "- ", "# ", "> ", "~~~", "|", "\n-|-\n"]


@settings(max_examples=300)
@given(st.lists(st.sampled_from(LAYOUT), max_size=30), st.integers(0, 30))
def test_plain_text_loses_no_word(parts, place):
    document = "".join([*parts[:place], "\n```\n", *parts[place:]])
    assert "".join(texts(document)).count("Owl") == document.count("Owl")


def test_json_in_a_code_block_is_code():
    Path("a").write_text('Owls\n```\n{"text": "no"}\n```\nMice\n{"text": "Go. Run."}\n')
    found = reading.sentences(reading.records("a"), split=True)
    assert [(item.graph.id, item.graph.input, item.graph.metadata) for item in found] == [
        ("1.1", "Owls", {"offset": 0}),
        ("5.1", "Mice", {"offset": 28}),
        ("6.1", "Go.", {"offset": 0}),
        ("6.2", "Run.", {"offset": 4}),
    ]


PARTS = [
    *(
        "Owls hunt mice.",
        "Zoe\u0308 sang",
        "👩\u200d👩\u200d👧",
        "🙂",
        "é",
        "no.",
        "1",
        "\u2028",
        "\xa0",
    ),
    *("\n", "\n\n", "\r\n", "\r\n", "\r\n\r\n", "\r", " ", " ", "\t", "    ", "\ufeff"),
    *(
        "- ",
        "1. ",
        "# ",
        "> ",
        "• ",
        "al: ",
        "```",
        "`",
        "**",
        "_",
        "[",
        "![",
        "](u)",
        "\\",
        "&amp;",
    ),
    *("|", "\n-|-\n", "\n---\n", "~", "~~", "<!--", "-->", "[x] ", "[^1]"),
]
documents = st.lists(st.sampled_from(PARTS), max_size=40).map("".join)


@settings(max_examples=300)
@given(documents, st.sampled_from([3, 20_000]))
def test_every_offset_points_at_its_text(document, chunk):
    Path("a.md").write_bytes(document.encode("utf-8-sig"))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(markdown, "CHUNK", chunk)
        found = (
            list(prose.of_text(document)),
            list(reading.sentences(reading.records("a.md"), True)),
        )
    for graphs in ([item.graph for item in items] for items in found):
        assert all(at_its_offset(graph, document) for graph in graphs)
        assert len({graph.id for graph in graphs}) == len(graphs)
        for graph, after in pairwise(graphs):
            assert graph.metadata["offset"] + len(graph.input) <= after.metadata["offset"]
        for graph in graphs:
            words = graph.metadata.get(WORDS, graph.input)
            assert all(shown in (" ", own) for shown, own in zip(words, graph.input, strict=True))


@settings(max_examples=15)
@given(documents)
def test_parsed_graphs_keep_their_offsets(default, document):
    graphs = default.parse_document("Zoe\u0308 🙂 sang.\r\n\r\n" + document)
    assert graphs and all(graph.metadata.keys() == {"offset"} for graph in graphs)
    assert all(at_its_offset(graph, "Zoe\u0308 🙂 sang.\r\n\r\n" + document) for graph in graphs)


def test_markup_stays_in_the_text_and_out_of_the_graph(default):
    (graph,) = default.parse_document("> **Kim** read the\n> [guide](http://a.b/c).")
    assert graph.input == "**Kim** read the > [guide](http://a.b/c)."
    assert [n.label for n in graph.nodes] == [
        node.label for node in default.parse("Kim read the guide.").nodes
    ]
    named = next(node for node in graph.nodes if node.label == "named")
    assert graph.input[slice(*named.anchors[0])] == "Kim"


def test_a_bad_sentence_of_a_document_stops_no_other(default):
    errors = []
    graphs = default.parse_document(
        "Owls hunt.\n\nA \ud800 b.\n\nMice hide.", on_error=errors.append
    )
    assert [graph.id for graph in graphs] == ["1.1", "5.1"]
    assert [error.graph_id for error in errors] == ["3.1"]


def test_a_list_of_tokens_is_a_sentence(default):
    graph = default.parse(["Kim", "does", "n't", "sing", "."])
    assert graph.input == "Kim does n't sing ."
    assert [n.label for n in graph.nodes] == [
        node.label for node in default.parse("Kim doesn't sing.").nodes
    ]
    with pytest.raises(TypeError, match="a token of sentence 1 is of type int"):
        default.parse(["Kim", 1])


def test_the_command_writes_the_offsets_of_the_file(parse):
    Path("a.txt").write_bytes((document := "🙂 " + LETTER.replace("\n", "\r\n")).encode())
    status, out, err = parse("a.txt", "--split-sentences", model=None)
    assert (status, err) == (0, "")
    found = [(graph["offset"], graph["input"]) for graph in map(json.loads, out.splitlines())]
    assert found == [(i.graph.metadata["offset"], i.graph.input) for i in prose.of_text(document)]


def test_paragraphs_on_lines_get_one_hint(parse):
    Path("a.txt").write_text("Dr. Ito left.\n" + "Owls hunt mice. The mice hide.\n" * 2)
    status, out, err = parse("a.txt", "a.txt", model=None)
    assert (status, out.count("\n"), err.count("\n")) == (0, 6, 1)
    assert "a.txt:2: " in err and "--split-sentences" in err
