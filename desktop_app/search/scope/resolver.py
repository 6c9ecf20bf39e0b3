"""Resolves the scope of a question: the documents that it names."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from desktop_app.results import Document
from desktop_app.search.context import SearchContext
from desktop_app.search.question.concepts import get_key_terms
from desktop_app.search.question.lexicon import get_pattern, get_words
from desktop_app.search.question.thesaurus import load_thesaurus, make_match_key
from desktop_app.search.retrieval.document_filter import DocumentFilter
from desktop_app.search.scope.descriptors import describe_document
from desktop_app.search.scope.references import DocumentReference, extend_phrase, find_reference
from desktop_app.search.scope.tokens import ScopeToken, tokenize_question
from desktop_app.store.document_queries import match_path_substring, select_document_ids
from desktop_app.store.passage_ids import get_ordinal
from desktop_app.text.normalization import normalize_keeping_case
from desktop_app.text.scripts import has_han
from desktop_app.text.terms import extract_terms

MAX_SCOPE_DOCUMENTS = 40
_OPENING_PASSAGES = 3  # where a document states its title and parties
_MAX_TERM_FREQUENCY = 60_000  # a commoner term identifies nothing, and its postings are slow to read
_MIN_CANDIDATE_RATIO = 0.25  # of the best candidate's term score
_MIN_SCORE_RATIO = 0.4
_PREPOSITION = re.compile(r" (?:at|in|for|from|with|of) $")
_NAME_SUFFIX = re.compile(r"(?:\.(?=[ ;,?\"]))?[\"”》]?(?P<possessive>['’]s\b)?")


@dataclass(frozen=True)
class Scope:
    documents: tuple[Document, ...] = ()  # best match first
    text: str = ""  # the words that name them
    is_bound: bool = False  # no other document may answer; otherwise one that mentions `names` may
    names: tuple[str, ...] = ()
    type_words: frozenset[str] = frozenset()  # that stand for the documents in the asking text
    is_generic: bool = False  # only a type is named, as in "the lease"
    missing_name: str = ""  # a document that the question names and the library lacks


def resolve_scope(
    context: SearchContext, document_filter: DocumentFilter, text: str, named_files: Sequence[Document]
) -> tuple[Scope, str]:
    """Return the scope of the normalized question `text`, and the text without the documents' names."""
    if named_files:
        names = "|".join(re.escape(normalize_keeping_case(document.name)) for document in named_files)
        scope = Scope(tuple(named_files), ", ".join(document.name for document in named_files), True)
        return scope, " ".join(re.sub(names, " ", text, flags=re.IGNORECASE).split())
    tokens = tokenize_question(text, context.settings.words, context.is_word)
    references = []
    if any(token.kind in ("type", "name") or token.is_rare or token.is_place for token in tokens):
        candidate_ids = _find_candidate_ids(context, document_filter, tokens)
        references = _find_references(context, document_filter, tokens, candidate_ids)
        if names_left := _find_unmatched_names(tokens, references):
            in_directory = [match_path_substring(token.text) for token in names_left]
            candidate_ids += select_document_ids(context.index, in_directory)[:MAX_SCOPE_DOCUMENTS]
            references = _find_references(context, document_filter, tokens, candidate_ids)
    if missing_name := _find_missing_name(context, text, tokens, references):
        return Scope(text=missing_name, is_bound=True, missing_name=missing_name), text
    if references and len(references) < MAX_SCOPE_DOCUMENTS:
        return _build_scope(context, text, tokens, references)
    selection = document_filter.selection
    if selection is not None and len(selection) == 1 and document_filter.is_accepted(int(selection[0])):
        return Scope(tuple(context.index.get_documents(selection.tolist()).values()), is_bound=True), text
    return Scope(), text


def _get_token_terms(tokens: Sequence[ScopeToken]) -> set[str]:
    terms = {term for token in tokens if token.kind != "stop" for term in token.terms}
    for token, following in zip(tokens, [*tokens[1:], None], strict=True):
        if token.kind != "stop":
            run = token.text + (following.text if following and following.is_han == token.is_han else "")
            terms.update(term for term in extract_terms(run) if len(term) > 1)
        if token.kind == "type":
            terms.update(*map(get_key_terms, load_thesaurus().get(make_match_key(token.text), ())))
    return terms


