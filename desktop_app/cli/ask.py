"""`leafmark ask`."""

import hashlib
import os
import sys
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any

import click

from desktop_app.cli import common, terminal
from desktop_app.cli.search import print_hit
from desktop_app.errors import LeafmarkError

if TYPE_CHECKING:
    from desktop_app.library import Library
    from desktop_app.results import Answer, AnswerEvent

_SHORT_KEY_LENGTH = 6
_MAX_PRINTED_OPTIONS = 8  # per choice


@click.command(cls=common.QueryCommand)
@click.argument("question", nargs=-1)
@click.option("--no-model", is_flag=True, help="Only quote, even if a chat model is in use.")
@click.option("--no-scope", is_flag=True, help="Search every file, even if the question names some.")
@click.option(
    "--export",
    "export_path",
    type=click.Path(dir_okay=False),
    help="Save the answer's table as a new .csv or .xlsx file.",
)
@click.option(
    "--reading",
    "reading_keys",
    multiple=True,
    metavar="KEY",
    help="Compute the answer with one of the other readings that it lists.",
)
@common.collection_option
@common.json_option
@common.jsonl_option
@common.pass_library
def ask(
    library: Library,
    question: tuple[str, ...],
    no_model: bool,
    no_scope: bool,
    export_path: str | None,
    reading_keys: tuple[str, ...],
    collection: str | None,
    as_json: bool,
    jsonl: bool,
) -> int | None:
    """Answer a question from your files, with citations.

    The answer is a quote, unless a chat model is in use (see `leafmark models use --help`).
    """
    from desktop_app.export import serialize_answer, write_table
    from desktop_app.results import Answer

    common.validate_query(question, jsonl)
    common.validate_collection(library, collection)
    options: dict[str, Any] = {
        "collection": collection,
        "use_model": not no_model,
        "without": ["scope"] * no_scope,
    }
    if export_path and (jsonl or os.path.lexists(export_path)):
        raise click.UsageError(
            "--export needs a file that does not exist yet, and cannot be used with --jsonl."
        )
    if reading_keys and jsonl:
        raise click.UsageError("--reading cannot be used with --jsonl.")
    if jsonl:
        common.serve_json_lines(
            lambda text, history: serialize_answer(library.ask(text, history=history, **options)),
            serialize_answer(Answer(False, None, "", source="none", kind="none")),
        )
        return None
    options["reading"] = _resolve_reading(library, " ".join(question), options, reading_keys)
    if as_json:
        answer = library.ask(" ".join(question), **options)
        terminal.print_json(serialize_answer(answer))
    else:
        answer = _stream_draft(library.ask_stream(" ".join(question), **options))
        _print_answer(answer)
        _print_choices(answer, reading_keys)
    if export_path and answer.table:
        write_table(answer.table.columns, answer.table.rows, export_path)
    elif export_path:
        terminal.print_notices("The answer has no table, so nothing was exported.")
    return None if answer.found else common.EXIT_NOT_FOUND


def _shorten_key(key: str) -> str:
    return hashlib.sha256(key.encode(errors="replace")).hexdigest()[:_SHORT_KEY_LENGTH]


def _resolve_reading(
    library: Library, question: str, options: dict[str, Any], keys: Sequence[str]
) -> str | None:
    """Return the full key for the last of `keys`. A short key is an option of the preceding key's answer."""
    reading = None
    for key in keys:
        if len(key) > _SHORT_KEY_LENGTH:  # a full key, from the JSON output
            reading = key
            continue
        step_options: dict[str, Any] = options | {"reading": reading, "use_model": False}
        answer = library.ask(question, **step_options)
        full_keys = (option.key for choice in answer.choices for option in choice.options)
        if not (reading := next((full_key for full_key in full_keys if _shorten_key(full_key) == key), None)):
            raise LeafmarkError(f'This answer has no reading "{key}". Ask without --reading to list them.')
    return reading


def _stream_draft(events: Iterable[AnswerEvent]) -> Answer:
    """Return the verified answer from `events`. If stderr is a terminal, stream the quote and draft to it."""
    answer, is_drafting = None, False
    for event in events:
        answer = event.answer or answer
        if not sys.stderr.isatty() or event.phase not in ("loading", "writing", "rewriting"):
            continue
        if not is_drafting and answer and answer.quote:
            terminal.print_escaped(f"Quote: {terminal.escape_lines(answer.quote)}", err=True)
        if not is_drafting or event.phase == "rewriting":
            terminal.print_escaped("\nDraft, not yet checked: ", err=True, nl=False)
        is_drafting = True
        terminal.print_escaped(click.style(terminal.escape_lines(event.text), dim=True), err=True, nl=False)
    if is_drafting:
        terminal.print_escaped("\n", err=True)
    assert answer
    return answer


def _print_answer(answer: Answer) -> None:
    from desktop_app.export import describe_chips

    terminal.print_notices(*describe_chips(answer.chips), *answer.notices)
    _print_text_and_table(answer)
    for sentence in answer.unsupported:
        terminal.print_escaped(terminal.style_text(f"Not supported by the sources: {sentence}", fg="red"))
    if answer.citations or answer.nearest:
        terminal.print_escaped()
    for citation in answer.citations:
        terminal.print_escaped(
            f"[{citation.n}] {terminal.format_location(citation.path, citation.member, citation)}"
        )
        if citation.quote not in answer.text:
            terminal.print_text(f"    {' '.join(citation.quote.split())}")
    if answer.nearest and not answer.action:
        terminal.print_text("Closest passages:")
    for hit in answer.nearest:
        print_hit("-", hit)


def _print_text_and_table(answer: Answer) -> None:
    """Print `answer.text`, with the lines that hold `answer.table` in aligned columns."""
    table = answer.table
    before, header, after = answer.text.partition(" | ".join(table.columns) + "\n") if table else ("", "", "")
    if not (table and header):
        terminal.print_escaped(terminal.escape_lines(answer.text))
        return
    rows = [[" ".join(cell.split()) for cell in row] for row in table.rows]
    for row, numbers in zip(rows, table.citations, strict=False):
        for number, column in {number: column for column, number in enumerate(numbers) if number}.items():
            row[column] += f" [{number}]"  # once per row, on the last cell that cites it
    if before:
        terminal.print_escaped(terminal.escape_lines(before))
    terminal.print_table(rows, [" ".join(column.split()) for column in table.columns])
    line_count = sum(1 + "".join(row).count("\n") for row in table.rows)
    if remarks := after.split("\n")[line_count:]:
        terminal.print_escaped("\n" + terminal.escape_lines("\n".join(remarks)))


def _print_choices(answer: Answer, reading_keys: Sequence[str]) -> None:
    rows = []
    for choice in answer.choices:
        options = [option for option in choice.options if option.label != choice.current]
        rows += [(f"  {_shorten_key(option.key)}", option.label) for option in options[:_MAX_PRINTED_OPTIONS]]
        if omitted_count := len(options[_MAX_PRINTED_OPTIONS:]):
            rows.append(("", f"and {omitted_count:,} more, which --json lists"))
    if rows:
        option_name = "another --reading KEY" if reading_keys else "--reading KEY"
        terminal.print_escaped(f"\nOther readings (add {option_name} to the command):")
        terminal.print_table(rows)
