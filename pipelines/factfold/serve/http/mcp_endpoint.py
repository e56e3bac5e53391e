"""MCP over HTTP. It keeps no session, so each request is answered with its own token's rights."""

from functools import lru_cache
from typing import TYPE_CHECKING

from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.types import Receive, Scope, Send

from factfold.errors import ConfigError
from factfold.serve.http.access import Caller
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
        async with manager.run():
            await manager.handle_request(scope, receive, send)

    def _build(self, tenant: str, subject: str | None, may_write: bool) -> "MCPServer":
        from factfold.serve.mcp_server import build_server

        writer = self._service.writer(tenant) if may_write else None
        return build_server(self._service.reader(tenant), subject, writer)
