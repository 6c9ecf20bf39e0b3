"""Chooses the sentences of a document's summary: its lead, then the best of each part of its section tree."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import zip_longest

from desktop_app.answer.across.cell_values import iter_quantity_values
from desktop_app.answer.across.lexicon import get_pattern
from desktop_app.answer.spans import PassageSpan, SentenceSpan
from desktop_app.text.structure import Profile, Section
from desktop_app.text.terms import extract_terms
from desktop_app.text.words import is_stop_word

MAX_PARTS = 12
_MAX_LEAD_SENTENCES = 4
_MAX_WHOLE_CHARACTERS = 900  # a document this short is quoted whole
_MAX_RATED_SENTENCES = 30  # of a part: the first ones of each of its sections, which bounds the time
_OPENING_CHARACTERS = 2500
_MIN_LONG_CHARACTERS = 60_000
_VALUE_BONUSES = {"amount": 1.0, "percent": 0.6, "duration": 0.6, "date": 0.5}


@dataclass(frozen=True)
class OutlinePart:
    title: str  # empty if the part is not one section
    sentences: Sequence[SentenceSpan]  # best first


@dataclass(frozen=True)
class Outline:
    lead: Sequence[SentenceSpan]
    parts: Sequence[OutlinePart]
    section_count: int  # at the level that `parts` follow, boilerplate included
    sentence_count: int
    character_count: int

    @property
    def ranked_sentences(self) -> list[SentenceSpan]:
        """The lead, then each part's next sentence in turn, so that any prefix is spread over the text."""
        # In the order 0, 1/2, 1/4, 3/4..., for a turn that is cut short.
        order = sorted(range(len(self.parts)), key=lambda index: f"{index:08b}"[::-1])
        turns = zip_longest(*(self.parts[index].sentences for index in order))
        return [*self.lead, *(sentence for turn in turns for sentence in turn if sentence)]


