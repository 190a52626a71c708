import os
import shutil
import subprocess
import sys
from contextlib import ExitStack
from itertools import count
from pathlib import Path

import dask
import psutil
import pytest
from distributed import LocalCluster, Security, Worker
from distributed.utils import LoopRunner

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
    batches, seal = [], cluster._sealed
    monkeypatch.setattr(cluster, "_sealed", lambda *given: batches.append(given[1]) or seal(*given))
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


# A scheduler, and perhaps a worker, in a process that cannot import the package.
WITHOUT_PACKAGE = """
import sys
sys.modules["mrp_parser"] = None
from distributed import LocalCluster
with LocalCluster(
    n_workers=int(sys.argv[1]), processes=False, host="127.0.0.1", protocol="tcp://",
    dashboard_address="127.0.0.1:0", scheduler_kwargs={"dashboard": False}, memory_limit=0,
) as cluster:
    print(cluster.scheduler_address, flush=True)
    sys.stdin.read()
"""


@pytest.fixture
def bare_cluster():
    def start(workers):
        command = [sys.executable, "-c", WITHOUT_PACKAGE, str(workers)]
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
        process = stack.enter_context(subprocess.Popen(command, text=True, **pipes))
        return process.stdout.readline().strip()

    with ExitStack() as stack:
        yield start


def test_a_scheduler_needs_no_package(parse, bare_cluster):
    address = bare_cluster(workers=0)
    options = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "memory_limit": 0}
    loop = LoopRunner()
    loop.start()

    async def start():
        return await Worker(address, nthreads=1, **options)

    worker = loop.run_sync(start)
    try:
        assert parse(*OPTIONS, "--scheduler", address) == parse(*OPTIONS)
    finally:
        loop.run_sync(worker.close)
        loop.stop()


def test_a_worker_without_the_package_gets_one_message(parse, bare_cluster):
    status, out, err = parse(*OPTIONS, "--scheduler", bare_cluster(workers=1))
    assert (status, out, err.count("\n")) == (1, "", 1)
    assert "a worker cannot parse: No module named 'mrp_parser" in err


def test_tls_needs_its_settings_and_then_works(parse):
    options = {"host": "127.0.0.1", "protocol": "tls://", "dashboard_address": "127.0.0.1:0"}
    options |= {"scheduler_kwargs": {"dashboard": False}, "memory_limit": 0, "security": True}
    with LocalCluster(n_workers=1, processes=False, **options) as running:

        def outcome(settings):
            with dask.config.set({f"distributed.comm.tls.{k}": v for k, v in settings.items()}):
                return parse(*OPTIONS, "--scheduler", running.scheduler_address)

        Path("cert").write_text(running.security.tls_client_cert)
        Path("key").write_text(running.security.tls_client_key)
        Path("other").write_text(Security.temporary().tls_client_cert)
        right = {"ca-file": "cert", "client.cert": "cert", "client.key": "key"}
        assert outcome(right) == parse(*OPTIONS)
        for settings, cause in [
            ({}, "needs Dask's TLS settings"),
            ({"ca-file": "cert"}, "needs Dask's TLS settings"),
            (right | {"client.key": "absent"}, "No such file"),
            (right | {"ca-file": "other"}, "cannot reach the scheduler"),
        ]:
            status, out, err = outcome(settings)
            assert (status, out, err.count("\n")) == (1, "", 1) and cause in err


def test_workers_import_the_included_packages(parse, scheduler):
    Path("owl_parts.py").write_text("open('imported', 'w').close()")
    where = "--scheduler", scheduler, "--include-package"
    assert parse(*OPTIONS, *where, "owl_parts") == parse(*OPTIONS)
    assert sys.modules.pop("owl_parts") and Path("imported").exists()
    status, _, err = parse(*OPTIONS, *where, "lark_parts")
    assert status == 1 and "cannot import the package lark_parts: No module named" in err
