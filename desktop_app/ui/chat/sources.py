"""An answer's sources grouped by file, and the closest passages of an abstention."""

from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QFrame, QPushButton, QSizePolicy, QWidget

from desktop_app.results import Citation, Hit
from desktop_app.ui import formatting
from desktop_app.ui import widgets as w
from desktop_app.ui.chat.hover_card import CitationHoverCard
from desktop_app.ui.i18n import tr, tr_plural
from desktop_app.ui.search.snippet import build_snippet
from desktop_app.ui.widgets.paged_list import PagedList

_FILES_PER_PAGE = 4
_CITATIONS_PER_PAGE = 10
_SNIPPET_COLUMNS = 160


def _create_source_button(text: str, action: Callable[[], object], icon_name: str = "") -> QPushButton:
    source_button = w.create_button(text, action, "source", icon_name)
    source_button.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
    return source_button


class SourceList(w.DynamicPanel):
    source_activated = Signal(object)  # a Citation or a Hit

    def __init__(self, card: CitationHoverCard) -> None:
        super().__init__(w.create_column(spacing=2))
        self._card = card

    def show_citations(self, citations: Sequence[Citation], is_collapsed: bool = False) -> None:
        """List the files of `citations`. With `is_collapsed`, several files are listed only on request."""
        by_file: dict[tuple[str, str | None], list[Citation]] = {}
        for citation in citations:
            by_file.setdefault((citation.path, citation.member), []).append(citation)
        file_list = PagedList(
            list(by_file.values()),
            lambda groups: [self._create_file_row(group) for group in groups],
            lambda count: tr_plural(count, "Show 1 source file", "Show {n} source files"),
            _FILES_PER_PAGE,
            is_collapsed=is_collapsed and len(by_file) > 2,
        )
        self.set_widgets(file_list)
        self.setVisible(bool(citations))

    def show_hits(self, title: str, hits: Sequence[Hit], shows_text: bool) -> None:
        rows = [self._create_hit_row(hit, shows_text) for hit in hits]
        self.set_widgets(*([w.create_label(title, "small"), *rows] if rows else []))

    def _create_citation_button(self, citation: Citation, text: str, icon_name: str = "") -> QPushButton:
        button = _create_source_button(text, partial(self.source_activated.emit, citation), icon_name)
        self._card.attach_to_widget(button, citation)
        return button

    def _create_file_row(self, citations: list[Citation]) -> QWidget:
        first = citations[0]
        state = tr("changed since") if first.changed else formatting.format_date(first.modified)
        icon_name = "warning" if first.changed else "file"
        if len(citations) == 1:
            text = (
                f"[{first.n}]  {formatting.join_with_dots(formatting.format_citation_source(first), state)}"
            )
            return self._create_citation_button(first, text, icon_name)
        name = formatting.join_with_dots(formatting.format_file_name(first.path, first.member), state)
        file_button = self._create_citation_button(first, name, icon_name)
        positions = PagedList(
            citations,
            lambda page: [
                self._create_citation_button(c, f"[{c.n}]  {formatting.format_position(c)}") for c in page
            ],
            lambda count: tr_plural(count, "Show 1 citation", "Show {n} citations"),
            _CITATIONS_PER_PAGE,
            is_collapsed=len(citations) > 3,
        )
        positions.setContentsMargins(24, 0, 0, 0)
        return w.create_frame(w.create_column(file_button, positions, spacing=0))

    def _create_hit_row(self, hit: Hit, shows_text: bool) -> QFrame:
        source = formatting.join_with_dots(
            formatting.format_file_name(hit.path, hit.document.member), formatting.format_hit_location(hit)
        )
        layout = w.create_column(
            _create_source_button(source, partial(self.source_activated.emit, hit), "file"), spacing=0
        )
        if shows_text and hit.text:
            columns = _SNIPPET_COLUMNS // (1 + formatting.has_wide_characters(hit.text))
            text = "".join(run for run, _ in build_snippet(hit.text, hit.highlights, columns))
            label = w.create_label(text if hit.text.rstrip().endswith(text[-8:]) else f"{text}…", wrap=True)
            quote = w.create_frame(w.create_row(label, margins=(12, 0, 0, 0)), "quote")
            layout.addLayout(w.create_row(quote, margins=(14, 0, 0, 6)))
        return w.create_frame(layout)
