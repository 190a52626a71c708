"""Parsing on a Dask cluster.

Only this process reads the input and writes files. Workers get the batches that a single process
would parse, and Dask hands a dead worker's batches to another.
"""

import hashlib
import logging
import pickle
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from threading import Lock
from typing import TYPE_CHECKING, Any, NamedTuple, Self

from mrp_parser import __version__
from mrp_parser.errors import InputError, MrpParserError
from mrp_parser.formats.io.record import Outcome
from mrp_parser.graphs.meaning import View
from mrp_parser.parsing import loading, shards
from mrp_parser.parsing.settings import Settings
from mrp_parser.parsing.shards import Shards

if TYPE_CHECKING:
    from distributed import Client, Future

    from mrp_parser.parsing.parser import Parser

_LOOPBACK = "127.0.0.1"
_BATCHES_AHEAD = 2  # for each worker, so that none waits for the next
_LOADING = Lock()
_ENCRYPTED = "tls://", "wss://"
_TLS_SETTINGS = "distributed.comm.tls.ca-file", "distributed.comm.tls.client.cert"
# Ctrl-C reaches the workers too, and each would print a traceback. This process ends them.
_IGNORE_INTERRUPTS = "import signal; signal.signal(signal.SIGINT, signal.SIG_IGN)"


@dataclass(frozen=True)
class Job:
    """All but the input that decides the output."""

    settings: Settings
    confidence: bool
    n_best: int | None
    format: str
    view: View
    model: str  # its digest
    version: str = __version__

    @classmethod
    def of(
        cls, settings: Settings, confidence: bool, n_best: int | None, format: str, view: View
    ) -> Self:
        settings = settings.absolute()
        return cls(settings, confidence, n_best, format, view, _digest(settings))


class _Task(NamedTuple):
    batch: list[Outcome]
    shard: Path | None
    future: "Future[list[Outcome]] | None"  # unless the shard was there, and `batch` is from it


@contextmanager
def connect(workers: int | None, scheduler: str | None) -> Iterator["Client"]:
    """A client of `scheduler`, or else of a cluster of its own."""
    try:
        import dask
        from distributed import Client, LocalCluster
        from distributed.utils import silence_logging_cmgr
    except ImportError:
        raise MrpParserError(
            "a cluster needs Dask; install mrp_parser with its extra [dask]"
        ) from None

    # What Dask cannot mend reaches us as an error, so its logs would only repeat it.
    with silence_logging_cmgr(logging.CRITICAL), ExitStack() as stack:
        if scheduler is None:
            # Dask serves HTTP even without a dashboard, and offers files and a proxy there.
            pages = (f"distributed.{part}.http.routes" for part in ("scheduler", "worker"))
            stack.enter_context(dask.config.set({routes: [] for routes in pages}))
            cluster = LocalCluster(
                n_workers=workers,
                threads_per_worker=1,
                host=_LOOPBACK,
                dashboard_address=f"{_LOOPBACK}:0",
                scheduler_kwargs={"dashboard": False},
                security=True,  # or any user of this machine could run code on the workers
                memory_limit=0,  # a worker has nothing to spill, and would pause for ever
                preload=[_IGNORE_INTERRUPTS],
                silence_logs=logging.CRITICAL,
            )
            scheduler = stack.enter_context(cluster)
        elif scheduler.startswith(_ENCRYPTED) and not all(map(dask.config.get, _TLS_SETTINGS)):
            raise MrpParserError(
                f"{scheduler} needs Dask's TLS settings; configure {' and '.join(_TLS_SETTINGS)}"
            )
        try:
            client = Client(scheduler, set_as_default=False)
        except (OSError, ValueError) as error:
            raise MrpParserError(f"cannot reach the scheduler {scheduler}: {error}") from None
        yield stack.enter_context(client)


def parse(
    client: "Client", job: Job, batches: Iterable[list[Outcome]], saved: Shards | None
) -> Iterator[list[Outcome]]:
    """The parsed batches, in order. Those that are `saved` are not parsed again."""
    from distributed.client import FutureCancelledError

    tasks: deque[_Task] = deque()
    try:
        for batch in batches:
            shard = saved.path(batch) if saved else None
            if shard and (parsed := shards.read(shard)):
                tasks.append(_Task(parsed, shard, None))
            else:
                future = client.submit(_sealed(job, batch), pure=False)
                tasks.append(_Task(batch, shard, future))
            while len(tasks) > _BATCHES_AHEAD * max(len(client.nthreads()), 1):
                yield _finish(tasks.popleft())
        while tasks:
            yield _finish(tasks.popleft())
    except (OSError, FutureCancelledError) as error:
        cause = " ".join(str(error).split())
        raise MrpParserError(f"the cluster failed: {cause}") from None


def _sealed(job: Job, batch: list[Outcome]) -> Callable[[], Any]:
    """A scheduler unpickles its tasks, but need not have this package to pass bytes on."""
    sealed = pickle.dumps((_work, job, batch))

    def parse_batch() -> Any:  # Dask sends the code of an inner function, and not its name
        work, *arguments = pickle.loads(sealed)
        return work(*arguments)

    return parse_batch


def _finish(task: _Task) -> list[Outcome]:
    from distributed import KilledWorker

    if task.future is None:
        return task.batch
    try:
        parsed: list[Outcome] = task.future.result()
    except KilledWorker:
        cause = "every worker that took the batch from here on died, perhaps for want of memory"
        raise InputError(cause, task.batch[0].path, task.batch[0].line) from None
    except ImportError as error:
        cause = f"a worker cannot parse: {error}; every worker needs mrp_parser {__version__}"
        raise MrpParserError(cause) from None
    if task.shard:
        shards.write(task.shard, parsed)
    return parsed


def _work(job: Job, batch: list[Outcome]) -> list[Outcome]:
    with _LOADING:
        parser = _parser(job)
    parser.check_output(job.format)
    parser.check_view(job.view)
    return parser.parse_batch(batch, job.confidence, job.n_best)


@lru_cache(maxsize=1)
def _parser(job: Job) -> "Parser":
    if job.version != __version__:
        raise MrpParserError(f"a worker has mrp_parser {__version__}, not {job.version}")
    if _digest(job.settings) != job.model:
        raise InputError("a worker finds another model at this path", job.settings.archive)
    return loading.load(job.settings)


def _digest(settings: Settings) -> str:
    """Of the model's file, or of the files in its folder."""
    digest = hashlib.sha256()
    try:
        for path in settings.files():
            with path.open("rb") as stream:
                digest.update(hashlib.file_digest(stream, "sha256").digest())
    except OSError as error:
        cause = f"cannot read: {error.strerror}; every worker needs the model at this path"
        raise InputError(cause, settings.archive) from None
    return digest.hexdigest()
