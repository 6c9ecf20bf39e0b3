"""Builds an answer whose lines are reformatted quotes, such as numbered items."""

from collections.abc import Sequence

from desktop_app.answer.builder import AnswerBuilder
from desktop_app.answer.spans import SentenceSpan
from desktop_app.results import Sentence


class LineBuilder(AnswerBuilder):
    def add_line(self, text: str, spans: Sequence[SentenceSpan]) -> None:
        self._append_sentence(Sentence(text, self._assign_citation_numbers(spans)), "\n")
