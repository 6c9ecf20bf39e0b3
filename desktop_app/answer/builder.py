"""Builds an `Answer`: numbers its citations and appends citation markers to its sentences."""

from collections.abc import Sequence
from typing import Literal

from desktop_app.answer.spans import SentenceSpan
from desktop_app.messages import Language, Message
from desktop_app.results import Answer, AnswerKind, Document, Sentence


class AnswerBuilder:
    def __init__(self) -> None:
        self._citation_numbers: dict[SentenceSpan, int] = {}
        self._sentences: list[Sentence] = []
        self._text = ""

    def add_quote(self, span: SentenceSpan) -> None:
        self._append_sentence(Sentence(span.display_text, self._assign_citation_numbers([span])), "\n")

    def add_remark(self, text: str) -> None:
        self._append_sentence(Sentence(text, state="remark"), "\n")

    def add_document_label(self, document: Document, language: Language) -> None:
        self.add_remark(Message("answer.file_label", name=document.name).localize(language))

    def cite_span(self, span: SentenceSpan) -> int:
        """Return the citation number of `span`, for a table cell or a change, without adding text."""
        return self._citation_numbers.setdefault(span, len(self._citation_numbers) + 1)

    def add_verified_sentence(self, text: str, spans: Sequence[SentenceSpan], label: str) -> None:
        self._append_sentence(Sentence(text, self._assign_citation_numbers(spans), "checked", label), " ")

    def build_answer(
        self,
        quote: Sequence[SentenceSpan],
        source: Literal["quote", "model", "cache", "none"],
        kind: AnswerKind = "quote",
    ) -> Answer:
        return Answer(
            found=bool(quote),
            quote="\n".join(span.text for span in quote) or None,
            text=self._text,
            citations=[span.to_citation(number) for span, number in self._citation_numbers.items()],
            sentences=self._sentences,
            source=source,
            kind="written" if source in ("model", "cache") else kind,
        )

    def _assign_citation_numbers(self, spans: Sequence[SentenceSpan]) -> tuple[int, ...]:
        return tuple(sorted(set(map(self.cite_span, spans))))

    def _append_sentence(self, sentence: Sentence, separator: str) -> None:
        markers = "".join(f"[{number}]" for number in sentence.citations)
        self._text += (separator if self._text else "") + f"{sentence.text} {markers}".rstrip()
        self._sentences.append(sentence)


def build_remark_answer(texts: Sequence[str]) -> Answer:
    """Return an answer that consists of the remarks `texts` and has no citations."""
    builder = AnswerBuilder()
    for text in texts:
        builder.add_remark(text)
    return builder.build_answer([], "none", "none")
