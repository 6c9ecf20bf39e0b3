"""Offers to restore a backup when the user database cannot be opened."""

from pathlib import Path

from desktop_app.errors import LeafmarkError, UserDataError
from desktop_app.ui.i18n import localize_message, tr
from desktop_app.ui.widgets import dialogs


def offer_restore(data_directory: Path, error: UserDataError) -> bool:
    """Prompt for a backup until one is restored or the user cancels. Return whether one was restored."""
    from desktop_app.store.backups import restore_backup  # the server cannot open the library to do this

    title, detail = tr("Leafmark cannot open its library"), error.message
    while dialogs.ask_confirmation(None, title, localize_message(detail), tr("Restore a backup…")):
        if backup_path := dialogs.select_input_file(None, tr("Restore")):
            try:
                restore_backup(data_directory, Path(backup_path))
                return True
            except LeafmarkError as restore_error:
                title, detail = tr("That backup could not be restored"), restore_error.message
    return False
