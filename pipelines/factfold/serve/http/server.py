"""Listens, and runs the application and the watcher until the process is told to stop."""

import socket
from collections.abc import Callable
from contextlib import nullcontext
from typing import cast

from factfold.errors import ConfigError, FactfoldError, MissingExtraError
from factfold.serve.http.service import Service

try:
    import uvicorn
    from fastapi import FastAPI

    from factfold.serve.http.access import TOKEN_VARIABLE, is_loopback, tokens_of
    from factfold.serve.http.app import build_app
except ModuleNotFoundError:
    raise MissingExtraError("The HTTP server", "serve") from None

_LONGEST_STOP_SECONDS = 25


def run_server(
    service: Service, host: str, port: int, *, mcp_write: bool, announce: Callable[[str], None]
) -> None:
    tokens = tokens_of(service)
    if not tokens and not is_loopback(host):
        raise ConfigError(f"Anyone could reach {host!r}. Set {TOKEN_VARIABLE}, or listen on 127.0.0.1.")
    server = server_for(build_app(service, tokens, mcp_write=mcp_write))
    is_ipv6 = ":" in host
    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if is_ipv6 else socket.AF_INET)
    except OSError as error:
        raise FactfoldError(f"Cannot listen on port {port} of {host}: {error.strerror}.") from None
    # asyncio would not set this on a socket that it did not make, and each answer would wait 40 ms.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    with listener, service.watcher.running() if service.watcher else nullcontext():
        address = f"http://{f'[{host}]' if is_ipv6 else host}:{listener.getsockname()[1]}"
        announce(f"Serving {service.location} at {address}. Stop it with Ctrl-C.")
        if service.table.latest() is None:
            announce("Nothing has been published yet. Run `factfold run`.")
        server.run([listener])


class _Server(uvicorn.Server):
    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        """Tells open streams to end, since uvicorn waits for every request."""
        cast("FastAPI", self.config.app).state.service.stopping.set()
        await super().shutdown(sockets)


def server_for(app: FastAPI) -> uvicorn.Server:
    return _Server(
        uvicorn.Config(
            app,
            log_level="warning",
            # An access log would hold subjects, where `forget` cannot reach.
            access_log=False,
            server_header=False,
            ws="none",
            timeout_graceful_shutdown=_LONGEST_STOP_SECONDS,
        )
    )
