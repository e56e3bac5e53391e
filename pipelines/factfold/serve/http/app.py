"""The application: every route, behind the gate."""

import asyncio
from contextlib import suppress
from importlib.metadata import version

from fastapi import Depends, FastAPI, Response
from fastapi.security import HTTPBearer
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4
from pydantic import BaseModel
from starlette.routing import Route

from factfold.serve.console.routes import add_console
from factfold.serve.http import reading, writing
from factfold.serve.http.access import Calling, Tokens, only_known_arguments
from factfold.serve.http.gate import MAX_BODY_BYTES, Gate, answer_errors_as_json
from factfold.serve.http.mcp_endpoint import McpEndpoint
from factfold.serve.http.metrics import Metrics
from factfold.serve.http.service import Service
from factfold.store.decisions import Decisions
from factfold.store.runs import last_ended_run
from factfold.store.store import Store


class Error(BaseModel):
    error: str


class Health(BaseModel):
    status: str
    version: int | None
    last_run: str | None


def build_app(service: Service, tokens: Tokens, *, mcp_write: bool = False) -> FastAPI:
    app = FastAPI(
        title="Factfold",
        version=version("factfold"),
        description=f"Auditable memory for agents. A body may have up to {MAX_BODY_BYTES >> 20} MiB.",
        # These pages would fetch their scripts from another host.
        docs_url=None,
        redoc_url=None,
        # A trace would hold the query, and with it the subject.
        telemetry={"tracing": False, "metrics": False, "logs": False, "auto_configure": False},
    )
    app.state.service = service
    app.state.turns = asyncio.Semaphore()
    metrics = Metrics(service)
    app.add_middleware(Gate, tokens=tokens, metrics=metrics)
    answer_errors_as_json(app)
    # The gate checks the token. This tells the schema of it.
    bearer = [Depends(HTTPBearer(auto_error=False))] if tokens else []
    for router in (reading.router, writing.router):
        checks = [*bearer, Depends(only_known_arguments)]
        app.include_router(router, dependencies=checks, responses={"4XX": {"model": Error}})
    app.router.routes.append(Route("/mcp", McpEndpoint(service, may_write=mcp_write)))

    @app.head("/health", include_in_schema=False)
    @app.get("/health", tags=["operate"])
    def health() -> Health:
        """`ok`; `empty` before the first version; `stuck` if the last run failed or was blocked; or `held`."""
        newest = max(service.table.versions(), default=None)
        status, run = "ok" if newest else "empty", None
        # Another account may read the versions alone.
        with suppress(PermissionError):
            if not service.location.startswith("s3://") and (store := Store(service.location)).exists():
                run = last_ended_run(store)
                status = (
                    "stuck" if run and run.is_trouble else "held" if Decisions.load(store).held_at else status
                )
        return Health(status=status, version=newest, last_run=run.outcome if run else None)

    @app.get("/metrics", tags=["operate"], dependencies=bearer, response_class=Response)
    def prometheus(caller: Calling) -> Response:
        caller.check_sees_store()
        return Response(metrics.text(), media_type=CONTENT_TYPE_PLAIN_0_0_4)

    add_console(app, needs_token=bool(tokens))
    return app
