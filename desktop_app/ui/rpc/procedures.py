"""Operations that combine `Library` calls or write files. They run in the server, off the GUI thread."""

import csv
import io
import threading
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from desktop_app.citations import format_citation, format_section
from desktop_app.errors import LeafmarkError
from desktop_app.messages import Language, localize_text
from desktop_app.results import Answer, AnswerTable, Citation, Document, Hit, OnProgress, Preview
from desktop_app.text.structure import Structure
from desktop_app.ui.preview.excerpts import DocumentMatches
from desktop_app.ui.rpc import matches

if TYPE_CHECKING:
    from desktop_app.learning import Evaluation
    from desktop_app.library import Library
    from desktop_app.services.model_manager import ModelInfo

PREVIEW_CHARACTERS = 200_000


def _localize_table(table: AnswerTable, language: Language) -> list[list[str]]:
    return [[localize_text(cell, language) for cell in row] for row in [table.columns, *table.rows]]


class Procedures:
    def __init__(self, library: Library) -> None:
        self.library = library

    def load_preview(
        self, path: str, member: str | None, offset: int, query: str, collection: str | None
    ) -> tuple[Preview, bool]:
        """Return the indexed text of `path` around `offset`, and whether its pages can be rendered."""
        from desktop_app.readers.pages.renderer import is_renderable

        document = self.library.document(path, member, collection=collection)
        preview = self.library.preview(document, offset, query, PREVIEW_CHARACTERS)
        return preview, member is None and is_renderable(document.kind)

    def cite_offset(self, document: Document, offset: int, language: Language) -> Citation | None:
        return matches.cite_offset(self.library, document, offset, language)

    def find_matches(self, document: Document, query: str, *, cancel: threading.Event) -> DocumentMatches:
        """Return the offsets of the word matches of `query` in all of `document`, without excerpts."""
        return matches.find_matches(self.library, document, query, None, cancel)

    def find_excerpts(
        self, document: Document, query: str, language: Language, *, cancel: threading.Event
    ) -> DocumentMatches:
        """Return the excerpts of `document` that match `query` by word or by meaning."""
        result = matches.find_matches(self.library, document, query, language, cancel)
        if not cancel.is_set():
            matches.add_ranked_excerpts(self.library, document, query, language, result)
        return result

    def get_recommended_chat_model(self) -> tuple[ModelInfo | None, int]:
        """Return the chat model that fits the machine's memory, if any does, and that memory in bytes."""
        import psutil

        from desktop_app.models.chat.recommendation import recommend_chat_model

        memory_bytes = psutil.virtual_memory().total
        entry = recommend_chat_model(memory_bytes)
        models = (model for model in self.library.models.list() if entry and model.name == entry.name)
        return next(models, None), memory_bytes

    def compare_modes(
        self, questions_path: str | None, *, progress: OnProgress, cancel: threading.Event
    ) -> Evaluation:
        """Evaluate the "best" and "fast" search modes on `questions_path`, or on feedback if it is None."""
        from desktop_app.learning import Configuration

        return self.library.learning.evaluate(
            questions_path, Configuration("best"), Configuration("fast"), progress=progress, cancel=cancel
        )

    def save_turn(
        self, conversation_id: int | None, collection: str | None, question: str, answer: Answer
    ) -> int:
        """Append a turn to a conversation, a new one if `conversation_id` is None, and return its id."""
        conversation_id = conversation_id or self.library.conversations.start(question, collection)
        self.library.conversations.add(conversation_id, question, answer)
        return conversation_id

    def export_conversation(self, conversation_id: int, output_path: str) -> None:
        Path(output_path).write_text(
            self.library.conversations.export_markdown(conversation_id), encoding="utf-8"
        )

    def find_table_units(self, citations: Sequence[Citation]) -> dict[int, str]:
        """Return the unit of the table that each of `citations` quotes, by citation number."""
        return {
            citation.n: table.unit
            for citation, structure in self._iter_cited_structures(citations)
            for table in structure.tables
            if table.unit and table.start <= citation.start < table.end
        }

    def format_answer(self, answer: Answer, language: Language) -> str:
        """Return the text of `answer`, followed by its citations with their clause numbers."""
        lines = [answer.text, ""]
        for citation, structure in self._iter_cited_structures(answer.citations):
            heading = format_section(structure.sections, citation.start, language) or citation.heading
            lines.append(f"[{citation.n}] {format_citation(replace(citation, heading=heading), language)}")
        return "\n".join(lines).strip()

    def _iter_cited_structures(self, citations: Sequence[Citation]) -> Iterator[tuple[Citation, Structure]]:
        """Yield each citation with its document's structure, which is empty if the file has changed."""

        @cache
        def load_structure(path: str, member: str | None, digest: str) -> Structure:
            try:
                document = self.library.document(path, member)
            except LeafmarkError:  # a saved answer may cite a file that has left the library
                return Structure()
            return (
                self.library.preview(document, size=1).structure if document.digest == digest else Structure()
            )

        return (
            (citation, load_structure(citation.path, citation.member, citation.digest))
            for citation in citations
        )

    def format_table(self, table: AnswerTable, language: Language) -> str:
        """Return `table` as tab-separated text that a spreadsheet can paste without running a formula."""
        from desktop_app.export import escape_cell

        output = io.StringIO()
        csv.writer(output, delimiter="\t", lineterminator="\n").writerows(
            (escape_cell(" ".join(cell.split())) for cell in row) for row in _localize_table(table, language)
        )
        return output.getvalue().removesuffix("\n")

    def export_table(self, table: AnswerTable, language: Language, output_path: str) -> None:
        from desktop_app.export import write_table

        columns, *rows = _localize_table(table, language)
        write_table(columns, rows, output_path)

    def export_hits(self, hits: Sequence[Hit], output_path: str) -> None:
        from desktop_app.export import write_csv

        with open(output_path, "w", encoding="utf-8-sig", newline="") as file:
            write_csv(hits, file)
