"""MCP over HTTP. It keeps no session, so each request is answered with its own token's rights."""

import asyncio
from functools import lru_cache
from typing import TYPE_CHECKING

import anyio
from starlette.concurrency import run_in_threadpool
from starlette.datastructures import Headers
from starlette.requests import Request
from starlette.types import Message, Receive, Scope, Send

from factfold.errors import ConfigError
from factfold.serve.http.access import Caller, check_query
from factfold.serve.http.service import Service

if TYPE_CHECKING:
    from mcp.server import MCPServer

_SERVERS_KEPT = 256


class McpEndpoint:
    def __init__(self, service: Service, *, may_write: bool) -> None:
        self._service = service
        self._may_write = may_write
        self._server = lru_cache(_SERVERS_KEPT)(self._build)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request = Request(scope)
        check_query(request, ("tenant", "subject"))
        caller = Caller(self._service, request.state.grant, request.query_params.get("tenant"))
        subject = request.query_params.get("subject")
        if subject is not None and not subject.strip():
            raise ConfigError("The subject cannot be empty.")
        may_write = self._may_write and caller.grant.access == "write"
        server = await run_in_threadpool(self._server, caller.tenant, subject, may_write)
        from mcp.server.transport_security import TransportSecuritySettings

        # The gate has checked the origin and the host, or a token.
        checked = TransportSecuritySettings(enable_dns_rebinding_protection=False)
        server.streamable_http_app(json_response=True, stateless_http=True, transport_security=checked)
        manager = server.session_manager
        is_stream, is_ended = asyncio.Event(), False

        async def send_and_note(message: Message) -> None:
            nonlocal is_ended
            if (
                Headers(raw=message.get("headers", []))
                .get("content-type", "")
                .startswith("text/event-stream")
            ):
                is_stream.set()
            is_ended = message["type"] == "http.response.body" and not message.get("more_body")
            await send(message)

        async def end_stream_at_stop() -> None:
            await is_stream.wait()
            await self._service.stopping.wait()
            tasks.cancel_scope.cancel()

        async with manager.run(), anyio.create_task_group() as tasks:
            tasks.start_soon(end_stream_at_stop)
            await manager.handle_request(scope, receive, send_and_note)
            tasks.cancel_scope.cancel()
        if is_stream.is_set() and not is_ended:
            await send({"type": "http.response.body"})

    def _build(self, tenant: str, subject: str | None, may_write: bool) -> "MCPServer":
        from factfold.serve.mcp_server import build_server

        writer = self._service.writer(tenant) if may_write else None
        return build_server(self._service.reader(tenant), subject, writer)
