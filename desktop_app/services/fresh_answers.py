"""Checks the cited files on disk before an answer is given."""

from collections.abc import Callable, Iterator
from dataclasses import replace

from desktop_app.errors import LeafmarkError
from desktop_app.indexing.control import IndexerControl
from desktop_app.indexing.scanner import is_text_stale
from desktop_app.messages import Message
from desktop_app.results import Answer, AnswerEvent
from desktop_app.store.data_directory import DataDirectory
from desktop_app.store.database import encode_path
from desktop_app.store.file_rows import select_files
from desktop_app.store.requests import RefreshCommand

_MAX_REFRESHES = 2  # the second answer may cite other files


def stream_fresh_answer(
    data_directory: DataDirectory, indexer: IndexerControl, stream_answer: Callable[[], Iterator[AnswerEvent]]
) -> Iterator[AnswerEvent]:
    """Yield the events of `stream_answer`, which is called again after a cited file had to be read again.

    A citation whose file could not be read again, or changed later, is marked and gets a notice.
    """
    has_answered = False
    for attempt in range(_MAX_REFRESHES + 1):
        revision = data_directory.index.get_metadata("revision")
        for event in stream_answer():
            if answer := event.answer:
                stale_paths = _find_stale_paths(data_directory, answer)
                can_repeat = not has_answered and attempt < _MAX_REFRESHES
                if can_repeat and stale_paths and _refresh_files(data_directory, indexer, stale_paths):
                    break
                # The indexer may have replaced the answering document during the search.
                if (
                    can_repeat
                    and not attempt
                    and not answer.found
                    and data_directory.index.get_metadata("revision") != revision
                ):
                    break
                event = event._replace(answer=_mark_stale_citations(answer, stale_paths))
            has_answered = has_answered or event.answer is not None
            yield event
        else:
            return


def _find_stale_paths(data_directory: DataDirectory, answer: Answer) -> list[str]:
    stale_rows = [
        row
        for path in sorted({citation.path for citation in answer.citations})
        for row in select_files(data_directory.index, "path = ?", [encode_path(path)])
        if is_text_stale(row)
    ]
    offline_roots = data_directory.list_offline_folders() if stale_rows else []
    return [row.path for row in stale_rows if row.root not in offline_roots]


def _refresh_files(data_directory: DataDirectory, indexer: IndexerControl, paths: list[str]) -> bool:
    if data_directory.user.get_settings().paused:
        return False
    try:
        indexer.execute_command(RefreshCommand(tuple(paths)))
    except LeafmarkError:  # such as a full disk or a read-only library
        return False
    return True


def _mark_stale_citations(answer: Answer, paths: list[str]) -> Answer:
    return replace(
        answer,
        citations=[
            replace(citation, changed=True) if citation.path in paths else citation
            for citation in answer.citations
        ],
        notices=[*answer.notices, *(Message("indexing.cited_file_changed", path=path) for path in paths)],
    )
