"""Finds the documents of a type, such as contracts, that fit qualifiers such as "supplier" or "Acme"."""

import os
import re
from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import groupby
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from desktop_app.answer.across.lexicon import get_pattern, get_words
from desktop_app.results import Document
from desktop_app.search.context import SearchContext
from desktop_app.search.question.concepts import get_key_terms
from desktop_app.search.question.plan import QuestionPlan
from desktop_app.search.question.thesaurus import load_thesaurus, make_match_key
from desktop_app.search.scope.descriptors import DocumentDescriptor, describe_document
from desktop_app.store.document_queries import match_path_substring, select_document_ids
from desktop_app.store.passage_ids import get_ordinal
from desktop_app.text.periods import find_periods
from desktop_app.text.scripts import detect_language, has_han
from desktop_app.text.words import is_stop_word, segment_words

_OPENING_PASSAGES = 3  # where a document states its title and parties
_NAME, _OPENING, _SYNONYM = range(3)  # where a qualifier is matched, from the strictest level


class MatchedDocuments(NamedTuple):
    documents: list[Document]
    unmatched_words: list[str]  # qualifiers that no document has
    omitted_count: int  # documents of the type that the qualifiers or the language exclude


class _Candidate:
    def __init__(self, context: SearchContext, descriptor: DocumentDescriptor) -> None:
        self._context, self.descriptor = context, descriptor

    @cached_property
    def _name_key(self) -> str:
        descriptor = self.descriptor
        fields = (descriptor.title, descriptor.parties, descriptor.aliases, descriptor.directories)
        return make_match_key(" ".join(field.text for field in fields).replace("_", " "))

    @cached_property
    def opening(self) -> str:
        passages = self._context.index.get_passages(self.descriptor.document.id, 0, _OPENING_PASSAGES - 1)
        return "".join(passage.text for passage in passages)

    @cached_property
    def _opening_key(self) -> str:
        return make_match_key(self.opening)

    def has_name(self, text: str) -> bool:
        return make_match_key(text) in self._name_key

    def has_qualifier(self, word: str, level: int) -> bool:
        if mentions := find_periods(word):
            periods = [*self.descriptor.periods, *filter(None, [self.descriptor.date])]
            return any(period.is_within(mentions[0].period) for period in periods)
        keys = [make_match_key(word)]
        keys += load_thesaurus().get(keys[0], ()) if level == _SYNONYM else ()
        return any(key in self._name_key or (level > _NAME and key in self._opening_key) for key in keys)


def list_documents(context: SearchContext, plan: QuestionPlan, mask: NDArray[np.bool_]) -> list[Document]:
    """Return the documents of `mask` that the filters of `plan` accept, by path and without copies."""
    document_filter = plan.query.document_filter
    ids = context.snapshot.document_ids[mask & document_filter.candidate_mask].tolist()
    documents = context.index.get_documents(filter(document_filter.is_accepted, ids)).values()
    originals: dict[object, Document] = {}
    for document in sorted(documents, key=lambda document: (document.path.lower(), document.member or "")):
        originals.setdefault(
            document.digest if document.passages and document.digest else document.id, document
        )
    return list(originals.values())


def describe_documents(context: SearchContext, documents: Sequence[Document]) -> list[DocumentDescriptor]:
    profiles = context.index.get_profiles([document.id for document in documents])
    return [describe_document(document, profiles[document.id]) for document in documents]


def match_documents(
    context: SearchContext, plan: QuestionPlan, noun: str, qualifiers: str, expected_count: int | None
) -> MatchedDocuments:
    """Return the documents of the type `noun` that fit `qualifiers`, which may list alternatives."""
    singular = _get_singular(noun)
    groups = [
        words
        for part in re.split(r",|\band\b|\bor\b|[、和与及]", qualifiers)
        if (words := _split_words(part))
    ]
    is_party = singular in get_words("party_type")
    if is_party:
        groups = [[*group, singular] for group in groups or [[]]]
    candidates = _find_typed_candidates(context, plan, "contract" if is_party else singular)

    def is_known(word: str) -> bool:
        return bool(find_periods(word)) or any(
            candidate.has_qualifier(word, _SYNONYM) for candidate in candidates
        )

    unmatched = [word for group in groups for word in group if not is_known(word)]
    known_groups = [known for group in groups if (known := [w for w in group if w not in unmatched])]
    # A region such as "UK" is seldom written in the documents that it describes.
    is_region = all(len(word) <= 3 and word.isupper() for word in unmatched)
    is_known_set = any(word != singular for group in known_groups for word in group)
    if unmatched and not (is_known_set or is_region or expected_count):
        return MatchedDocuments([], unmatched, len(candidates))

    def select_level(level: int) -> list[_Candidate]:
        matches = (
            candidate
            for g in known_groups
            for candidate in candidates
            if all(candidate.has_qualifier(w, level) for w in g)
        )
        return list(dict.fromkeys(matches)) if known_groups else candidates

    def prefer_language(level: list[_Candidate]) -> list[_Candidate]:
        native = [c for c in level if not c.opening or detect_language(c.opening) == plan.language]
        return native if len(native) > 1 else level

    selected = select_level(_NAME)
    # Listed names mean exactly their documents. A description such as "supplier" need not be in the title.
    if not (len(known_groups) > 1 and len(selected) >= len(known_groups)):
        levels = [selected, select_level(_OPENING), select_level(_SYNONYM)]
        selected = prefer_language(levels[-1]) if groups or expected_count else candidates
        if expected_count:
            options = []
            for level in [*levels, candidates]:
                native = prefer_language(level)
                options += [level, native, [candidate for candidate in level if candidate not in native]]
            by_directory = [list(group) for _, group in groupby(selected, lambda c: c.descriptor.directories)]
            options += by_directory if [*map(len, by_directory)].count(expected_count) == 1 else []
            selected = next((option for option in options if len(option) == expected_count), selected)
    omitted_count = 0 if len(known_groups) > 1 else len(candidates) - len(selected)
    return MatchedDocuments([c.descriptor.document for c in selected], unmatched, omitted_count)


