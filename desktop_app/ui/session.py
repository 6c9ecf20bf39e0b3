"""State that the pages share: the RPC client, the library's status, the collection and running jobs."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, Literal

from PySide6.QtCore import QObject, Signal

from desktop_app.results import Answer, Progress, SearchResult, Status
from desktop_app.settings import Settings
from desktop_app.ui.i18n import localize_message
from desktop_app.ui.rpc.client import RpcCall, RpcClient
from desktop_app.ui.rpc.stubs import CANCEL_EVENT, remote_library

type FeedbackKind = Literal["open", "cite", "up", "down"]


@dataclass
class BackgroundJob:
    """A long-running call, such as a download, that the sidebar displays."""

    title: str
    call: RpcCall[Any]
    can_cancel: bool
    progress: Progress | None = None
    cancelled: bool = False


class WindowSession(QObject):
    status_changed = Signal()
    settings_changed = Signal()
    index_changed = Signal()  # search results may have changed
    collection_changed = Signal()
    jobs_changed = Signal()
    conversations_changed = Signal()

    notification_posted = Signal(str, bool)  # the localized text, and whether it is an error
    page_requested = Signal(str)
    search_requested = Signal(str)
    answer_requested = Signal(str, object)  # a question, which may be empty, and the paths in scope

    def __init__(self, client: RpcClient) -> None:
        super().__init__()
        self.client = client
        self.status, self.settings = client.wait_until_open()
        self.collection: str | None = None
        self.jobs: dict[str, BackgroundJob] = {}
        self._unsaved_changes: list[dict[str, Any]] = []
        client.state_changed.connect(self._update_state)
        client.failed.connect(self.show_error)
        client.restarted.connect(self.start_services)

    def start_services(self) -> None:
        self.client.call_in_queue("watching", remote_library.start_watching)
        self.client.call_in_queue("warming", remote_library.warm_up)

    @property
    def collections(self) -> list[str]:
        return sorted({folder.collection for folder in self.status.folders if folder.collection})

    def select_collection(self, name: str | None) -> None:
        if name != self.collection:
            self.collection = name
            self.collection_changed.emit()

    def update_settings(self, **changes: Any) -> None:
        """Apply `changes` optimistically and save them. They are reverted if the library rejects them."""

        def finish_update(error: str | None) -> None:
            self._unsaved_changes.remove(changes)
            if error:
                self.show_error(error)
                self._set_settings(previous)
            self.index_changed.emit()

        previous = self.settings
        self._unsaved_changes.append(changes)
        self.client.call(remote_library.configure, **changes).add_callbacks(
            self, finish_update, finish_update
        )
        self._set_settings(previous)

    def add_folders(self, paths: list[str]) -> None:
        for path in paths:
            self.client.call(remote_library.add_folder, path, self.collection)

    def record_search(self, query: str, result: SearchResult) -> None:
        self.client.call_in_queue(
            "feedback", remote_library.learning.record_search, query, result, collection=self.collection
        )

    def record_answer(self, question: str, answer: Answer) -> None:
        self.client.call_in_queue(
            "feedback", remote_library.learning.record_answer, question, answer, collection=self.collection
        )

    def record_choice(
        self, kind: FeedbackKind, query: str, path: str | None, member: str | None, rank: int | None = None
    ) -> None:
        self.client.call_in_queue(
            "feedback",
            remote_library.learning.record_choice,
            kind,
            query,
            path,
            member,
            rank,
            collection=self.collection,
        )

    def start_job[**P, R](
        self, key: str, title: str, method: Callable[P, R], /, *args: P.args, **kwargs: P.kwargs
    ) -> RpcCall[R]:
        """Run `method` as the job `key`, unless that job is running. `CANCEL_EVENT` makes it cancellable."""
        if key in self.jobs:
            return self.jobs[key].call
        call = self.client.call_in_queue(key, method, *args, **kwargs)
        job = self.jobs[key] = BackgroundJob(title, call, can_cancel=CANCEL_EVENT in kwargs.values())

        def update_progress(progress: Progress) -> None:
            job.progress = progress
            self.jobs_changed.emit()

        def finish_job(error: str = "") -> None:
            del self.jobs[key]
            self.jobs_changed.emit()
            if error and not job.cancelled:
                self.show_error(error)

        self.jobs_changed.emit()
        return call.add_callbacks(self, lambda _: finish_job(), finish_job, update_progress)

    def cancel_job(self, key: str) -> None:
        self.jobs[key].cancelled = True
        self.client.cancel_call(self.jobs[key].call)

    def show_notice(self, text: str) -> None:
        self.notification_posted.emit(text, False)

    def show_error(self, error: str) -> None:
        self.notification_posted.emit(localize_message(error), True)

    def _update_state(self, status: Status, settings: Settings) -> None:
        previous, self.status = self.status, status
        if self.collection not in self.collections:
            self.select_collection(None)
        self._set_settings(settings)
        if status != previous:
            self.status_changed.emit()
        if status.revision != previous.revision:
            self.index_changed.emit()

    def _set_settings(self, saved: Settings) -> None:
        for changes in self._unsaved_changes:
            saved = replace(saved, **changes)
        if saved != self.settings:
            self.settings = saved
            self.settings_changed.emit()
