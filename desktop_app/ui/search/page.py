"""The search page."""

from dataclasses import replace
from functools import partial

from PySide6.QtCore import QPoint, Qt, QTimer
from PySide6.QtWidgets import QMenu, QSplitter, QWidget

from desktop_app.results import Chip, SearchResult
from desktop_app.ui import file_actions, formatting
from desktop_app.ui import widgets as w
from desktop_app.ui.i18n import localize_message, tr, tr_plural
from desktop_app.ui.preview.excerpts import PreviewExcerpt
from desktop_app.ui.preview.pane import PreviewPane
from desktop_app.ui.rpc.stubs import remote_procedures
from desktop_app.ui.search import empty_state, filters
from desktop_app.ui.search.base import SearchView
from desktop_app.ui.search.controller import SearchInput
from desktop_app.ui.search.passages import PassagePanel
from desktop_app.ui.session import WindowSession
from desktop_app.ui.widgets import dialogs

RESULT_COUNT = 30
MAX_SCOPE_FILES = 10
PREVIEW_MS = 120  # debounces the preview while typing
LOADING_MS = 300  # delay before the loading label appears


class SearchPage(SearchView):
    def __init__(self, session: WindowSession) -> None:
        super().__init__(session, "search", RESULT_COUNT, snippet_lines=3)
        self.kind_filter, self.date_filter = filters.create_type_filter(), filters.create_date_filter()
        self.folder_filter, self.sort_selector = (
            filters.create_folder_filter(session),
            filters.create_sort_selector(),
        )
        self.count_label = w.create_label(variant="small")
        self.list_all = w.create_button(tr("List all"), self._run_search, "quiet", "list")
        self.list_all.setCheckable(True)
        self.list_all.setToolTip(tr("Every file that holds all of the words"))
        self.menu_button = w.attach_menu(
            w.create_icon_button("more", tr("Actions (Ctrl+K)")), self._fill_menu
        )
        self.chips, self.notices, self.empty_panel = (
            w.DynamicPanel(w.create_row(spacing=6)),
            w.DynamicPanel(),
            w.DynamicPanel(),
        )
        self.action_panel = w.DynamicPanel()
        self.preview = PreviewPane(session, "preview")
        self.passages = PassagePanel(session)
        self._splitter = QSplitter(childrenCollapsible=False, handleWidth=10)
        self._splitter.addWidget(
            w.create_frame(
                w.create_column(self.action_panel, self.list_view, self.passages, self.notices, spacing=6)
            )
        )
        self._splitter.addWidget(self.preview)
        self._splitter.setSizes([4600, 5400])
        self._panel_contents: dict[w.DynamicPanel, object] = {}
        self._preview_timer = QTimer(self, singleShot=True, interval=PREVIEW_MS)
        self._loading_timer = QTimer(self, singleShot=True, interval=LOADING_MS)

        ask_button = w.create_button(tr("Ask"), self.ask_question, "primary", "chat")
        ask_button.setToolTip(tr("Get an answer with citations (Shift+Enter)"))
        ask_button.setFixedHeight(self.query_input.sizeHint().height())
        filter_row = w.create_row(
            self.kind_filter,
            self.date_filter,
            self.folder_filter,
            None,
            self.count_label,
            4,
            self.sort_selector,
            self.list_all,
            self.menu_button,
        )
        chips = w.create_row(self.chips, None)
        body = w.create_column(self._splitter, self.empty_panel)
        query_row = w.create_row(self.query_input, ask_button)
        self.setLayout(
            w.create_column(
                query_row, filter_row, chips, body, spacing=10, margins=(18, 16, 16, 16), stretch_item=body
            )
        )
        self.setFocusProxy(self.query_input)
        self._connect_signals()
        self.show_result(SearchResult(), True)

    def _connect_signals(self) -> None:
        self.query_input.textChanged.connect(self._handle_text_change)
        self.query_input.escape_pressed.connect(self._handle_escape)
        for item in (self.kind_filter, self.date_filter, self.folder_filter):
            item.changed.connect(self._run_search)
        self.sort_selector.changed.connect(lambda: self.show_result(self.search_controller.result, True))
        self.search_controller.failed.connect(self._show_error)
        self.list_view.current_changed.connect(self._preview_timer.start)
        self.list_view.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        self.list_view.customContextMenuRequested.connect(self._show_context_menu)
        self.list_view.expand_requested.connect(self._expand_hit)
        self.passages.collapse_requested.connect(self._collapse_hit)
        self.passages.excerpt_selected.connect(self._show_excerpt)
        self.passages.list_view.submitted.connect(self._handle_submit)
        self.preview.navigator.moved.connect(
            lambda: self.passages.select_offset(self.preview.navigator.offset)
        )
        self.preview.open_requested.connect(self.open_current_hit)
        self._preview_timer.timeout.connect(self._show_preview)
        self._loading_timer.timeout.connect(self._show_loading)
        self.session.status_changed.connect(self._update_empty_state)
        self.session.collection_changed.connect(self._leave_collection)
        w.add_shortcut(self, "Ctrl+K", self.menu_button.showMenu)
        w.add_shortcut(self, "Ctrl+Shift+C", self._copy_citation)
        w.add_shortcut(self, "Ctrl+E", self._toggle_expansion)
        w.add_shortcut(self, "Ctrl+P", self._toggle_preview)

    def show_result(self, result: SearchResult, is_new_query: bool) -> None:
        self._loading_timer.stop()
        hits = result.hits
        if self.sort_selector.value:
            hits = sorted(hits, key=lambda hit: -hit.document.modified)
        query = self.search_controller.query
        self.list_view.allows_expansion = bool(query.text.strip()) and not query.similar_to
        self.list_view.show_hits(hits, is_new_query)
        current = self.list_view.current_hit
        if is_new_query or not current or current.document != self.passages.document:
            self._collapse_hit()
        if result.total is None and len(hits) >= RESULT_COUNT:
            self.count_label.setText(tr("Best {n}", n=len(hits)))
        else:
            self.count_label.setText(
                tr_plural(result.total or len(hits), "1 file", "{n} files") if hits else ""
            )
        if self._update_panel_content(
            self.chips, (result.reading.chips, self.search_controller.query.similar_to)
        ):
            self.chips.set_widgets(*self._create_chips(result))
        offer = (result.reading.action, hits[0].path) if result.reading.action and hits else None
        if self._update_panel_content(self.action_panel, offer):
            self.action_panel.set_widgets(
                *([file_actions.create_action_notice(self.session, *offer)] if offer else [])
            )
        if self._update_panel_content(self.notices, result.notices):  # below the list, so rows do not shift
            self.notices.set_widgets(*(w.create_notice(localize_message(text)) for text in result.notices))
        self._update_empty_state()

    def move_selection(self, rows: int) -> None:
        (self.passages.list_view if self.passages.document else self.list_view).move_selection(rows)

    def _toggle_expansion(self) -> None:
        if self.passages.document:
            self._collapse_hit()
        else:
            self._expand_hit()

    def _expand_hit(self) -> None:
        if (hit := self.list_view.current_hit) and self.list_view.is_expandable(hit):
            had_focus = self.list_view.hasFocus()
            self.list_view.pin_selection()
            self._show_preview()
            self.passages.show_document(hit.document, self.search_controller.query.text)
            if had_focus:
                self.passages.list_view.setFocus()
            self.list_view.hide()

    def _collapse_hit(self) -> None:
        self.list_view.show()
        if self.passages.isAncestorOf(self.focusWidget()):
            self.list_view.setFocus()
        self.passages.clear_document()

    def _handle_escape(self) -> None:
        if self.passages.document:
            self._collapse_hit()
        else:
            self.query_input.clear()

    def _show_excerpt(self, excerpt: PreviewExcerpt) -> None:
        if self.preview.isVisible():
            start = excerpt.citation.start
            self.preview.navigator.move_to_range(start, start + len(excerpt.citation.quote), True)

    def _update_panel_content(self, panel: w.DynamicPanel, content: object) -> bool:
        """Store `content` for `panel`, and return whether it changed. Rebuilding widgets is slow."""
        before, self._panel_contents[panel] = self._panel_contents.get(panel), content
        return before != content

    def _update_empty_state(self) -> None:
        query, result = self.search_controller.query, self.search_controller.result
        if self.list_view.hits:
            self._set_empty_state(None)
        elif self.search_controller.is_final:
            filtered = bool(query.filters or query.within)
            icon_name, title, detail, action = empty_state.get_empty_state(
                self.session, not query.is_empty, filtered
            )
            if result.reading.intent == "smalltalk":
                title, detail, action = tr("Hello"), tr("Type what you are looking for in your files."), ""
            self._set_empty_state(
                (icon_name, title, "\n".join([*map(localize_message, result.notices), detail]), action)
            )

    def _set_empty_state(self, state: empty_state.EmptyState | None) -> None:
        if self._update_panel_content(self.empty_panel, state):
            self.empty_panel.set_widgets(
                *(
                    [empty_state.create_state_widget(state, self.session, self._clear_filters)]
                    if state
                    else []
                )
            )
            self._splitter.setVisible(not state)

    def _show_loading(self) -> None:
        self.count_label.setText(tr("Searching…"))

    def _show_error(self, error: str) -> None:
        self.show_result(SearchResult(notices=[error]), True)
        self._set_empty_state(("warning", tr("The search did not finish"), localize_message(error), ""))

    def _handle_text_change(self) -> None:
        self._preview_timer.stop()
        self._run_search(
            similar_to=None,
            without=self.search_controller.query.without if self.query_input.text() else frozenset(),
        )

    def _run_search(self, **changes: object) -> None:
        query: SearchInput = replace(
            self.search_controller.query,
            text=self.query_input.text(),
            filters=f"{self.kind_filter.value} {self.date_filter.value}".strip(),
            within=(self.folder_filter.value,) if self.folder_filter.value else (),
            listing=self.list_all.isChecked(),
            **{"similar_to": None, **changes},  # type: ignore[arg-type]
        )
        self._loading_timer.start()
        self.search_controller.set_query(query)

    def _clear_filters(self) -> None:
        for item in (self.kind_filter, self.date_filter, self.folder_filter):
            item.select_value("")

    def _leave_collection(self) -> None:
        self.list_view.show_hits([], True)
        self._collapse_hit()
        self.preview.clear_preview()
        self.folder_filter.select_value("")

    def _create_chips(self, result: SearchResult) -> list[QWidget]:
        def create_correction_chip(chip: Chip) -> QWidget:
            hint = tr("Search for {typed} as it was typed", typed=chip.typed)
            undo = partial(self._run_search, without=self.search_controller.query.without | {chip.key})
            return w.create_chip(f"{chip.typed} → {chip.read_as}", hint, undo)

        if similar_to := self.search_controller.query.similar_to:
            text = tr("Like {name}", name=formatting.format_single_line(similar_to.document.name))
            return [w.create_chip(text, tr("Back to the search"), self._run_search)]
        return [create_correction_chip(chip) for chip in result.reading.chips]

    def _show_preview(self) -> None:
        if (hit := self.list_view.current_hit) and self.preview.isVisible():
            self.preview.show_hit(
                hit, "" if self.search_controller.query.similar_to else self.search_controller.query.text
            )
        else:
            self.preview.clear_preview()

    def _toggle_preview(self) -> None:
        self.preview.setVisible(self.preview.isHidden())
        self._show_preview()

    def _show_context_menu(self, point: QPoint) -> None:
        menu = QMenu(self)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._fill_menu(menu)
        menu.popup(self.list_view.viewport().mapToGlobal(point))

    def _fill_menu(self, menu: QMenu) -> None:
        add, session = partial(w.add_action, menu), self.session
        if hit := self.list_view.current_hit:
            top_paths = tuple(dict.fromkeys(item.path for item in self.list_view.hits[:MAX_SCOPE_FILES]))
            add(tr("Open"), self.open_current_hit, "open", "Return")
            add(tr("Show in folder"), lambda: self.open_current_hit(reveal=True), "folder", "Ctrl+Return")
            if self.list_view.is_expandable(hit):
                add(tr("Show or hide the matching passages"), self._toggle_expansion, "list", "Ctrl+E")
            add(tr("Copy with citation"), self._copy_citation, "quote", "Ctrl+Shift+C")
            add(tr("Copy path"), lambda: file_actions.copy_text(session, hit.path), "copy")
            menu.addSeparator()
            add(tr("More like this"), lambda: self._run_search(similar_to=hit), "similar")
            add(tr("Ask about this file"), lambda: session.answer_requested.emit("", (hit.path,)), "chat")
            compare = tr("Compare with the previous version")  # the label is also the question
            add(compare, lambda: session.answer_requested.emit(compare, (hit.path,)), "history")
            if len(top_paths) > 1:
                title = tr("Ask about these {n} files", n=len(top_paths))
                add(title, lambda: session.answer_requested.emit("", top_paths), "chat")
            menu.addSeparator()
            add(tr("Export this list as CSV…"), self.export_csv, "download")
            add(tr("Exclude this file from the library"), lambda: self._exclude_file(hit.path), "minus")
        add(tr("Show or hide the preview"), self._toggle_preview, "file", "Ctrl+P")

    def _copy_citation(self) -> None:
        """Copy the clause that the preview or the passage list is at, or else the hit's own."""
        if not (hit := self.list_view.current_hit):
            return
        preview, excerpt = self.preview.navigator.preview, self.passages.list_view.current_excerpt
        if preview and preview.document == hit.document and not self._preview_timer.isActive():
            self.preview.copy_excerpt()
        else:
            offset = excerpt.citation.start if excerpt else hit.passage.start
            file_actions.copy_excerpt(self.session, hit.document, offset)

    def _exclude_file(self, path: str) -> None:
        self.session.update_settings(exclusions=(*self.session.settings.exclusions, path))
        self.session.show_notice(tr("Excluded. You can undo this under Exclusions in the Library."))

    def export_csv(self) -> None:
        hits = self.list_view.hits
        if output_path := dialogs.select_output_file(self, tr("Export as CSV"), "matches.csv"):
            saved = tr_plural(len(hits), "Saved 1 row", "Saved {n} rows")
            call = self.session.client.call_in_queue(
                "files", remote_procedures.export_hits, hits, output_path
            )
            call.add_callbacks(self, lambda _: self.session.show_notice(saved))
