"""`leafmark search`."""

import io
import re
import sys
from dataclasses import asdict
from typing import TYPE_CHECKING, Any

import click

from desktop_app.cli import common, terminal

if TYPE_CHECKING:
    from desktop_app.library import Library
    from desktop_app.results import Hit, Mode, SearchResult

SNIPPET_LENGTH = 400  # characters

SYNTAX_HELP = """\b
A query may hold "a phrase", -word, OR, type:pdf, in:folder, name:word, #tag,
from:name, to:name, after:2024-01-01 and before:2024-06. Put -- before one that starts with --."""


@click.command(cls=common.QueryCommand, epilog=SYNTAX_HELP)
@click.argument("query", nargs=-1)
@click.option("-n", type=click.IntRange(1), metavar="N", default=10, show_default=True, help="How many hits.")
@click.option(
    "--mode",
    type=common.MODE_CHOICE,
    default="best",
    show_default=True,
    help="Keywords alone; keywords and meaning; or both, reranked.",
)
@common.collection_option
@click.option("--all", "list_all", is_flag=True, help="List and count every file that has all the words.")
@click.option("--passages", is_flag=True, help="List passages, so that one file can give several hits.")
@click.option("--sort", type=click.Choice(["relevance", "date"]), help="The order of --all.")
@click.option("--as-typed", is_flag=True, help="Do not correct spelling, or read a date as a filter.")
@click.option(
    "--explain", is_flag=True, help="Show how the query was read, each retriever's ranks, and the times."
)
@common.json_option
@common.jsonl_option
@click.option("--csv", "as_csv", is_flag=True, help="Print CSV, for a spreadsheet.")
@common.pass_library
def search(
    library: Library,
    query: tuple[str, ...],
    n: int,
    mode: Mode,
    collection: str | None,
    list_all: bool,
    passages: bool,
    sort: Any,
    as_typed: bool,
    explain: bool,
    as_json: bool,
    jsonl: bool,
    as_csv: bool,
) -> int | None:
    """Find the best passage of each matching file."""
    from desktop_app import export

    common.validate_query(query, jsonl)
    common.validate_collection(library, collection)
    if as_csv and (as_json or jsonl or explain):
        raise click.UsageError("--csv cannot be combined with --json, --jsonl or --explain.")
    if passages and list_all:
        raise click.UsageError("--passages cannot be combined with --all.")
    if sort and not list_all:
        raise click.UsageError("--sort needs --all.")

    def run_search(
        text: str, history: common.JsonHistory, without: frozenset[str] = frozenset()
    ) -> SearchResult:
        if list_all:
            result = library.list_matches(
                text, collection=collection, without=without, sort=sort or "relevance"
            )
        else:
            result = library.search(
                text, n, mode, history=history, collection=collection, without=without, passages=passages
            )
        disabled_chips = without | {chip.key for chip in result.reading.chips}
        return run_search(text, history, disabled_chips) if as_typed and disabled_chips != without else result

    def build_reply(result: SearchResult) -> dict[str, Any]:
        return export.serialize_search_result(result) | (
            {"explain": _serialize_explanation(result)} if explain else {}
        )

    if jsonl:
        common.serve_json_lines(lambda text, history: build_reply(run_search(text, history)), {"hits": []})
        return None
    result = run_search(" ".join(query), [])
    if as_json:
        terminal.print_json(build_reply(result))
    else:
        terminal.print_notices(*export.collect_notices(result))
        if as_csv:
            _print_csv(result)
        else:
            _print_result(result, explain)
    return None if result.hits else common.EXIT_NOT_FOUND


def _print_csv(result: SearchResult) -> None:
    from desktop_app.export import write_csv

    buffer = io.StringIO(newline="")
    write_csv(result.hits, buffer)
    if sys.stdout.isatty():
        terminal.print_escaped(terminal.escape_lines(buffer.getvalue()), nl=False)
    else:  # Excel needs the byte order mark to decode Chinese
        click.echo(buffer.getvalue().encode("utf-8-sig"), nl=False)


def _print_result(result: SearchResult, explain: bool) -> None:
    if explain:
        _print_explanation(result)
    for position, hit in enumerate(result.hits, 1):
        print_hit(f"{position}.", hit)
        if explain:
            ranks = "".join(f", {retriever} #{rank}" for retriever, rank in hit.ranks.items())
            terminal.print_escaped(terminal.style_text(f"    score {hit.score:.4f}{ranks}", dim=True))
        terminal.print_escaped()
    if result.total is not None:
        terminal.print_text(terminal.format_count(result.total, "file"))
    elif not result.hits:
        terminal.print_notices("Nothing found.")


def print_hit(label: str, hit: Hit) -> None:
    terminal.print_escaped(
        f"{label:<3} {terminal.format_location(hit.path, hit.document.member, hit.passage)}"
    )
    if hit.text.strip():
        terminal.print_escaped(f"    {_format_snippet(hit)}")
    for copy in hit.copies:
        terminal.print_escaped(terminal.style_text(f"    also at {copy}", dim=True))


def _format_snippet(hit: Hit) -> str:
    """Return the text of `hit` around its first match, on one line, with the matches coloured."""
    first_match = min(hit.highlights, default=(0, 0))[0]
    offset = max(0, min(first_match - SNIPPET_LENGTH // 4, len(hit.text) - SNIPPET_LENGTH))
    snippet_end = min(offset + SNIPPET_LENGTH, len(hit.text))
    fragments = ["…" if offset else ""]

    def escape_span(start: int, end: int) -> str:
        return terminal.escape_text(re.sub(r"\s+", " ", hit.text[start:end]))

    for start, end in sorted(hit.highlights):
        start, end = max(start, offset), min(end, snippet_end)
        if start < end:
            fragments += [
                escape_span(offset, start),
                click.style(escape_span(start, end), fg="yellow", bold=True),
            ]
            offset = end
    return "".join(
        [*fragments, escape_span(offset, snippet_end), "…" if hit.text[snippet_end:].strip() else ""]
    ).strip()


def _serialize_explanation(result: SearchResult) -> dict[str, Any]:
    analysis = asdict(result.reading)
    analysis["chips"] = [chip._asdict() for chip in result.reading.chips]
    analysis["files"] = [document.path for document in result.reading.files]
    return {"reading": analysis, "ranks": [hit.ranks for hit in result.hits], "timings_ms": result.timings_ms}


def _print_explanation(result: SearchResult) -> None:
    analysis = result.reading
    rows = {
        "Searched for": analysis.text,
        "Intent": analysis.intent,
        "Language": analysis.language,
        "Terms": "  ".join(f"{term} {weight:.2g}" for term, weight in analysis.terms.items()),
        "Entities": ", ".join(analysis.entities),
        "Filters": " ".join(analysis.filters),
        "Named files": ", ".join(document.name for document in analysis.files),
        "Times": ", ".join(f"{stage} {ms:.1f} ms" for stage, ms in result.timings_ms.items()),
    }
    terminal.print_table(row for row in rows.items() if row[1])
    terminal.print_escaped()
