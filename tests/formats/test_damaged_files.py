"""What holds of every format: files as people save them, damaged ones, and the limits."""

import gzip
import pickle
import subprocess
import sys
from contextlib import suppress

import pytest
from format_samples import FILES, make_profile, mrs
from hypothesis import given, settings
from hypothesis import strategies as st

from mrp_parser import formats
from mrp_parser.errors import InputError
from mrp_parser.formats.io import files
from mrp_parser.graphs import validation

SAVED = {
    "bom": lambda text: "\ufeff" + text,
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "blank lines": lambda text: "\n \n" + text.replace("\n\n", "\n\t\n\n\n") + "\n\n",
    "no last line feed": str.rstrip,
}
PIECES = [*"()[]{}<>\"'\\/:~#@|,.-_ \t\n\r\0a0é\udcff\u2028", "::", "null", "-1", "9" * 5000, ""]
DAMAGE = st.lists(
    st.tuples(st.integers(0, 9999), st.sampled_from([0, 1, 1, 3, 20]), st.sampled_from(PIECES)),
    min_size=1,
    max_size=3,
)


@pytest.mark.parametrize("suffix", FILES)
def test_a_file_reads_the_same_however_it_was_saved(load, suffix):
    clean = load(suffix, FILES[suffix])
    assert clean[0].id == "a" and clean[0].nodes
    assert load(suffix.upper(), FILES[suffix]) == clean
    for name, save in SAVED.items():
        assert load(suffix, save(FILES[suffix])) == clean, name
    if suffix != ".xml":
        assert load(suffix, SAVED["bom"](FILES[suffix]) * 2) == clean * 2  # joined with `cat`


def test_a_profile_reads_the_same_however_its_tables_were_saved(tmp_path):
    folder = make_profile(tmp_path / "p", {1: ("Owls hunt", mrs())})
    clean = list(formats.read(folder))
    for name, save in SAVED.items():
        for table in "item", "parse", "result":
            (folder / table).write_text(save((folder / table).read_text()))
        assert list(formats.read(folder)) == clean, name


def damaged(text, damage):
    for place, length, piece in damage:
        at = place % len(text)
        text = text[:at] + piece + text[at + length :]
    return text.encode("utf-8", "surrogateescape")


def survivors(path):
    """The good graphs, each of which every format must take or refuse. Errors must say where."""
    graphs = []
    for record in formats.records(path):
        try:
            graphs.append(pickle.loads(pickle.dumps(record)).graph())
        except InputError as error:
            assert error.path and error.line and len(error.cause) < 300
            continue
        assert not list(validation.structural_problems(graphs[-1]))
        for format in *formats.WRITABLE, *formats.FRAMED, "profile":
            with suppress(InputError):
                formats.encode(graphs[-1], format, "out")
    return graphs


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("damaged")


@pytest.mark.parametrize("suffix", FILES)
@settings(max_examples=100)
@given(damage=DAMAGE)
def test_damage_gives_an_error_or_a_graph_and_spares_what_follows(load, folder, suffix, damage):
    intact = "" if suffix == ".xml" else "\n\n" + FILES[suffix]
    (folder / f"in{suffix}").write_bytes(damaged(FILES[suffix], damage) + intact.encode())
    graphs = survivors(folder / f"in{suffix}")
    if intact:
        assert graphs[-1] == load(suffix, intact)[-1]


@settings(max_examples=100)
@given(st.sampled_from(["relations", "item", "parse", "result", "result", "result"]), DAMAGE)
def test_a_damaged_profile_gives_an_error_or_graphs(folder, table, damage):
    profile = make_profile(folder / "p", dict.fromkeys((1, 2), ("Owls hunt in the dark.", mrs())))
    (profile / table).write_bytes(damaged((profile / table).read_text(), damage))
    try:
        survivors(profile)
    except InputError as error:
        assert error.path.startswith(str(profile))


