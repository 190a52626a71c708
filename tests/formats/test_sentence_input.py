"""What `parse` takes for sentences, and what it refuses by name. None of it needs a model."""

import gzip
import os
import shutil
import sys
from pathlib import Path

import pytest
from format_samples import FILES as GRAPHS
from format_samples import mrs

from mrp_parser.errors import InputError, MrpParserError, UsageError
from mrp_parser.formats.columns import Columns
from mrp_parser.formats.io import files
from mrp_parser.formats.io.bad_items import BadItems
from mrp_parser.parsing import reading

FILES = Path(__file__).parent / "files"
OWLS, SHOP, KIM = "Owls hunt mice.", "The shop opened.", "Kim sold books."
TWO = [("101", OWLS), ("102", KIM)]


def read(path, format=None, *, split=False, encoding=None, **columns):
    """The ids with their texts, and the messages."""
    messages = []
    records = reading.records(str(path), format, reading.Options(encoding, Columns(**columns)))
    graphs = BadItems(messages.append, pytest.fail).graphs(reading.sentences(records, split))
    return [(graph.id, graph.input) for graph in graphs], messages


@pytest.fixture
def saved(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def save(name, content):
        Path(name).parent.mkdir(exist_ok=True)
        Path(name).write_bytes(content.encode() if isinstance(content, str) else content)
        return name

    return save


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("id-text.csv", [("101", OWLS), ("102", "Kim, my friend, sold books.")]),
        ("id-text.tsv", TWO),
        ("array.json", [("1", OWLS), ("2", KIM)]),
        ("array-no-suffix", [("1", OWLS), ("2", KIM)]),
        ("text-key.jsonl", [("0", OWLS), ("1", KIM)]),
        ("mac-cr.txt", [("1", OWLS), ("2", SHOP), ("3", KIM)]),
        ("mac-cr.conllu", [("1", "Kim doesn't sing.")]),
        ("skeleton", [("skeleton-1", "Owls hunt."), ("skeleton-2", "Mice hide.")]),
    ],
)
def test_a_file_is_read_as_what_it_is(name, expected):
    assert read(FILES / name) == (expected, [])


@pytest.mark.parametrize("name", ["id-text.csv", "id-text.tsv", "array.json", "text-key.jsonl"])
def test_the_content_tells_where_the_suffix_does_not(saved, monkeypatch, name):
    data, expected = (FILES / name).read_bytes(), read(FILES / name)
    assert read(saved("a.txt", data)) == read(saved("a", data)) == expected
    assert read(saved(f"{name}.gz".upper(), gzip.compress(data))) == expected
    reader, writer = os.pipe()
    os.write(writer, data)
    os.close(writer)
    with open(reader) as stdin:
        monkeypatch.setattr(sys, "stdin", stdin)
        assert read("-") == expected
    assert [text for _, text in read("a.txt", "text")[0]] == data.decode().splitlines()


def test_the_official_sample_gives_ids_and_texts(mrp_data):
    lines = (mrp_data / "samples/wsj.txt").read_text(encoding="utf-8").splitlines()
    assert read(mrp_data / "samples/wsj.txt") == ([tuple(n.split("\t")) for n in lines], [])


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.txt", f"101\t{OWLS}\n102\t{KIM}"),
        ("a.csv", f"101,{OWLS}\n102,{KIM}"),
        ("a.txt", f"101;{OWLS}\n102;{KIM}"),
        ("a.txt", f'"101"\t"{OWLS}"\n"102"\t"{KIM}"'),
        ("a.tsv", f"id,text\n101,{OWLS}\n102,{KIM}"),
        ("a.csv", f"sep=;\nID;Text\n101;{OWLS}\n;\n\n102;{KIM}"),
        ("a.csv", f'Owls, 2024\n\n id , Sentence \n101, {OWLS} \n102, "{KIM}"'),
        ("a.csv", f",text,label,sent_id,\n0,{OWLS},1,101,\n1,{KIM},0,102,,"),
        ("a.csv", f"id,text\r\r\n101,{OWLS}\r\r\n\ufeffid,text\n102,{KIM}"),
        ("a.csv", f"id\ttext\n101\t{OWLS}\n102\t{KIM}".encode("utf-16")),
        ("a.tsv", f'"id"\t"text"\n"101"\t"{OWLS}"\n"102"\t"{KIM}"'),
        ("a.json", f'{{\n "id": 101,\n "Text": "{OWLS}"\n}}\n{{"id": 102, "sentence": "{KIM}"}}'),
    ],
)
def test_tables_as_people_save_them(saved, name, content):
    assert read(saved(name, content)) == (TWO, [])


