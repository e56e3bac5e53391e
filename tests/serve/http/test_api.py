"""The routes, in this process, on one store."""

import asyncio
import json
from dataclasses import asdict

import pytest
from anyio import to_thread
from fastapi.testclient import TestClient
from httpx2 import ASGITransport, AsyncClient

from factfold import FactStore, pipeline
from factfold.errors import ConfigError
from factfold.serve.http.access import tokens_of
from factfold.serve.http.app import build_app
from factfold.serve.http.gate import MAX_BODY_BYTES
from factfold.serve.http.service import Service
from factfold.store.store import Store
from tests.project import EVENTS, Project, votes

ODD = "a/b?c=d&e #f%20é"
TOKENS = {"FACTFOLD_TOKEN": "root", "ACME_TOKEN": "acme", "READ_TOKEN": "reader"}
READS = {
    "facts": {},
    "history": {},
    "context": {},
    "search": {"query": "format"},
    "recall": {"query": "format"},
    "explain": {"predicate": "format"},
    "export": {},
}
WRITES = {
    "messages": {"role": "user", "content": "Hello."},
    "events": {"format": "pdf"},
    "statements": {"predicate": "tone", "object": "brief"},
    "conclusions": {"text": "In a hurry."},
    "corrections": {"predicate": "format", "object": "pdf"},
    "forget": {},
}


@pytest.fixture(scope="module")
def service(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("api") / "project", None)
    project.configure(
        inbox="inbox",
        as_of="latest",
        sources={"app": {**EVENTS, "fields": {**EVENTS["fields"], "tenant": "org"}}},
        serve={"tokens": {"ACME_TOKEN": {"tenant": "acme"}, "READ_TOKEN": {"access": "read"}}},
    )
    project.write("logs/a.jsonl", votes(ODD, *["csv"] * 3) + votes("bo", *["xml"] * 3, org="acme"))
    pipeline.run(project.config)
    return Service(str(project.store), project.config_path, project.config)


@pytest.fixture(scope="module")
def guarded(service):
    with pytest.MonkeyPatch.context() as patch:
        for name, token in TOKENS.items():
            patch.setenv(name, token)
        return TestClient(build_app(service, tokens_of(service)))


@pytest.fixture(scope="module")
def local(service):
    return TestClient(build_app(service, {}), "http://127.0.0.1:8000")


def bearer(token):
    return {"Authorization": f"Bearer {token}"}


@pytest.mark.slow
def test_routes_answer_as_the_reader_does(local, service):
    def get(route, **more):
        return local.get(f"/v1/{route}", params={"subject": ODD, **READS[route], **more}).json()

    store = FactStore(service.location)
    assert get("facts") == json.loads(
        json.dumps([*map(asdict, store.facts(ODD))], default=lambda t: t.isoformat())
    )
    assert get("context") == {"subject": ODD, "context": store.context(ODD)}
    assert [row["object"] for route in ("facts", "history", "search") for row in get(route)] == ["csv"] * 3
    assert get("facts", as_of="2027-01-01") == get("history", at="2025-01-01") == get("recall") == []
    for route in ("context", "search", "recall"):
        assert local.post(f"/v1/{route}", json={"subject": ODD, **READS[route]}).json() == get(route)
    assert local.post("/v1/context", json={"subject": ODD, "query": None}).json() == get("context")
    assert "csv is a fact" in get("explain")["reason"]


def test_the_schema_health_and_metrics(guarded):
    schema = guarded.get("/openapi.json").json()
    assert {f"/v1/{route}" for route in READS | WRITES} <= schema["paths"].keys()
    assert "confidence" in schema["components"]["schemas"]["Fact"]["properties"]
    assert guarded.get("/health").json()["status"] == "ok"
    assert guarded.head("/health").status_code == 200
    guarded.get("/v1/facts", params={"subject": "bo"}, headers=bearer("acme"))
    metrics = guarded.get("/metrics", headers=bearer("reader")).text
    assert 'factfold_requests_total{route="/v1/facts",status="200"}' in metrics
    assert 'factfold_facts{status="active"}' in metrics and "acme" not in metrics