NESTED = [
    (".mrp", '{"id": "x", "input": ' + "[" * 100_000),
    (".eds.json", '{"nodes": ' + '{"a": ' * 100_000),
    (".eds.json", '{"nodes": ' + "[" * 100_000 + "]" * 100_000 + "}"),
    (".amr", "(a / b :r " * 100_000),
    (".amr", "".join(f"(a{i} / b :r\n" for i in range(401)) + "1" + ")" * 401),
    (".xml", "<a>" * 100_000),
]


@pytest.mark.parametrize(("suffix", "item"), NESTED, ids=range(len(NESTED)))
def test_deep_nesting_is_one_bad_record(load, tmp_path, suffix, item):
    rest = "" if suffix == ".xml" else FILES[suffix]
    (tmp_path / f"in{suffix}").write_text(f"{item}\n{rest}")
    bad, *good = formats.records(tmp_path / f"in{suffix}")
    with pytest.raises(InputError, match=":1: .*nested"):
        bad.graph()
    assert [record.graph() for record in good] == (load(suffix, rest) if rest else [])


@pytest.mark.parametrize("limit", [("MAX_SIZE", 1000), ("MAX_LINES", 200)])
@pytest.mark.parametrize("suffix", [".amr", ".conllu", ".eds", ".sdp"])
def test_an_item_of_too_many_lines_is_one_bad_record(load, tmp_path, monkeypatch, suffix, limit):
    monkeypatch.setattr(files, *limit)
    (tmp_path / f"in{suffix}").write_text(":r 1\n" * 5000 + "\n" + FILES[suffix])
    bad, *good = formats.records(tmp_path / f"in{suffix}")
    with pytest.raises(InputError, match=":1: .*longer than the limit"):
        bad.graph()
    assert len(bad.text) < 1100
    assert [record.graph() for record in good] == load(suffix, FILES[suffix])


def test_the_limit_counts_a_line_without_its_end(load, monkeypatch):
    monkeypatch.setattr(files, "MAX_SIZE", 10)
    assert [graph.input for graph in load(".txt", "é" * 10 + "\r\nb")] == ["é" * 10, "b"]
    for line in "a" * 11, " " * 50 + "a":
        with pytest.raises(InputError, match=":1: .*longer than the limit"):
            load(".txt", line + "\n")


UNDER_A_CAP = """
import resource, sys
from mrp_parser import formats
from mrp_parser.errors import InputError
with open("/proc/self/statm") as sizes:
    cap = int(sizes.read().split()[0]) * resource.getpagesize() + 95 * 10**6
resource.setrlimit(resource.RLIMIT_AS, (cap, cap))
for path in sys.argv[1:]:
    bad = [isinstance(record.outcome(), InputError) for record in formats.records(path)]
    print(bad.count(False), bad.count(True))
"""


@pytest.mark.skipif(sys.platform != "linux", reason="the cap is set from /proc")
def test_a_100_mb_line_or_deep_nesting_is_one_bad_record_in_95_mb(tmp_path):
    line = gzip.compress(b"x" * 10**6) * 100
    texts = FILES | {".txt": "Hi\nHo\n"}
    for suffix, text in texts.items():
        around = gzip.compress(f"\n\n{text}\n".encode())
        (tmp_path / f"in{suffix}.gz").write_bytes(around + line + around)
    with open(tmp_path / "plain.mrp", "wb") as plain:
        plain.seek(10**8)
        plain.write(f"\n{FILES['.mrp']}".encode())
    paths = [*(f"in{suffix}.gz" for suffix in texts), "plain.mrp"]
    for number, (suffix, item) in enumerate(NESTED):
        paths.append(f"{number}{suffix}")
        (tmp_path / paths[-1]).write_text(item)
    command = [sys.executable, "-c", UNDER_A_CAP, *paths]
    result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    expected = ["0 1" if suffix == ".xml" else "4 1" for suffix in texts]
    assert result.stdout.splitlines() == [*expected, "2 1", *["0 1"] * len(NESTED)], result.stderr
