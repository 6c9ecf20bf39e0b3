"""Answers "which files did I edit last week?", or filters alone, with the files, newest first."""

import os
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from datetime import datetime

from desktop_app.answer.across.line_builder import LineBuilder
from desktop_app.answer.builder import build_remark_answer
from desktop_app.answer.operations.protocol import AnswerRequest, OperationResult
from desktop_app.answer.spans import SentenceSpan
from desktop_app.messages import Message
from desktop_app.results import Document
from desktop_app.search.query.inferred_filters import is_listing_request
from desktop_app.search.query.planner import plan_query
from desktop_app.search.ranking.ranker import list_filtered_documents
from desktop_app.store.document_queries import count_unextracted_files
from desktop_app.store.index import IndexStore
from desktop_app.text.passages import Passage

_MAX_LISTED_FILES = 100
_MAX_QUOTE_LENGTH = 200


def answer_file_list(request: AnswerRequest) -> Iterator[OperationResult]:
    context, search_request, language = request.search.context, request.search.request, request.plan.language
    has_only_filters = request.plan.reading.filters and not request.plan.reading.terms
    if not has_only_filters and not is_listing_request(search_request):
        return
    plan = plan_query(context, replace(search_request, history=(), exhaustive=True))
    files: dict[str, Document] = {}  # a mailbox or archive counts once
    for candidate in list_filtered_documents(context, plan, None):
        files.setdefault(candidate.document.path, candidate.document)
    period = next((chip.read_as for chip in plan.reading.chips if chip.kind == "date"), None)
    pending_count = count_unextracted_files(context.index)
    notices: list[str] = [Message("indexing.partial_count", count=pending_count)] if pending_count else []
    if not files:
        if plan.reading.terms:  # the words may have been a question on the content of files
            return
        remark = (
            Message("search.no_files_in_period", period=period)
            if period
            else Message("search.no_matching_files")
        )
        answer = build_remark_answer([remark.localize(language)])
        yield OperationResult(replace(answer, chips=plan.reading.chips, notices=notices))
        return

    builder = LineBuilder()
    if period:
        builder.add_remark(
            Message("search.files_in_period", period=period, count=len(files)).localize(language)
        )
    else:
        builder.add_remark(Message("search.matching_files", count=len(files)).localize(language))
    spans = [_load_opening(context.index, document) for document in list(files.values())[:_MAX_LISTED_FILES]]
    name_counts = Counter(span.document.name for span in spans)
    for span in spans:
        name, path = span.document.name, span.document.path
        if span.document.member:
            name = f"{os.path.basename(path)} › {name}"
        elif name_counts[name] > 1:
            name = f"{os.path.basename(os.path.dirname(path))}/{name}"
        modified = datetime.fromtimestamp(max(span.document.modified, 0))
        builder.add_line(f"{name} ({modified:%Y-%m-%d %H:%M})", [span])
    if len(files) > len(spans):
        builder.add_remark(Message("search.file_list_truncated", count=len(spans)).localize(language))
    answer = builder.build_answer(spans[:1], "quote", "list")
    yield OperationResult(replace(answer, chips=plan.reading.chips, notices=notices), spans[:1])


def _load_opening(index: IndexStore, document: Document) -> SentenceSpan:
    """Return the first line of `document`, which is empty if only its name is indexed."""
    (passage,) = index.get_passages(document.id, 0, 0) or [Passage(0, "")]
    text = passage.text.strip().partition("\n")[0][:_MAX_QUOTE_LENGTH].rstrip()
    return SentenceSpan(document, passage, passage.start + passage.text.index(text), text, passage.line)
