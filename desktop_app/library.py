"""The public Python API, a facade over indexing, search and answering."""

import os
import threading
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from desktop_app import paths
from desktop_app.debug_logging import configure_logging
from desktop_app.errors import LeafmarkError
from desktop_app.indexing.control import IndexerControl
from desktop_app.indexing.status import StatusReader
from desktop_app.results import (
    Answer,
    AnswerEvent,
    Document,
    FileStatus,
    Finding,
    Hit,
    IndexReport,
    Mode,
    OnProgress,
    Preview,
    SearchResult,
    Span,
    Status,
    Turn,
)
from desktop_app.services.watched_folders import add_folder, build_relocate_command, remove_folder
from desktop_app.settings import PATH_SETTINGS, Settings
from desktop_app.store.backups import create_backup, restore_backup
from desktop_app.store.data_directory import DataDirectory
from desktop_app.store.requests import CompactCommand, PruneCommand, RetryCommand

if TYPE_CHECKING:
    from desktop_app.answer.pipeline import AnswerPipeline
    from desktop_app.learning import Learning
    from desktop_app.readers.pages.protocol import PageImage
    from desktop_app.readers.pages.renderer import PageRenderer
    from desktop_app.search.searcher import Searcher
    from desktop_app.services.conversations import ConversationService
    from desktop_app.services.model_manager import ModelManager

StrPath = str | os.PathLike[str]
History = Iterable[Turn | tuple[str, str] | Mapping[str, str]]


