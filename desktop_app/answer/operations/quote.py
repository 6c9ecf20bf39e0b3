"""Answers with the clauses, rows or sentences that the evidence ranks first."""

import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import date

from desktop_app.answer.builder import AnswerBuilder
from desktop_app.answer.evidence import Evidence, EvidenceSet, ScoredSentence, collect_evidence
from desktop_app.answer.lists import select_list
from desktop_app.answer.operations.protocol import AnswerRequest, OperationResult
from desktop_app.answer.spans import SentenceSpan
from desktop_app.messages import Message
from desktop_app.search.query.dates import find_period
from desktop_app.search.question.answer_types import QUANTITY_TYPES

MAX_QUOTE_SENTENCES = 3
_MAX_CITED_EXCERPTS = 3
# The probability that earns an excerpt a citation. Several clauses can bear on a question, but a second
# value beside the right one misleads.
_MIN_PROBABILITY = 0.01
_MIN_PROVISION_PROBABILITY = 0.003
_MIN_VALUE_PROBABILITY = 0.15
_MIN_SENTENCE_PROBABILITY = 0.01
_MIN_MODEL_PROBABILITY = 0.02
_MAX_COVERAGE_LOSS = 0.15
_EXCEPTION = re.compile(r"(?:However|But|Except|Unless|Otherwise)\b|但|不过|否则|然而")


def answer_quote(request: AnswerRequest) -> Iterator[OperationResult]:
    evidence = _collect_dated_evidence(request) or request.evidence
    if not evidence.is_answer:
        return
    plan, builder = evidence.ranking.plan, AnswerBuilder()
    items = select_cited_evidence(evidence)
    quote = select_quote(items)
    if listed := select_list(request.search.context.index, evidence):
        if listed.opens_answer:
            quote = [sentence for span in listed.spans for sentence in span.split_sentences()][
                :MAX_QUOTE_SENTENCES
            ]
        others = [span for span in quote if not any(item.contains(span) for item in listed.spans)]
        for span in listed.spans + others:
            builder.add_quote(span)
        if listed.is_truncated:
            builder.add_remark(Message("answer.list_truncated").localize(plan.language))
        yield OperationResult(replace(builder.build_answer(quote, "quote"), chips=plan.chips), quote)
        return

    cited = select_cited_spans(evidence, items, quote)
    has_several_documents = len({span.document for span in cited}) > 1
    for previous, span in zip([None, *cited], cited, strict=False):
        if has_several_documents and (not previous or previous.document != span.document):
            builder.add_document_label(span.document, plan.language)
        builder.add_quote(_mark_answering_cell(evidence, span))
    if count := _count_similar_rows(evidence, items):
        builder.add_remark(Message("answer.more_rows", count=count).localize(plan.language))
    others = [
        item.best_sentence.span
        for item in evidence.items
        if item not in items and item.probability >= _MIN_MODEL_PROBABILITY and _is_on_topic(item, items[0])
    ]
    yield OperationResult(
        replace(builder.build_answer(quote, "quote"), chips=plan.chips), quote, cited + others
    )


def _collect_dated_evidence(request: AnswerRequest) -> EvidenceSet | None:
    """Return the evidence in the files of a period such as "last month", if they answer."""
    search = request.search
    if (
        "date" in search.request.without
        or request.plan.scope.is_bound
        or not find_period(request.plan.text, date.today())
    ):
        return None
    evidence = collect_evidence(search, search.rank_passages(search.plan_request(search.request)))
    return evidence if evidence.is_answer else None


def select_cited_evidence(evidence: EvidenceSet) -> list[Evidence]:
    best, *others = evidence.items
    is_value = evidence.ranking.plan.answer_type in (*QUANTITY_TYPES, "person")
    is_row = bool(best.candidate.passage.headers) and best.candidate.features["coverage"] > 0.9
    threshold = (
        _MIN_VALUE_PROBABILITY if (is_value and best.excerpt.is_clause) or is_row else _MIN_PROBABILITY
    )
    if best.excerpt.is_clause and evidence.ranking.plan.is_open:
        threshold = _MIN_PROVISION_PROBABILITY
    cited = [best, *(item for item in others if item.probability >= threshold and _is_on_topic(item, best))]
    cited = cited[:_MAX_CITED_EXCERPTS]
    return cited if evidence.partner in (None, *cited) else [*cited[:2], *filter(None, [evidence.partner])]


