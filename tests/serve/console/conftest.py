import shutil
import socket
from contextlib import ExitStack
from threading import Thread

import pytest
from playwright.sync_api import expect, sync_playwright

from factfold.serve.http.app import build_app
from factfold.serve.http.server import server_for
from factfold.serve.http.service import Service

QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]


@pytest.fixture
def serve(project):
    """Starts the project's server, and gives its address."""
    with ExitStack() as closing:

        def start(tokens=()):
            service = Service(str(project.store), project.config_path, project.config)
            server = server_for(build_app(service, dict(tokens)))
            listener = closing.enter_context(socket.create_server(("127.0.0.1", 0)))
            thread = Thread(target=server.run, args=[[listener]])
            thread.start()
            closing.callback(thread.join)
            closing.callback(setattr, server, "should_exit", True)
            return f"http://127.0.0.1:{listener.getsockname()[1]}/"

        yield start


@pytest.fixture
def page(serve):
    """Fails on any error in the browser's log, and on any request to another server."""
    chromium = shutil.which("chromium") or pytest.skip("there is no `chromium` on PATH")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium, args=[*QUIET, "--disable-gpu"])
        page = browser.new_page(viewport={"width": 390, "height": 800}, color_scheme="dark")
        page.set_default_timeout(40_000)
        expect.set_options(timeout=40_000)
        page.faults = []
        page.on("console", lambda line: line.type == "error" and page.faults.append(line.text))
        page.on("pageerror", lambda error: page.faults.append(str(error)))
        page.on("request", lambda sent: "//127.0.0.1:" in sent.url or page.faults.append(sent.url))
        yield page
        browser.close()
    assert page.faults == []
