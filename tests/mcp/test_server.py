"""Tests the MCP server through the SDK's client."""

import asyncio
import os
import sys
import threading

import pytest
from mcp import Client, StdioServerParameters

from desktop_app.mcp import build_server, server
from desktop_app.results import AnswerEvent


def call_tool(library, tool, **arguments):
    async def run_session():
        async with Client(build_server(library)) as client:
            return await client.call_tool(tool, arguments)

    return asyncio.run(run_session())


def test_stdio_session_is_restricted_to_collection(library, write_document, documents_directory):
    lease = write_document(
        "work/lease.md", "# Lease\n\nThe deposit is returned within fifteen days of moving out.\n"
    )
    diary = write_document("home/diary.md", "I spent the deposit on a bicycle.")
    for name in ("work", "home"):
        library.index(documents_directory / name, collection=name)
    arguments = ["-m", "desktop_app", "mcp", "--collection", "work"]

    async def run_session():
        async with Client(
            StdioServerParameters(command=sys.executable, args=arguments, env=dict(os.environ))
        ) as client:
            tools = (await client.list_tools()).tools
            assert {tool.name: tool.annotations.read_only_hint for tool in tools} == dict.fromkeys(
                ("search", "ask", "read"), True
            )
            search_reply = (await client.call_tool("search", {"query": "deposit"})).structured_content
            assert [hit["path"] for hit in search_reply["hits"]] == [str(lease)]
            history = [{"question": "What is in the lease?", "answer": "A deposit."}]
            ask_result = await client.call_tool(
                "ask", {"question": "When is the deposit returned?", "history": history}
            )
            assert "fifteen days" in ask_result.structured_content["quote"]
            text = (await client.call_tool("read", {"path": str(lease)})).structured_content
            assert (text["text"], text["next"]) == (lease.read_text(), None)
            assert (await client.call_tool("read", {"path": str(diary)})).is_error
            assert (await client.call_tool("search", {"query": "deposit", "n": 0})).is_error

    asyncio.run(run_session())
    assert library.learning.stats().searches == 0


def test_read_paginates_indexed_text(library, write_document, documents_directory):
    text = "".join(f"Line {number} of a long file, 第{number}行。\n" for number in range(2000))
    path = write_document("long.txt", text)
    library.index(documents_directory, vectors=False)
    path.write_text("Changed since.")
    pages, start = [], 0
    while start is not None:
        page = call_tool(library, "read", path=str(path), start=start, length=7001).structured_content
        pages.append(page["text"])
        start = page["next"]
    assert "".join(pages) == text
    assert call_tool(library, "read", path=str(path), start=10**7).structured_content["text"] == ""


def test_tools_withhold_sensitive_and_unindexed_files(library, write_document, documents_directory, tmp_path):
    outside_path = tmp_path / "outside.txt"
    outside_path.write_text("The launch code is 4711.")
    withheld_paths = [
        write_document("plan.md", "Project Bluebird. The launch code is 4711."),
        write_document(".env", "CODE=4711"),
        outside_path,
    ]
    write_document("open.md", "The launch party is on Friday.")
    library.index(documents_directory, vectors=False)
    assert not call_tool(library, "read", path=str(withheld_paths[0])).is_error
    library.configure(sensitive_terms=["bluebird"])
    for path in [*withheld_paths, documents_directory / ".." / "outside.txt", documents_directory]:
        result = call_tool(library, "read", path=str(path))
        assert result.is_error and "4711" not in result.content[0].text.replace(str(tmp_path), "")
    for result in (
        call_tool(library, "search", query="launch code"),
        call_tool(library, "ask", question="What is the launch code?"),
    ):
        assert (
            not result.is_error
            and "is 4711" not in result.model_dump_json()
            and "plan.md" not in result.model_dump_json()
        )


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such names")
def test_non_utf8_file_name_round_trips(library, write_document, documents_directory):
    write_document(os.fsdecode(b"caf\xe9.txt"), "A kumquat tart.")
    library.index(documents_directory, vectors=False)
    [hit] = call_tool(library, "search", query="kumquat", mode="keyword").structured_content["hits"]
    assert call_tool(library, "read", path=hit["path"]).structured_content["text"] == "A kumquat tart."


def test_ask_reports_progress_and_stops_when_cancelled(library, monkeypatch):
    stopped = threading.Event()

    def stream_until_cancelled(question, *, cancel, **options):
        yield AnswerEvent("loading")
        if cancel.wait(60):
            stopped.set()

    monkeypatch.setattr(library, "ask_stream", stream_until_cancelled)
    monkeypatch.setattr(server, "PROGRESS_INTERVAL_SECONDS", 0.01)

    async def run_session():
        reports = asyncio.Queue()

        async def record_progress(progress, total, message):
            reports.put_nowait((progress, message))

        async with Client(build_server(library)) as client, asyncio.timeout(60):
            call = asyncio.create_task(client.call_tool("ask", {"question": "Why?"}, None, record_progress))
            while (report := await reports.get())[1] != "loading":
                pass
            assert await reports.get() == (report[0] + 1, "loading")
            call.cancel()
            assert await asyncio.to_thread(stopped.wait, 30)

    asyncio.run(run_session())