def select_cited_spans(
    evidence: EvidenceSet, items: Sequence[Evidence], quote: Sequence[SentenceSpan]
) -> list[SentenceSpan]:
    cited: list[SentenceSpan] = []
    for item in items:
        spans = item.spans if _is_cited_whole(item) else [span for span in quote if _is_inside(span, item)]
        cited += spans or [item.best_sentence.span] * (item is evidence.partner)
    return cited


def select_quote(items: Sequence[Evidence]) -> list[SentenceSpan]:
    """Return up to three sentences of `items`, the most probable first. Adjacent ones form one span."""
    ranked = sorted(
        ((item, sentence) for item in items for sentence in item.sentences), key=lambda pair: -pair[1].score
    )
    best_item, best = items[0], items[0].best_sentence
    total = sum(math.exp(sentence.score - ranked[0][1].score) for _, sentence in ranked)
    index = best_item.sentences.index(best)
    chosen: list[tuple[Evidence, ScoredSentence]] = [(best_item, best)]
    if best.antecedent:
        chosen.append((best_item, best_item.sentences[index - 1]))
    # A question or a colon needs what follows it, and a rule needs its exception.
    for following in best_item.sentences[index + 1 : index + 2]:
        if best.span.text[-1] in "?？:：" or _EXCEPTION.match(following.span.text):
            chosen.append((best_item, following))
    chosen += (
        pair
        for pair in ranked
        if math.exp(pair[1].score - ranked[0][1].score) / total >= _MIN_SENTENCE_PROBABILITY
    )
    distinct: dict[str, tuple[Evidence, ScoredSentence]] = {}
    for pair in chosen:
        distinct.setdefault(pair[1].span.single_line_text, pair)
    chosen = list(distinct.values())[:MAX_QUOTE_SENTENCES]

    spans: list[SentenceSpan] = []
    for item in items:
        previous = None
        for sentence in item.sentences:
            span = sentence.span if (item, sentence) in chosen else None
            if span and previous and previous.passage.page == span.passage.page and not span.passage.headers:
                spans[-1] = item.text.get_span(spans[-1].start, span.end)
            elif span:
                spans.append(span)
            previous = span
    return sorted(spans, key=lambda span: next(i for i, (_, s) in enumerate(chosen) if span.contains(s.span)))


def _mark_answering_cell(evidence: EvidenceSet, span: SentenceSpan) -> SentenceSpan:
    """Return `span` with its column set, if it is a row and the question names just one of its headers."""
    matcher = evidence.ranking.matcher
    named = [
        index for index, header in enumerate(span.passage.headers) if 1 in matcher.measure_presence(header)
    ]
    return replace(span, column=named[0]) if len(named) == 1 else span


def _is_cited_whole(item: Evidence) -> bool:
    """Return whether the excerpt is cited, and not just the sentences of the quote."""
    is_long_document = item.candidate.document.passages >= 12
    return item.excerpt.is_clause or bool(item.candidate.passage.headers) or is_long_document


def _is_inside(span: SentenceSpan, item: Evidence) -> bool:
    return span.document == item.candidate.document and item.excerpt.start <= span.start < item.excerpt.end


def _is_on_topic(item: Evidence, best: Evidence) -> bool:
    """Return false for the like passage of another order, year or party, which a reranker scores alike."""
    own, best_features = item.candidate.features, best.candidate.features
    gaps = (
        "lacks_code",
        "has_other_part_of_year",
        "is_secondary",
        "lacks_name_in_document",
        "is_outside_scope",
    )
    if any(own.get(name, 0) > best_features.get(name, 0) for name in gaps):
        return False
    if own["coverage"] < 0.1 and (
        best_features["coverage"] > 0.5 or item.probability < best.probability / 10
    ):
        return False
    if best_features["is_topic"] and not own["is_topic"]:
        return False
    if best_features["coverage"] > 0.99 and own["coverage"] < 0.7 and item.probability < best.probability / 3:
        return False
    if item.excerpt.is_clause or (
        item.candidate.document == best.candidate.document and not item.candidate.passage.headers
    ):
        return True
    return own["lacks_name"] <= best_features["lacks_name"] and (
        own["coverage"] >= best_features["coverage"] - _MAX_COVERAGE_LOSS
    )


def _count_similar_rows(evidence: EvidenceSet, items: Sequence[Evidence]) -> int:
    """Return how many retrieved rows match the question as well as the cited ones, and are not cited."""
    best = items[0].candidate
    cited = {item.candidate for item in items}
    return sum(
        bool(best.passage.headers)
        and candidate not in cited
        and candidate.document == best.document
        and candidate.passage.headers == best.passage.headers
        and candidate.features["coverage"] >= best.features["coverage"]
        for candidate in evidence.ranking.candidates
    )
