"""The text in the body of a request."""

import asyncio
import re
from itertools import islice
from typing import NamedTuple
from urllib.parse import parse_qsl

from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.requests import Request

from mrp_parser.errors import UsageError
from mrp_parser.formats import json_lists, json_texts, spreadsheets, strict_json
from mrp_parser.formats.io import files
from mrp_parser.parsing import not_prose
from mrp_parser.server.limits import Limits

_JSON, _MARKDOWN, _FORM = "application/json", "text/markdown", "application/x-www-form-urlencoded"
# Clients send these unless they are told otherwise, so they say nothing about the body.
_DEFAULTS = "", "text/plain", _FORM
# curl calls any body a form. A file's line ends tell it from a true one.
_FIELDS = re.compile(rb"text=|[\w.\[\]%-]+=[^\r\n]*\Z")
_AS_JSON = 'send its text as the JSON {"text": "..."}'


class Document(NamedTuple):
    text: str
    is_markdown: bool


async def document_of(request: Request, limits: Limits) -> Document:
    kind = request.headers.get("content-type", "").partition(";")[0].strip().lower()
    if kind not in (*_DEFAULTS, _MARKDOWN, _JSON):
        cause = f"{kind} is not read; send the document as text/plain, {_MARKDOWN} or {_JSON}"
        raise HTTPException(415, cause)
    try:
        async with asyncio.timeout(limits.upload_seconds):
            body = await _body(request, limits.document_bytes)
    except TimeoutError:
        cause = f"the document did not arrive within {limits.upload_seconds} seconds"
        raise HTTPException(408, cause, {"Connection": "close"}) from None
    try:
        text = await run_in_threadpool(_text, body, kind)
    except UnicodeDecodeError as error:
        raise UsageError(f"the document is not UTF-8 at byte {error.start + 1}") from None
    if "\0" in text:
        raise UsageError("the document holds a NUL character; send it as UTF-8")
    return Document(text, kind == _MARKDOWN)


def _text(body: bytes, kind: str) -> str:
    if kind == _FORM and _FIELDS.match(body):
        return _form_text(body.decode())
    lines = body.decode("utf-8-sig", "surrogateescape").replace("\r", "\n").split("\n")
    sample = list(islice(files.filled(enumerate(lines, 1)), spreadsheets.SAMPLE))
    if kind in _DEFAULTS and sample:
        if json_texts.OPENING.match(sample[0][1]) or json_lists.OPENING.match(sample[0][1]):
            kind = _JSON
        elif found := not_prose.kind_of(sample):
            cause = f"this looks like {found}; {_AS_JSON}, or Markdown as {_MARKDOWN}"
            raise HTTPException(415, cause)
    text = body.decode("utf-8-sig")
    return _json_text(text) if kind == _JSON else text


def _form_text(form: str) -> str:
    """Any other field would be lost, and so would the rest of a text after a bare "&"."""
    fields = parse_qsl(form, keep_blank_values=True, errors="strict")
    if [name for name, _ in fields] != ["text"]:
        cause = 'a form must have only the field "text", percent-encoded'
        raise UsageError(f"{cause}; if this is no form, send it as text/plain")
    return fields[0][1]


def _json_text(source: str) -> str:
    fields = strict_json.loads(source)
    if not isinstance(fields, dict) or not isinstance(text := fields.get("text"), str):
        raise UsageError('the JSON must be an object whose "text" is a string')
    return text


async def _body(request: Request, limit: int) -> bytes:
    """Starlette's own limit would refuse without naming the size."""
    refusal = HTTPException(413, f"the document has over {limit:,} bytes; send it in parts")
    if int(request.headers.get("content-length", 0)) > limit:
        raise refusal
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        if len(body) > limit:
            raise refusal
    return bytes(body)
