"""Decides whether a sentence of a later mail or meeting replaces an earlier statement."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from desktop_app.comparison.lexicon import get_pattern
from desktop_app.text.normalization import normalize_text
from desktop_app.text.quantities import Quantity, extract_quantities
from desktop_app.text.scripts import has_han
from desktop_app.text.terms import extract_terms
from desktop_app.text.words import is_stop_word, segment_words

type Subject = Literal["date", "value", "place", "person", "other"]

_PHRASE_END = re.compile(r"[，；;]|,\s(?:and|but|so)\s|\sand\s(?=the\s)")
_CAPITALIZED = re.compile(r"(?<=[a-z,] )[A-Z][a-z]+")
_MIN_SUBJECT_OVERLAP = 0.5
_NON_CONTENT_PATTERNS = ("question_word", "correction", "calendar_word")


class _Value(NamedTuple):
    kind: str  # "date", "duration" or a unit
    value: object


@dataclass(frozen=True)
class Inquiry:
    """The subject type and the terms of a question, against which later statements are matched."""

    subject: Subject
    terms: frozenset[str]


class Update(NamedTuple):
    """A later sentence on a statement's subject. Tuple order ranks updates by strength of evidence."""

    is_certain: bool  # otherwise it only has another value of the same kind
    overlap: int  # terms in common with the statement and the question
    is_correction: bool
    position: int  # in the later sentences


def extract_content_terms(text: str) -> frozenset[str]:
    words = (word.text for word in segment_words(normalize_text(text)) if word.text.isalpha())
    return frozenset(
        term
        for word in words
        if len(word) > 1 and not is_stop_word(word)
        if not any(get_pattern(key).fullmatch(word) for key in _NON_CONTENT_PATTERNS)
        for term in ([word] if has_han(word) else extract_terms(word))
    )


def is_statement(sentence: str) -> bool:
    return not sentence.rstrip().endswith(("?", "？")) and not _has_cue("proposal", sentence)


def find_update(
    inquiry: Inquiry, statement: str, context: Sequence[str], later: Sequence[str], *, is_reply: bool
) -> Update | None:
    """Return the sentence of `later` that most likely replaces `statement`.

    `context` has the earlier sentences, to which a correction could refer instead. Only a reply can
    correct a statement without naming its subject, as in "we have moved it to 23 March".
    """
    return max(_iterate_updates(inquiry, statement, context, later, is_reply), default=None)


def _iterate_updates(
    inquiry: Inquiry, statement: str, context: Sequence[str], later: Sequence[str], is_reply: bool
) -> Iterator[Update]:
    target = _select_phrase(inquiry, statement)
    old_values = _extract_values(target, inquiry.subject)
    kinds = {value.kind for value in old_values}
    target_terms = extract_content_terms(target) | inquiry.terms
    rival_terms = [
        extract_content_terms(phrase) - target_terms
        for sentence in context
        for phrase in _PHRASE_END.split(sentence)
        if not kinds or any(value.kind in kinds for value in _extract_values(phrase, inquiry.subject))
    ]
    is_announced = False
    for position, sentence in enumerate(later):
        is_announced = is_announced or _has_cue("correction_notice", sentence)
        is_correction = _has_cue("correction", sentence)
        if not is_statement(sentence):
            continue
        if old_values:
            phrases = [
                phrase
                for phrase in _PHRASE_END.split(sentence)
                if any(value.kind in kinds for value in _extract_values(phrase, inquiry.subject) - old_values)
            ]
        else:
            phrases = [sentence] if is_correction and _has_replacement(inquiry, statement, sentence) else []
        for phrase in phrases:
            terms = extract_content_terms(phrase)
            overlap = len(terms & target_terms)
            if any(len(terms & rival) > overlap for rival in rival_terms):
                continue
            if len(terms & inquiry.terms) > _MIN_SUBJECT_OVERLAP * len(inquiry.terms):
                yield Update(True, overlap, is_correction, position)
            elif is_reply and (overlap or not _has_cue("own_subject", phrase)):
                yield Update(is_correction or is_announced, overlap, is_correction, position)


def _has_cue(key: str, text: str) -> bool:
    return bool(get_pattern(key).search(normalize_text(text)))


def _select_phrase(inquiry: Inquiry, statement: str) -> str:
    """Return the part of `statement` that answers `inquiry`. One sentence can state several things."""
    phrases = _PHRASE_END.split(statement)
    return max(
        [
            phrase
            for phrase in phrases
            if inquiry.subject != "other" and _extract_values(phrase, inquiry.subject)
        ]
        or phrases,
        key=lambda phrase: len(extract_content_terms(phrase) & inquiry.terms),
    )


def _extract_values(text: str, subject: Subject) -> set[_Value]:
    if subject in ("place", "person"):
        return set()
    values = {_make_value(quantity) for quantity in extract_quantities(text) if quantity.certain}
    dates = {value for value in values if value.kind in ("date", "time")}
    if not any(value.kind == "date" for value in dates):
        dates |= {_Value("date", day) for day in get_pattern("weekday").findall(normalize_text(text))}
    return dates if subject == "date" else values - dates if subject == "value" else values | dates


def _make_value(quantity: Quantity) -> _Value:
    if quantity.days:
        return _Value("date", quantity.days[0][1:])  # a reply often leaves out the year
    is_duration = quantity.unit in ("day", "week", "month", "year")
    return _Value("duration" if is_duration else quantity.unit, (quantity.value, quantity.unit))


def _has_replacement(inquiry: Inquiry, statement: str, sentence: str) -> bool:
    """Return whether the correction `sentence` offers a new place, person or other answer."""
    if inquiry.subject in ("date", "value"):
        return bool(_extract_values(sentence, inquiry.subject))
    if inquiry.subject == "other":
        return bool(extract_content_terms(sentence) & inquiry.terms)
    names = _CAPITALIZED.findall(sentence)
    tags = ("nr",) if inquiry.subject == "person" else ("ns", "nt")
    names += [word.text for word in segment_words(sentence) if word.tag.startswith(tags)]
    has_new_name = any(name not in statement and not _has_cue("calendar_word", name) for name in names)
    has_cue = _has_cue("new_person" if inquiry.subject == "person" else "new_place", sentence)
    return has_cue and (has_new_name or not _extract_values(sentence, "other"))
