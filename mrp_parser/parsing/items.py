"""Sentences on their way through the parser, the limits on them, and their batches."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from queue import Empty, Queue
from threading import Thread

from mrp_parser.errors import InputError
from mrp_parser.formats.io.record import Item, Outcome
from mrp_parser.graphs.graph import Graph, Token
from mrp_parser.graphs.meaning import View

MAX_TOKENS = 5_000
MAX_CHARACTERS = 50_000
MAX_TOKEN_CHARACTERS = 2_500  # more than any URL needs; tokens are kept in caches

BATCH_SIZE = 1000
_BATCH_CHARACTERS = 250_000  # twice a usual batch's, so that long sentences need no more memory
_PAUSE = 0.05  # seconds without input, after which its writer may be waiting for an answer

WORDS = "text without markup"  # there too, until it is parsed, and as long as the text

_SPLIT_IT = "split it into sentences (--split-sentences)"


def admit(graph: Graph, path: str | None = None, line: int | None = None) -> Outcome:
    """The sentence of `graph`, without any analysis, or the reason why it cannot be parsed."""
    item = Item(
        replace(graph, framework=None, nodes=(), edges=(), tops=(), additions=None), path, line
    )
    if graph.input is None:
        return item.error('there is no "input" text')
    if len(graph.input) > MAX_CHARACTERS:
        return item.error(f"the sentence has over {MAX_CHARACTERS:,} characters; {_SPLIT_IT}")
    try:
        graph.input.encode()
    except UnicodeEncodeError as error:
        return item.error(f"character {error.start + 1} is half of a surrogate pair")
    return item


def check_tokens(item: Item, tokens: Sequence[Token]) -> None:
    if len(tokens) > MAX_TOKENS:
        raise item.error(f"the sentence has over {MAX_TOKENS:,} tokens; {_SPLIT_IT}")
    for token in tokens:
        if len(token.form) > MAX_TOKEN_CHARACTERS:
            place = f"the token at column {token.start + 1}"
            raise item.error(f"{place} has over {MAX_TOKEN_CHARACTERS:,} characters")


def set_aside(error: InputError) -> InputError:
    """A copy without the traceback, which would keep the whole bad line in memory."""
    return InputError(*error.args)


def viewed(outcomes: Iterable[Outcome], view: View) -> Iterator[Outcome]:
    for outcome in outcomes:
        yield (
            outcome._replace(graph=view.of(outcome.graph)) if isinstance(outcome, Item) else outcome
        )


def batches(outcomes: Iterable[Outcome | None], size: int) -> Iterator[list[Outcome]]:
    """Each batch as soon as it is full, or a `None` ends it."""
    batch: list[Outcome] = []
    characters = 0
    for outcome in outcomes:
        if outcome is not None:
            batch.append(outcome)
        if isinstance(outcome, Item):
            characters += len(outcome.graph.input or "")
        if batch and (outcome is None or len(batch) >= size or characters >= _BATCH_CHARACTERS):
            yield batch
            batch, characters = [], 0
    if batch:
        yield batch


def with_pauses(outcomes: Iterable[Outcome]) -> Iterator[Outcome | None]:
    """The outcomes, with a `None` wherever the next is slow to come."""
    queue: Queue[Outcome | None] = Queue(BATCH_SIZE)
    failure: list[Exception] = []

    def read() -> None:
        try:
            for outcome in outcomes:
                queue.put(outcome)
        except Exception as error:
            failure.append(error)
        queue.put(None)

    # A daemon, because nothing can call it back from reading a terminal.
    Thread(target=read, daemon=True).start()
    while True:
        try:
            outcome = queue.get(timeout=_PAUSE)
        except Empty:
            yield None
            outcome = queue.get()
        if outcome is None:
            break
        yield outcome
    if failure:
        raise failure[0]
