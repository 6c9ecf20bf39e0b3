"""Modal confirmation, error and file dialogs."""

import os

from PySide6.QtCore import QStandardPaths, Qt
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QFileDialog, QMessageBox, QWidget

from desktop_app.ui.i18n import tr
from desktop_app.ui.widgets import LayoutItem, create_button, create_column, create_label


def ask_confirmation(
    parent: QWidget | None, title: str, detail: str, button_text: str, *fields: LayoutItem
) -> bool:
    """Return whether the user accepted. `fields` remain readable until the event loop next runs."""
    dialog = QDialog(parent)
    dialog.setWindowTitle("Leafmark")
    dialog.setWindowModality(Qt.WindowModality.WindowModal)
    buttons = QDialogButtonBox()
    buttons.addButton(create_button(button_text, variant="primary"), QDialogButtonBox.ButtonRole.AcceptRole)
    buttons.addButton(QDialogButtonBox.StandardButton.Cancel)
    buttons.accepted.connect(dialog.accept)
    buttons.rejected.connect(dialog.reject)
    labels = create_label(title, "heading", wrap=True), create_label(detail, "muted", wrap=True)
    dialog.setLayout(create_column(*labels, *fields, 8, buttons, spacing=10, margins=22))
    dialog.setFixedSize(460, dialog.heightForWidth(460))
    accepted = dialog.exec() == QDialog.DialogCode.Accepted
    dialog.deleteLater()
    return accepted


def show_error_dialog(title: str, detail: str) -> None:
    box = QMessageBox(QMessageBox.Icon.Critical, "Leafmark", f"{title}\n\n{detail}")
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.exec()


def _get_documents_directory() -> str:
    return QStandardPaths.writableLocation(QStandardPaths.StandardLocation.DocumentsLocation)


def select_directory(parent: QWidget, title: str, initial_directory: str = "") -> str:
    directory = QFileDialog.getExistingDirectory(
        parent, title, initial_directory or _get_documents_directory()
    )
    return directory and os.path.normpath(directory)


def select_input_file(parent: QWidget | None, title: str, pattern: str = "") -> str:
    return QFileDialog.getOpenFileName(parent, title, _get_documents_directory(), pattern)[0]


def select_output_file(parent: QWidget, title: str, name: str) -> str:
    """Return a path with the extension of `name`, or "". If it exists, the user agreed to overwrite it."""
    path, extension = os.path.join(_get_documents_directory(), name), os.path.splitext(name)[1]
    while path := QFileDialog.getSaveFileName(parent, title, path, f"*{extension}")[0]:
        if path.lower().endswith(extension):
            return path
        path += extension  # the file dialog has not confirmed this path
        question = tr("Replace {name}?", name=os.path.basename(path))
        if not os.path.lexists(path) or ask_confirmation(
            parent, question, tr("A file with this name already exists."), tr("Replace")
        ):
            return path
    return ""
