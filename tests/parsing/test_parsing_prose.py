from itertools import count, islice

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mrp_parser.errors import InputError
from mrp_parser.formats import Record, text
from mrp_parser.parsing import prose, reading


def split(lines):
    records = (Record("a.txt", n, line, text.parse_line) for n, line in enumerate(lines, 1))
    return reading.sentences(records, split=True)


@pytest.mark.parametrize("chunk", [1, 30, 20_000])
def test_a_sentence_is_named_by_the_line_where_it_starts(monkeypatch, chunk):
    monkeypatch.setattr(prose, "_CHUNK", chunk)
    lines = ["Owls", "", "Zoë 🙂 sang. Dr. Ito", "  clapped twice. Owls hunt.", "Mice hide. No?"]
    assert [(item.line, item.graph.id, item.graph.input) for item in split(lines)] == [
        (1, "1.1", "Owls"),
        (3, "3.1", "Zoë 🙂 sang."),
        (3, "3.2", "Dr. Ito clapped twice."),
        (4, "4.1", "Owls hunt."),
        (5, "5.1", "Mice hide."),
        (5, "5.2", "No?"),
    ]


@given(st.lists(st.text('Aa.?!"() \t\r\u2028é🙂。1', max_size=30), max_size=6))
def test_no_text_is_lost_and_no_id_repeats(lines):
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
