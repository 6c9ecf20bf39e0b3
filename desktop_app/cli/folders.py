"""Commands that control what is indexed: index, watch, retry and folders."""

import contextlib
import os
import shlex
from dataclasses import asdict
from typing import TYPE_CHECKING, Any

import click

from desktop_app.cli import common, terminal
from desktop_app.cli.progress import ProgressReporter
from desktop_app.cli.status import print_files, print_folders
from desktop_app.errors import LeafmarkError
from desktop_app.paths import is_within_directory

if TYPE_CHECKING:
    from desktop_app.library import Library

# `Library` validates each path, so that one bad path does not stop the others.
UNCHECKED_PATH = click.Path(readable=False)


def _add_collection_option(command: Any) -> Any:
    return common.collection_option(command, 'Put the folders in this collection ("" for none).')


def _prepare_indexing(folders: tuple[str, ...], collection: str | None) -> None:
    from desktop_app.child_process import lower_priority

    if collection is not None and not folders:
        raise click.UsageError("--collection needs the folders to put in it.")
    lower_priority()


@click.command()
@click.argument("folders", nargs=-1, type=UNCHECKED_PATH, metavar="[FOLDER]...")
@click.option(
    "--no-vectors", is_flag=True, help="Make files searchable by keyword only, which is much quicker."
)
@_add_collection_option
@common.json_option
@common.pass_library
def index(
    library: Library, folders: tuple[str, ...], no_vectors: bool, collection: str | None, as_json: bool
) -> int | None:
    """Add folders, bring the library up to date, and exit.

    The first run downloads the search models. Files that cannot be read are listed, and do not
    change the exit status. It is safe to interrupt: the next run carries on.
    """
    _prepare_indexing(folders, collection)
    with ProgressReporter() as progress:
        report = library.index(folders, vectors=not no_vectors, collection=collection, progress=progress)
    for problem in report.missing:
        terminal.print_error(problem)
    watched_folders = library.status().folders
    if as_json:
        terminal.print_json(asdict(report))
    elif watched_folders:
        print_files(report.problems)
        terminal.print_notices(*report.notices)
        embedded = terminal.format_count(report.embedded, "passage")
        terminal.print_text(f"Read {terminal.format_count(report.read, 'file')} and embedded {embedded}.")
    elif not report.missing:
        terminal.print_notices("The library has no folders. Add one with `leafmark index FOLDER`.")
    return common.EXIT_ERROR if report.missing else None


@click.command()
@click.argument("folders", nargs=-1, type=UNCHECKED_PATH, metavar="[FOLDER]...")
@_add_collection_option
@common.pass_library
def watch(library: Library, folders: tuple[str, ...], collection: str | None) -> int | None:
    """Index, then keep the library up to date until interrupted."""
    _prepare_indexing(folders, collection)
    failure_count = 0
    for folder in folders:
        try:
            library.add_folder(folder, collection)
        except LeafmarkError as error:
            terminal.print_error(error.message)
            failure_count += 1
    status = library.status()
    if failure_count and not status.folders:
        return common.EXIT_ERROR
    # Ctrl-C is the normal way to stop, so it is not an error.
    with contextlib.suppress(KeyboardInterrupt), ProgressReporter() as progress:
        terminal.print_notices(
            f"Watching {terminal.format_count(len(status.folders), 'folder')}. Press Ctrl-C to stop."
        )
        if status.paused:
            terminal.print_notices("Indexing is paused. Resume it with `leafmark config set paused off`.")
        library.watch(progress=progress)
    return common.EXIT_ERROR if failure_count else None


@click.command()
@click.argument("files", nargs=-1, type=UNCHECKED_PATH, metavar="[FILE]...")
@common.pass_library
def retry(library: Library, files: tuple[str, ...]) -> None:
    """Read files again: those given, or all that failed."""
    _prepare_indexing((), None)
    paths = {os.path.join(os.path.realpath(os.path.dirname(file)), os.path.basename(file)) for file in files}
    if unknown_paths := paths - {file.path for file in library.files()}:
        raise LeafmarkError(f"{min(unknown_paths)} is not in the library.")
    library.retry(paths)
    with ProgressReporter() as progress:
        report = library.index(progress=progress)
    print_files(problem for problem in report.problems if not paths or problem.path in paths)
    terminal.print_notices(*report.notices)
    terminal.print_text(f"Read {terminal.format_count(report.read, 'file')}.")


@click.group(cls=common.ListingGroup)
def folders() -> None:
    """List, remove or relocate watched folders."""


@folders.command("list")
@common.json_option
@common.pass_library
def list_folders(library: Library, as_json: bool) -> None:
    """List the folders, with their collections and counts."""
    watched_folders = library.status().folders
    if as_json:
        terminal.print_json({"folders": [asdict(folder) for folder in watched_folders]})
    else:
        print_folders(watched_folders)


@folders.command()
@click.argument("folder", type=UNCHECKED_PATH)
@click.option("--delete-chats", is_flag=True, help="Also delete the saved chats that quote it.")
@common.pass_library
def remove(library: Library, folder: str, delete_chats: bool) -> None:
    """Take a folder out of the library. Its files are not touched."""
    path = os.path.realpath(os.path.expanduser(folder))
    citing_chat_count = library.conversations.count_citing(path)
    if citing_chat_count and not delete_chats and terminal.is_interactive():
        delete_chats = click.confirm(
            f"Also delete {terminal.format_count(citing_chat_count, 'saved chat')} quoting it?", err=True
        )
    library.remove_folder(folder, delete_chats=delete_chats)
    terminal.print_text(f"Removed {path}.")
    is_nested = any(is_within_directory(path, outer.path) for outer in library.status().folders)
    if is_nested and path not in library.settings.removed_folders:
        terminal.print_notices(
            "Its files stay, because a folder of the same collection holds it. "
            f"To leave them out, run `leafmark config add exclusions {shlex.quote(path)}`."
        )
    if citing_chat_count and not delete_chats:
        terminal.print_notices(
            f"Kept {terminal.format_count(citing_chat_count, 'saved chat')} quoting it. "
            "See `leafmark chats --help`."
        )


@folders.command()
@click.argument("old", type=UNCHECKED_PATH)
@click.argument("new", type=UNCHECKED_PATH)
@common.pass_library
def move(library: Library, old: str, new: str) -> None:
    """Say where a folder has moved. Nothing is embedded again."""
    library.relocate_folder(old, new)
    terminal.print_text(f"Now watching {os.path.realpath(new)}.")
