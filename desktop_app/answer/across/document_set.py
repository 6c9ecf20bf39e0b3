"""Resolves a phrase such as "each of our supplier contracts" to the documents that it means."""

import os
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from desktop_app.answer.across.lexicon import get_pattern
from desktop_app.answer.across.set_matching import (
    list_documents,
    match_chinese_names,
    match_documents,
    match_names,
)
from desktop_app.messages import Message
from desktop_app.results import Document
from desktop_app.search.passages.question_search import QuestionSearch
from desktop_app.search.question.answer_types import QUANTITY_TYPES
from desktop_app.search.question.plan import SCOPE_CHIP_KEY, QuestionPlan
from desktop_app.text.quantities import extract_quantities

_MAX_QUALIFIER_CHARACTERS = 8
_MAX_IMPLICIT_DOCUMENTS = 60  # a bare "each" means the whole library only if it is this small


@dataclass(frozen=True)
class DocumentSet:
    documents: Sequence[Document]
    text: str  # the words that name them
    asking_text: str  # the question without those words
    is_explicit: bool = True  # false if the question may also be an ordinary one
    notices: Sequence[str] = ()


def resolve_document_set(search: QuestionSearch, plan: QuestionPlan) -> DocumentSet | None:
    """Return the two or more documents about each of which `plan` asks, or None."""
    if SCOPE_CHIP_KEY in search.request.without:
        return None
    for resolve in (
        *_NAMING_RESOLVERS,
        _resolve_previous,
        _resolve_selection,
    ):
        if (document_set := resolve(search, plan)) and len(document_set.documents) > 1:
            return document_set
    return None


def remove_set_phrase(text: str) -> str:
    """Return `text` without its phrase for a set of documents, if it has one."""
    match = _find_set_phrase(text, is_marked=True)
    return _remove_match(text, match) if match else text


def release_named_files(search: QuestionSearch, plan: QuestionPlan) -> QuestionPlan:
    """Return `plan` with a document filter that is not limited to the files that the question names."""
    if not plan.reading.files:
        return plan
    unnamed = replace(search.request, query=" ".join([*plan.reading.filters, "what?"]), history=())
    return replace(
        plan, query=replace(plan.query, document_filter=search.plan_request(unnamed).query.document_filter)
    )


def _has_marker(text: str) -> bool:
    keys = ("distributive", "table_request", "summary_request", "plural_subject")
    return any(get_pattern(key).search(text) for key in keys)


def _has_selection(search: QuestionSearch, plan: QuestionPlan) -> bool:
    return bool(search.request.within) or any(f.startswith("in:") for f in plan.reading.filters)


def _is_quantified(match: re.Match[str]) -> bool:
    quantifier = (match["quantifier"] or "").lower()
    return quantifier in ("each", "every") or quantifier[:1] in ("每", "各")


def _find_set_phrase(text: str, is_marked: bool) -> re.Match[str] | None:
    """Return the phrase for several documents. Unless `is_marked`, the phrase must mark itself."""
    phrases = []
    for match in get_pattern("document_set").finditer(text):
        preposition = (match["preposition"] or "").lower()
        is_definite = match["quantifier"] or match["count"] or match["determiner"]
        if match["singular"]:
            is_set = (_is_quantified(match) and not match["partitive"]) or preposition == "per"
        else:
            is_set = (
                is_marked or match["partitive"] or (preposition and is_definite) or preposition == "across"
            )
        if is_set:
            phrases.append(match)
    for match in get_pattern("chinese_document_set").finditer(text):
        if match["quantifier"] or (is_marked and (match["count"] or not phrases)):
            phrases.append(match)
    return max(
        phrases, key=lambda m: (bool(m["count"]), _is_quantified(m), bool(m["quantifier"])), default=None
    )


def _remove_match(text: str, match: re.Match[str]) -> str:
    parts = match.groupdict()
    before, after = text[: match.start()], text[match.end() :]
    if "preposition" not in parts:
        # Chinese puts the documents first, so a few characters before the phrase only qualify it.
        is_qualifier = len(before) <= _MAX_QUALIFIER_CHARACTERS and not before.endswith(("在", ","))
        return after if is_qualifier and after.strip("?。") else before + after
    if match[0].endswith(("'s", "’s", "s'", "s’")):
        return f"{before}the{after}"
    # As a subject or an object, the phrase needs a substitute to leave a sentence.
    substitute = "which" if (parts.get("quantifier") or "").lower() == "which" else "each one"
    return " ".join(f"{before}{'' if match['preposition'] else substitute}{after}".split())


def _remove_request_words(text: str) -> str:
    for key in ("table_request", "task_prefix", "summary_prefix"):
        text = get_pattern(key).sub("", text).strip()
    return text


