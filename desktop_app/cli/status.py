"""`leafmark status`."""

from collections.abc import Iterable, Sequence
from dataclasses import asdict
from typing import TYPE_CHECKING

import click

from desktop_app.cli import common, terminal
from desktop_app.cli.progress import format_progress

if TYPE_CHECKING:
    from desktop_app.library import Library
    from desktop_app.results import FileStatus, FolderStatus


@click.command()
@click.option("--files", is_flag=True, help="List every file, with its state.")
@click.option("--problems", is_flag=True, help="List only the files that are not wholly readable.")
@common.json_option
@common.pass_library
def status(library: Library, files: bool, problems: bool, as_json: bool) -> None:
    """Show the folders, the models and what is being indexed."""
    library_status = library.status()
    file_statuses = library.files(problems_only=problems) if files or problems else None
    if as_json:
        reply = asdict(library_status) | {
            "home": str(library.home),
            "activity": [progress._asdict() for progress in library_status.activity],
        }
        terminal.print_json(
            reply if file_statuses is None else reply | {"files": [asdict(file) for file in file_statuses]}
        )
        return
    activity = "; ".join(map(format_progress, library_status.activity)) or "watching"
    if library_status.seconds_left:
        activity += f" (about {terminal.format_duration(library_status.seconds_left)} left)"
    terminal.print_table(
        [
            ("Library", library.home),
            (
                "Indexer",
                "paused" if library_status.paused else activity if library_status.running else "not running",
            ),
            *(
                (role.replace("_", " ").capitalize(), name)
                for role, name in library_status.models.items()
                if name
            ),
        ]
    )
    terminal.print_escaped()
    print_folders(library_status.folders)
    if file_statuses:
        terminal.print_escaped()
        print_files(file_statuses)
    terminal.print_notices(*library_status.notices)


def print_folders(folders: Sequence[FolderStatus]) -> None:
    if not folders:
        terminal.print_text("No folders yet. Add one with `leafmark index FOLDER`.")
        return
    terminal.print_table(
        (
            (
                folder.path if folder.online else f"{folder.path} (offline)",
                folder.collection or "-",
                *(
                    f"{count:,}"
                    for count in (folder.files, folder.pending + folder.awaiting_ocr, folder.unread)
                ),
                *(f"{count:,}" for count in (folder.passages, folder.embedded)),
            )
            for folder in folders
        ),
        ["Folder", "Collection", "Files", "Waiting", "Unread", "Passages", "Embedded"],
    )


def print_files(files: Iterable[FileStatus]) -> None:
    for file in files:
        state = terminal.style_text(f"{file.state:<10}", fg="red" if file.state == "failed" else None)
        terminal.print_escaped(
            state + terminal.escape_text(f"{file.path}: {file.reason}" if file.reason else file.path)
        )
