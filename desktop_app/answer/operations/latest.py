"""Answers with the statement that supersedes the best evidence, and shows the earlier one as earlier."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache

from desktop_app.answer.evidence import collect_evidence
from desktop_app.answer.operations.latest_text import Statement, build_latest_answer, build_outdated_answer
from desktop_app.answer.operations.latest_updates import find_update_chain
from desktop_app.answer.operations.protocol import AnswerRequest, OperationResult
from desktop_app.answer.operations.quote import answer_quote, select_cited_evidence, select_quote
from desktop_app.answer.spans import SentenceSpan, load_spans
from desktop_app.comparison.differences import Difference
from desktop_app.comparison.documents import compare_documents
from desktop_app.comparison.identity import DocumentIdentity
from desktop_app.comparison.lexicon import get_pattern
from desktop_app.comparison.mentions import count_version_references, find_mentioned_versions
from desktop_app.comparison.ordering import is_superseded_by
from desktop_app.comparison.versions import Family, find_family
from desktop_app.messages import Message
from desktop_app.search.question.plan import QuestionPlan
from desktop_app.text.normalization import normalize_text

_MAX_EARLIER_STATEMENTS = 2


def answer_latest(request: AnswerRequest) -> Iterator[OperationResult]:
    plan, context = request.plan, request.search.context
    question = normalize_text(plan.text)
    asks_latest = bool(get_pattern("asks_latest").search(question))
    if plan.reading.files or not request.evidence.items:
        return
    document = request.evidence.items[0].candidate.document
    family = find_family(context.index, context.snapshot, document, plan.query.document_filter.is_accepted)
    if not family.relation:
        return
    asks_earlier = bool(get_pattern("asks_earlier").search(question))
    if (asks_latest or asks_earlier) and not request.evidence.is_answer:
        request = _remove_recency_words(request)  # no statement calls itself the current or the original one
    # A question that names a period asks what was said or what applied then.
    is_dated = bool(plan.periods) and family.relation != "thread"
    if family.relation == "version":
        if not asks_latest and (named := _find_named_versions(plan, family)):
            narrowed = _exclude_documents(
                request, [member for member in family.members if member not in named]
            )
            yield from answer_quote(
                narrowed if narrowed.evidence.is_answer else _restrict_request(request, named[0])
            )
        elif request.evidence.is_answer and not (is_dated or asks_earlier):
            yield from _answer_from_versions(request, family)
    elif not is_dated and (chain := find_update_chain(request, family)):
        statements = [Statement(link.source, link.spans) for link in chain]
        position = 0 if asks_earlier else sum(link.is_certain for link in chain) - 1
        earlier, later = statements[:position][::-1], statements[position + 1 :]
        yield build_latest_answer(plan.language, statements[position], earlier, later=later)
    elif asks_latest and not is_dated and family.relation == "series":
        yield from answer_quote(_restrict_request(request, family.members[-1]))
    elif asks_latest or asks_earlier:
        yield from answer_quote(request)


def _find_named_versions(plan: QuestionPlan, family: Family) -> list[DocumentIdentity]:
    """Return the versions that the question names, or else the question that it follows up."""
    question = normalize_text(plan.text)
    if count_version_references(question):
        return find_mentioned_versions(question, (), family.members)
    return _find_named_versions(plan.previous, family) if plan.previous else []


def _answer_from_versions(request: AnswerRequest, family: Family) -> Iterator[OperationResult]:
    index, best = request.search.context.index, request.evidence.items[0]
    language = request.plan.language
    if not (own := family.get_member(best.candidate.document)):
        return
    current = own
    for member in family.members:
        current = member if is_superseded_by(current, member) else current
    others = [member for member in reversed(family.members) if member is not current]
    compare_with_current = cache(lambda member: compare_documents(index, member.document, current.document))
    if current is not own:
        edits = _find_edits(compare_with_current(own), [best.best_sentence.span], 0)
        if edits and not any(edit.after_span for edit in edits):
            remark = Message("comparison.removed_later", name=current.document.name)
            yield build_outdated_answer(language, remark, Statement(own, [best.best_sentence.span]))
            return
    request = _exclude_documents(request, others)
    if not request.evidence.is_answer:
        # The clause was rewritten, or the ranking did not reach the current version.
        request = _restrict_request(request, current)
    if not request.evidence.is_answer and current is own:
        return
    if not request.evidence.is_answer:
        remark = Message("comparison.newer_exists", name=current.document.name)
        yield build_outdated_answer(language, remark, Statement(own, [best.best_sentence.span]))
        return
    items = select_cited_evidence(request.evidence)
    quote = [span for span in select_quote(items) if span.document == current.document]
    earlier = []
    for member in others[:_MAX_EARLIER_STATEMENTS] if quote else ():
        ranges = filter(
            None, (edit.before_span for edit in _find_edits(compare_with_current(member), quote, 1))
        )
        if spans := [
            span for start, end in ranges for span in load_spans(index, member.document, start, end)
        ]:
            earlier.append(Statement(member, spans))
    if not earlier or items[0].candidate.document != current.document:
        yield from answer_quote(request)
        return
    # Evidence in other documents stays, because the ranking may be wrong about which document is meant.
    unrelated = [item.best_sentence.span for item in items if item.candidate.document != current.document]
    yield build_latest_answer(language, Statement(current, quote), earlier, unrelated=unrelated)


def _find_edits(
    differences: Sequence[Difference], spans: Sequence[SentenceSpan], side: int
) -> list[Difference]:
    """Return the differences that edit the clauses of `spans`. A move alone changes nothing."""
    return [
        difference
        for difference in differences
        if (difference.change.deletions or difference.change.insertions)
        and any(difference.overlaps(side, (span.start, span.end)) for span in spans)
    ]


def _remove_recency_words(request: AnswerRequest) -> AnswerRequest:
    original = request.search.request
    query = get_pattern("asks_earlier").sub("", get_pattern("asks_latest").sub("", original.query))
    plan = request.search.plan_request(replace(original, query=query, without=original.without | {"date"}))
    return replace(request, plan=plan)


def _exclude_documents(request: AnswerRequest, excluded: Sequence[DocumentIdentity]) -> AnswerRequest:
    """Return `request` without the evidence of `excluded`. The passages are not ranked again."""
    ranking, digests = request.evidence.ranking, {member.document.digest for member in excluded}
    candidates = [
        candidate
        for candidate in ranking.candidates[: ranking.scored_count]
        if candidate.document.digest not in digests
    ]
    narrowed = replace(request)
    narrowed.evidence = collect_evidence(
        request.search, ranking._replace(candidates=candidates, scored_count=len(candidates))
    )
    return narrowed


def _restrict_request(request: AnswerRequest, member: DocumentIdentity) -> AnswerRequest:
    return replace(request, plan=request.search.restrict_plan(request.plan, [member.document]))
