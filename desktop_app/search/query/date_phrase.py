"""A required date, which matches any spelling of the same day."""

import re

from desktop_app.text.matching import Phrase, Span
from desktop_app.text.normalization import NormalizedText
from desktop_app.text.terms import extract_numeric_terms

_DATE_TERM = re.compile(r"\d{4}\.\d+\.\d+")


class DatePhrase(Phrase):
    def __init__(self, text: str, date_term: str) -> None:
        super().__init__(text)
        self.terms = [date_term]

    def find_spans(self, text: str) -> list[Span]:
        normalized = NormalizedText(text)
        return [
            normalized.get_original_span(start, end)
            for start, end, terms in extract_numeric_terms(normalized.text)
            if self.terms[0] in terms
        ]


def extract_date_phrases(text: str) -> tuple[list[Phrase], str]:
    """Return a phrase for each full date in the normalized `text`, and `text` with spaces in their place."""
    phrases: list[Phrase] = []
    for start, end, terms in list(extract_numeric_terms(text)):
        if date_term := next(filter(_DATE_TERM.fullmatch, terms), None):
            phrases.append(DatePhrase(text[start:end], date_term))
            text = text[:start] + " " * (end - start) + text[end:]
    return phrases, text
