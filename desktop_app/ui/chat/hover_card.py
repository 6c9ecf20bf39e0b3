"""The popup that shows a citation's quote on hover or keyboard focus."""

from PySide6.QtCore import QEvent, QObject, QPoint, Qt, QTimer
from PySide6.QtWidgets import QFrame, QLayout, QWidget

from desktop_app.results import Citation
from desktop_app.ui import formatting
from desktop_app.ui import widgets as w
from desktop_app.ui.i18n import tr

WIDTH, MAX_QUOTE_LENGTH = 400, 500


class CitationHoverCard(QFrame):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent, Qt.WindowType.ToolTip)
        self.title, self.location_label = w.ElidedLabel(variant="strong"), w.ElidedLabel(variant="small")
        self.quote_label = w.create_label(wrap=True)
        self.changed_label = w.create_label(
            tr("This file has changed since it was cited."), "warning", wrap=True
        )
        self._quote = w.create_frame(w.create_row(self.quote_label, margins=(12, 0, 0, 0)), "quote")
        parts = self.title, self.location_label, 6, self._quote, self.changed_label
        w.set_variant(self, "floating").setLayout(w.create_column(*parts, spacing=3, margins=14))
        self._show_timer = QTimer(self, singleShot=True, interval=100)
        self._hide_timer = QTimer(self, singleShot=True, interval=500)
        self._show_timer.timeout.connect(self.show)
        self._hide_timer.timeout.connect(self.hide)

    def schedule_show(self, citation: Citation, position: QPoint) -> None:
        quote = formatting.format_quote(citation)
        self.title.setText(formatting.format_file_name(citation.path, citation.member))
        self.location_label.setText(
            formatting.join_with_dots(
                formatting.format_position(citation), formatting.format_date(citation.modified)
            )
        )
        self.quote_label.setText(quote[:MAX_QUOTE_LENGTH] + "…" * (len(quote) > MAX_QUOTE_LENGTH))
        self.changed_label.setVisible(citation.changed)
        self.ensurePolished()
        for layout in self.findChildren(QLayout):  # hidden layouts cache the previous height
            layout.invalidate()
        self._quote.updateGeometry()
        self.setFixedSize(WIDTH, self.heightForWidth(WIDTH))
        screen = (self.parentWidget() or self).screen().availableGeometry()
        fits_below = position.y() + 18 + self.height() <= screen.bottom()
        self.move(
            min(position.x(), screen.right() - WIDTH),
            position.y() + 18 if fits_below else position.y() - 18 - self.height(),
        )
        self._hide_timer.stop()
        self._show_timer.start()

    def schedule_hide(self) -> None:
        self._show_timer.stop()
        self._hide_timer.start()

    def hide_immediately(self) -> None:
        self._show_timer.stop()
        self.hide()

    def attach_to_widget(self, widget: QWidget, citation: Citation) -> None:
        widget.installEventFilter(_HoverEventFilter(widget, self, citation))


class _HoverEventFilter(QObject):
    def __init__(self, widget: QWidget, card: CitationHoverCard, citation: Citation) -> None:
        super().__init__(widget)
        self._card, self._citation = card, citation

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() in (QEvent.Type.Enter, QEvent.Type.FocusIn) and isinstance(watched, QWidget):
            self._card.schedule_show(self._citation, watched.mapToGlobal(QPoint(24, watched.height() // 2)))
        elif event.type() in (QEvent.Type.Leave, QEvent.Type.FocusOut):
            self._card.schedule_hide()
        return False
