"""Answers a question that cites a section by number with that whole section."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from desktop_app.answer.abstention import build_abstention
from desktop_app.answer.builder import AnswerBuilder
from desktop_app.answer.operations.protocol import AnswerRequest, OperationResult
from desktop_app.answer.spans import SentenceSpan, load_spans
from desktop_app.messages import Message
from desktop_app.results import Document
from desktop_app.search.question.plan import SectionReference
from desktop_app.search.retrieval.keyword_retriever import retrieve_by_keywords
from desktop_app.text.passages import HEADING_SEPARATOR
from desktop_app.text.structure import Section

_MAX_DOCUMENTS = 3
_SEARCHED_DOCUMENTS = 30
_MAX_CHARACTERS = 12_000
_KINDS = {
    "chapter": "chapter",
    "章": "chapter",
    "part": "part",
    "编": "part",
    "article": "article",
    "条": "article",
}


def answer_section(request: AnswerRequest) -> Iterator[OperationResult]:
    plan, search = request.plan, request.search
    if not (reference := plan.section_reference) or plan.scope.missing_name:
        return
    documents: Sequence[Document] = plan.scope.documents
    if not documents:
        if len(plan.concepts) > 2:  # the number is a detail of a question about something else
            return
        documents = [
            hit.document for hit in retrieve_by_keywords(search.context, plan.query, _SEARCHED_DOCUMENTS).hits
        ]
    outlines = {document: search.get_structure(document.id).sections for document in documents}
    matches = [
        (document, s) for document, sections in outlines.items() if (s := find_section(sections, reference))
    ]
    if not matches:
        # Without numbered sections, the text may still have the number where no reader recognized it.
        if plan.scope.documents and all(
            any(section.number for section in sections) for sections in outlines.values()
        ):
            reason = Message(
                "answer.no_such_section",
                section=reference.text,
                names=tuple(document.name for document in documents[:3]),
            )
            yield OperationResult(build_abstention(request, reason))
        return
    builder = AnswerBuilder()
    quoted: list[SentenceSpan] = []
    if len(matches) > _MAX_DOCUMENTS:
        builder.add_remark(
            Message("answer.several_sections", count=len(matches), section=reference.text).localize(
                plan.language
            )
        )
    for document, section in matches[:_MAX_DOCUMENTS]:
        if len(matches) > 1:
            builder.add_document_label(document, plan.language)
        end = min(section.end, section.start + _MAX_CHARACTERS)
        for span in load_spans(search.context.index, document, section.start, end):
            span = _cite_as_section(span, section)
            builder.add_quote(span)
            quoted.append(span)
        if end < section.end:
            builder.add_remark(Message("answer.section_truncated").localize(plan.language))
    if quoted:
        yield OperationResult(
            builder.build_answer(quoted[:1], "quote"), quoted[:1], quoted if plan.concepts else ()
        )


def _cite_as_section(span: SentenceSpan, section: Section) -> SentenceSpan:
    """Return `span` with a heading path that ends at `section`, and not at the subclause that opens it."""
    path = span.passage.heading.split(HEADING_SEPARATOR)
    depth = next((i for i, name in enumerate(path, 1) if name.startswith(section.label)), len(path))
    return replace(span, passage=span.passage._replace(heading=HEADING_SEPARATOR.join(path[:depth])))


def find_section(sections: Sequence[Section], reference: SectionReference) -> Section | None:
    """Return the first of `sections` that matches `reference`. An annex may repeat the numbers."""
    expected_kind = _KINDS.get(reference.kind)
    preferences: list[tuple[str, ...]]
    if expected_kind in ("chapter", "part"):
        preferences = [(expected_kind,)]
    elif reference.kind == "节":
        preferences = [("heading", "clause", "chapter", "part")]
    else:
        preferences = [(expected_kind or "clause",), ("article", "clause", "heading"), ("item", "question")]
    for kinds in preferences:
        for index, section in enumerate(sections):
            is_labeled_alike = reference.kind not in ("章", "节") or reference.kind in section.label
            if section.number == reference.number and section.kind in kinds and is_labeled_alike:
                return _find_item(sections, index, reference.items)
    return None


def _find_item(sections: Sequence[Section], parent: int, items: Sequence[str]) -> Section:
    """Return the item that the path `items` leads to from `sections[parent]`, or its nearest ancestor."""
    for number in items:
        children = (
            i for i, section in enumerate(sections) if section.parent == parent and section.number == number
        )
        parent = next(children, parent)
    return sections[parent]
