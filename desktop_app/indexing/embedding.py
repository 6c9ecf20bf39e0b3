"""The embedding stage. It runs on its own thread, so that keyword indexing never waits for a model."""

import queue
import shutil
import threading
import time
from collections.abc import Callable, Collection

from desktop_app.errors import IndexCorruptionError, LeafmarkError
from desktop_app.indexing.activity import ActivityPublisher
from desktop_app.indexing.provisioning import RETRY_INTERVAL_SECONDS, ModelProvisioner
from desktop_app.indexing.vector_sync import VectorSync
from desktop_app.messages import Message
from desktop_app.models.encoders import Embedder
from desktop_app.results import Progress
from desktop_app.store.data_directory import DataDirectory
from desktop_app.store.index_writer import IndexWriter

_OPTIMIZE_INTERVAL_SECONDS = 120


class EmbeddingStage:
    """Keeps one `VectorSync` per embedder. Between `start` and `stop`, it works only while enabled."""

    def __init__(
        self,
        data_directory: DataDirectory,
        index: IndexWriter,
        models: ModelProvisioner,
        activity: ActivityPublisher,
        wake: Callable[[], None],
        *,
        verify: bool,
    ) -> None:
        self._data_directory, self._index, self._activity, self._wake_indexer = (
            data_directory,
            index,
            activity,
            wake,
        )
        self._changes: queue.SimpleQueue[tuple[Collection[int], Collection[int]]] = queue.SimpleQueue()
        self._wake_event, self._stop_event = threading.Event(), threading.Event()
        self._thread: threading.Thread | None = None
        self._syncs: dict[str, VectorSync] = {}
        self._embedders: dict[str, tuple[int, Embedder]] = {}  # by name, with the thread count
        self._requested_pass = self._completed_pass = 0
        self._is_enabled = False
        self._optimize_time = time.monotonic()
        self._closed_embedded_count = 0
        self._thread_count = 1
        self._models, self._verify = models, verify
        self.error: BaseException | None = None

    @property
    def is_started(self) -> bool:
        return self._thread is not None

    @property
    def is_busy(self) -> bool:
        return self.is_started and self._completed_pass != self._requested_pass

    @property
    def embedded_count(self) -> int:
        return self._closed_embedded_count + sum(sync.embedded_count for sync in list(self._syncs.values()))

    def start(self) -> None:
        self._stop_event.clear()
        self._models.reset_retry_timers()
        self.error = None
        self._thread = threading.Thread(target=self._run_loop, name="embedding", daemon=True)
        self._thread.start()
        self.request_pass()

    def set_enabled(self, enabled: bool) -> None:
        if enabled != self._is_enabled:
            self._is_enabled = enabled
            self._wake_event.set()

    def set_thread_count(self, thread_count: int) -> None:
        self._thread_count = thread_count

    def queue_changes(self, added: Collection[int], removed: Collection[int]) -> None:
        if self.is_started:
            self._changes.put((added, removed))
            self.request_pass()

    def request_pass(self, *, retry: bool = False) -> None:
        """Make the stage check for work. With `retry`, failed model downloads are attempted again."""
        if retry:
            self._models.reset_retry_timers()
        self._requested_pass += 1
        self._wake_event.set()

    def stop(self) -> None:
        if self._thread:
            self._stop_event.set()
            self._wake_event.set()
            self._thread.join()
        self._thread = None
        for name in list(self._syncs):
            self._close_sync(name)
        self._activity.end_stages("download", "convert", "embed", "tidy", finished=False)

    def _run_loop(self) -> None:
        try:
            while not self._stop_event.is_set():
                self._wake_event.clear()
                requested_pass = self._requested_pass
                if not self._run_step():
                    if self._is_enabled:
                        self._completed_pass = requested_pass
                        self._wake_indexer()
                    self._wake_event.wait(RETRY_INTERVAL_SECONDS)
        except BaseException as error:
            self.error = error
            self._wake_indexer()

    def _run_step(self) -> bool:
        """Embed one batch or complete a switch of embedder. Return False if there was no work."""
        if not self._is_enabled or not self._data_directory.user.list_folders():
            self._activity.end_stages("embed", finished=False)
            return False
        settings = self._data_directory.user.get_settings()
        serving = self._models.get_serving_embedder(settings)
        ready_names = self._models.install_models(settings, self._stop_event)
        for name in list(self._syncs):
            if name not in ready_names or self._syncs[name].key != self._models.open_store().get_embedder_key(
                name
            ):
                self._close_sync(name)
        for name in [name for name in ready_names if name not in self._syncs]:
            try:
                self._open_sync(name, serving=name == serving)
            except IndexCorruptionError:
                raise
            except LeafmarkError as error:
                self._models.report_failure("embedder", error)
                ready_names.remove(name)
        while not self._changes.empty():
            change = self._changes.get()
            for sync in self._syncs.values():
                sync.apply_changes(*change)
        for name in list(ready_names):
            sync = self._syncs[name]
            try:
                did_work = sync.run_step()
            except IndexCorruptionError:
                raise
            except LeafmarkError as error:  # the model failed to load
                self._models.report_failure("embedder", error)
                self._close_sync(name)
                ready_names.remove(name)
                continue
            if did_work:
                self._activity.report_progress(
                    Progress("embed", sync.done, sync.total, name if name != serving else "")
                )
                # Build the ANN index during a long first run too, so that searches avoid a flat scan.
                if time.monotonic() - self._optimize_time > _OPTIMIZE_INTERVAL_SECONDS:
                    self._optimize_tables()
                return True
        self._activity.end_stages("embed")
        self._optimize_tables()
        if settings.pending_embedder in ready_names and self._models.complete_switch(settings):
            for name in ready_names:
                self._close_sync(name)
            return True
        return False

    def _load_embedder(self, name: str) -> Embedder:
        if self._embedders.get(name, [None])[0] != self._thread_count:
            self._embedders[name] = (
                self._thread_count,
                self._models.open_store().load_embedder(name, self._thread_count),
            )
        return self._embedders[name][1]

    def _open_sync(self, name: str, *, serving: bool) -> None:
        sync = VectorSync(
            self._data_directory.vectors_path,
            self._index,
            self._models.open_store().require_model("embedder", name)[1],
            lambda: self._load_embedder(name),
            serving=serving,
            verify=self._verify,
        )
        self._syncs[name] = sync
        if sync.table.rebuilt:
            self._activity.report_repair(Message("indexing.vector_index_rebuilt"))

    def _close_sync(self, name: str) -> None:
        self._closed_embedded_count += self._syncs.pop(name).embedded_count
        self._embedders.pop(name, None)

    def _optimize_tables(self) -> None:
        self._activity.report_progress(Progress("tidy", 0, 0))
        for sync in self._syncs.values():
            sync.optimize_table()
        self._activity.end_stages("tidy")
        self._optimize_time = time.monotonic()

    def repair_table(self) -> None:
        """Verify the serving table, and refill it from stored vectors if corrupt. Call only while stopped."""
        self._verify = True
        serving = self._models.get_serving_embedder()
        if serving in self._models.get_retained_embedders() and self._data_directory.vectors_path.exists():
            self._open_sync(serving, serving=True)
            while self._syncs[serving].table.rebuilt and self._syncs[serving].run_step():
                pass
            self._optimize_tables()
            self._close_sync(serving)

    def purge_tables(self) -> None:
        """Erase the rows of deleted documents from disk. Call only while stopped."""
        serving = self._models.get_serving_embedder()
        key = self._models.get_retained_embedders().get(serving)
        for table in self._data_directory.vectors_path.glob("*.lance"):
            if table.stem == key:
                self._open_sync(serving, serving=True)
                self._syncs[serving].rewrite_table()
                self._close_sync(serving)
            else:
                shutil.rmtree(table)  # it can be refilled from the index database
