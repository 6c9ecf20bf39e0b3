"""Answers what changed between two versions of a document."""

from collections.abc import Iterator
from dataclasses import replace

from desktop_app.answer.builder import build_remark_answer
from desktop_app.answer.operations.diff_pair import VersionPair, select_pair
from desktop_app.answer.operations.diff_text import build_diff_answer
from desktop_app.answer.operations.diff_topic import Selection, find_topics, select_differences
from desktop_app.answer.operations.protocol import AnswerRequest, OperationResult
from desktop_app.answer.operations.summary import answer_summary
from desktop_app.comparison.documents import compare_documents
from desktop_app.comparison.identity import is_comparable
from desktop_app.comparison.lexicon import get_pattern
from desktop_app.comparison.mentions import count_version_references
from desktop_app.messages import Message
from desktop_app.results import Sentence
from desktop_app.text.normalization import normalize_text


def answer_diff(request: AnswerRequest) -> Iterator[OperationResult]:
    question, language = normalize_text(request.plan.text), request.plan.language
    reference_count = count_version_references(question)
    asks_change = bool(get_pattern("asks_change").search(question))
    if not (asks_change or reference_count > 1 or get_pattern("asks_comparison").search(question)):
        return
    pair = select_pair(request, question)
    if isinstance(pair, Message):
        yield OperationResult(build_remark_answer([pair.localize(language)]))
        return
    if not pair:
        return
    topics = find_topics(request, pair)
    is_about_versions = bool(reference_count) or pair.is_named
    # "Compare the rent in A and B" asks each document, and "the difference between rent and deposit" one.
    if topics and not (pair.are_versions and (is_about_versions or asks_change)):
        return
    if not pair.are_versions and not is_comparable(pair.before, pair.after):
        yield _describe_separately(request, pair)
        return
    index = request.search.context.index
    differences = compare_documents(index, *pair.documents)
    selection = select_differences(request, pair, topics, differences) if topics else None
    # "Can the rent be changed?" is not about versions, so it takes a change to the rent to answer with one.
    if topics and not selection and pair.is_guessed:
        return
    is_past = get_pattern("asks_past_change").search(question)
    if topics and not is_about_versions and not (selection and (selection.differences or is_past)):
        return
    yield build_diff_answer(index, pair, selection or Selection(differences), len(differences), language)


def _describe_separately(request: AnswerRequest, pair: VersionPair) -> OperationResult:
    """Return the remark that `pair` has no redline, with a summary of each document if there is one."""
    first, second = (document.name for document in pair.documents)
    remark = Message("comparison.unrelated", first=first, second=second).localize(request.plan.language)
    plan = request.search.restrict_plan(request.plan, pair.documents, "summary")
    summaries = list(answer_summary(replace(request, plan=replace(plan, text=plan.asking_text))))
    if not summaries:
        return OperationResult(build_remark_answer([remark]))
    answer = summaries[-1].answer
    sentences = [Sentence(remark, state="remark"), *answer.sentences]
    return OperationResult(
        replace(answer, text=f"{remark}\n{answer.text}", sentences=sentences), summaries[-1].quote
    )