def test_a_token_is_needed_and_gives_only_its_rights(guarded, service):
    def statuses(headers, **more):
        named = {"subject": ODD, **more}
        reads = [guarded.get(f"/v1/{route}", params=named | READS[route], headers=headers) for route in READS]
        writes = [guarded.post(f"/v1/{name}", json=named | WRITES[name], headers=headers) for name in WRITES]
        others = [
            guarded.get("/metrics", headers=headers),
            guarded.post("/mcp", params=named, headers=headers),
        ]
        return {answer.status_code for answer in reads + writes + others}

    for wrong in (
        {},
        bearer("roo"),
        bearer(""),
        {"Authorization": "Basic root"},
        {b"Authorization": b"Bearer \xe9"},
    ):
        assert statuses(wrong) == {401}
    assert statuses(bearer("acme"), tenant="default") == {403}
    for headers, words in (({}, "No token"), (bearer("roo"), "is wrong"), (bearer("acme"), "another tenant")):
        answer = guarded.post("/v1/context", json={"subject": ODD, "tenant": "default"}, headers=headers)
        assert words in answer.json()["error"]
    for route, body in WRITES.items():
        assert (
            guarded.post(f"/v1/{route}", json={"subject": ODD, **body}, headers=bearer("reader")).status_code
            == 403
        )
    for route, more in READS.items():
        seen = guarded.get(f"/v1/{route}", params={"subject": ODD, **more}, headers=bearer("acme")).text
        assert "csv" not in seen and "default" not in seen
    assert "xml" in guarded.get("/v1/facts?subject=bo", headers=bearer("acme")).text
    assert "xml" in guarded.get("/v1/facts?subject=bo&tenant=acme", headers=bearer("root")).text


def test_the_console_shows_a_token_only_its_tenant(guarded):
    query = {"subject": ODD, "status": "stale", "older": 1, "newer": 1}
    routes = ("session", "people", "person", "prompt", "evidence", "requests", "review", "shared", "versions")
    for route in (*routes, "comparison"):
        assert guarded.get(f"/v1/console/{route}", params=query).status_code == 401
        seen = (
            guarded.get(f"/v1/console/{route}", params=query, headers=bearer("acme")).raise_for_status().text
        )
        assert "csv" not in seen and "f%20" not in seen and '"active":2' not in seen
    for route in ("store", "rejects"):
        assert guarded.get(f"/v1/console/{route}", headers=bearer("acme")).status_code == 403


def test_without_a_token_other_origins_and_host_names_are_refused(local):
    def status(**headers):
        headers = {name.replace("_", "-"): value for name, value in headers.items()}
        return local.get("/v1/facts?subject=bo", headers=headers).status_code

    assert [status(host=host) for host in ("localhost:1", "[::1]:1", "127.0.0.1")] == [200] * 3
    assert status(origin="http://127.0.0.1:8000", sec_fetch_site="same-origin") == 200
    assert [status(host=host) for host in ("shop.example", "127.0.0.1.shop.example", "[")] == [403] * 3
    assert [status(origin=origin) for origin in ("http://shop.example", "http://127.0.0.1:9", "null")] == [
        403
    ] * 3
    assert status(sec_fetch_site="cross-site") == 403


