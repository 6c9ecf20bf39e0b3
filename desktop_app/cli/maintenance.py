"""Maintenance commands: compact, doctor, backup and restore."""

from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING

import click

from desktop_app.cli import common, terminal

if TYPE_CHECKING:
    from desktop_app.library import Library

_STATE_COLORS = {"ok": "green", "repaired": "yellow", "problem": "red"}


@click.command()
@common.pass_library
def compact(library: Library) -> None:
    """Remove deleted text from every byte of the indexes."""
    library.compact()
    terminal.print_text("Compacted. Saved chats keep their quotes until you delete them.")


@click.command()
@common.json_option
@common.pass_library
def doctor(library: Library, as_json: bool) -> int | None:
    """Check and repair the library, models and platform.

    Exits with 2 if a problem remains.
    """
    findings = library.doctor()
    if as_json:
        terminal.print_json({"findings": [asdict(finding) for finding in findings]})
    else:
        for finding in findings:
            state = terminal.style_text(f"{finding.state:<10}", fg=_STATE_COLORS[finding.state])
            terminal.print_escaped(state + terminal.escape_text(f"{finding.subject}: {finding.detail}"))
    return common.EXIT_ERROR if any(finding.state == "problem" for finding in findings) else None


@click.command()
@click.argument("file", type=click.Path(dir_okay=False))
@common.overwrite_option
@common.pass_library
def backup(library: Library, file: str, overwrite: bool) -> None:
    """Save chats, vocabulary, settings and feedback as one file."""
    library.backup(file, overwrite=overwrite)
    terminal.print_text(f"Saved {file}.")


@click.command()
@click.argument("file", type=click.Path(dir_okay=False))
def restore(file: str) -> None:
    """Replace chats, settings and feedback with a backup's.

    What they were is kept in the library's folder.
    """
    from desktop_app.paths import get_default_data_directory
    from desktop_app.store.backups import restore_backup

    # A `Library` cannot be opened on the damaged user data that this command repairs.
    if undo_path := restore_backup(get_default_data_directory(), Path(file)):
        terminal.print_text(f"Kept the previous data as {undo_path}.")
    terminal.print_text("Restored. Run `leafmark index` to bring its folders up to date.")
