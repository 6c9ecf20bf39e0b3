"""The sidebar: navigation, the collection selector, background jobs and the indexing status."""

from functools import partial

from PySide6.QtWidgets import QButtonGroup, QFrame

from desktop_app.ui import formatting
from desktop_app.ui import widgets as w
from desktop_app.ui.i18n import tr
from desktop_app.ui.session import WindowSession
from desktop_app.ui.widgets.inputs import ValueComboBox


class JobView(QFrame):
    def __init__(self, session: WindowSession, key: str) -> None:
        super().__init__()
        self._job = job = session.jobs[key]
        self._progress_bar, self._stage = w.create_progress_bar(job.title), w.ElidedLabel(variant="small")
        title = w.create_label(job.title, "small", wrap=True)
        cancel_buttons = (
            [w.create_icon_button("close", tr("Cancel"), partial(session.cancel_job, key))]
            if job.can_cancel
            else []
        )
        self.setLayout(
            w.create_column(
                w.create_row(title, *cancel_buttons, stretch_item=title),
                self._progress_bar,
                self._stage,
                spacing=3,
            )
        )
        session.jobs_changed.connect(self._update_widgets)
        self._update_widgets()

    def _update_widgets(self) -> None:
        progress = self._job.progress
        self._stage.setText(formatting.format_progress(progress) if progress else tr("Working"))
        w.set_progress(self._progress_bar, *((progress.done, progress.total) if progress else (0, 0)))


class Sidebar(QFrame):
    def __init__(self, session: WindowSession) -> None:
        super().__init__()
        self._session = session
        self._job_keys: list[str] = []
        pages = {
            "search": (tr("Search"), "search"),
            "chat": (tr("Ask"), "chat"),
            "library": (tr("Library"), "folder"),
            "insights": (tr("Insights"), "chart"),
            "settings": (tr("Settings"), "settings"),
        }
        self.buttons, group = {}, QButtonGroup(self)
        for page_number, (key, (title, icon_name)) in enumerate(pages.items(), 1):
            page_button = self.buttons[key] = w.create_button(
                " " + title, partial(session.page_requested.emit, key), "nav", icon_name
            )
            w.set_accessible_name(page_button, title).setCheckable(True)
            page_button.setToolTip(f"Ctrl+{page_number}")
            group.addButton(page_button)
        self.collection = ValueComboBox(tr("Collection"), {}, session.select_collection)
        self.jobs = w.DynamicPanel(w.create_column(spacing=10, margins=(8, 0, 4, 10)))
        self.status_label, self._time_left_label = (
            w.create_label(variant="small", wrap=True),
            w.create_label(variant="small"),
        )
        self._progress_bar, self._status_icon = (
            w.create_progress_bar(tr("Indexing")),
            w.IconWidget("check", size=15),
        )
        self._attention_button = w.create_button(
            tr("Needs attention"), partial(session.page_requested.emit, "library"), "source", "warning"
        )
        header = w.create_row(
            w.create_logo(26), w.create_label("Leafmark", "heading"), None, margins=(8, 6, 0, 12)
        )
        state = w.create_row(self._status_icon, self.status_label, spacing=6, stretch_item=self.status_label)
        footer = w.create_column(
            state, self._progress_bar, self._time_left_label, spacing=5, margins=(8, 4, 8, 4)
        )
        parts = (
            header,
            *self.buttons.values(),
            12,
            self.collection,
            None,
            self.jobs,
            self._attention_button,
            footer,
        )
        w.set_variant(self, "sidebar").setLayout(w.create_column(*parts, spacing=2, margins=10))
        self.setFixedWidth(188)
        session.status_changed.connect(self._update_widgets)
        session.collection_changed.connect(self._update_widgets)
        session.jobs_changed.connect(self._update_jobs)
        self._update_widgets()
        self._update_jobs()

    def _update_widgets(self) -> None:
        session, status = self._session, self._session.status
        self.collection.set_options(
            {None: tr("All collections"), **{name: name for name in session.collections}}
        )
        self.collection.select_value(session.collection)
        self.collection.setVisible(bool(session.collections))
        busy = bool(status.activity) and not status.paused
        offline = not all(folder.online for folder in status.folders)
        self._status_icon.set_icon_name(
            "pause" if status.paused else "history" if busy else "warning" if offline else "check"
        )
        self.status_label.setText(formatting.format_status(status))
        self._progress_bar.setVisible(busy)
        if busy:
            w.set_progress(self._progress_bar, status.activity[0].done, status.activity[0].total)
        self._time_left_label.setText(formatting.format_time_left(status))
        self._time_left_label.setVisible(busy and bool(self._time_left_label.text()))
        self._attention_button.setVisible(bool(status.notices))

    def _update_jobs(self) -> None:
        if list(self._session.jobs) != self._job_keys:
            self._job_keys = list(self._session.jobs)
            self.jobs.set_widgets(*(JobView(self._session, key) for key in self._job_keys))
