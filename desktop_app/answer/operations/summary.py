"""Summarizes the named documents with their own sentences. A comparison of unrelated files is one too."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import zip_longest

from desktop_app.answer.abstention import build_abstention
from desktop_app.answer.across.clauses import (
    find_topic_clauses,
    group_alternatives,
    load_text,
    select_topic_concepts,
)
from desktop_app.answer.across.document_set import release_named_files, resolve_document_set
from desktop_app.answer.across.lexicon import get_pattern, get_words
from desktop_app.answer.across.line_builder import LineBuilder
from desktop_app.answer.across.list_selection import find_mentioning_documents
from desktop_app.answer.across.outline import MAX_PARTS, Outline, OutlinePart, build_outline
from desktop_app.answer.across.set_matching import describe_documents, list_documents
from desktop_app.answer.operations.protocol import AnswerRequest, OperationResult
from desktop_app.answer.spans import SentenceSpan
from desktop_app.messages import Language, Message
from desktop_app.results import Document
from desktop_app.search.passages.candidates import ConceptMatcher
from desktop_app.search.passages.question_search import QuestionSearch
from desktop_app.search.question.concepts import Concept
from desktop_app.search.question.lexicon import get_words as get_question_words
from desktop_app.search.question.plan import QuestionPlan
from desktop_app.text.terms import extract_terms

_MAX_DOCUMENTS = 6
_MAX_EVIDENCE_SENTENCES = 128
_MAX_TITLE_CANDIDATES = 500


@dataclass(frozen=True)
class DocumentSummary:
    document: Document
    outline: Outline
    has_gaps: bool  # such as scanned pages that are not read yet

    def describe_coverage(self, used: Sequence[SentenceSpan], language: Language) -> list[str]:
        """Return the remarks on how much of the document the sentences `used` cover."""
        name, outline = self.document.name, self.outline
        own = [span for span in used if span.document.id == self.document.id]
        remarks = []
        if not outline.sentence_count:
            remarks.append(Message("answer.no_text", name=name))
        elif len(own) < outline.sentence_count:
            percent = min(
                99, max(1, round(100 * sum(len(span.text) for span in own) / outline.character_count))
            )
            remarks.append(Message("answer.partly_read", name=name, percent=percent))
        if self.has_gaps and outline.sentence_count:
            remarks.append(Message("answer.partly_unreadable", name=name))
        return [remark.localize(language) for remark in remarks]


def answer_summary(request: AnswerRequest) -> Iterator[OperationResult]:
    search, plan = request.search, request.plan
    is_requested = bool(get_pattern("summary_request").search(plan.asking_text))
    is_comparison = len(plan.scope.documents) > 1 and get_pattern("comparison_request").search(plan.text)
    if not (is_requested or is_comparison or (plan.scope.documents and not plan.asking_text.strip())):
        return
    documents, asking_text = plan.scope.documents, plan.asking_text
    if is_requested and (document_set := resolve_document_set(search, plan)):
        documents, asking_text = tuple(document_set.documents), document_set.asking_text
    topic_text = get_pattern("summary_words").sub(" ", asking_text)
    concepts = [
        concept
        for concept in select_topic_concepts(search, plan, topic_text)
        if concept.text.lower() not in get_words("comparison_framing")
    ]
    if not documents:
        documents, concepts = _find_titled_documents(search, plan, concepts), []
    if not documents:
        return
    if not search.request.within and not any(document.name in plan.text for document in documents):
        documents = _add_thread_mails(search, plan, documents)
    shown = documents[:_MAX_DOCUMENTS]
    topics = group_alternatives(topic_text, concepts)
    summaries = [_summarize_document(search, document, topics if concepts else []) for document in shown]
    if not any(summary.outline.ranked_sentences for summary in summaries):
        if not any(summary.outline.sentence_count for summary in summaries):
            remarks = [Message("answer.no_text", name=document.name) for document in shown]
            yield OperationResult(build_abstention(request, *remarks))
        return  # the quote operation can find a topic that is worded otherwise
    yield _build_result(summaries, len(documents), plan.language)


def _find_titled_documents(
    search: QuestionSearch, plan: QuestionPlan, concepts: Sequence[Concept]
) -> tuple[Document, ...]:
    """Return the documents whose name or title has all of `concepts`, apart from nouns such as "paper"."""
    concepts = [
        concept for concept in concepts if concept.text.lower() not in get_question_words("document_type")
    ]
    if not concepts:
        return ()
    matcher = ConceptMatcher(concepts, [1.0] * len(concepts))
    documents = find_mentioning_documents(search, plan, [concepts])[:_MAX_TITLE_CANDIDATES]
    descriptors = describe_documents(search.context, documents)
    return tuple(
        descriptor.document
        for descriptor in descriptors
        if min(matcher.measure_presence(descriptor.title.text)) > 0.7
    )


def _add_thread_mails(
    search: QuestionSearch, plan: QuestionPlan, documents: Sequence[Document]
) -> tuple[Document, ...]:
    """Return the whole thread, by date, if `documents` are mails of one thread. A reply can change a fact."""
    context = search.context
    threads = {descriptor.profile.thread for descriptor in describe_documents(context, documents)}
    if len(threads) > 1 or not all(threads):
        return tuple(documents)
    subject = min((document.title for document in documents), key=len).rpartition(":")[2]
    others = list_documents(
        context, release_named_files(search, plan), context.snapshot.match_all_terms(extract_terms(subject))
    )
    mails = describe_documents(context, list(dict.fromkeys([*documents, *others])))
    return tuple(
        m.document for m in sorted(mails, key=lambda m: m.profile.date) if m.profile.thread in threads
    )


def _summarize_document(
    search: QuestionSearch, document: Document, topics: Sequence[Sequence[Concept]]
) -> DocumentSummary:
    index = search.context.index
    outline = Outline([], [], 0, 0, 0)
    if text := load_text(search, document):
        (descriptor,) = describe_documents(search.context, [document])
        outline = build_outline(text, search.get_structure(document.id).sections, descriptor.profile)
        # Words that describe the document itself, as in "the haulage contract", are not a topic within it.
        name = f"{descriptor.title.text} {descriptor.parties.text} {descriptor.directories.text}"
        topics = [
            own
            for topic in topics
            if (own := [c for c in topic if ConceptMatcher([c], [1.0]).measure_presence(name)[0] < 0.7])
        ]
        if topics:
            clauses = find_topic_clauses(search, [document], topics)
            parts = [
                OutlinePart(
                    clause.label, [sentence for span in clause.spans for sentence in span.split_sentences()]
                )
                for clause in clauses
            ]
            step = -(-len(parts) // MAX_PARTS) or 1
            outline = replace(outline, lead=[], parts=parts[::step], section_count=0)
    return DocumentSummary(
        document, outline, bool(index.count_files_by_state(document.path).keys() - {"indexed"})
    )


def _build_result(
    summaries: Sequence[DocumentSummary], document_count: int, language: Language
) -> OperationResult:
    builder = LineBuilder()
    limit_remarks = []
    if document_count > len(summaries):
        limit = Message("operations.document_limit", shown=len(summaries), count=document_count)
        limit_remarks.append(limit.localize(language))
    for summary in summaries:
        outline = summary.outline
        if len(summaries) > 1:
            builder.add_document_label(summary.document, language)
        for span in outline.lead:
            builder.add_line(span.single_line_text, [span])
        for part in outline.parts:
            span = part.sentences[0]
            has_title = part.title and part.title not in span.single_line_text
            builder.add_line(f"{part.title}: " * bool(has_title) + span.single_line_text, [span])
        if outline.section_count > 1:
            coverage = Message(
                "operations.section_coverage", shown=len(outline.parts), count=outline.section_count
            )
            builder.add_remark(coverage.localize(language))
        for remark in summary.describe_coverage(
            [*outline.lead, *(part.sentences[0] for part in outline.parts)], language
        ):
            builder.add_remark(remark)
    for remark in limit_remarks:
        builder.add_remark(remark)
    # Each document's next sentence in turn, so that the chat model's budget is shared among them.
    turns = zip_longest(
        *(summary.outline.ranked_sentences[:_MAX_EVIDENCE_SENTENCES] for summary in summaries)
    )
    evidence = [span for turn in turns for span in turn if span]
    return OperationResult(
        builder.build_answer(evidence[:1], "quote", "summary"),
        evidence[:1],
        evidence,
        lambda spans: [
            *(r for summary in summaries for r in summary.describe_coverage(spans, language)),
            *limit_remarks,
        ],
    )
