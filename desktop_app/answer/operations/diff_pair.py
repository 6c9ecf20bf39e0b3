"""Chooses the two documents that a question asks to compare."""

import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from desktop_app.answer.operations.protocol import AnswerRequest
from desktop_app.comparison.identity import DocumentIdentity, find_relation, load_identities
from desktop_app.comparison.lexicon import get_pattern
from desktop_app.comparison.mentions import (
    count_version_references,
    find_mentioned_versions,
    find_missing_number,
    remove_comparison_words,
)
from desktop_app.comparison.ordering import compare_order
from desktop_app.comparison.supersession import extract_content_terms
from desktop_app.comparison.versions import find_versions
from desktop_app.messages import Message
from desktop_app.results import Document
from desktop_app.search.query.plan import SearchRequest
from desktop_app.search.query.planner import plan_query
from desktop_app.text.periods import Period
from desktop_app.text.terms import extract_terms

_MAX_ANCHORS = 6


@dataclass(frozen=True)
class VersionPair:
    before: DocumentIdentity
    after: DocumentIdentity
    are_versions: bool = True
    is_named: bool = False  # the question or the selection names both files
    is_guessed: bool = False  # nothing in the question names the document
    remarks: tuple[Message, ...] = ()

    @property
    def documents(self) -> tuple[Document, Document]:
        return self.before.document, self.after.document

    @property
    def is_ordered(self) -> bool:
        return self.are_versions and compare_order(self.before, self.after) < 0


def select_pair(request: AnswerRequest, question: str) -> VersionPair | Message | None:
    """Return the pair, or the reason why there is none, or None if the question is not about versions."""
    context, plan = request.search.context, request.plan
    named = _list_named_documents(request)
    if len(named) == 2:
        return _build_pair(*load_identities(context.index, named), is_named=True)
    is_accepted = _build_access_check(request)
    has_reference = count_version_references(question) > 0
    terms = extract_content_terms(remove_comparison_words(question))

    def count_name_matches(anchor: DocumentIdentity) -> int:
        return len(
            terms
            & (anchor.name_terms | anchor.title_terms | set(extract_terms(" ".join(anchor.profile.parties))))
        )

    anchors = load_identities(context.index, named or list(plan.scope.documents))
    # A scope that only matched "v2" or "draft" does not say which document is meant.
    if not named and not any(map(count_name_matches, anchors)):
        anchors += load_identities(
            context.index, _retrieve_documents(request)[: _MAX_ANCHORS if has_reference else 1]
        )
    best_count = max(map(count_name_matches, anchors), default=0)
    candidates = [anchor.document for anchor in anchors if count_name_matches(anchor) == best_count]
    families = (
        find_versions(context.index, context.snapshot, d, is_accepted) for d in candidates[:_MAX_ANCHORS]
    )
    names_two = len(plan.scope.documents) == 2 and not (named or has_reference or plan.scope.is_generic)
    if names_two and find_relation(anchors[0], anchors[1]) != "version":
        is_comparison = get_pattern("asks_comparison").search(question)
        return _build_pair(anchors[0], anchors[1], is_named=False) if is_comparison else None
    if versions := next((family for family in families if len(family) > 1), None):
        # A file that the user selected is the version to start from.
        anchor = next((member for member in versions if [member.document] == named), None)
        pair = _select_from_versions(question, plan.periods, versions, anchor)
        return pair if isinstance(pair, Message) else replace(pair, is_guessed=not (named or best_count))
    is_explicit = any(get_pattern(key).search(question) for key in ("previous_version", "both_versions"))
    if is_explicit and len(anchors) == 1 and (named or plan.scope.is_bound):
        return Message("comparison.no_other_version", name=anchors[0].document.name)
    return None


def _list_named_documents(request: AnswerRequest) -> list[Document]:
    """Return the files that the question names, or else the one or two that the search is limited to."""
    if files := request.plan.reading.files:
        return list(files)
    document_filter = request.plan.query.document_filter
    if (
        not request.search.request.within
        or document_filter.selection is None
        or len(document_filter.selection) > 2
    ):
        return []
    ids = filter(document_filter.is_accepted, document_filter.selection.tolist())
    return list(request.search.context.index.get_documents(ids).values())


def _build_access_check(request: AnswerRequest) -> Callable[[int], bool]:
    """Return the test for a version. If one file is selected, its versions are outside `within`."""
    search = request.search
    within = search.request.within
    if len(within) == 1 and search.context.index.find_document(os.path.realpath(within[0]), None):
        within = ()
    query = plan_query(search.context, SearchRequest("", (), search.request.collection, within))
    return query.document_filter.is_accepted


def _retrieve_documents(request: AnswerRequest) -> list[Document]:
    search = request.search
    candidates = search.retrieve_candidates(request.plan).candidates
    candidates.sort(key=lambda candidate: -candidate.features["coverage"])
    return list(
        dict.fromkeys(candidate.document for candidate in candidates if candidate.features["coverage"] > 0)
    )


def _build_pair(first: DocumentIdentity, second: DocumentIdentity, *, is_named: bool) -> VersionPair:
    are_versions = find_relation(first, second) == "version"
    if are_versions and compare_order(first, second) > 0:
        first, second = second, first
    return VersionPair(first, second, are_versions, is_named)


def _select_from_versions(
    question: str,
    periods: Sequence[Period],
    versions: list[DocumentIdentity],
    anchor: DocumentIdentity | None,
) -> VersionPair | Message:
    if number := find_missing_number(question, versions):
        names = tuple(version.document.name for version in versions)
        return Message("comparison.no_such_version", number=number, names=names)
    mentioned = find_mentioned_versions(question, periods, versions)
    positions = sorted({versions.index(version) for version in [*mentioned, *filter(None, [anchor])]})
    last = len(versions) - 1
    remarks: list[Message] = []
    if len(positions) > 1:
        first, second = positions[0], positions[-1]
    elif positions and positions[0] < last and (not positions[0] or (mentioned and _is_baseline(question))):
        first, second = positions[0], last if mentioned else 1
        if not mentioned and compare_order(versions[0], versions[1]):
            remarks.append(Message("comparison.no_earlier_version", name=versions[0].document.name))
    else:
        second = positions[0] if positions else last
        first = second - 1
    if others := [v.document.name for i, v in enumerate(versions) if i not in (first, second)]:
        remarks.append(Message("comparison.other_versions", names=tuple(others)))
    return VersionPair(versions[first], versions[second], remarks=tuple(remarks))


def _is_baseline(question: str) -> bool:
    """Return whether the one version that `question` names is the earlier side, as in "since the draft"."""
    return any(get_pattern(key).search(question) for key in ("since_version", "draft_version"))
