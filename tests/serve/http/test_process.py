"""A real `factfold serve --watch`, from an empty folder to a kill."""

import asyncio
import os
import re
import runpy
import socket
import subprocess
import sys
import time
from pathlib import Path
from threading import Thread

import httpx2
import pytest
from mcp import Client
from mcp.client.streamable_http import streamable_http_client

from factfold import FactStore
from factfold.serve.http.app import build_app
from factfold.serve.http.server import server_for
from factfold.serve.http.service import Service
from factfold.serve.watch import Watcher
from tests.reader.publishing import publish

PAGE = Path(__file__).parents[3] / "docs" / "reference" / "api.md"
TOKENS = {"FACTFOLD_TOKEN": "secret", "READ_TOKEN": "reader"}


def soon(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.1)


def over_mcp(url, token, *calls):
    async def session():
        async with (
            httpx2.AsyncClient(
                headers={"Authorization": f"Bearer {token}"}, trust_env=False, timeout=120
            ) as http,
            Client(streamable_http_client(f"{url}/mcp?subject=ana", http_client=http)) as client,
        ):
            names = {tool.name for tool in (await client.list_tools()).tools}
            return names, [(await client.call_tool(*call)).content[0].text for call in calls]

    return asyncio.run(session())


@pytest.mark.slow
def test_what_is_posted_is_soon_known_and_outlives_a_kill(project, monkeypatch, tmp_path):
    project.configure(inbox="inbox", sources={}, serve={"tokens": {"READ_TOKEN": {"access": "read"}}})
    arguments = ["serve", "--watch", "--mcp-write", "--port", "0", "--config", project.config_path]
    command = [sys.executable, "-m", "factfold", *arguments]
    with subprocess.Popen(command, env=os.environ | TOKENS, stderr=subprocess.PIPE, text=True) as server:
        try:
            url = next(match[0] for line in server.stderr if (match := re.search(r"http://[\d.]+:\d+", line)))
            monkeypatch.setenv("FACTFOLD_URL", url)
            monkeypatch.setenv("FACTFOLD_TOKEN", "secret")
            (tmp_path / "client.py").write_text(
                re.search(r"```python\n(import json.*?)```", PAGE.read_text(), re.S)[1]
            )
            # It posts "I live in Tartu."
            call = runpy.run_path(tmp_path / "client.py")["call"]
            assert "lives_in: Tartu" in call("context", subject="ana")["context"]
            call("statements", subject="bo", predicate="tone", object="dry")
            soon(lambda: "tone: dry" in call("context", subject="bo")["context"])

            read_only, (block,) = over_mcp(url, "reader", ("context", {}))
            every, _ = over_mcp(url, "secret", ("remember", {"text": "I work at Acme.", "said_by": "user"}))
            assert "Tartu" in block and every - read_only == {"remember", "withdraw", "correct", "forget"}
            call("statements", subject="ana", predicate="tone", object="brief")
        finally:
            server.kill()

    Watcher(project.config_path, project.config).catch_up()
    assert {fact.object for fact in FactStore(project.store).facts("ana")} == {"Tartu", "Acme", "brief"}


def test_the_server_stops_while_an_mcp_stream_is_open(tmp_path):
    server = server_for(build_app(Service(str(publish(tmp_path))), {}))
    with socket.create_server(("127.0.0.1", 0)) as listener:
        url = f"http://127.0.0.1:{listener.getsockname()[1]}/mcp"
        server.config.timeout_graceful_shutdown = None
        serving = Thread(target=server.run, args=[[listener]], daemon=True)
        serving.start()
        version, method = "2026-07-28", "subscriptions/listen"
        accepted = "application/json, text/event-stream"
        headers = {"Accept": accepted, "MCP-Protocol-Version": version, "Mcp-Method": method}
        meta = {
            "protocolVersion": version,
            "clientCapabilities": {},
            "clientInfo": {"name": "t", "version": "1"},
        }
        meta = {f"io.modelcontextprotocol/{name}": value for name, value in meta.items()}
        asked = {"_meta": meta, "notifications": {"toolsListChanged": True}}
        body = {"jsonrpc": "2.0", "id": 1, "method": method, "params": asked}
        with httpx2.stream("POST", url, json=body, headers=headers, trust_env=False, timeout=60) as stream:
            assert stream.headers["content-type"].startswith("text/event-stream")
            server.should_exit = True
            serving.join(60)
            assert not serving.is_alive()
