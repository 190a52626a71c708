"""Sixteen clients of `mrp-parser serve` beside `mrp-parser parse`, on the same sentences."""

import json
import statistics
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from http.client import HTTPConnection
from itertools import cycle, islice
from pathlib import Path
from urllib.parse import urlencode, urlsplit

from benchmarks.commands import cost
from mrp_parser import formats
from mrp_parser.formats import mrp
from mrp_parser.server.limits import Limits

CLIENTS = 16
_ROUNDS = 3


@contextmanager
def running(*options: object) -> Iterator[str]:
    """The address of a server."""
    command = [Path(sys.executable).with_name("mrp-parser"), "serve", "--port", 0, *options]
    with subprocess.Popen(list(map(str, command)), stdout=subprocess.PIPE, text=True) as server:
        try:
            assert server.stdout
            yield server.stdout.readline().split()[-1]
        finally:
            server.terminate()


def ask(address: str, sentences: Sequence[str]) -> list[bytes]:
    """The answers, in order. Each client keeps its connection, and asks for one at a time."""
    unasked, answers = enumerate(sentences), [b""] * len(sentences)

    def client(_: int) -> None:
        with closing(HTTPConnection(urlsplit(address).netloc)) as connection:
            for place, sentence in unasked:
                connection.request("GET", "/parse?" + urlencode({"input": sentence, "mrp": "json"}))
                answers[place] = connection.getresponse().read()

    with ThreadPoolExecutor(CLIENTS) as pool:
        list(pool.map(client, range(CLIENTS)))
    return answers


def same(answers: Sequence[bytes], parsed: Path) -> int:
    """How many have the graph that is in their place in the file."""
    count = 0
    for answer, graph in zip(answers, formats.read(parsed), strict=True):
        found = [result["mrp"] | {"id": graph.id} for result in json.loads(answer)["results"]]
        count += [mrp.from_json(own, "") for own in found] == [graph]
    return count


def report(models: Sequence[str], sentences: Sequence[str], count: int, work: Path) -> None:
    print(f"\n{CLIENTS} clients of a server beside the command, each after its first sentence")
    fitting = (s for s in sentences if 0 < len(s.strip()) <= len(s) <= Limits().sentence_characters)
    first, *timed = islice(cycle(fitting), count + 1)
    one, text, parsed = work / "one.txt", work / "text.txt", work / "parsed.mrp"
    one.write_text(first + "\n", encoding="utf-8")
    text.write_text("\n".join([first, *timed]) + "\n", encoding="utf-8")
    for model in models:
        for threads in 1, 2:
            options = "--model", model, "--threads", threads
            command, server = [], []
            for _ in range(_ROUNDS):
                start_up, whole = (
                    cost("mrp-parser", "parse", path, "--from", "text", *options, "-o", parsed)
                    for path in (one, text)
                )
                command.append(count / (whole.seconds - start_up.seconds))
                with running(*options) as address:
                    answers = ask(address, [first])
                    start = time.perf_counter()
                    answers += ask(address, timed)
                    server.append(count / (time.perf_counter() - start))
            own, its = statistics.median(server), statistics.median(command)
            rates = f"{own:,.0f} a second, {own / its:.0%} of the command's {its:,.0f}"
            agreement = f"{same(answers, parsed):,} of {len(answers):,} graphs are the same"
            print(f"{model}, {threads} thread(s): {rates}; {agreement}", flush=True)
