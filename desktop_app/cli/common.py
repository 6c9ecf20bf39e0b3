"""Shared by the commands: opening the library, common options, and parsing queries and JSON lines."""

import functools
import json
import re
import sys
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import click

from desktop_app.cli import terminal
from desktop_app.errors import LeafmarkError

if TYPE_CHECKING:
    from desktop_app.library import Library

EXIT_NOT_FOUND = 1
EXIT_ERROR = 2
MODE_CHOICE = click.Choice(["keyword", "fast", "best"])
JsonHistory = list[dict[str, str]]


def pass_library(command: Callable[..., int | None]) -> Callable[..., int | None]:
    """Decorate `command` to receive an open `Library`. It returns its exit status, or None for 0."""

    @functools.wraps(command)
    def run_with_library(**options: Any) -> int | None:
        from desktop_app.library import Library

        with Library() as library:
            return command(library, **options)

    return run_with_library


def _complete_collection(ctx: click.Context, parameter: click.Parameter, prefix: str) -> list[str]:
    from desktop_app.library import Library

    with Library() as library:
        return [name for name in library.collections() if name.startswith(prefix)]


def collection_option(command: Any, help: str = "Use this collection alone.") -> Any:
    return click.option("--collection", metavar="NAME", help=help, shell_complete=_complete_collection)(
        command
    )


json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
jsonl_option = click.option(
    "--jsonl",
    is_flag=True,
    help='Stay open: read {"query": ..., "history": [...]} a line, and reply to each.',
)
overwrite_option = click.option(
    "--overwrite", is_flag=True, help="Replace FILE even if Leafmark did not make it."
)
yes_option = click.option("--yes", "-y", is_flag=True, help="Do not ask first.")


class ListingGroup(click.Group):
    """A group that runs its first subcommand, the listing, when none is given."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        if args in ([], ["--json"]) and not ctx.resilient_parsing:
            args = [next(iter(self.commands)), *args]
        return super().parse_args(ctx, args)


class QueryCommand(click.Command):
    """A command that parses an argument such as `-draft` as a query term, not as options."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        if ctx.resilient_parsing:  # shell completion
            return super().parse_args(ctx, args)
        value_options = {
            name for option in self.params if isinstance(option, click.Option) and not option.is_flag
            for name in option.opts
        }  # fmt: skip
        options: list[str] = []
        query_words: list[str] = []
        remaining_arguments = iter(args)
        for argument in remaining_arguments:
            if argument == "--":
                query_words += remaining_arguments
            elif argument in value_options:
                options += [argument, next(remaining_arguments, "")]
            elif re.fullmatch(r"--[a-z][a-z-]*(=.*)?|-n\d+|-h", argument):
                options.append(argument)
            else:
                query_words.append(argument)
        return super().parse_args(ctx, [*options, "--", *query_words])


def validate_query(query_words: tuple[str, ...], jsonl: bool) -> None:
    if jsonl and query_words:
        raise click.UsageError("With --jsonl, queries come from standard input.")
    if not jsonl and not query_words:
        raise click.UsageError("Give a query.")


def serve_json_lines(
    handle_query: Callable[[str, JsonHistory], dict[str, Any]], empty_reply: dict[str, Any]
) -> None:
    """Print one JSON reply per line of stdin. A line that fails gets `empty_reply` with an "error" key."""
    for line in sys.stdin.buffer:
        if line.strip():
            try:
                result = handle_query(*_parse_request(line))
            except Exception as error:
                error_text = terminal.describe_error(error)
                result = {**empty_reply, "notices": [error_text], "error": error_text}
            terminal.print_json(result)


def _parse_request(line: bytes) -> tuple[str, JsonHistory]:
    try:
        request = json.loads(line)
    except ValueError, RecursionError:
        raise LeafmarkError("The line is not JSON in UTF-8.") from None
    if not isinstance(request, dict) or not isinstance(request.get("query"), str):
        raise LeafmarkError('The line needs a "query" that is a string.')
    history = request.get("history") or []
    if not isinstance(history, list) or not all(map(_is_turn, history)):
        raise LeafmarkError('"history" must be a list of objects with a "question" and an "answer".')
    return request["query"], [
        {"question": turn["question"], "answer": turn.get("answer") or ""} for turn in history
    ]


def _is_turn(turn: object) -> bool:
    return (
        isinstance(turn, dict)
        and isinstance(turn.get("question"), str)
        and isinstance(turn.get("answer") or "", str)
    )


def validate_collection(library: Library, collection: str | None) -> None:
    """Raise `LeafmarkError` if `collection` does not exist, so that a typo does not look like no results."""
    if collection is not None and collection not in library.collections():
        raise LeafmarkError(f"There is no collection named {collection}. `leafmark folders` lists them.")
