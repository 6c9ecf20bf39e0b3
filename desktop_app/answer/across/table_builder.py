"""Builds the `Answer` of a per-document table, cell by cell."""

from collections.abc import Sequence
from typing import Self

from desktop_app.answer.across.cells import AnswerCell
from desktop_app.answer.spans import SentenceSpan
from desktop_app.messages import Language, Message
from desktop_app.results import Answer, AnswerTable, Chip, Citation, Document, Sentence


class TableBuilder:
    """The first cell of a row names its document and cites it, so that a saved table can be extended."""

    def __init__(self, language: Language, labels: Sequence[str]) -> None:
        self._language: Language = language
        self._new_column_count = len(labels)
        self._table = AnswerTable([Message("operations.file_column").localize(language), *labels], [], [])
        self._citations: list[Citation] = []
        self._openings: dict[int, SentenceSpan | None] = {}  # by row, cited if no cell of the row is
        self.remarks: list[Message] = []
        self.notices: list[str] = []
        self.chips: list[Chip] = []

    @classmethod
    def from_answer(cls, answer: Answer, language: Language, labels: Sequence[str]) -> Self:
        """Return a builder with the table of `answer`, and an empty column for each of `labels`."""
        assert answer.table
        self = cls(language, labels)
        self._table = AnswerTable(
            [*answer.table.columns, *labels],
            [[*row, *[""] * len(labels)] for row in answer.table.rows],
            [[*row, *[None] * len(labels)] for row in answer.table.citations],
        )
        self._citations, self.notices, self.chips = list(answer.citations), list(answer.notices), answer.chips
        return self

    @property
    def has_value(self) -> bool:
        return any(any(row[1:]) for row in self._table.citations)

    def list_row_locations(self) -> list[tuple[str, str | None] | None]:
        """Return the path and member of each row's document, or None if the row cites nothing."""
        locations = {citation.n: (citation.path, citation.member) for citation in self._citations}
        return [locations.get(row[0] or 0) for row in self._table.citations]

    def add_row(self, document: Document, opening: SentenceSpan | None) -> None:
        self._openings[len(self._table.rows)] = opening
        self._table.rows.append([document.name, *[""] * self._new_column_count])
        self._table.citations.append([None] * len(self._table.columns))

    def set_cells(self, row_index: int, cells: Sequence[AnswerCell | None]) -> None:
        """Fill the new columns of a row. None stands for "not found"."""
        not_found = Message("operations.cell_not_found").localize(self._language)
        row, numbers = self._table.rows[row_index], self._table.citations[row_index]
        for column, cell in enumerate(cells, len(row) - self._new_column_count):
            row[column], numbers[column] = (
                (cell.text, self._cite_span(cell.span)) if cell else (not_found, None)
            )
        numbers[0] = next(filter(None, numbers), None)
        if not numbers[0] and (opening := self._openings.get(row_index)):
            numbers[0] = self._cite_span(opening)

    def set_unreadable(self, row_index: int) -> None:
        row = self._table.rows[row_index]
        text = Message("operations.cell_unreadable").localize(self._language)
        row[len(row) - self._new_column_count :] = [text] * self._new_column_count

    def build_answer(self) -> Answer:
        table = self._table
        lines = [" | ".join(table.columns)]
        for row, numbers in zip(table.rows, table.citations, strict=True):
            shown = [None if numbers[0] in numbers[1:] else numbers[0], *numbers[1:]]
            cells = (f"{text} [{n}]" if n else text for text, n in zip(row, shown, strict=True))
            lines.append(" | ".join(cells))
        found_count = sum(any(row[1:]) for row in table.citations)
        count_remark = Message("operations.row_count", found=found_count, count=len(table.rows))
        remarks = [remark.localize(self._language) for remark in (count_remark, *self.remarks)]
        first_number = next((n for row in table.citations for n in row[1:] if n), None)
        return Answer(
            found=self.has_value,
            quote=next((citation.quote for citation in self._citations if citation.n == first_number), None),
            text="\n".join([*lines, *remarks]),
            citations=list(self._citations),
            sentences=[Sentence(remark, state="remark") for remark in remarks],  # the rows are in `table`
            notices=list(self.notices),
            kind="table",
            table=AnswerTable(
                list(table.columns), list(map(list, table.rows)), list(map(list, table.citations))
            ),
            chips=self.chips,
        )

    def _cite_span(self, span: SentenceSpan) -> int:
        citation = span.to_citation(len(self._citations) + 1)
        for other in self._citations:
            if other.start == span.start and other == span.to_citation(other.n):
                return other.n
        self._citations.append(citation)
        return citation.n