def _find_candidate_ids(
    context: SearchContext, document_filter: DocumentFilter, tokens: Sequence[ScopeToken]
) -> list[int]:
    """Return the ids of the documents whose name and opening have the most of `tokens`."""
    snapshot = context.snapshot
    scores = np.zeros(len(snapshot.document_ids), np.float32)
    for term in _get_token_terms(tokens):
        if 0 < snapshot.get_passage_frequency(term) <= _MAX_TERM_FREQUENCY:
            postings = snapshot.get_postings(term)
            opening = postings.passages[
                get_ordinal(snapshot.passage_ids[postings.passages]) <= _OPENING_PASSAGES
            ]
            weight = np.log1p(len(scores) / max(len(postings.documents), 1))
            scores[snapshot.starts.searchsorted(opening, "right") - 1] += weight
    mask = document_filter.candidate_mask
    # In a small library every document is a candidate, so that initials and translations can match.
    scores *= mask
    is_small = mask.sum() <= MAX_SCOPE_DOCUMENTS
    positions = np.flatnonzero(mask if is_small else scores > _MIN_CANDIDATE_RATIO * scores.max())
    best = positions[np.argsort(-scores[positions], kind="stable")[:MAX_SCOPE_DOCUMENTS]]
    return list(snapshot.document_ids[best].tolist())


def _find_references(
    context: SearchContext, document_filter: DocumentFilter, tokens: Sequence[ScopeToken], ids: list[int]
) -> list[DocumentReference]:
    """Return the references to those of the documents `ids` that no other document matches better."""
    snapshot, profiles = context.snapshot, context.index.get_profiles(ids)
    ids_by_token: dict[ScopeToken, set[int]] = {}

    def get_containing_ids(token: ScopeToken) -> set[int]:
        if token not in ids_by_token:
            mask = snapshot.match_all_terms(extract_terms(token.text))
            ids_by_token[token] = set(np.intersect1d(snapshot.document_ids[mask], ids).tolist())
        return ids_by_token[token]

    references = [
        reference
        for document in context.index.get_documents(ids).values()
        if (
            reference := find_reference(
                tokens,
                describe_document(document, profiles[document.id]),
                lambda token, document_id=document.id: document_id in get_containing_ids(token),  # type: ignore[misc]
            )
        )
        and document_filter.is_accepted(document.id)
    ]
    references.sort(key=lambda item: (-item.is_explicit, -item.score, item.descriptor.document.path))
    selected: list[DocumentReference] = []
    for reference in references:
        best = selected[0] if selected else reference
        is_tie = reference.score > best.score - 0.01 and reference.is_explicit == best.is_explicit
        # A question can name several documents: "the Acme and Zenith leases", "the draft and the signed one".
        claimed = {
            i for other in selected for i in other.names if other.weights[i] >= reference.weights.get(i, 0)
        }
        has_own_name = any(reference.weights[index] == 1 for index in reference.names - claimed)
        is_comparable = (
            reference.score >= _MIN_SCORE_RATIO * best.score and reference.is_explicit == best.is_explicit
        )
        if is_tie or (has_own_name and is_comparable):
            selected.append(reference)
    return selected


def _find_unmatched_names(
    tokens: Sequence[ScopeToken], references: list[DocumentReference]
) -> list[ScopeToken]:
    """Return the names that stand in a phrase about a document and that none of `references` matches."""
    matched = {index for reference in references for index in reference.weights}
    indices = {
        index
        for type_index, token in enumerate(tokens)
        if token.kind == "type"
        for index in extend_phrase(tokens, type_index, matched.__contains__)
    }
    return [tokens[index] for index in sorted(indices - matched) if tokens[index].kind == "name"]