def build_outline(text: PassageSpan, sections: Sequence[Section], profile: Profile) -> Outline:
    sentences = [sentence for run in text.runs for sentence in run if sentence.passage.role == "body"]
    counts = len(sentences), len(text.text)
    if len(text.text) <= _MAX_WHOLE_CHARACTERS:
        return Outline(sentences, [], 0, *counts)
    level = _select_level(sections)
    # A boilerplate heading that spans half of the text has been given sections that are not its own.
    skipped = [
        range(section.start, section.end if section.end - section.start < len(text.text) / 2 else following)
        for section, following in zip(
            sections, [*(section.start for section in sections[1:]), text.end], strict=False
        )
        if section.start and get_pattern("boilerplate_heading").search(section.title)
    ]
    distinct: dict[str, SentenceSpan] = {}
    for sentence in sentences:
        if not get_pattern("boilerplate_sentence").search(sentence.text):
            distinct.setdefault(sentence.single_line_text, sentence)
    lead, lead_end = _select_lead(list(distinct.values()), sections, profile)
    sentences = [
        sentence
        for sentence in distinct.values()
        if sentence.start >= lead_end
        and sentence not in lead
        and not any(sentence.start in offsets for offsets in skipped)
    ]
    groups = [
        (
            "" if get_pattern("boilerplate_heading").search(section.title) else section.title.rstrip("."),
            members,
        )
        for section in level
        if (section.start or section.number or not lead)  # the text under the title is the lead
        and (members := [sentence for sentence in sentences if section.start <= sentence.start < section.end])
    ]
    if sum(len(members) for _, members in groups) < len(sentences) / 2:  # the tree misses most of the text
        level, size = [], max(4, len(sentences) // (4 * MAX_PARTS))
        groups = [("", sentences[start : start + size]) for start in range(0, len(sentences), size)]
    elif len(text.text) > _MIN_LONG_CHARACTERS:  # cover pages and certificates have headings too
        groups = [group for group in groups if len(group[1]) >= len(sentences) / len(groups) / 4]
    return Outline(lead, _build_parts(groups), len(level), *counts)


def _select_level(sections: Sequence[Section]) -> list[Section]:
    """Return the outermost sections, with one that spans most of the text replaced by its subsections."""
    outline = [(index, section) for index, section in enumerate(sections) if section.kind != "item"]
    level = [(index, section) for index, section in outline if section.parent is None]
    while level:
        index, largest = max(level, key=lambda pair: pair[1].end - pair[1].start)
        children = [pair for pair in outline if pair[1].parent == index]
        length = level[-1][1].end - level[0][1].start
        if not children or largest.end - largest.start < length * (
            0.2 if length > _MIN_LONG_CHARACTERS else 0.6
        ):
            break
        level = sorted([*(pair for pair in level if pair[0] != index), *children], key=lambda pair: pair[0])
    return [section for _, section in level]


def _select_lead(
    sentences: Sequence[SentenceSpan], sections: Sequence[Section], profile: Profile
) -> tuple[list[SentenceSpan], int]:
    """Return the abstract, or the parties, amount and date, and the offset at which the rest starts."""
    if not sentences:
        return [], 0
    pattern, limit = get_pattern("abstract_heading"), max(_OPENING_CHARACTERS, sentences[-1].end // 5)
    for section in sections:
        members = (
            [sentence for sentence in sentences if section.body_start <= sentence.start < section.end]
            if pattern.search(section.title)
            else []
        )
        if members and section.start < limit:
            return members[:_MAX_LEAD_SENTENCES], section.end
    opening = [sentence for sentence in sentences if sentence.start < _OPENING_CHARACTERS]
    for index, sentence in enumerate(opening):
        if pattern.search(sentence.text):
            return opening[index : index + _MAX_LEAD_SENTENCES], sentence.start
    if len(profile.parties) < 2:
        return [sentence for sentence in opening if _is_statement(sentence)][:1], 0
    lead = [next((s for s in opening if party in s.single_line_text), None) for party in profile.parties[:3]]
    # The first amount is usually the price, and the first date near either end is the document's own.
    for value_type, searched in (("amount", sentences[:120]), ("date", [*opening[:8], *sentences[-3:]])):
        lead.append(next((s for s in searched if value_type in _get_value_types(s)), None))
    return list(dict.fromkeys(filter(None, lead))), 0


def _build_parts(groups: Sequence[tuple[str, list[SentenceSpan]]]) -> list[OutlinePart]:
    """Return up to `MAX_PARTS` parts. If there are more `groups`, adjacent ones are merged."""
    count = min(len(groups), MAX_PARTS)
    merged = [
        groups[len(groups) * index // count : len(groups) * (index + 1) // count] for index in range(count)
    ]
    samples = [
        [
            (title, position, sentence)
            for title, members in run[:: math.ceil(len(run) / _MAX_RATED_SENTENCES)]
            for position, sentence in enumerate(members[: max(1, _MAX_RATED_SENTENCES // len(run))])
        ]
        for run in merged
    ]
    terms = {
        sentence: {
            term for term in extract_terms(sentence.display_text) if len(term) > 1 and not is_stop_word(term)
        }
        for sample in samples
        for _, _, sentence in sample
    }
    frequencies = Counter(term for own in terms.values() for term in own)
    # A term that recurs, but not everywhere, is one of the document's topics.
    weights = {term: math.log(1 + n) * math.log(len(terms) / n) for term, n in frequencies.items()}
    salience = {s: sum(weights[term] for term in own) / (len(own) + 8) for s, own in terms.items()}
    best_salience = max(salience.values(), default=0) or 1

    def rate_sentence(position: int, sentence: SentenceSpan) -> float:
        bonus = max((_VALUE_BONUSES.get(name, 0) for name in _get_value_types(sentence)), default=0)
        penalty = 2 * (not _is_statement(sentence)) + len(sentence.text.encode()) / 1000
        return salience[sentence] / best_salience + 0.6 * bonus + 0.6 / (1 + position) - penalty

    ranked = (sorted(sample, key=lambda entry: -rate_sentence(*entry[1:])) for sample in samples)
    return [OutlinePart(entries[0][0], [sentence for _, _, sentence in entries]) for entries in ranked]


def _get_value_types(sentence: SentenceSpan) -> set[str]:
    return {value.type for value in iter_quantity_values(sentence.single_line_text)}


def _is_statement(sentence: SentenceSpan) -> bool:
    """Return whether `sentence` is a full sentence, unlike a table row, a caption or a list's lead-in."""
    return len(sentence.text.encode()) >= 30 and bool(re.search(r"[.。!！;；][\"”]?$", sentence.text))
