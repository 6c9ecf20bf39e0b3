"""Writes an answer whose statements are labeled as the latest, as earlier, or as of unknown order."""

from collections.abc import Sequence
from typing import NamedTuple

from desktop_app.answer.builder import AnswerBuilder
from desktop_app.answer.operations.protocol import OperationResult
from desktop_app.answer.spans import SentenceSpan
from desktop_app.comparison.identity import DocumentIdentity
from desktop_app.comparison.ordering import is_superseded_by
from desktop_app.messages import Language, Message


class Statement(NamedTuple):
    source: DocumentIdentity
    spans: Sequence[SentenceSpan]


def build_latest_answer(
    language: Language,
    current: Statement,
    others: Sequence[Statement],
    *,
    later: Sequence[Statement] = (),
    unrelated: Sequence[SentenceSpan] = (),
) -> OperationResult:
    """Return the answer that quotes `current`. `later` statements follow it without replacing it."""
    builder = AnswerBuilder()
    codes = [_choose_label(other.source, current.source) for other in others]
    is_latest = not later and all(code == "comparison.earlier_source" for code in codes)
    _add_statement(
        builder, language, "comparison.latest_source" if is_latest else "comparison.plain_source", current
    )
    for statement in later:
        _add_statement(builder, language, "comparison.later_source", statement)
    for code, statement in zip(codes, others, strict=True):
        _add_statement(builder, language, code, statement)
    for span in unrelated:
        builder.add_document_label(span.document, language)
        builder.add_quote(span)
    # A chat model could restate an earlier value as the present one, so it gets no evidence.
    return OperationResult(builder.build_answer(current.spans, "quote"), current.spans)


def build_outdated_answer(language: Language, remark: Message, earlier: Statement) -> OperationResult:
    """Return the answer that only an earlier version gives, after the `remark` that says so."""
    builder = AnswerBuilder()
    builder.add_remark(remark.localize(language))
    _add_statement(builder, language, "comparison.earlier_source", earlier)
    return OperationResult(builder.build_answer(earlier.spans, "quote"), earlier.spans)


def _choose_label(other: DocumentIdentity, current: DocumentIdentity) -> str:
    if other is current or is_superseded_by(other, current):
        return "comparison.earlier_source"
    return "comparison.draft_source" if other.profile.status == "draft" else "comparison.unordered_source"


def _add_statement(builder: AnswerBuilder, language: Language, code: str, statement: Statement) -> None:
    name, date = statement.source.document.name, statement.source.profile.date[:10]
    is_dated = date and statement.spans[0].passage.role != "quoted"  # quoted history is older than its mail
    source = Message("comparison.dated_name", name=name, date=date) if is_dated else name
    builder.add_remark(Message(code, source=source).localize(language))
    for span in statement.spans:
        builder.add_quote(span)