def match_names(context: SearchContext, plan: QuestionPlan, names: Sequence[str]) -> list[Document]:
    """Return the documents of `names`, or none if a name has no document or shares one with another."""
    nouns = get_words("singular_type") | get_words("plural_type")
    noun = names[-1].lower().split()[-1]
    candidates = _find_typed_candidates(context, plan, _get_singular(noun) if noun in nouns else "contract")
    candidates += (
        _find_typed_candidates(context, plan, "contract") if noun in get_words("contract_title") else []
    )
    documents: list[Document] = []
    for name in names:
        words = [word for word in _split_words(name) if word.lower() not in nouns]
        own = {
            candidate.descriptor.document: None
            for candidate in candidates
            if all(candidate.has_qualifier(word, _NAME) for word in words)
        }
        if not (words and own) or any(document in own for document in documents):
            return []
        documents += own
    return documents


def match_chinese_names(context: SearchContext, plan: QuestionPlan, text: str) -> tuple[list[Document], int]:
    """Return the contracts of the list of names that opens `text`, and the offset after the last name."""
    candidates = _find_typed_candidates(context, plan, "contract")
    documents: list[Document] = []
    end = name_count = 0
    for part in re.finditer("[^、和与跟及]+", text):
        # Nothing marks the end of a name, so it is the longest prefix that a document's names have.
        name, own = "", []
        for length in range(2, len(part[0]) + 1):
            if not (
                matches := [
                    candidate.descriptor.document
                    for candidate in candidates
                    if candidate.has_name(part[0][:length])
                ]
            ):
                break
            name, own = part[0][:length], matches
        if not own or any(document in own for document in documents):
            break
        documents += own
        end, name_count = part.start() + len(name), name_count + 1
        if end < part.end() and not get_pattern("name_suffix").fullmatch(text, end, part.end()):
            break
    return (documents, end) if name_count > 1 else ([], 0)


def _get_singular(noun: str) -> str:
    return noun[:-3] + "y" if noun.endswith("ies") else noun.removesuffix("s")


def _split_words(text: str) -> list[str]:
    """Return the qualifying words of `text`. A period is one word, and so is a run of single characters."""
    words = []
    for start, end, _ in reversed(find_periods(text)):
        words.append(text[start:end])
        text = f"{text[:start]} {text[end:]}"
    run_end = -1
    for word in segment_words(text):
        if is_stop_word(word.text) or word.text.lower() in get_words("neutral_modifier"):
            continue
        is_character = len(word.text) == 1 and has_han(word.text)
        if is_character and word.start == run_end:
            words[-1] += word.text
        else:
            words.append(word.text)
        run_end = word.end if is_character else -1
    return words


def _get_title_keys(noun: str) -> set[str]:
    words: Iterable[str] = [noun]
    if noun in get_words("contract_type"):
        words = get_words("contract_title")
    elif noun in get_words("meeting_type") or noun == "minute":
        words = get_words("meeting_type")
    return {*map(make_match_key, words), *load_thesaurus().get(make_match_key(noun), ())}


def _find_typed_candidates(context: SearchContext, plan: QuestionPlan, noun: str) -> list[_Candidate]:
    snapshot = context.snapshot
    if noun in get_words("any_type"):
        documents = list_documents(context, plan, snapshot.live_documents)
        return [_Candidate(context, descriptor) for descriptor in describe_documents(context, documents)]
    keys = _get_title_keys(noun)
    mask = np.isin(snapshot.document_ids, select_document_ids(context.index, [match_path_substring(noun)]))
    for key in keys:
        passages = snapshot.get_postings(get_key_terms(key)[-1]).passages
        opening = passages[get_ordinal(snapshot.passage_ids[passages]) <= 1]
        mask[snapshot.starts.searchsorted(opening, "right") - 1] = True

    def has_type(descriptor: DocumentDescriptor) -> bool:
        document = descriptor.document
        if document.kind in ("eml", "msg"):  # a mail about a contract is not one
            return "mail" in noun or noun == "邮件"
        title_key = make_match_key(re.sub("合同(?=法|编)", "", descriptor.title.text))  # nor is a statute
        directory_key = make_match_key(os.path.basename(os.path.dirname(document.path)))
        return any(key in title_key or key in directory_key for key in keys)

    descriptors = describe_documents(context, list_documents(context, plan, mask))
    return [_Candidate(context, descriptor) for descriptor in descriptors if has_type(descriptor)]
