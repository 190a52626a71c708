import bz2
import gzip
import lzma
import os
import pickle
import stat

import pytest

from mrp_parser import formats
from mrp_parser.errors import InputError, MrpParserError
from mrp_parser.graphs.graph import Graph

LINES = '{"id": "a", "input": "Zoë waited."}\n{"id": "b", "input": "Hi"}\n'.encode()
GRAPHS = [Graph("a", "Zoë waited."), Graph("b", "Hi")]


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("clean.mrp", LINES),
        ("UPPER.JSONL", LINES),
        ("bom.json", b"\xef\xbb\xbf" + LINES),
        ("joined.mrp", LINES.replace(b"{", b"\xef\xbb\xbf{")),
        ("crlf.mrp", LINES.replace(b"\n", b"\r\n")),
        ("blank.mrp", b"\n" + LINES.replace(b"\n", b"\n \t\n")),
        ("unended.mrp", LINES.rstrip()),
        ("a.b.MRP.GZ", gzip.compress(LINES, mtime=0)),
        ("a.mrp.bz2", bz2.compress(LINES)),
        ("a.mrp.xz", lzma.compress(LINES)),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_file_reads_the_same_however_it_was_saved(tmp_path, name, data):
    (tmp_path / name).write_bytes(data)
    assert list(formats.read(tmp_path / name)) == GRAPHS


def test_text_keeps_lines_unchanged_and_numbers_them(tmp_path):
    odd = " a\rb\x0cc\x85d\u2028e\t"
    path = tmp_path / "a.txt"
    path.write_bytes(f"\ufeffHi\r\n\r\n  \n{odd}\nend".encode())
    assert list(formats.read(path)) == [Graph("1", "Hi"), Graph("4", odd), Graph("5", "end")]


def test_a_named_format_overrides_the_suffix(tmp_path):
    formats.write(GRAPHS, tmp_path / "a.txt", "mrp")
    assert list(formats.read(tmp_path / "a.txt", "mrp")) == GRAPHS
    with pytest.raises(MrpParserError, match="unknown format 'xml'"):
        list(formats.read(tmp_path / "a.txt", "xml"))


def test_a_bad_record_leaves_the_others_readable(tmp_path):
    path = tmp_path / "a.mrp"
    path.write_bytes(b'\n{"id": "x", "input": "Zo\xeb"}\n' + LINES)
    bad, *good = formats.records(path)
    with pytest.raises(InputError, match=r"a\.mrp:2: graph x: not UTF-8 at column 25"):
        bad.graph()
    assert [record.line for record in good] == [3, 4]
    assert [record.graph() for record in pickle.loads(pickle.dumps(good))] == GRAPHS


@pytest.mark.parametrize(
    ("name", "data", "cause"),
    [
        ("empty.mrp", b"", "is empty"),
        ("blank.txt", b"\xef\xbb\xbf\r\n \n", "is empty"),
        ("a.csv", LINES, "unknown suffix '.csv'"),
        ("a.gz", LINES, "no suffix"),
        ("plain.mrp.gz", LINES, "damaged compressed file"),
        ("cut.mrp.gz", gzip.compress(LINES, mtime=0)[:-5], "damaged compressed file"),
        ("latin.txt", b"Zo\xeb", "not UTF-8"),
        ("wide.txt", "Hi".encode("utf-16-le"), "NUL"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_files(tmp_path, name, data, cause):
    (tmp_path / name).write_bytes(data)
    with pytest.raises(InputError, match=f"{name}.*{cause}"):
        list(formats.read(tmp_path / name))


def test_paths_that_are_not_files(tmp_path):
    with pytest.raises(InputError, match="absent: cannot read: No such file"):
        list(formats.read(tmp_path / "absent"))
    with pytest.raises(InputError, match="is a directory"):
        list(formats.read(tmp_path))
    with pytest.raises(MrpParserError, match="is a directory"):
        formats.write(GRAPHS, tmp_path)
    with pytest.raises(MrpParserError, match="cannot write: No such file"):
        formats.write(GRAPHS, tmp_path / "absent" / "a.mrp")


@pytest.mark.parametrize(("suffix", "module"), [("gz", gzip), ("BZ2", bz2), ("xz", lzma)])
def test_output_is_compressed_by_suffix(tmp_path, suffix, module):
    formats.write(GRAPHS, tmp_path / "a.mrp")
    formats.write(formats.read(tmp_path / "a.mrp"), tmp_path / f"a.mrp.{suffix}")
    data = module.decompress((tmp_path / f"a.mrp.{suffix}").read_bytes())
    assert data == (tmp_path / "a.mrp").read_bytes()


def test_text_cannot_be_written(tmp_path):
    with pytest.raises(MrpParserError, match="text cannot hold graphs"):
        formats.write(GRAPHS, tmp_path / "a.txt")


def test_a_failed_write_changes_nothing(tmp_path):
    old = tmp_path / "old.mrp"
    old.write_bytes(LINES)
    for path in (old, tmp_path / "new.mrp.gz"):
        with pytest.raises(InputError, match="graph c: cannot be written"):
            formats.write([*GRAPHS, Graph("c", "\ud83d")], path)
    assert list(tmp_path.iterdir()) == [old]
    assert old.read_bytes() == LINES


def test_replacing_keeps_links_and_permissions(tmp_path):
    target, link = tmp_path / "target.mrp", tmp_path / "link.mrp"
    target.touch(0o600)
    link.symlink_to(target)
    formats.write(GRAPHS, link)
    assert list(formats.read(target)) == GRAPHS
    assert stat.S_IMODE(target.stat().st_mode) == 0o600


def test_a_named_pipe_is_written_to_and_not_replaced(tmp_path):
    pipe = tmp_path / "pipe.mrp"
    os.mkfifo(pipe)
    with open(os.open(pipe, os.O_RDONLY | os.O_NONBLOCK), "rb") as reader:
        formats.write(GRAPHS, pipe)
        assert len(reader.readlines()) == 2
