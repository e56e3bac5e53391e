"""Adds the console to the application."""

from pathlib import Path

from fastapi import FastAPI
from fastapi.responses import FileResponse
from fastapi.staticfiles import StaticFiles

from factfold.serve.console import deciding, person, store, tenant

_STATIC = Path(__file__).parent / "static"


def add_console(app: FastAPI, *, needs_token: bool) -> None:
    """Its routes serve its own pages, and are no part of the API's promise."""
    for router in (person.router, deciding.router, tenant.router, store.router):
        app.include_router(router, prefix="/v1/console", include_in_schema=False)

    @app.get("/", include_in_schema=False)
    def page() -> FileResponse:
        return FileResponse(_STATIC / "index.html")

    @app.get("/console/needs-token", include_in_schema=False)
    def asks_for_token() -> bool:
        return needs_token

    app.mount("/console", StaticFiles(directory=_STATIC))
