"""Decides whether a written answer gives the value that the quote gives."""

from collections.abc import Sequence

from desktop_app.answer.generation.sources import split_sources
from desktop_app.answer.spans import SentenceSpan
from desktop_app.answer.verification.alignment import sum_matched_weight
from desktop_app.answer.verification.claims import ClaimToken, normalize_claim, tokenize_claims
from desktop_app.answer.verification.lexicon import QUANTITY_MASK, get_pattern
from desktop_app.search.question.answer_types import QUANTITY_TYPES, AnswerType
from desktop_app.search.question.plan import QuestionPlan
from desktop_app.text.blocks import split_cells
from desktop_app.text.periods import find_periods
from desktop_app.text.scripts import detect_language

_DURATION_UNITS = ("year", "month", "week", "day", "hour", "minute")


def has_quoted_value(sentences: Sequence[str], quote: Sequence[SentenceSpan], plan: QuestionPlan) -> bool:
    """Return whether `sentences` lead with a value of `plan.answer_type` from the quote's best sentence.

    The result is true if the question asks for no value, or if that sentence has none.
    """
    if not quote or plan.answer_type not in (*QUANTITY_TYPES, "person"):
        return True
    written_text, texts = " ".join(sentences), _get_candidate_texts(quote[0])
    if plan.answer_type == "person":  # a translation spells names differently
        texts = [text for text in texts if detect_language(text) == detect_language(written_text)]
    question, written, *candidates = tokenize_claims([plan.standalone_text, written_text, *texts])
    options = [
        (sum_matched_weight(question, tokens), values)
        for text, tokens in zip(texts, candidates, strict=True)
        if (values := _find_values(text, tokens, question, plan.answer_type))
    ]
    if not options:
        return True
    _, expected = max(options, key=lambda option: option[0])
    actual = _find_values(written_text, written, question, plan.answer_type)
    # Any capitalized word counts as a name, so the first one need not be the answer.
    leading = actual if plan.answer_type == "person" else actual[:1]
    return any(value.is_in(expected) for value in leading)


def _get_candidate_texts(span: SentenceSpan) -> list[str]:
    if span.column is None:
        return [source.single_line_text for source in split_sources(span)]
    return split_cells(span.text, len(span.passage.headers))[span.column : span.column + 1]


def _find_values(
    text: str, tokens: Sequence[ClaimToken], question: Sequence[ClaimToken], answer_type: AnswerType
) -> list[ClaimToken]:
    """Return the values of `answer_type` in `text` that are current and are not in `question`."""
    text = normalize_claim(text)
    references = [match.span() for match in get_pattern("reference").finditer(text)]
    return [
        token
        for token in tokens
        if _has_type(token, answer_type)
        and not token.is_in(question)
        and not any(start <= token.start < end for start, end in references)
        and not get_pattern("superseded").search(text[: token.start] + QUANTITY_MASK + text[token.start :])
    ]


def _has_type(token: ClaimToken, answer_type: AnswerType) -> bool:
    if answer_type == "person":
        return token.kind == "name"
    if token.kind != "quantity" or not token.quantity:
        return answer_type == "identifier" and token.kind == "code"
    is_date = bool(token.quantity.days or token.quantity.unit == "time" or find_periods(token.text))
    is_duration = token.quantity.unit in _DURATION_UNITS and not is_date
    match answer_type:
        case "date":  # "When is it due?" can be answered by "within 30 days"
            return is_date or is_duration
        case "duration":
            return is_duration
        case "amount":
            return not (is_date or is_duration)
    return not is_date