def _find_missing_name(
    context: SearchContext, text: str, tokens: Sequence[ScopeToken], references: list[DocumentReference]
) -> str:
    """Return the name or period by which `text` refers to a document, if the library has no such document."""
    for index in (index for reference in references[:1] for span in reference.spans for index in span):
        token = tokens[index]
        is_dated = all(item.descriptor.periods for item in references)
        is_matched = any(item.weights.get(index) for item in references)
        if token.period and token.period.month_count < 12 and is_dated and not is_matched:
            return text[token.start : token.end]
    if any(reference.is_explicit for reference in references):
        return ""
    names = [
        text[token.start : token.end]
        for token in _find_unmatched_names(tokens, references)
        if token.is_rare and not token.is_han and references
    ]
    names += (match["name"] for match in get_pattern("counterparty").finditer(text) if references)
    for name in names:
        if not context.snapshot.match_all_terms(extract_terms(name)).any():
            return name
    return ""


def _build_scope(
    context: SearchContext, text: str, tokens: Sequence[ScopeToken], references: list[DocumentReference]
) -> tuple[Scope, str]:
    indices = sorted({index for reference in references for span in reference.spans for index in span})
    matched = {index for reference in references for index in reference.weights}
    indices = [index for index in indices if index in matched or not tokens[index].period]
    runs: list[list[ScopeToken]] = []
    for index in indices:
        if index - 1 not in indices:
            runs.append([])
        runs[-1].append(tokens[index])
    definitions = context.index.get_structure(references[0].descriptor.document.id).definitions
    asking_text, type_words = text, set(get_words("generic_document_type"))
    for run in reversed(runs):
        asking_text, noun = _replace_reference(asking_text, run, definitions)
        type_words.update(noun.lower().split())
    name_indices = sorted({index for reference in references for index in reference.names})
    scope = Scope(
        tuple(reference.descriptor.document for reference in references),
        ", ".join(
            dict.fromkeys(text[run[0].start : run[-1].end] for run in sorted(runs, key=len, reverse=True)[:1])
        ),
        references[0].is_explicit,
        tuple(tokens[index].text for index in name_indices if tokens[index].kind in ("name", "word")),
        frozenset(type_words),
        all(tokens[index].kind == "type" for index in indices),
    )
    return scope, " ".join(_drop_scope_clause(asking_text, type_words).split())


def _replace_reference(
    text: str, run: Sequence[ScopeToken], definitions: Sequence[tuple[str, str]]
) -> tuple[str, str]:
    """Return `text` with a noun in place of the reference `run`, so that it remains a sentence, and the noun.

    The noun is the type of document, or else what the document calls the party: "the Supplier".
    """
    before = text[: run[0].start].rstrip('"“《')
    suffix = _NAME_SUFFIX.match(text, run[-1].end)
    assert suffix
    name = text[run[0].start : run[-1].end].lower()
    roles = (
        term for term, expansion in definitions if name in expansion.lower() and name not in term.lower()
    )
    noun = next((token.text for token in reversed(run) if token.kind == "type"), "")
    if run[-1].is_han or has_han(text):
        noun = noun or next(filter(has_han, roles), "")
        before = before if noun and noun not in get_words("document_type") else before.rstrip("和跟与")
        after = text[suffix.end() :]
        return before + noun + (after if noun else after.lstrip().removeprefix("的")), noun
    has_determiner = before.lower().split()[-1:] in ([word] for word in get_words("determiner"))
    if not noun and not has_determiner:
        noun = next(roles, "")
    if noun:
        phrase = f"{'' if has_determiner else 'the '}{noun}{suffix['possessive'] or ''}"
    elif not suffix["possessive"] and (preposition := _PREPOSITION.search(before)):
        before, phrase = before[: preposition.start()], ""
    else:
        phrase = "" if has_determiner else "the" if suffix["possessive"] else "it"
    return before + phrase + text[suffix.end() :], noun


def _drop_scope_clause(asking_text: str, type_words: set[str]) -> str:
    """Remove an opening clause that only pointed to the document, such as "In the lease,"."""
    opening = re.match(r"([^;:,]{1,40})[;:,](.{4,})", asking_text)
    if opening:
        *words, last = opening[1].lower().split() or [""]
        if len(words) <= 3 and any(last.endswith(noun) for noun in type_words if noun):
            return opening[2]
    return asking_text
