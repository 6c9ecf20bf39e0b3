import csv
import io
import json
import os
import sys
from pathlib import Path

import pytest

KEYWORD_MODE = ("--mode", "keyword")


def get_file_names(reply):
    return [Path(hit["path"]).name for hit in reply["hits"]]


def test_search_json_has_documented_keys(leafmark, indexed_directory):
    result = leafmark("search", "差旅费", "--json", *KEYWORD_MODE)
    [hit] = result.json["hits"]
    assert result.status == 0 and result.json["notices"] == []
    assert (hit["path"], hit["page"]) == (str(indexed_directory / "差旅.txt"), None)
    assert "十日内报销" in hit["text"] and isinstance(hit["score"], float)


@pytest.mark.parametrize("query", ["zyzzyva", "", '"', "(", "*", "-", "---", "zyzzyva' OR 1=1"])
def test_query_without_matches_exits_with_1(leafmark, indexed_directory, query):
    result = leafmark("search", query, "--json", *KEYWORD_MODE)
    assert (result.status, result.json["hits"]) == (1, [])


@pytest.mark.parametrize(
    "query",
    [
        ["-draft deposit"],
        ["-draft", "deposit"],
        ["deposit", "-nothing", "-draft"],
        ["--", "-draft", "deposit"],
    ],
)
def test_query_may_start_with_dash(leafmark, indexed_directory, query):
    assert get_file_names(leafmark("search", "--json", "-n5", *KEYWORD_MODE, *query).json) == ["lease.md"]


def test_spelling_correction_is_reported_and_can_be_disabled(leafmark, indexed_directory):
    reply = leafmark("search", "reimbrusement", "--json", *KEYWORD_MODE).json
    assert get_file_names(reply) == ["draft.md"] and 'as "reimbursement"' in reply["notices"][0]
    assert leafmark("search", "reimbrusement", "--as-typed", *KEYWORD_MODE).status == 1


def test_explain_prints_analysis_ranks_and_timings(leafmark, indexed_directory):
    stdout = leafmark("search", "deposit", "--explain", *KEYWORD_MODE).stdout
    assert "Intent" in stdout and "keyword #1" in stdout and " ms" in stdout
    assert (
        "deposit"
        in leafmark("search", "deposit", "--explain", "--json", *KEYWORD_MODE).json["explain"]["reading"][
            "terms"
        ]
    )


def test_all_flag_lists_and_counts_every_match(leafmark, write_document, documents_directory):
    for number in range(25):
        write_document(f"{number}.txt", f"Invoice number {number}.")
    write_document("=cmd.txt", "=SUM(A1) invoice")
    leafmark("index", documents_directory, "--no-vectors")
    reply = leafmark("search", "invoice", "--all", "--json").json
    assert reply["total"] == len(reply["hits"]) == 26
    rows = list(
        csv.DictReader(io.StringIO(leafmark("search", "invoice", "--all", "--csv").stdout.lstrip("\ufeff")))
    )
    assert len(rows) == 26
    assert [(row["name"], row["text"]) for row in rows if "cmd" in row["name"]] == [
        ("'=cmd.txt", "'=SUM(A1) invoice")
    ]


def test_jsonl_continues_after_invalid_lines(leafmark, indexed_directory):
    invalid = [
        b"{",
        b"[1]",
        b'{"query": 3}',
        b'{"query": "a", "history": ["x"]}',
        b'{"query": "\xff"}',
        b"[" * 10**5,
    ]
    lines = [
        b'\xef\xbb\xbf{"query": "fifteen"}',
        b"",
        *invalid,
        '{"query": "报销", "history": null}'.encode(),
    ]
    result = leafmark("search", "--jsonl", *KEYWORD_MODE, stdin=b"\r\n".join(lines))
    first, *error_replies, last = map(json.loads, result.stdout.splitlines())
    assert (result.status, get_file_names(first), get_file_names(last)) == (0, ["lease.md"], ["差旅.txt"])
    assert [bool(reply["error"]) and reply["hits"] for reply in error_replies] == [[]] * len(invalid)


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such names")
def test_control_characters_in_names_and_text_are_escaped(leafmark, write_document, documents_directory):
    path = write_document(os.fsdecode(b"a\x1b[2J\nb\xff.txt"), "The kumquat \x1b]0;title\x07 is \u202eripe.")
    leafmark("index", documents_directory, "--no-vectors")
    for command in (["search", "kumquat", *KEYWORD_MODE], ["status", "--files"]):
        stdout = leafmark(*command).stdout
        assert r"a\x1b[2J\nb\xff.txt" in stdout and not set(stdout) & set("\x1b\x07\u202e")
    assert leafmark("search", "kumquat", "--json", *KEYWORD_MODE).json["hits"][0]["path"] == str(path)


def test_ask_returns_cited_quote_or_abstains(leafmark, notes_directory, model_store):
    assert leafmark("index", notes_directory).status == 0
    question = "When is the deposit returned?"
    result = leafmark("ask", question, "--no-model", "--json")
    reply, [citation, *_] = result.json, result.json["citations"]
    assert result.status == 0 and reply["found"] and reply["unsupported"] == []
    assert "fifteen days" in reply["quote"] and "[1]" in reply["text"]
    assert citation["n"] == 1 and citation["quote"] in Path(citation["path"]).read_text()
    assert reply["timings_ms"]["first_token"] is None and reply["timings_ms"]["total"] > 0
    assert f"[1] {notes_directory / 'lease.md'}" in leafmark("ask", question).stdout
    assert leafmark("ask", "How tall is Mount Kilimanjaro?").status == 1

    lines = "\n".join([json.dumps({"query": "差旅费什么时候报销？"}), "oops"]).encode()
    valid, invalid = map(json.loads, leafmark("ask", "--jsonl", stdin=lines).stdout.splitlines())
    assert "十日内" in valid["quote"] and invalid["error"] and invalid["found"] is False

    stats = leafmark("stats", "--json").json
    assert (stats["searches"], stats["answers"]) == (0, 0), "command-line queries are never stored"


def test_collection_option_restricts_results(leafmark, write_document, documents_directory):
    for name in ("work", "home"):
        write_document(f"{name}/{name}.txt", f"The budget for {name}.")
        leafmark("index", documents_directory / name, "--collection", name, "--no-vectors")
    assert len(leafmark("search", "budget", "--json", *KEYWORD_MODE).json["hits"]) == 2
    assert get_file_names(
        leafmark("search", "budget", "--collection", "work", "--json", *KEYWORD_MODE).json
    ) == ["work.txt"]
    assert "wrok" in leafmark("ask", "budget", "--collection", "wrok").error
