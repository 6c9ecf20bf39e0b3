"""The preview pane: a document's name, its page image, text or outline, and match navigation."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from PySide6.QtCore import QTimer, Signal
from PySide6.QtWidgets import QFrame, QStackedWidget

from desktop_app.citations import format_position
from desktop_app.results import Citation, Hit
from desktop_app.text.structure import Section, Structure
from desktop_app.ui import file_actions, formatting
from desktop_app.ui import widgets as w
from desktop_app.ui.i18n import get_language, localize_message, tr
from desktop_app.ui.preview.excerpts import cite_span, select_spans
from desktop_app.ui.preview.navigator import PreviewNavigator
from desktop_app.ui.preview.outline import OutlineList
from desktop_app.ui.preview.page_image import PageImageView
from desktop_app.ui.preview.text import DocumentTextView
from desktop_app.ui.rpc.stubs import remote_library
from desktop_app.ui.session import WindowSession

if TYPE_CHECKING:
    from desktop_app.readers.pages.protocol import PageImage


class PreviewPane(QFrame):
    open_requested = Signal(bool)  # True to reveal the file instead of opening it

    def __init__(self, session: WindowSession, queue_name: str) -> None:
        super().__init__()
        self._session, self._queue_name = session, queue_name
        self.navigator = PreviewNavigator(self, session, queue_name)
        self._subject: object = None
        self.page, self._page_count = 1, 1

        self.name, self._location_label = w.ElidedLabel(variant="strong"), w.ElidedLabel(variant="small")
        self.warning, self._message_panel = (
            w.DynamicPanel(w.create_column(margins=(12, 8, 12, 0))),
            w.DynamicPanel(),
        )
        self.text, self.page_view, self.outline = DocumentTextView(), PageImageView(), OutlineList()
        self._body = QStackedWidget()
        for view in (self._message_panel, self.text, self.page_view, self.outline):
            self._body.addWidget(view)
        self.position, self._page_number = w.create_label(variant="small"), w.create_label(variant="small")
        self._text_mode_button = w.create_button(tr("Text"), self._show_content, "quiet")
        self._text_mode_button.setCheckable(True)
        self._outline_button = w.create_button(tr("Outline"), self._show_content, "quiet", "list")
        self._outline_button.setCheckable(True)
        self._outline_button.setToolTip(tr("Go to a section (Ctrl+G)"))
        step_to_match = self.navigator.step_to_match
        self._match_controls = w.create_frame(
            w.create_row(
                w.create_icon_button("up", tr("Previous match (Shift+F3)"), lambda: step_to_match(-1)),
                w.create_icon_button("down", tr("Next match (F3)"), lambda: step_to_match(1)),
                self.position,
                spacing=2,
            )
        )
        self._page_controls = w.create_frame(
            w.create_row(
                w.create_icon_button("minus", tr("Zoom out"), lambda: self.page_view.change_zoom(-1)),
                w.create_icon_button("plus", tr("Zoom in"), lambda: self.page_view.change_zoom(1)),
                w.create_icon_button("left", tr("Previous page"), lambda: self.turn_page(-1)),
                self._page_number,
                w.create_icon_button("right", tr("Next page"), lambda: self.turn_page(1)),
                spacing=2,
            )
        )
        titles = w.create_column(self.name, self._location_label, spacing=1)
        self.header = w.create_row(
            titles,
            w.create_icon_button("folder", tr("Show in folder"), lambda: self.open_requested.emit(True)),
            w.create_button(tr("Open"), lambda: self.open_requested.emit(False), icon_name="open"),
            spacing=6,
            margins=(18, 10, 12, 2),
            stretch_item=titles,
        )
        actions = w.create_row(
            self._outline_button,
            w.create_button(tr("Ask this document"), self._ask_document, "quiet", "chat"),
            None,
            w.create_icon_button("quote", tr("Copy with citation"), self.copy_excerpt),
            spacing=2,
            margins=(9, 0, 12, 3),
        )
        tools = w.create_row(
            self._match_controls, None, self._page_controls, self._text_mode_button, margins=(8, 4, 8, 4)
        )
        self._footer = w.create_frame(w.create_column(w.create_separator(), tools, spacing=0))
        parts = self.header, actions, w.create_separator(), self.warning, self._body, self._footer
        w.set_variant(self, "card").setLayout(w.create_column(*parts, spacing=0, stretch_item=self._body))
        self.setMinimumWidth(340)

        self._rerender_timer = QTimer(self, singleShot=True, interval=150)
        self._connect_signals()
        self.clear_preview()

    def _connect_signals(self) -> None:
        navigator = self.navigator
        self._rerender_timer.timeout.connect(
            lambda: self._render_page(None) if navigator.preview and self._is_page_mode else None
        )
        self.page_view.resized.connect(self._rerender_timer.start)
        self.page_view.page_turn_requested.connect(self.turn_page)
        self.text.boundary_reached.connect(
            lambda offset: navigator.load_adjacent_passages(offset, self.text.render_document)
        )
        self.outline.section_selected.connect(self._show_section)
        navigator.loaded.connect(self._update_passages)
        navigator.moved.connect(self._show_position)
        navigator.counted.connect(self._update_footer)
        navigator.warned.connect(self._show_warning)
        navigator.failed.connect(self._show_error)
        w.add_shortcut(self, "F3", lambda: navigator.step_to_match(1))
        w.add_shortcut(self, "Shift+F3", lambda: navigator.step_to_match(-1))
        w.add_shortcut(self, "Ctrl+G", self._outline_button.click)

    def clear_preview(self) -> None:
        self._set_subject(None, "", None, "")
        self._show_message()

    def show_hit(self, hit: Hit, query: str) -> None:
        if self._set_subject((hit.document, hit.passage, query), hit.path, hit.document.member, query):
            self.navigator.open_hit(hit)

    def show_citation(self, citation: Citation, related: Sequence[Citation] = ()) -> None:
        self._set_subject(object(), citation.path, citation.member, "")
        self.navigator.open_citation(citation, related)

    def copy_excerpt(self) -> None:
        """Copy the clause, row or passage at the current position, with its citation."""
        if preview := self.navigator.preview:
            file_actions.copy_excerpt(self._session, preview.document, self.navigator.offset)

    def turn_page(self, pages: int) -> None:
        if self.navigator.preview and 1 <= self.page + pages <= self._page_count:
            self.page += pages
            self._render_page(0 if pages > 0 else 2)

    @property
    def _is_page_mode(self) -> bool:
        return self.navigator.can_render_pages and not self._text_mode_button.isChecked()

    def _set_subject(self, subject: object, path: str, member: str | None, query: str) -> bool:
        if subject == self._subject and subject is not None:
            return False
        self._session.client.discard_latest(self._queue_name + "-page")
        if (path, member) != self.navigator.target:
            self.page_view.clear_content()
            self.text.clear_content()
        self._subject = subject
        self.navigator.reset_target(path, member, query)
        self._outline_button.setChecked(False)
        self.name.setText(formatting.format_file_name(path, member))
        self._location_label.setText(formatting.abbreviate_path(path))
        self.warning.set_widgets()
        return True

    def _ask_document(self) -> None:
        if path := self.navigator.target[0]:
            self._session.answer_requested.emit("", (path,))

    def _show_section(self, section: Section) -> None:
        self.navigator.move_to_range(section.start, max(section.body_start, section.start + 1), True)

    def _update_passages(self) -> None:
        preview = self.navigator.preview
        assert preview
        self.text.set_passages(preview.passages, preview.highlights)
        self._outline_button.setEnabled(any(section.kind != "item" for section in preview.structure.sections))

    def _show_position(self) -> None:
        preview, offset = self.navigator.preview, self.navigator.offset
        assert preview
        self.page = self.navigator.passage.page or 1
        if preview.passages:
            position = format_position(cite_span(preview, (offset, offset), get_language()), get_language())
            unit = next(
                (table.unit for table in preview.structure.tables if table.start <= offset < table.end), ""
            )
            self._location_label.setText(
                formatting.format_single_line(formatting.join_with_dots(position, unit))
                or formatting.abbreviate_path(preview.document.path)
            )
        self._outline_button.setChecked(False)
        self._show_content()

    def _update_footer(self) -> None:
        navigator = self.navigator
        starts, number = navigator.match_starts, navigator.match_number
        has_matches = (
            bool(navigator.preview and navigator.preview.highlights) if starts is None else bool(starts)
        )
        has_matches &= not (navigator.has_citations and len(starts or ()) == 1)
        self.position.setText(
            tr("Counting…")
            if starts is None
            else tr("Match {n} of {total}", n=f"{number:,}" if number else "–", total=f"{len(starts):,}")
        )
        self._match_controls.setVisible(has_matches)
        self._page_controls.setVisible(self._is_page_mode)
        self._text_mode_button.setVisible(navigator.can_render_pages)
        self._footer.setVisible(navigator.can_render_pages or has_matches)

    def _show_content(self) -> None:
        navigator = self.navigator
        if not (preview := navigator.preview):
            return
        self._update_footer()
        had_focus = self.outline.hasFocus()
        if self._outline_button.isChecked():
            self._body.setCurrentWidget(self.outline)
            self.outline.show_sections(preview.structure.sections, navigator.offset)
            self.outline.setFocus()
        elif self._is_page_mode:
            self._body.setCurrentWidget(self.page_view)
            self._render_page(0, seek=True)
        elif preview.passages:
            self._body.setCurrentWidget(self.text)
            self.layout().activate()  # type: ignore[union-attr]
            self.text.scroll_to_span(navigator.focus, navigator.offset)
        else:
            detail = tr("It was found by its name. The Library says why it was not read.")
            self._show_message(
                w.create_empty_state("file", tr("No text to show"), detail),
                show_footer=navigator.can_render_pages,
            )
        if had_focus and (view := self._body.currentWidget()):
            view.setFocus()

    def _render_page(self, scroll: float | None, seek: bool = False) -> None:
        """Render the page, then scroll to the fraction `scroll` or, with `seek`, to the focused match."""
        navigator = self.navigator
        focus, evidence = navigator.focus, navigator.evidence

        def handle_result(image: PageImage) -> None:
            self._page_count = image.page_count
            self._page_number.setText(f"{self.page} / {image.page_count}")
            self.page_view.show_page(image, focus is not None)
            if seek and (focus or evidence) and image.marks[-1]:
                self.page_view.zoom_to_lines(image.marks[-1 - bool(focus)] if evidence else [])
                self.page_view.scroll_to_rectangles(image.marks[-1])
            elif scroll is not None:
                self.page_view.scroll_to(scroll)

        def handle_error(error: str) -> None:
            navigator.can_render_pages = False
            self._show_warning(
                tr("The indexed text is shown in place of the page. {cause}", cause=localize_message(error))
            )
            self._show_content()

        preview = navigator.preview
        assert preview
        passages = [passage for passage in preview.passages if (passage.page or 1) == self.page]
        page_span = (passages[0].start, passages[-1].start + len(passages[-1].text)) if passages else (0, 0)
        marks = [
            span for span in select_spans(preview.highlights, *page_span) if span not in (focus, evidence)
        ]
        marks += filter(None, [evidence, focus])
        page_preview = replace(preview, passages=passages, highlights=[], structure=Structure())
        width = self.page_view.get_render_width(self._body.width())
        call = self._session.client.call_latest(
            self._queue_name + "-page", remote_library.page_image, page_preview, self.page, marks, width
        )
        call.add_callbacks(self, handle_result, handle_error)

    def _show_error(self, error: str) -> None:
        self._show_message(
            w.create_empty_state("warning", tr("This file cannot be shown"), localize_message(error))
        )

    def _show_warning(self, text: str) -> None:
        self.warning.set_widgets(w.create_notice(text))

    def _show_message(self, *state: QFrame, show_footer: bool = False) -> None:
        self._message_panel.set_widgets(*state)
        self._body.setCurrentWidget(self._message_panel)
        self._footer.setVisible(show_footer)
