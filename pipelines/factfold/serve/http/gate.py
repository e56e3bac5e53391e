"""What every request passes: the token, the body's limit, the metrics, and errors as JSON."""

import json
import logging
import re
from contextlib import suppress
from time import perf_counter
from typing import Any

import orjson
from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from starlette.datastructures import Headers
from starlette.exceptions import HTTPException
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from factfold.errors import ConfigError, FactfoldError, ForgottenError, NoSuchSubjectError, StoreError
from factfold.inbox.plain_values import plain
from factfold.serve.http.access import Tokens, check_is_local, grant_for
from factfold.serve.http.metrics import Metrics

log = logging.getLogger("factfold")

MAX_BODY_BYTES = 1 << 20
# These hold nothing of the store's. The console's page asks for the token itself.
_OPEN_PATHS = ("/", "/health", "/openapi.json")
_SURROGATE = re.compile(rb"\\u[dD][89a-fA-F]")
_STATUSES = {ConfigError: 400, NoSuchSubjectError: 404, ForgottenError: 409, StoreError: 503}
_HEADERS = [
    (b"cache-control", b"no-store"),
    (b"x-content-type-options", b"nosniff"),
    (b"referrer-policy", b"same-origin"),
    (b"content-security-policy", b"default-src 'self'; base-uri 'none'; frame-ancestors 'none'"),
]


class Json(Response):
    """Skips FastAPI's own checks and encoding of an answer, which take longer than a look-up."""

    media_type = "application/json"

    def render(self, content: Any) -> bytes:
        return orjson.dumps(content)


class Gate:
    def __init__(self, app: ASGIApp, tokens: Tokens, metrics: Metrics) -> None:
        self._app, self._tokens, self._metrics = app, tokens, metrics

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        started, status = perf_counter(), None

        async def send_with_headers(message: Message) -> None:
            nonlocal status
            if message["type"] == "http.response.start":
                status = message["status"]
                message["headers"] = [*message.get("headers", ()), *_HEADERS]
            await send(message)

        try:
            self._admit(scope)
            await self._app(scope, await _within_limit(scope, receive), send_with_headers)
        except Exception as error:
            answer = error_answer(error)
            if status is None:
                await answer(scope, receive, send_with_headers)
        route = getattr(scope.get("route"), "path", "other")
        self._metrics.observe(route, status or 500, perf_counter() - started)
        return None

    def _admit(self, scope: Scope) -> None:
        headers = Headers(scope=scope)
        if not self._tokens:
            check_is_local(headers, is_page=scope["path"] == "/")
        if scope["path"] not in _OPEN_PATHS and not scope["path"].startswith("/console/"):
            scope.setdefault("state", {})["grant"] = grant_for(headers, self._tokens)


async def _within_limit(scope: Scope, receive: Receive) -> Receive:
    """Reads the body, which need not declare its length, and offers it again."""
    too_large = HTTPException(413, f"The body is over the limit of {MAX_BODY_BYTES >> 20} MiB.")
    if int(Headers(scope=scope).get("content-length", 0)) > MAX_BODY_BYTES:
        raise too_large
    body, has_more = bytearray(), True
    while has_more:
        message = await receive()
        if message["type"] != "http.request":
            raise HTTPException(400, "The client left before it had sent the body.")
        body += message.get("body", b"")
        has_more = message.get("more_body", False)
        if len(body) > MAX_BODY_BYTES:
            raise too_large
    waiting = [{"type": "http.request", "body": _with_whole_characters(bytes(body))}]

    async def again() -> Message:
        return waiting.pop() if waiting else await receive()

    return again


def _with_whole_characters(body: bytes) -> bytes:
    """JavaScript can cut an emoji in half. A log file may hold that, and pydantic would refuse it."""
    if _SURROGATE.search(body):
        with suppress(ValueError, RecursionError):
            return json.dumps(plain(json.loads(body))).encode()
    return body


def answer_errors_as_json(app: FastAPI) -> None:
    async def handle(_: Request, error: Exception) -> Response:
        return error_answer(error)

    for kind in (HTTPException, RequestValidationError):
        app.add_exception_handler(kind, handle)


def error_answer(error: Exception) -> Response:
    headers = None
    match error:
        case HTTPException():
            status, message, headers = error.status_code, error.detail, error.headers
        case RequestValidationError():
            problems = (f"{'.'.join(map(str, each['loc']))}: {each['msg']}." for each in error.errors()[:5])
            status, message = 422, " ".join(problems)
        case FactfoldError():
            status = next((code for kind, code in _STATUSES.items() if isinstance(error, kind)), 409)
            message = str(error)
        case _:
            log.error("A request failed: %r", error, exc_info=error)
            status, message = 500, "The server failed. Its log has the cause."
    return Json({"error": message.encode(errors="replace").decode()}, status, headers)