@pytest.mark.parametrize(
    ("name", "content", "texts"),
    [
        ("a.csv", 'text\n"Say ""hi"",\nKim."\nA 5" disk', ['Say "hi",\nKim.', 'A 5" disk']),
        ("a.tsv", 'id\ttext\n1\t"Say ""hi"",\nKim."', ['Say "hi",\nKim.']),
        (
            "a.tsv",
            'id\ttext\n1\t"Go.\n2\tNow."\n3\t"No," I said',
            ['"Go.', 'Now."', '"No," I said'],
        ),
        ("a.txt", '1\t"Say ""hi""."', ['Say "hi".']),
        ("a.txt", '1\t"Go."\n2\tInput', ['"Go."', "Input"]),
        ("a.json", '["Owls hunt.", "A \\"[{\\" sign"]', ["Owls hunt.", 'A "[{" sign']),
    ],
)
def test_quotes_that_belong_to_the_text_stay(saved, name, content, texts):
    found, messages = read(saved(name, content))
    assert ([text for _, text in found], messages) == (texts, [])


@pytest.mark.parametrize(
    "content",
    [
        "Text, please.",
        "text\nOwls hunt.",
        "It costs 10 euros\tper day.",
        "1\tIntroduction\nOwls hunt.",
        "\tOwls hunt.\n\tMice hide.",
        "[1] Owls hunt.",
        "1.\tOwls hunt.\n2.\tMice hide.",
        "•\tOwls\n•\tMice",
        "1,000 owls hunt.\n2,000 mice hide.",
        "1,000 owls hunt.\n2,000 mice hide.\n3,000 bats fly.",
        "Well,I left.\nYes,he did.",
        "Hi,Tom\nOwls hunt.\nYes, they do.",
        '["Hi"] is a list.',
        "(a / b) is a ratio.",
        "<b>Owls</b> hunt.",
        "# Owls\nThey hunt.",
        'Owls hunt.\n{"input": "Hi"}',
    ],
)
def test_prose_stays_prose(saved, content):
    assert read(saved("a.txt", content)) == (
        [(str(number), line) for number, line in enumerate(content.split("\n"), 1)],
        [],
    )


@pytest.mark.parametrize(
    ("name", "content", "columns"),
    [
        ("a.csv", f"key,Review\n101,{OWLS}\n102,{KIM}", {"text": "review", "id": "key"}),
        ("a.txt", f"key,Review\n101,{OWLS}\n102,{KIM}", {"text": "review", "id": "key"}),
        ("a", f'my key;"review"\n101;{OWLS}\n102;{KIM}', {"text": "review", "id": "my key"}),
        ("a.csv", f"id,text,input\n101,{OWLS},x\n102,{KIM},y", {"text": "text"}),
        ("a.txt", f"x\t{OWLS}\t101\ny\t{KIM}\t102", {"text": "2", "id": "3"}),
        (
            "a.jsonl",
            f'{{"n": 101, "body": "{OWLS}"}}\n{{"n": 102, "body": "{KIM}"}}',
            {"text": "body", "id": "n"},
        ),
    ],
)
def test_unclear_columns_give_one_message_that_names_the_option(saved, name, content, columns):
    try:
        found, messages = read(saved(name, content))
    except InputError as error:
        found, messages = [], [str(error)]
    assert (found, len(messages)) == ([], 1)
    assert messages[0].startswith(f"{name}:1: which of") and "--text-column" in messages[0]
    assert read(name, **columns) == (TWO, [])


@pytest.mark.parametrize(
    ("content", "columns", "cause"),
    [
        (f"1,{OWLS}\n1,{KIM}", {}, "--text-column"),  # labels, and not ids
        (f"review\n{OWLS}", {}, "which of 'review' is the text"),
        (f"id,text\n1,{OWLS}", {"text": "body"}, "which of 'id', 'text' is the text"),
        (f"id,text\n1,{OWLS}", {"text": "3"}, "which of '1', '2' is the text"),
        (f"id,text\n1,{OWLS}", {"id": "key"}, "'key' is not among 'id', 'text'"),
    ],
)
def test_no_column_is_guessed(saved, content, columns, cause):
    with pytest.raises(InputError, match=f"a.csv:1: .*{cause}"):
        read(saved("a.csv", content), **columns)


@pytest.mark.parametrize("header", ["name,review\n", "Pat,It rained.\n"])
def test_a_table_without_ids_is_no_prose(saved, header):
    with pytest.raises(InputError, match="a.txt:1: which of .*--text-column, or pass --from text"):
        read(saved("a.txt", f"{header}Kim,The food was good.\nLee,It was not."))


def test_a_title_does_not_make_prose_of_a_table(saved):
    found, (message,) = read(saved("a.txt", f"Owls\n101\t{OWLS}\n102\t{KIM}"))
    assert found == TWO and message.startswith("a.txt:1: a row needs 2 cells")


