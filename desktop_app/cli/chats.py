"""`leafmark chats`: the conversations that the window has saved."""

from datetime import datetime
from typing import TYPE_CHECKING

import click

from desktop_app.cli import common, terminal
from desktop_app.errors import LeafmarkError

if TYPE_CHECKING:
    from desktop_app.library import Library


@click.group(cls=common.ListingGroup)
def chats() -> None:
    """List, export or delete the window's saved chats."""


@chats.command("list")
@click.argument("matching", default="")
@common.json_option
@common.pass_library
def list_chats(library: Library, matching: str, as_json: bool) -> None:
    """List the chats, or those that hold some words."""
    conversations = library.conversations.list(matching)
    if as_json:
        terminal.print_json({"chats": [chat._asdict() for chat in conversations]})
    elif conversations:
        terminal.print_table(
            (
                (
                    chat.id,
                    f"{datetime.fromtimestamp(chat.updated):%Y-%m-%d %H:%M}",
                    chat.collection or "-",
                    chat.title,
                )
                for chat in conversations
            ),
            ["ID", "Updated", "Collection", "Title"],
        )
    else:
        terminal.print_text("No saved chats.")


@chats.command()
@click.argument("chat", type=int, metavar="ID")
@common.pass_library
def export(library: Library, chat: int) -> None:
    """Print a chat as Markdown, with its citations."""
    _validate_chat_ids(library, chat)
    terminal.print_escaped(terminal.escape_lines(library.conversations.export_markdown(chat).rstrip()))


@chats.command()
@click.argument("ids", nargs=-1, type=int, required=True, metavar="ID...")
@common.pass_library
def delete(library: Library, ids: tuple[int, ...]) -> None:
    """Delete chats, and the quotes that they keep."""
    _validate_chat_ids(library, *ids)
    for chat in ids:
        library.conversations.delete(chat)
    terminal.print_text(f"Deleted {terminal.format_count(len(set(ids)), 'chat')}.")


def _validate_chat_ids(library: Library, *ids: int) -> None:
    if unknown_ids := set(ids) - {chat.id for chat in library.conversations.list()}:
        raise LeafmarkError(f"There is no chat {min(unknown_ids)}. `leafmark chats` lists them.")
