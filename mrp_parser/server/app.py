"""The routes. Every refusal is a JSON object whose `error` gives the cause."""

import asyncio
import html
import logging
import traceback
from collections.abc import Awaitable, Callable, Iterable
from functools import partial
from importlib.resources import files
from itertools import islice
from string import Template
from urllib.parse import parse_qsl, urlencode

from more_itertools import sliced
from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from mrp_parser.errors import InputError, MrpParserError, UsageError
from mrp_parser.extraction.phrases import OFFSET
from mrp_parser.formats.io.record import Item
from mrp_parser.graphs.graph import Graph
from mrp_parser.graphs.sentence import Sentence
from mrp_parser.parsing import items, prose
from mrp_parser.parsing.parser import Parser
from mrp_parser.server import answers, uploads
from mrp_parser.server.answers import Json, Question
from mrp_parser.server.guard import Guard
from mrp_parser.server.limits import Limits
from mrp_parser.server.worker import Worker

Handler = Callable[[Request], Awaitable[Response]]

_TURN = 32  # sentences of a document, after which other requests have theirs
_FOR_PAGE = {"mrp": "json", "mrs": "simple", "facts": "json", "properties": "true"}
_FILES = {"page.css": "text/css", "page.js": "text/javascript", "picture.js": "text/javascript"}

logger = logging.getLogger(__name__)


def create(parser: Parser, name: str | None, limits: Limits) -> Starlette:
    """`name` is for `Guard`."""
    service = _Service(parser, limits)
    asked = {key: v for key, v in _FOR_PAGE.items() if answers.can_answer({key: v}, parser)}
    page = Template(_file("page.html")).substitute(query=html.escape(urlencode(asked)))
    return Starlette(
        routes=[
            Route("/parse", partial(service.admit, service.parse)),
            Route("/documents", partial(service.admit, service.document), methods=["POST"]),
            Route("/", Response(page, media_type="text/html")),
            *(Route(f"/{own}", Response(_file(own), media_type=t)) for own, t in _FILES.items()),
        ],
        middleware=[Middleware(Guard, name)],
        exception_handlers={HTTPException: _refusal},
    )


def _file(name: str) -> str:
    return files(__package__).joinpath(name).read_text(encoding="utf-8")


async def _refusal(request: Request, error: Exception) -> Response:
    assert isinstance(error, HTTPException)
    return JSONResponse({"error": error.detail}, error.status_code, error.headers)


class _Service:
    def __init__(self, parser: Parser, limits: Limits) -> None:
        self._parser = parser
        self._limits = limits
        self._worker = Worker(parser)
        self._admitted = 0

    async def admit(self, handle: Handler, request: Request) -> Response:
        if self._admitted >= self._limits.requests:
            cause = f"{self._admitted} requests are waiting, which is the limit; try again soon"
            raise HTTPException(503, cause, {"Retry-After": "1"})
        self._admitted += 1
        try:
            return await handle(request)
        except HTTPException:
            raise
        except MrpParserError as error:
            cause = error.cause if isinstance(error, InputError) else str(error)
            raise HTTPException(400, cause) from None
        except asyncio.CancelledError:  # by Uvicorn, which would print a traceback
            raise HTTPException(503, "the server is shutting down") from None
        except ClientDisconnect:
            return Response(status_code=400)
        except Exception as error:
            # Without its message, which may quote a user's text.
            frames = "".join(traceback.format_tb(error.__traceback__))
            logger.error("mrp-parser: a request failed with %s:\n%s", type(error).__name__, frames)
            raise HTTPException(500, "the parser failed; the server's log says where") from None
        finally:
            self._admitted -= 1

    async def parse(self, request: Request) -> Response:
        parameters, limit = _parameters(request), self._limits.sentence_characters
        if (text := parameters.get("input")) is None:
            raise UsageError("give the sentence as the parameter input")
        if len(text) > limit:
            cause = f"the sentence has over {limit:,} characters; POST longer text to /documents"
            raise HTTPException(413, cause)
        question = answers.question(parameters, self._parser)
        results = _results(parameters.get("results", "1"), self._limits.results)
        sentence = self._parser.sentence(Item(Graph("1", text)))
        (answer,) = await self._worker.answers([sentence], question, results)
        return JSONResponse(answer)

    async def document(self, request: Request) -> Response:
        question = answers.question(_parameters(request), self._parser)
        document = await uploads.document_of(request, self._limits)
        answered: list[Json] = []
        for turn in sliced(await run_in_threadpool(self._split, document), _TURN):
            if await request.is_disconnected():
                raise ClientDisconnect
            answered += await self._answer(turn, question)
        return await run_in_threadpool(JSONResponse, {"sentences": answered})

    def _split(self, document: uploads.Document) -> list[Item]:
        limit = self._limits.document_sentences
        found = list(islice(prose.of_text(*document), limit + 1))
        if len(found) > limit:
            raise HTTPException(413, f"the document has over {limit:,} sentences; send it in parts")
        return [item for item in found if isinstance(item, Item)]

    async def _answer(self, turn: Iterable[Item], question: Question) -> list[Json]:
        """A sentence that is refused has an `error`, and stops no other."""
        entries, waiting = [], list[tuple[Json, Sentence]]()
        for item in turn:
            graph = item.graph
            entry = {"id": graph.id, "offset": graph.metadata[OFFSET], "input": graph.input}
            entries.append(entry)
            try:
                waiting.append((entry, self._sentence(item)))
            except InputError as error:
                entry |= {"readings": 0, "results": [], "error": error.cause}
        found = await self._worker.answers([sentence for _, sentence in waiting], question)
        for (entry, _), answer in zip(waiting, found, strict=True):
            entry |= answer
        return entries

    def _sentence(self, item: Item) -> Sentence:
        if isinstance(admitted := items.admit(*item), InputError):
            raise admitted
        return self._parser.sentence(admitted)


def _parameters(request: Request) -> dict[str, str]:
    """Starlette's would put a replacement character into text that is not UTF-8."""
    try:
        query = request.scope["query_string"].decode()
        return dict(parse_qsl(query, keep_blank_values=True, errors="strict"))
    except UnicodeDecodeError:
        raise UsageError("the address is not percent-encoded UTF-8") from None


def _results(value: str, most: int) -> int | None:
    """None for one, since a search for runners-up can change the best graph."""
    if not (value.isdecimal() and len(value) < 10 and int(value)):
        raise UsageError("results must be a whole number of 1 or more")
    return min(int(value), most) if int(value) > 1 else None
