"""Displays an answer's table. Only the visible rows are measured and drawn."""

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, Qt, Signal
from PySide6.QtGui import QKeyEvent, QResizeEvent
from PySide6.QtWidgets import QFrame, QHeaderView, QMenu, QTableView

from desktop_app.results import Answer, AnswerTable, Citation
from desktop_app.ui import file_actions, formatting, theme
from desktop_app.ui import widgets as w
from desktop_app.ui.chat.group_chart import parse_number
from desktop_app.ui.i18n import get_language, localize_message, tr, tr_plural
from desktop_app.ui.rpc.stubs import remote_procedures
from desktop_app.ui.session import WindowSession
from desktop_app.ui.widgets import dialogs
from desktop_app.ui.widgets.inputs import QueryLineEdit
from desktop_app.ui.widgets.rich_text import estimate_column_widths

_ROOT_INDEX = QModelIndex()
_MAX_HEIGHT = 330
_MEASURED_ROWS = 20
_Role = Qt.ItemDataRole
_DESCRIPTION_ROLES = frozenset({_Role.ToolTipRole, _Role.AccessibleDescriptionRole})
_CELL_ROLES = _DESCRIPTION_ROLES | {_Role.DisplayRole, _Role.TextAlignmentRole, _Role.ForegroundRole}


def _get_alignment(answer: Answer, column: int) -> Qt.AlignmentFlag:
    """Return right alignment for a column of computed numbers, and otherwise left alignment."""
    rows = answer.table.rows[:_MEASURED_ROWS] if answer.table and answer.kind == "computed" else []
    cells = [cell for row in rows for cell in row[column : column + 1] if cell]
    is_numeric = bool(cells) and all(map(parse_number, cells))
    return Qt.AlignmentFlag.AlignVCenter | (
        Qt.AlignmentFlag.AlignRight if is_numeric else Qt.AlignmentFlag.AlignLeft
    )


class _TableModel(QAbstractTableModel):
    table = AnswerTable([], [])
    citations: dict[int, Citation]
    shows_markers = False
    alignments: list[Qt.AlignmentFlag]  # by column

    def rowCount(self, parent: QModelIndex | QPersistentModelIndex = _ROOT_INDEX) -> int:
        return len(self.table.rows)

    def columnCount(self, parent: QModelIndex | QPersistentModelIndex = _ROOT_INDEX) -> int:
        return len(self.table.columns)

    def get_citation(self, index: QModelIndex | QPersistentModelIndex) -> Citation | None:
        """Return the citation of the cell at `index`, if it has one."""
        numbers = self.table.citations[index.row()] if 0 <= index.row() < len(self.table.citations) else []
        return self.citations.get(numbers[index.column()] or 0) if index.column() < len(numbers) else None

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = _Role.DisplayRole) -> object:
        if orientation == Qt.Orientation.Horizontal and role == _Role.TextAlignmentRole:
            return self.alignments[section]
        if orientation != Qt.Orientation.Horizontal or role not in (_Role.DisplayRole, _Role.ToolTipRole):
            return None
        text = formatting.format_single_line(localize_message(self.table.columns[section]))
        return w.escape_tooltip(text) if role == _Role.ToolTipRole else text

    def data(self, index: QModelIndex | QPersistentModelIndex, role: int = _Role.DisplayRole) -> object:
        if role not in _CELL_ROLES:
            return None
        cells = self.table.rows[index.row()]
        text = cells[index.column()] if index.column() < len(cells) else ""
        if role == _Role.DisplayRole:
            citation = self.get_citation(index) if self.shows_markers and index.column() else None
            marker = f"\u00a0[{citation.n}]" if citation else ""
            return formatting.format_single_line(localize_message(text)) + marker
        if role == _Role.TextAlignmentRole:
            return self.alignments[index.column()]
        if role == _Role.ForegroundRole and self.shows_markers and index.column():
            return None if self.get_citation(index) else theme.get_color("muted")
        if role in _DESCRIPTION_ROLES and (cited := self.get_citation(index)):
            description = (
                f"{formatting.format_citation_source(cited)}\n{formatting.format_quote(cited)[:500]}"
            )
            return w.escape_tooltip(description) if role == _Role.ToolTipRole else description
        return None


