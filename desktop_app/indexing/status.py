"""The library's state, from its databases and the indexer's report."""

from desktop_app.indexing.activity import ActivityReport, read_report
from desktop_app.messages import Message
from desktop_app.results import FolderStatus, Status
from desktop_app.store.data_directory import DataDirectory, is_online
from desktop_app.store.index import RootCounts

_EMPTY_COUNTS = RootCounts(0, 0, 0, 0, 0, 0)


def build_offline_notice(path: str) -> Message:
    return Message("indexing.folder_offline", path=path)


class StatusReader:
    def __init__(self, data_directory: DataDirectory) -> None:
        self._data_directory = data_directory
        self._version: object = None
        self._counts: dict[str, RootCounts] = {}

    def read_status(self, models: dict[str, str | None], running: bool) -> Status:
        index = self._data_directory.index
        # Cached, because the window polls every second and counting is slow in a large library.
        if (version := (index, index.get_data_version())) != self._version:
            self._counts, self._version = index.count_by_root(), version
        folders = [
            FolderStatus(
                folder.path,
                folder.collection,
                is_online(folder),
                *self._counts.get(folder.path, _EMPTY_COUNTS),
            )
            for folder in self._data_directory.user.list_folders()
        ]
        report = read_report(self._data_directory.activity_path) if running else ActivityReport([], None, [])
        notices = report.notices + [
            build_offline_notice(folder.path) for folder in folders if not folder.online
        ]
        paused = self._data_directory.user.get_settings().paused
        return Status(
            folders,
            models,
            running,
            paused,
            report.activity,
            report.seconds_left,
            notices,
            index.get_metadata("revision") or 0,
        )
