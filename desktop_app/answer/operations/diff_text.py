"""Writes the answer to a comparison, with a citation for each side of each change."""

from collections.abc import Sequence
from dataclasses import replace

from desktop_app.answer.builder import AnswerBuilder
from desktop_app.answer.operations.diff_pair import VersionPair
from desktop_app.answer.operations.diff_topic import Selection
from desktop_app.answer.operations.protocol import OperationResult
from desktop_app.answer.spans import PassageSpan, SentenceSpan
from desktop_app.comparison.differences import is_overlapping
from desktop_app.messages import Language, Message, localize_text
from desktop_app.results import Change, Sentence, Span
from desktop_app.store.index import IndexStore
from desktop_app.text.sentences import find_sentence_spans

_MAX_WHOLE_CLAUSE_LENGTH = 400  # of a longer changed clause, the text has only the changed sentences
_KIND_CODES = {
    "changed": "comparison.changed",
    "added": "comparison.added",
    "removed": "comparison.removed",
    "moved": "comparison.moved",
}


class _DiffBuilder(AnswerBuilder):
    def add_side(self, text: str, span: SentenceSpan) -> None:
        """Add `text`, which is `span` on one line and after a prefix."""
        self._append_sentence(Sentence(text, (self.cite_span(span),)), "\n")


def build_diff_answer(
    index: IndexStore, pair: VersionPair, selection: Selection, total_count: int, language: Language
) -> OperationResult:
    """Return the answer that shows `selection`, of the `total_count` differences of `pair`."""
    builder = _DiffBuilder()
    texts = [PassageSpan(document, index.get_passages(document.id)) for document in pair.documents]
    for remark in _describe_pair(pair, selection, total_count):
        builder.add_remark(remark.localize(language))
    if pair.is_ordered:
        prefixes = [Message("comparison.before"), Message("comparison.after")]
    else:
        prefixes = [Message("comparison.named_side", name=document.name) for document in pair.documents]
    changes: list[Change] = []
    quote: list[SentenceSpan] = []
    for change, *ranges in selection.differences:
        label = localize_text(change.label, language)
        kind = Message(_KIND_CODES[change.kind])
        heading = Message("comparison.change_heading", label=label, kind=kind) if label else kind
        builder.add_remark(heading.localize(language))
        sides = [span and text.get_span(*span) for text, span in zip(texts, ranges, strict=True)]
        numbers = [builder.cite_span(span) if span else None for span in sides]
        shown = (
            _shorten_clause(change.before, change.deletions),
            _shorten_clause(change.after, change.insertions),
        )
        for prefix, text, span in zip(prefixes, shown, sides, strict=True):
            if span:
                builder.add_side(prefix.localize(language) + text, span)
        changes.append(replace(change, label=label, before_citation=numbers[0], after_citation=numbers[1]))
        quote = quote or [span for span in sides if span][-1:]
    if selection.unchanged:
        builder.add_remark(Message("comparison.unchanged").localize(language))
    for span in selection.unchanged:
        builder.add_quote(span)
    quote = quote or list(selection.unchanged[:1])
    if not quote:  # the versions are the same, which their openings stand for
        quote = [text.get_span(text.start, text.start + len(text.passages[0].text)) for text in texts]
        for span in quote:
            builder.cite_span(span)
    return OperationResult(replace(builder.build_answer(quote, "quote", "diff"), changes=changes), quote)


def _describe_pair(pair: VersionPair, selection: Selection, total_count: int) -> list[Message]:
    first, second = (document.name for document in pair.documents)
    count = len(selection.differences)
    if not total_count:
        remarks = [Message("comparison.identical", first=first, second=second)]
    elif count == total_count:
        remarks = [Message("comparison.all_changes", first=first, second=second, count=count)]
    else:
        remarks = [
            Message("comparison.some_changes", first=first, second=second, count=count, total=total_count)
        ]
    if total_count and not pair.is_ordered:
        remarks.append(
            Message("comparison.unknown_order" if pair.are_versions else "comparison.same_template")
        )
    return [*remarks, *pair.remarks]


def _shorten_clause(text: str, edits: Sequence[Span]) -> str:
    if len(text) <= _MAX_WHOLE_CLAUSE_LENGTH or not edits:
        return text
    parts: list[str] = []
    for span in find_sentence_spans(text):
        if any(is_overlapping(edit, span) for edit in edits):
            parts.append(text[slice(*span)])
        elif parts[-1:] != ["…"]:
            parts.append("…")
    return " ".join(parts)