@pytest.mark.parametrize(
    ("path", "body", "status", "message"),
    [
        ("/v1/facts", None, 422, "query.subject"),
        ("/v1/history?subject=a&at=noon", None, 400, "Cannot read the time"),
        ("/v1/nothing", None, 404, "Not Found"),
        ("/v1/messages", b"{", 422, "JSON"),
        ("/v1/messages", {"subject": "a", "role": "user"}, 422, "either `messages`"),
        ("/v1/messages", {"subject": "a", "messages": [{"text": "Hi"}]}, 400, "messages[0]"),
        ("/v1/facts?subject=a&predicat=x", None, 422, "predicat"),
        ("/v1/history?subject=a&subject=b", None, 422, "twice"),
        ("/v1/context", {"subject": "a", "qery": "x"}, 422, "qery"),
        ("/v1/forget?dry_run=true", {"subject": ODD}, 422, "dry_run"),
        ("/v1/forget", {"subject": ODD, "predicate": " "}, 400, "empty"),
        ("/mcp?subjet=a", {"jsonrpc": "2.0"}, 422, "subjet"),
        ("/v1/messages", {"subject": "a", "role": "user", "content": " "}, 422, "content"),
        ("/v1/messages", {"subject": "a", "role": "me", "content": "x"}, 422, "body.role"),
        ("/v1/events", {"subject": "*"}, 400, "reserved"),
        ("/v1/events", {"subject": "undefined"}, 400, "a missing id"),
        ("/v1/events", {"subject": "a" * 1025}, 400, "1,024 characters"),
        ("/v1/events", {"subject": "a", "time": "1970-01-01"}, 400, "1971"),
        ("/v1/events", {"subject": "a", "format": "x" * 70_000}, 400, "64 KiB"),
        ("/v1/events", b" " * (MAX_BODY_BYTES + 1), 413, "1 MiB"),
        ("/v1/events", [b" " * MAX_BODY_BYTES, b" "], 413, "1 MiB"),
        ("/v1/forget", {"subject": "a", "predicat": "format"}, 422, "predicat"),
        ("/v1/forget", {"subject": "nobody"}, 404, "nothing of"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_an_error_is_json_that_names_the_cause(local, path, body, status, message):
    content = json.dumps(body) if isinstance(body, dict) else iter(body) if isinstance(body, list) else body
    headers = {"Content-Type": "application/json"}
    answer = local.request("POST" if body else "GET", path, content=content, headers=headers)
    assert (answer.status_code, message in answer.json()["error"]) == (status, True)


def test_a_defect_shows_no_traceback(local, monkeypatch, caplog):
    monkeypatch.setattr(FactStore, "facts", lambda *_, **__: 1 / 0)
    answer = local.get("/v1/facts?subject=a")
    assert (answer.status_code, answer.json()) == (
        500,
        {"error": "The server failed. Its log has the cause."},
    )
    assert "ZeroDivisionError" in caplog.text


@pytest.mark.slow
def test_a_retried_write_counts_once_and_decisions_hold_at_once(local, service):
    def post(route, headers=None, **body):
        return (
            local.post(f"/v1/{route}", json={"subject": "cy", **body}, headers=headers)
            .raise_for_status()
            .json()
        )

    def facts():
        rows = local.get("/v1/facts?subject=cy&status=all").json()
        return {row["predicate"]: (row["object"], row["evidence_count"]) for row in rows}

    for _ in range(2):
        post("events", format="pdf", id=1)
        post("events", {"Idempotency-Key": "k"}, fields={"format": "pdf"})
        post("events", format="pdf", time="2026-01-02T09:00:00Z")
        post("messages", role="user", content="I live in Tartu.", id="m")
        post("statements", predicate="tone", value="brief", id="s")
    pipeline.run(service.config)
    assert facts() == {"format": ("pdf", 3), "lives_in": ("Tartu", 1), "tone": ("brief", 1)}
    assert post("corrections", predicate="format", object="txt")["published"]
    assert not post("forget", dry_run=True)["erased"]
    assert facts()["format"] == ("txt", 0)
    assert post("forget", opt_out=True)["erased"]
    assert facts() == {}
    assert local.post("/v1/events", json={"subject": "cy"}).status_code == 409


@pytest.mark.slow
def test_a_turn_takes_one_call_and_a_write_that_waits_is_seen_or_says_why(local, service):
    call = {"id": "c1", "type": "function", "function": {"name": "look", "arguments": "{}"}}
    turn = [
        {"role": "user", "content": "I live in Graz. So glad \ud83d"},
        {"role": "assistant", "content": None, "tool_calls": [call]},
        {"role": "tool", "tool_call_id": "c1", "content": "Found."},
        {"role": "assistant", "content": "Welcome to Graz."},
    ]
    body = {"subject": "di", "episode": "s", "messages": turn, "wait": True}
    answer = local.post(
        "/v1/messages", content=json.dumps(body), headers={"Content-Type": "application/json"}
    )
    assert (answer.status_code, answer.json()["visible"]) == (200, True)
    assert "lives_in: Graz" in local.post("/v1/context", json={"subject": "di"}).json()["context"]
    assert [hit.role for hit in FactStore(service.location).messages("di")] == ["user", "assistant"]

    (home,) = local.get("/v1/facts?subject=di&predicate=lives_in").json()
    preview = local.post(
        "/v1/forget", json={"subject": "di", "fact_id": home["fact_id"], "dry_run": True}
    ).json()
    assert (preview["scope"], [row["object"] for row in preview["listed_facts"]]) == ("fact", ["Graz"])

    late = local.post("/v1/events", json={"subject": "di", "time": "2900-01-01", "wait": True})
    assert (late.status_code, late.json()["visible"]) == (202, False) and "as_of" in late.json()["reason"]


def test_requests_that_wait_for_a_run_leave_threads_for_the_readers(local, service):
    async def read_behind_many_explanations():
        to_thread.current_default_thread_limiter().total_tokens = 2
        async with AsyncClient(transport=ASGITransport(local.app), base_url="http://localhost") as client:
            with Store(service.location).locked():
                waiting = [asyncio.create_task(client.get("/v1/console/rejects")) for _ in range(3)]
                await asyncio.sleep(0.1)
                answer = await asyncio.wait_for(client.get("/v1/facts?subject=bo"), 60)
            return [each.status_code for each in (answer, *await asyncio.gather(*waiting))]

    assert asyncio.run(read_behind_many_explanations()) == [200] * 4


def test_a_server_that_would_be_open_to_all_does_not_start(service, cli, monkeypatch):
    assert (
        "Set FACTFOLD_TOKEN" in cli("serve", "--store", service.location, "--host", "0.0.0.0", status=2).err
    )
    monkeypatch.setenv("FACTFOLD_TOKEN", " ")
    with pytest.raises(ConfigError, match="FACTFOLD_TOKEN must hold a token"):
        tokens_of(service)
