import asyncio
import sys
from unittest.mock import Mock

import pytest
from mcp import Client, StdioServerParameters

from factfold import FactStore
from factfold.serve.mcp_server import build_server
from tests.reader.publishing import conversation, fact, publish

ARGUMENTS = {
    "facts": {},
    "search": {"query": "format"},
    "recall": {"query": "format"},
    "context": {"query": "format"},
    "history": {"at": "2026-03-01"},
}


@pytest.fixture
def folder(tmp_path):
    facts = [fact("ana", "format", "csv"), fact("17", "format", "pdf")]
    messages = [*conversation("ana", "e", "format: csv"), *conversation("17", "e", "format: pdf")]
    return publish(tmp_path, facts, messages=messages)


def talk(server, calls):
    async def session():
        async with Client(server) as client:
            return (await client.list_tools()).tools, [await client.call_tool(*call) for call in calls]

    return asyncio.run(session())


@pytest.mark.slow
def test_a_locked_server_on_standard_streams_answers_about_one_person_only(folder):
    program = "import typer; from factfold.cli.agents import mcp; typer.run(mcp)"
    arguments = ["-c", program, "--store", str(folder), "--subject", "ana"]
    server = StdioServerParameters(command=sys.executable, args=arguments, env={"FACTFOLD_EMBEDDINGS": "off"})
    calls = [(name, given | other) for name, given in ARGUMENTS.items() for other in ({}, {"subject": "17"})]
    tools, results = talk(server, calls)
    assert {tool.name for tool in tools} == ARGUMENTS.keys()
    for tool in tools:
        assert tool.annotations.read_only_hint
        assert "subject" not in tool.input_schema["properties"]
    assert all("csv" in repr(result.content) for result in results[::2])
    assert "pdf" not in repr(results) and all(result.is_error for result in results[1::2])


def test_an_open_server_takes_a_subject(folder):
    calls = [(name, given | {"subject": 17}) for name, given in ARGUMENTS.items()]
    _, results = talk(build_server(FactStore(folder), None), calls)
    assert all("pdf" in repr(result.content) and "csv" not in repr(result) for result in results)
    (row,) = results[0].structured_content["result"]
    assert (row["evidence_count"], row["as_of"]) == (4, "2026-03-01T00:00:00Z")


def test_bad_arguments_are_explained_to_the_client(folder):
    calls = [("history", {"at": "yesterday"}), ("search", {"query": "x", "limit": 0})]
    _, (time, limit) = talk(build_server(FactStore(folder), "ana"), calls)
    assert time.is_error and "Cannot read the time" in time.content[0].text
    assert limit.is_error and "limit" in limit.content[0].text


def test_a_blank_argument_is_absent_in_reading_and_refused_in_erasing(folder):
    reads = [
        ("facts", {"predicate": "", "status": " "}),
        ("recall", {"query": "format", "since": "", "limit": None}),
    ]
    mistakes = [{"predicate": " "}, {"fact_id": ""}, {"predicat": "format"}]
    calls = reads + [("forget", {"confirm": True, **mistake}) for mistake in mistakes]
    writer = Mock()
    _, results = talk(build_server(FactStore(folder), "ana", writer), calls)
    assert all("csv" in repr(result.content) for result in results[:2])
    assert ["blank" in result.content[0].text for result in results[2:]] == [True, True, False]
    assert "no argument 'predicat'" in results[-1].content[0].text
    writer.forget.assert_not_called()