class Library:
    """A set of indexed folders. It is thread-safe, and loads each component on first use."""

    def __init__(self, home: StrPath | None = None, models: StrPath | None = None) -> None:
        configure_logging()
        self._data_directory = DataDirectory(
            Path(home).resolve() if home else paths.get_default_data_directory(),
            Path(models).resolve() if models else paths.get_default_model_directory(),
        )
        self._indexer = IndexerControl(self._data_directory)
        self._status = StatusReader(self._data_directory)

    @property
    def home(self) -> Path:
        return self._data_directory.path

    # Folders and indexing

    def add_folder(self, folder: StrPath, collection: str | None = None) -> None:
        """Start watching a folder, or move one that is watched to a collection ("" for none)."""
        add_folder(self._data_directory, folder, collection)

    def remove_folder(self, folder: StrPath, *, delete_chats: bool = False) -> None:
        """Remove `folder` from the index. With `delete_chats`, also delete conversations that cite it."""
        path = remove_folder(self._data_directory, folder)
        if delete_chats:
            self.conversations.delete_citing(path)
        self._answerer.clear_cache()
        self._indexer.execute_command(PruneCommand())

    def relocate_folder(self, old: StrPath, new: StrPath) -> None:
        """Record that the watched folder `old` has moved to `new`. Nothing is embedded again."""
        self._indexer.execute_command(build_relocate_command(self._data_directory, old, new))

    def collections(self) -> list[str]:
        return sorted(
            {folder.collection for folder in self._data_directory.user.list_folders() if folder.collection}
        )

    def index(
        self,
        folders: StrPath | Iterable[StrPath] = (),
        *,
        vectors: bool = True,
        collection: str | None = None,
        progress: OnProgress | None = None,
    ) -> IndexReport:
        """Add folders and bring the library up to date. Folders that cannot be added are in `missing`."""
        missing = []
        for folder in [folders] if isinstance(folders, str | os.PathLike) else folders:
            try:
                self.add_folder(folder, collection)
            except LeafmarkError as error:
                missing.append(error.message)
        report = self._indexer.update_index(vectors, progress, missing)
        self._answerer.evict_stale_answers()
        return report

    def watch(self, stop: threading.Event | None = None, progress: OnProgress | None = None) -> None:
        """Keep the library up to date until `stop` is set."""
        self._indexer.watch_folders(stop or threading.Event(), progress)

    def start_watching(self) -> None:
        """Keep the library up to date from a low-priority process, until `close`."""
        self._indexer.start()

    def retry(self, files: Iterable[StrPath] = ()) -> None:
        """Queue `files`, or by default all failed files, for extraction at the next indexing run."""
        self._indexer.execute_command(RetryCommand(tuple(os.path.abspath(file) for file in files)))

    def include_files(self, files: Iterable[StrPath]) -> None:
        """Index `files` whole at the next indexing run, although they hold passwords or keys."""
        self.configure(included_files=[*self.settings.included_files, *files])

    def status(self) -> Status:
        return self._status.read_status(self.models.get_active_models(), self._indexer.is_running())

    def files(self, *, problems_only: bool = False) -> list[FileStatus]:
        return self._data_directory.index.list_file_statuses(problems_only)

    # Search

    def search(
        self,
        query: str,
        n: int = 10,
        mode: Mode = "best",
        *,
        history: History = (),
        collection: str | None = None,
        within: Sequence[str] = (),
        typing: bool = False,
        without: Iterable[str] = (),
        passages: bool = False,
    ) -> SearchResult:
        """Return the best passage of each of the `n` highest-ranked documents.

        `within` restricts the search to those files or folders. With `typing`, the last word may be
        incomplete. `without` lists keys of `reading.chips`, to disable a correction or an inferred filter.
        With `passages`, the hits are clauses, paragraphs or rows, so one document can give several.
        """
        return self._searcher.search(
            query,
            n,
            mode,
            _parse_history(history),
            collection,
            within,
            typing=typing,
            without=frozenset(without),
            passages=passages,
        )

    def list_matches(
        self,
        query: str,
        *,
        collection: str | None = None,
        within: Sequence[str] = (),
        without: Iterable[str] = (),
        sort: Literal["relevance", "date"] = "relevance",
    ) -> SearchResult:
        """Return every document that contains all words of `query`, including duplicates."""
        return self._searcher.list_matches(query, collection, within, frozenset(without), sort)

    def similar(self, hit: Hit, n: int = 10, *, collection: str | None = None) -> SearchResult:
        """Return up to `n` other documents that are similar to `hit`."""
        return self._searcher.find_similar(hit, n, collection)

    def document(
        self, path: StrPath, member: str | None = None, *, collection: str | None = None
    ) -> Document:
        """Return the indexed document at `path`. Raise `LeafmarkError` if a search could not return it."""
        return self._searcher.get_document(os.path.abspath(path), member, collection)

    def preview(self, document: Document, around: int = 0, query: str = "", size: int = 200_000) -> Preview:
        """Return about `size` characters of text centred on the offset `around`, with matches of `query`."""
        return self._searcher.build_preview(document, around, query, size)

    def page_image(self, preview: Preview, page: int, marks: Sequence[Span], width: int) -> PageImage:
        """Render a PDF page or an image, with the rectangles of `marks` (character offsets)."""
        return self._pages.render_page(
            preview.document.path, page, preview.passages, preview.boxes, marks, width
        )

    def warm_up(self) -> None:
        """Load the indexes and models, so that the first search does not have to."""
        self._searcher.warm_up()

    # Answering

    def ask(
        self,
        question: str,
        *,
        history: History = (),
        collection: str | None = None,
        within: Sequence[str] = (),
        use_model: bool = True,
        without: Iterable[str] = (),
        extend: Answer | None = None,
        reading: str | None = None,
    ) -> Answer:
        *_, final_event = self.ask_stream(
            question,
            history=history,
            collection=collection,
            within=within,
            use_model=use_model,
            without=without,
            extend=extend,
            reading=reading,
        )
        assert final_event.answer
        return final_event.answer

    def ask_stream(
        self,
        question: str,
        *,
        history: History = (),
        collection: str | None = None,
        within: Sequence[str] = (),
        use_model: bool = True,
        cancel: threading.Event | None = None,
        without: Iterable[str] = (),
        extend: Answer | None = None,
        reading: str | None = None,
    ) -> Iterator[AnswerEvent]:
        """Yield the quoted answer, then the chat model's partial text, then the verified answer.

        `without` lists keys of an answer's `chips` to disable. `extend` is a per-document table to which
        `question` adds a column. `reading` is the key of an option among a computed answer's `choices`.
        """
        from desktop_app.search.query.plan import SearchRequest
        from desktop_app.services.fresh_answers import stream_fresh_answer

        request = SearchRequest(
            question, _parse_history(history), collection, tuple(within), without=frozenset(without)
        )
        return stream_fresh_answer(
            self._data_directory,
            self._indexer,
            lambda: self._answerer.answer_question(
                request, use_model, cancel or threading.Event(), extend, reading
            ),
        )

    @cached_property
    def conversations(self) -> ConversationService:
        from desktop_app.services.conversations import ConversationService

        return ConversationService(self._data_directory)

    # Settings, models and maintenance

    @property
    def settings(self) -> Settings:
        return self._data_directory.user.get_settings()

    def configure(self, **changes: object) -> None:
        """Change fields of `Settings`. Choose models through `models`, which checks them."""
        self._data_directory.user.update_settings(**changes)
        if changes.keys() & {*PATH_SETTINGS, "sensitive_terms"}:
            self._answerer.clear_cache()
        if changes.keys() & PATH_SETTINGS:
            self._indexer.execute_command(PruneCommand())

    @cached_property
    def models(self) -> ModelManager:
        from desktop_app.services.model_manager import ModelManager

        return ModelManager(self._data_directory)

    @cached_property
    def learning(self) -> Learning:
        from desktop_app.learning import Learning

        return Learning(self._data_directory, lambda: self._searcher)

    def compact(self) -> None:
        """Remove deleted text from every byte of the indexes."""
        self._answerer.clear_cache()
        self._indexer.execute_command(CompactCommand())

    def doctor(self) -> list[Finding]:
        """Check the library, the models and the platform, and repair corrupt indexes."""
        from desktop_app.services.diagnostics import run_diagnostics

        return run_diagnostics(self._data_directory, self._indexer)

    def backup(self, file: StrPath, *, overwrite: bool = False) -> None:
        """Save chats, vocabulary, settings, feedback and the list of folders as one file.

        Without `overwrite`, an existing `file` is replaced only if it is an earlier backup.
        """
        create_backup(self._data_directory.user, Path(file), overwrite)

    def restore(self, file: StrPath) -> None:
        """Replace the user data with the backup `file`. A copy of the old data is kept in `home`."""
        restore_backup(self.home, Path(file))

    def close(self) -> None:
        self._indexer.stop()
        for component in ("_answerer", "_pages", "_searcher"):
            if component in self.__dict__:
                self.__dict__.pop(component).close()
        self._data_directory.close()

    def __enter__(self) -> Library:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @cached_property
    def _searcher(self) -> Searcher:
        from desktop_app.search.searcher import Searcher

        return Searcher(self._data_directory)

    @cached_property
    def _answerer(self) -> AnswerPipeline:
        from desktop_app.answer.pipeline import AnswerPipeline

        return AnswerPipeline(self._data_directory, lambda: self._searcher)

    @cached_property
    def _pages(self) -> PageRenderer:
        from desktop_app.readers.pages.renderer import PageRenderer

        return PageRenderer()


def _parse_history(history: History) -> list[Turn]:
    return [
        Turn(turn["question"], turn.get("answer", "")) if isinstance(turn, Mapping) else Turn(*turn)
        for turn in history
    ]
