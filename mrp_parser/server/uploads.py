"""The text in the body of a request."""

import asyncio

from starlette.exceptions import HTTPException
from starlette.requests import Request

from mrp_parser.errors import UsageError
from mrp_parser.formats import strict_json
from mrp_parser.server.limits import Limits

# Unless it is told otherwise, curl calls any body a form.
_TEXT = "", "text/plain", "text/markdown", "application/x-www-form-urlencoded"
_JSON = "application/json"


async def text_of(request: Request, limits: Limits) -> str:
    kind = request.headers.get("content-type", "").partition(";")[0].strip().lower()
    if kind not in (*_TEXT, _JSON):
        raise HTTPException(415, f"send the document as text/plain, text/markdown or {_JSON}")
    try:
        async with asyncio.timeout(limits.upload_seconds):
            text = (await _body(request, limits.document_bytes)).decode("utf-8-sig")
    except TimeoutError:
        cause = f"the document did not arrive within {limits.upload_seconds} seconds"
        raise HTTPException(408, cause, {"Connection": "close"}) from None
    except UnicodeDecodeError as error:
        raise UsageError(f"the document is not UTF-8 at byte {error.start + 1}") from None
    if kind == _JSON:
        fields = strict_json.loads(text)
        if not isinstance(fields, dict) or not isinstance(fields.get("text"), str):
            raise UsageError('the JSON must be an object whose "text" is a string')
        text = fields["text"]
    if "\0" in text:
        raise UsageError("the document holds a NUL character; send it as UTF-8")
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
