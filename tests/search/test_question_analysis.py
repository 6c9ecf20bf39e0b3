import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from desktop_app.search.passages.widening import MAX_EXCERPT_CHARACTERS, widen_passage
from desktop_app.search.question.answer_types import has_answer_type
from desktop_app.search.question.thesaurus import find_word_synonyms, load_thesaurus, make_match_key
from desktop_app.search.scope.tokens import tokenize_question
from desktop_app.store.passage_ids import make_passage_id
from desktop_app.text.analysis import analyze_part
from desktop_app.text.blocks import Part
from desktop_app.text.lexicon import load_lexicon
from desktop_app.text.passages import split_passages
from desktop_app.text.periods import Period, find_periods
from desktop_app.text.section_numbers import normalize_section_number
from desktop_app.text.words import segment_words

FRAGMENTS = st.sampled_from(
    [
        "Q3",
        "2024",
        "FY17",
        " ",
        " ",
        "March",
        "上半年",
        "5月",
        "lease",
        "Acme",
        "合同",
        "云",
        "clause 2",
        "-",
        "'s",
        ";",
    ]
)


@pytest.mark.parametrize("key", load_lexicon("questions")["patterns"])
def test_pattern_agrees_with_its_examples(key):
    entry = load_lexicon("questions")["patterns"][key]
    assert (
        list(filter(re.compile(entry["regex"]).search, entry["matches"] + entry["non_matches"]))
        == entry["matches"]
    )


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Q3 2026", Period(2026, 7, 9)),
        ("2023Q4", Period(2023, 10, 12)),
        ("the second half of 2021", Period(2021, 7, 12)),
        ("2026年第三季度", Period(2026, 7, 9)),
        ("三季度", Period(None, 7, 9)),
        ("FY17", Period(2017)),
        ("the October meeting", Period(None, 10, 10)),
        ("5 October", Period(None, 10, 10, 5)),
    ],
)
def test_period_spellings(text, expected):
    assert [mention.period for mention in find_periods(text)] == [expected]


def test_amounts_and_verbs_are_not_periods():
    assert not find_periods("We may pay $2015 or 1,999.50")


@given(st.lists(FRAGMENTS, max_size=12).map("".join))
def test_scope_tokens_are_ordered_and_inside_the_question(text):
    tokens = tokenize_question(text, (), lambda _: True)
    assert [token.start for token in tokens] == sorted(token.start for token in tokens)
    assert all(text[token.start : token.end].lower() == token.text for token in tokens)


@pytest.mark.parametrize(("written", "expected"), [("10.07", "10.7"), ("XIV", "14"), ("五百八十五", "585")])
def test_section_numbers_have_one_spelling(written, expected):
    assert normalize_section_number(written) == expected


def test_thesaurus_matches_phrases_by_stem_and_in_one_direction():
    assert (
        make_match_key("annual leave") in find_word_synonyms(segment_words("days off"), [load_thesaurus()])[1]
    )
    assert make_match_key("terminate") in load_thesaurus()[make_match_key("walking away")]
    assert make_match_key("walk away") not in load_thesaurus()[make_match_key("terminate")]


def test_duration_and_clause_number_are_no_amount():
    assert not has_answer_type("4.2 The deposit is returned within 14 days.", "amount", ())
    assert has_answer_type("4.2 The deposit is 900 pounds.", "amount", ())


class StoredPassages:
    def __init__(self, passages):
        self.passages = passages

    def get_passages(self, _, first, last):
        return self.passages[max(first, 0) : last + 1]


@given(st.lists(st.tuples(st.booleans(), st.integers(1, 90)), min_size=1, max_size=6))
def test_excerpt_is_verbatim_bounded_and_overlaps_its_passage(paragraphs):
    text = "".join(
        f"{f'{number}. ' * is_numbered}{'The tenant shall keep the premises clean. ' * count}\n\n"
        for number, (is_numbered, count) in enumerate(paragraphs, 1)
    )
    analyze_part(part := Part(text), "lease.txt")
    passages = [item._replace(id=make_passage_id(1, n)) for n, item in enumerate(split_passages(part), 1)]
    for passage in passages:
        excerpt = widen_passage(StoredPassages(passages), passage, part.structure.sections)
        assert excerpt.text == text[excerpt.start : excerpt.end]
        assert len(excerpt.text) <= MAX_EXCERPT_CHARACTERS
        assert passage.text.strip() in excerpt.text
