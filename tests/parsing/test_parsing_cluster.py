import os
import shutil
import sys
from itertools import count
from pathlib import Path

import psutil
import pytest
from distributed import Client, LocalCluster

from mrp_parser.graphs.graph import Graph
from mrp_parser.graphs.meaning import View
from mrp_parser.parsing import cluster, items, shards
from mrp_parser.parsing.settings import Settings

LINES = [f"Owl {number}" for number in range(1, 17)]
LINES[4], LINES[9] = "", "a " * 5001
OPTIONS = "in.txt", "--batch-size", 2


@pytest.fixture(autouse=True)
def corpus(folder):
    Path("in.txt").write_text("\n".join(LINES))


@pytest.fixture(scope="module")
def scheduler():
    """The address of a cluster whose worker is in this process."""
    options = {"host": "127.0.0.1", "protocol": "tcp://", "dashboard_address": "127.0.0.1:0"}
    options |= {"scheduler_kwargs": {"dashboard": False}, "memory_limit": 0}
    with LocalCluster(n_workers=1, threads_per_worker=2, processes=False, **options) as running:
        yield running.scheduler_address


@pytest.fixture
def submitted(monkeypatch):
    """The batches that were sent to a cluster."""
    batches, submit = [], Client.submit

    def watched(client, work, **options):
        batches.append(work.args[1])
        return submit(client, work, **options)

    monkeypatch.setattr(Client, "submit", watched)
    return batches


def after_shard(monkeypatch, number, action):
    write, written = shards.write, count(1)

    def watched(*arguments):
        write(*arguments)
        if next(written) == number:
            action()

    monkeypatch.setattr(shards, "write", watched)


def interrupt():
    raise KeyboardInterrupt


def listening():
    own = [psutil.Process(), *psutil.Process().children(recursive=True)]
    found = ((process, socket) for process in own for socket in process.net_connections())
    return {(process, socket.laddr) for process, socket in found if socket.status == "LISTEN"}


def test_a_local_cluster_stays_on_loopback_and_survives_a_killed_worker(parse, monkeypatch):
    status, out, err = parse(*OPTIONS)
    assert status == 1 and err.startswith("in.txt:10: graph 10: ")
    before, sockets = listening(), set()

    def kill():
        sockets.update(listening() - before)
        (worker,) = {process for process, _ in sockets} - {psutil.Process()}
        worker.kill()

    after_shard(monkeypatch, 2, kill)
    assert parse(*OPTIONS, "--workers", 1, "-o", "out.mrp") == (status, "", err)
    assert Path("out.mrp").read_text() == out
    assert {address.ip for _, address in sockets} == {"127.0.0.1"}
    assert listening() <= before and sorted(os.listdir()) == ["in.txt", "out.mrp"]


def test_a_running_cluster_parses_to_stdout(parse, scheduler):
    assert parse(*OPTIONS, "--scheduler", scheduler) == parse(*OPTIONS)
    assert os.listdir() == ["in.txt"]


@pytest.mark.parametrize(
    ("change", "reused"), [("shard", 2), ("line", 2), ("option", 0), ("model", 0)]
)
def test_a_rerun_reuses_only_its_own_shards(
    parse, small_archive, scheduler, submitted, monkeypatch, change, reused
):
    shutil.copy(small_archive, "model.tar.gz")
    Path("out.mrp").write_text("earlier")
    where = "--scheduler", scheduler, "-o", "out.mrp"
    after_shard(monkeypatch, 3, interrupt)
    assert parse(*OPTIONS, *where, model="model.tar.gz")[0] == 130
    assert (Path("out.mrp").read_text(), len(os.listdir("out.mrp.shards"))) == ("earlier", 3)

    options = [*OPTIONS, *["--confidence"] * (change == "option")]
    if change == "shard":
        next(Path("out.mrp.shards").iterdir()).write_text("[[")
    elif change == "line":
        Path("in.txt").write_text("\n".join(["Mice hide.", *LINES[1:]]))
    elif change == "model":
        with open("model.tar.gz", "ab") as archive:
            archive.write(b"\0")
    submitted.clear()
    status, _, err = parse(*options, *where, model="model.tar.gz")
    assert (status, Path("out.mrp").read_text(), err) == parse(*options)
    assert len(submitted) == 8 - reused and not os.path.exists("out.mrp.shards")


def test_few_batches_are_read_ahead(small_archive, scheduler, submitted):
    job = cluster.Job.of(Settings(str(small_archive)), False, None, "mrp", View())
    endless = ([items.admit(Graph(str(number), "Hi"))] for number in count())
    with cluster.connect(None, scheduler) as client:
        parsed = cluster.parse(client, job, endless, None)
        assert [next(parsed)[0].graph.id for _ in range(5)] == list("01234")
    assert len(submitted) == 7


def test_a_worker_refuses_another_model_at_the_same_path(parse, scheduler, monkeypatch):
    digests = map(str, count())
    monkeypatch.setattr(cluster, "_digest", lambda _: next(digests))
    status, out, err = parse(*OPTIONS, "--scheduler", scheduler)
    assert (status, out) == (1, "") and "a worker finds another model" in err


def test_a_wrong_address_is_named(parse):
    status, _, err = parse(*OPTIONS, "--scheduler", "owl://127.0.0.1:1")
    assert status == 1 and "cannot reach the scheduler owl://" in err


def test_without_dask_the_extra_is_named(parse, monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    status, _, err = parse(*OPTIONS, "--workers", 2)
    assert status == 1 and "extra [dask]" in err