class _TableView(QTableView):
    source_activated = Signal(object)  # a Citation

    def __init__(self) -> None:
        super().__init__()
        self._model = _TableModel(self)
        w.set_accessible_name(self, tr("Table")).setModel(self._model)
        self.setTabKeyNavigation(False)
        self.setSelectionMode(QTableView.SelectionMode.SingleSelection)
        self.setHorizontalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        self.setVerticalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        self.verticalHeader().hide()
        self.verticalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        self.horizontalHeader().setHighlightSections(False)
        self.horizontalHeader().setStretchLastSection(True)
        self.horizontalHeader().setTextElideMode(Qt.TextElideMode.ElideRight)
        self.clicked.connect(self._activate_cell)

    def show_answer(self, answer: Answer) -> None:
        assert answer.table
        model, current, scroll_value = self._model, self.currentIndex(), self.verticalScrollBar().value()
        model.beginResetModel()
        model.table, model.shows_markers = answer.table, answer.kind == "table"
        model.alignments = [_get_alignment(answer, column) for column in range(len(answer.table.columns))]
        model.citations = {citation.n: citation for citation in answer.citations}
        model.endResetModel()
        self._fit_cells()
        self.setCurrentIndex(model.index(current.row(), current.column()))
        self.verticalScrollBar().setValue(scroll_value)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self._activate_cell(self.currentIndex())
        else:
            super().keyPressEvent(event)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        if event.size().width() != event.oldSize().width():
            self._fit_cells()

    def _fit_cells(self) -> None:
        table, available_width = self._model.table, self.width() - 16
        if not table.columns:
            return
        measured_rows = [table.columns, *table.rows[:_MEASURED_ROWS]]
        natural_widths = [
            width + 30 * self._model.shows_markers for width in estimate_column_widths(measured_rows)
        ]
        scale = max(available_width / sum(natural_widths), 0.5)
        # Only a column that is wide enough to wrap is narrowed.
        widths = [max(int(width * scale), min(width, 110)) for width in natural_widths]
        for column, width in enumerate(widths[: len(table.columns)]):
            self.setColumnWidth(column, width)
        is_wrapped = any(
            width > fitted for width, fitted in zip(natural_widths, widths, strict=True) if width > 110
        )
        row_height = 46 if is_wrapped else 30
        self.verticalHeader().setDefaultSectionSize(row_height)
        chrome_height = (
            self.horizontalHeader().sizeHint().height() + 2 + 10 * (sum(widths) > available_width + 14)
        )
        self.setFixedHeight(min(row_height * len(table.rows), _MAX_HEIGHT) + chrome_height)

    def _activate_cell(self, index: QModelIndex) -> None:
        """Open the source of the cell at `index`. A row's label opens the first source in its row."""
        columns = [index.column()] if index.column() else range(self._model.columnCount())
        citations = (self._model.get_citation(index.siblingAtColumn(column)) for column in columns)
        if citation := next(filter(None, citations), None):
            self.source_activated.emit(citation)


class TablePanel(QFrame):
    column_requested = Signal(str)  # the question of the new column

    def __init__(self, session: WindowSession) -> None:
        super().__init__()
        self._session = session
        self._table = AnswerTable([], [])
        self.view = _TableView()
        self._count_label = w.create_label(variant="small")
        self.column_input = QueryLineEdit(tr("Add a column"), tr("Add a column: ask another question"), "")
        self.column_input.submitted.connect(self._request_column)
        tools = w.create_row(
            self._count_label,
            None,
            w.create_button(tr("Copy table"), self._copy_table, "quiet", "copy"),
            w.attach_menu(w.create_button(tr("Save as…"), None, "quiet", "download"), self._fill_save_menu),
            spacing=2,
        )
        self.setLayout(w.create_column(self.view, tools, self.column_input, spacing=4))

    def show_answer(self, answer: Answer, is_complete: bool) -> None:
        assert answer.table
        self._table = answer.table
        self.view.show_answer(answer)
        self._count_label.setText(tr_plural(len(answer.table.rows), "1 row", "{n} rows"))
        self.column_input.setVisible(is_complete and answer.kind == "table")

    def _request_column(self) -> None:
        if question := self.column_input.text().strip():
            self.column_requested.emit(question)

    def _copy_table(self) -> None:
        self._session.client.call_in_queue(
            "clipboard", remote_procedures.format_table, self._table, get_language()
        ).add_callbacks(self, lambda text: file_actions.copy_text(self._session, text))

    def _fill_save_menu(self, menu: QMenu) -> None:
        w.add_action(menu, tr("Excel workbook (.xlsx)"), lambda: self._save_table(".xlsx"))
        w.add_action(menu, tr("CSV file (.csv)"), lambda: self._save_table(".csv"))

    def _save_table(self, extension: str) -> None:
        if output_path := dialogs.select_output_file(self, tr("Save the table"), "table" + extension):
            saved = tr_plural(len(self._table.rows), "Saved 1 row", "Saved {n} rows")
            self._session.client.call_in_queue(
                "files", remote_procedures.export_table, self._table, get_language(), output_path
            ).add_callbacks(self, lambda _: self._session.show_notice(saved))