def _resolve_phrase(search: QuestionSearch, plan: QuestionPlan) -> DocumentSet | None:
    is_marked = _has_marker(plan.text)
    text = _remove_request_words(plan.text)
    if not (match := _find_set_phrase(text, is_marked)):
        return None
    # In "Under the Acme merger agreement, are all contracts assigned?" the phrase is only the topic.
    names = [*plan.scope.names, *(os.path.splitext(file.name)[0].lower() for file in plan.reading.files)]
    if plan.scope.is_bound and not plan.previous and any(name not in match[0].lower() for name in names):
        return None
    parts = match.groupdict()
    count = next(
        (
            int(quantity.value)
            for quantity in extract_quantities(f"{match['count'] or ''}个")
            if quantity.value
        ),
        None,
    )
    count = 2 if (match["quantifier"] or "").lower() == "both" else count
    matched = match_documents(
        search.context,
        release_named_files(search, plan),
        (parts.get("plural") or match["singular"]).lower(),
        " ".join(filter(None, map(parts.get, ("modifiers", "parties")))),
        count,
    )
    documents, notices = matched.documents, []
    if not documents and _has_selection(search, plan) and not match["modifiers"]:
        documents = _list_filtered_documents(search, plan)
    if directory := (parts.get("directory") or "").strip().lower():
        documents = [
            document for document in documents if directory in os.path.dirname(document.path).lower()
        ]
    phrase = match[0].removeprefix(parts.get("preposition") or "").strip(" 的")
    if matched.unmatched_words:
        notices.append(Message("operations.unmatched_words", words=tuple(matched.unmatched_words)))
    if count and count != len(documents):
        notices.append(Message("operations.count_differs", expected=count, count=len(documents)))
    if matched.omitted_count and not count:
        notices.append(Message("operations.files_left_out", phrase=phrase, count=matched.omitted_count))
    is_explicit = (is_marked or _is_quantified(match)) and bool(
        match["quantifier"] or match["count"] or parts.get("plural")
    )
    return DocumentSet(documents, phrase, _remove_match(text, match), is_explicit, notices)


def _resolve_name_list(search: QuestionSearch, plan: QuestionPlan) -> DocumentSet | None:
    """Return the documents for a list of names in `plan.text`, or None unless each name matches some."""
    text = _remove_request_words(plan.text)
    for match in get_pattern("name_list").finditer(text):
        names = re.split(r",? (?:and|vs\.?|versus) |, ", match["names"])
        documents = match_names(search.context, release_named_files(search, plan), names)
        if documents and (_has_marker(plan.text) or plan.answer_type != "yes_no"):
            return DocumentSet(documents, match["names"], _remove_match(text, match), _has_marker(plan.text))
    return None


def _resolve_chinese_name_list(search: QuestionSearch, plan: QuestionPlan) -> DocumentSet | None:
    is_marked = _has_marker(plan.text)
    text = _remove_request_words(plan.text).lstrip("我们跟和与在")
    if not (
        re.search("[、和与跟及]", text) and (is_marked or plan.answer_type in (*QUANTITY_TYPES, "person"))
    ):
        return None
    documents, end = match_chinese_names(search.context, release_named_files(search, plan), text)
    suffix = get_pattern("name_suffix").match(text, end)
    asking_text = text[suffix.end() if suffix else end :]
    return DocumentSet(documents, text[:end], asking_text, is_marked) if documents else None


def _resolve_names(search: QuestionSearch, plan: QuestionPlan) -> DocumentSet | None:
    scope = plan.scope
    if plan.previous or not (plan.reading.files or len(scope.names) > 1):
        return None
    # What is left of "the Acme lease and the Zenith lease" or "甲、乙各自的".
    nouns = "|".join(map(re.escape, filter(None, scope.type_words))) or "(?!)"
    leftover_pattern = rf"(?:(?:the )?(?:{nouns})\b|the\b|and\b|[,、 ])"
    text = re.sub(
        rf"\b(?:in|of|for|under|between|with|across) {leftover_pattern}+(?=\W*$|what|how|who)",
        "",
        plan.asking_text,
    )
    text = re.sub(rf"^(?:比较|对比|一下|{nouns}|[、,和与跟及的里中 ]|[两三四五六][份家个])+", "", text)
    text = get_pattern("version_list").sub("", text)
    if _has_marker(plan.text):
        return DocumentSet(scope.documents, scope.text, remove_set_phrase(text))
    return None


def _resolve_previous(search: QuestionSearch, plan: QuestionPlan) -> DocumentSet | None:
    """Return the documents of the previous question, for "And the deposit?" or "When does each end?"."""
    history = search.request.history
    is_each = get_pattern("bare_each").search(plan.text) or re.search("分别|各自", plan.text)
    has_own_scope = plan.scope.names and (not plan.previous or plan.scope.names != plan.previous.scope.names)
    if not history or has_own_scope or not (plan.previous or is_each):
        return None
    previous = plan.previous
    if not previous and plan.text in search.request.query:
        previous = search.plan_request(replace(search.request, query=history[-1].question, history=()))
    if not previous or previous.text == plan.text:
        return None
    inherited = next(filter(None, (resolve(search, previous) for resolve in _NAMING_RESOLVERS)), None)
    if not inherited and previous.previous:
        inherited = _resolve_previous(search, previous)
    if not inherited and is_each:
        inherited = DocumentSet(previous.scope.documents, previous.scope.text, "")
    return inherited and replace(inherited, asking_text=plan.text, is_explicit=bool(is_each))


def _resolve_selection(search: QuestionSearch, plan: QuestionPlan) -> DocumentSet | None:
    is_each = bool(get_pattern("bare_each").search(plan.text))
    if plan.scope.is_bound:
        return None
    if _has_selection(search, plan):
        if not (
            is_each or re.search("分别|各自", plan.text) or get_pattern("table_request").search(plan.text)
        ):
            return None
    elif not is_each or np.count_nonzero(plan.query.document_filter.candidate_mask) > _MAX_IMPLICIT_DOCUMENTS:
        return None
    is_explicit = is_each and _has_selection(search, plan)
    return DocumentSet(_list_filtered_documents(search, plan), "", plan.text, is_explicit)


def _list_filtered_documents(search: QuestionSearch, plan: QuestionPlan) -> list[Document]:
    return list_documents(search.context, plan, plan.query.document_filter.candidate_mask)


_NAMING_RESOLVERS = (_resolve_chinese_name_list, _resolve_phrase, _resolve_name_list, _resolve_names)