def test_a_bad_row_spoils_no_other(saved):
    content = f'id,text\n7,Kim, my friend\n8,"Go\n101,{OWLS}\n9\n102,"{KIM}"'
    found, messages = read(saved("a.csv", content))
    assert found == TWO
    assert [message[:24] for message in messages] == [
        "a.csv:2: a row needs 2 c",
        "a.csv:3: the row's quote",
        "a.csv:5: a row needs 2 c",
    ]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a", "\n<!DOCTYPE html>\n<p>Hi</p>", "looks like HTML"),
        ("a.txt", "<p>Hi</p>", "looks like HTML"),
        ("a.html", "Hi<br>", "looks like HTML"),
        ("a.txt", '<?xml version="1.0"?>', "looks like XML"),
        ("a.pdf", "%PDF-1.7\n", "looks like PDF"),
        ("a.rtf", r"{\rtf1\ansi Hi}", "looks like RTF"),
        ("a.csv", b"PK\3\4\x14\0", "Word, Excel or ZIP"),
        ("a.txt", gzip.compress(b"Hi", mtime=0), r"end its name in \.gz"),
        ("a.txt", "# AMR release\n\n# ::id 1\n(h / hi)", "--from penman"),
        ("a.txt", "(h / hunt-01\n :ARG0 (o / owl))", "--from penman"),
        ("a.txt", GRAPHS[".eds"], "--from eds"),
        ("a.txt", mrs(), "--from mrs"),
        ("a.txt", "dmrs 1 {\n}", "--from dmrs"),
        ("a.tsv", GRAPHS[".conllu"], "--from conllu"),
        ("a", (FILES / "semeval2014.sdp").read_text(), "--from sdp"),
    ],
    ids=lambda value: value[:20] if isinstance(value, str) else "",
)
def test_what_is_not_sentences_is_refused_by_name(saved, name, content, cause):
    with pytest.raises(InputError, match=cause):
        read(saved(name, content))


def test_a_folder_gives_its_text_files_and_keeps_them_apart(saved, caplog):
    saved("d/b.TXT.gz", gzip.compress(b"mice hide."))
    saved("d/a.txt", "Owls hunt")
    saved("d/c.png", b"\x89PNG")
    saved("d/.DS_Store", b"\0")
    assert read("d") == ([("d/a.txt:1", "Owls hunt"), ("d/b.TXT.gz:1", "mice hide.")], [])
    assert "leaves out 1 of its entries, such as 'c.png'" in caplog.text
    assert [text for _, text in read("d", split=True)[0]] == ["Owls hunt", "mice hide."]
    assert next(reading.one_of_several("d", None)).graph().id == "d/a.txt:1"
    shutil.rmtree("d")
    with pytest.raises(InputError, match="no .txt files"):
        read(Path(saved("d/c.png", b"")).parent)


def test_stdout_may_not_be_a_file_of_the_folder_that_is_read(saved):
    kept = os.dup(1)
    try:
        with open(saved("d/out.txt", ""), "wb") as redirected:
            os.dup2(redirected.fileno(), 1)
        with pytest.raises(MrpParserError, match="stdout: is also an input"):
            files.refuse_overwriting("-", "d")
    finally:
        os.dup2(kept, 1)
        os.close(kept)


def test_a_byte_order_mark_names_the_encoding(saved):
    text = (FILES / "utf16.txt").read_text(encoding="utf-16")
    clean = read(saved("a.txt", text))
    assert clean[0][0] == ("1", OWLS)
    assert read(FILES / "utf16.txt") == read(FILES / "utf16.txt", encoding="cp1252") == clean
    assert read(saved("b.txt", f"\ufeff{text}".encode("utf-16-be"))) == clean
    with pytest.raises(InputError, match="cut.txt: not text in the encoding utf-16"):
        read(saved("cut.txt", text.encode("utf-16")[:-1]))


def test_another_encoding_gives_one_message_that_names_the_option(saved):
    found, messages = read(saved("a.txt", (FILES / "cp1252.txt").read_bytes() * 3))
    assert (len(found), len(messages)) == (6, 1)
    assert messages[0].startswith("a.txt:2: graph 2: not UTF-8") and "--encoding" in messages[0]
    assert read(FILES / "cp1252.txt", encoding="cp1252")[0][1] == ("2", "The café didn’t open.")


@pytest.mark.parametrize("name", ["klingon", "hex", "rot13", ""])
def test_an_unknown_encoding_is_refused(saved, name):
    with pytest.raises(UsageError, match=f"unknown encoding '{name}'"):
        read(saved("a.txt", OWLS), encoding=name)


@pytest.mark.parametrize(
    "name", ["utf-16-le", "utf_16_be", "utf-32-le", "utf-8-sig", "latin-1", "mac_roman", "cp437"]
)
def test_an_encoding_may_have_its_name_in_python(saved, name):
    assert read(saved("a.txt", "A café.".encode(name)), encoding=name) == ([("1", "A café.")], [])


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_a_chunk_may_end_anywhere(saved, monkeypatch, encoding, end):
    lines = ["A", "", *["Zoë 🙂 waited."] * 20]
    monkeypatch.setattr(files, "_CHUNK", 11)
    found, _ = read(saved("a.txt", end.join(lines).encode(encoding)))
    assert found == [(str(number), line) for number, line in enumerate(lines, 1) if line]
