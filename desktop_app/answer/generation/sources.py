"""Turns evidence spans into what the chat model reads and the verifier checks against."""

from collections.abc import Sequence

from desktop_app.answer.spans import SentenceSpan
from desktop_app.answer.verification.claims import ClaimSource
from desktop_app.text.assistant_instructions import find_instruction_ranges, is_assistant_instruction
from desktop_app.text.passages import HEADING_SEPARATOR

_MAX_HEADING_CHARACTERS = 60  # for each level
_MAX_INNER_HEADINGS = 2


def split_sources(span: SentenceSpan) -> list[SentenceSpan]:
    """Return the sentences or the row of `span`, without text that addresses the assistant."""
    if span.passage.headers:
        cells = [*span.text.split("\t"), *span.passage.headers]
        return [] if any(map(find_instruction_ranges, cells)) else [span]
    # The instruction that dictates a sentence can precede the span.
    preceding = span.passage.text[: span.start - span.passage.start]
    offset = span.start - len(preceding)
    ranges = find_instruction_ranges(preceding + span.text)
    return [
        sentence
        for sentence in span.split_sentences()
        if not any(offset + start < sentence.end and sentence.start < offset + end for start, end in ranges)
    ]


def format_heading(span: SentenceSpan) -> str:
    """Return the title or file name, the nearest headings and the sheet name, on one line."""
    title, *inner = _remove_instructions(span.passage.heading.split(HEADING_SEPARATOR)) or [""]
    levels = [title or _get_file_stem(span), *inner[-_MAX_INNER_HEADINGS:], span.passage.sheet or ""]
    heading = HEADING_SEPARATOR.join(
        " ".join(level.split())[:_MAX_HEADING_CHARACTERS] for level in _remove_instructions(levels)
    )
    return heading.encode(errors="replace").decode()  # a file name can contain surrogates


def build_claim_source(span: SentenceSpan) -> ClaimSource:
    headings = span.passage.heading.split(HEADING_SEPARATOR)
    context = _remove_instructions(
        [_get_file_stem(span), span.document.title, *headings, span.passage.sheet or ""]
    )
    return ClaimSource(span.single_line_text, " ".join(context), bool(span.passage.headers))


def order_spans(spans: Sequence[SentenceSpan]) -> list[SentenceSpan]:
    """Return `spans` grouped by document, the best document first, and in reading order within each.

    The order does not depend on the ranks within a document, so a follow-up about the same clauses has the
    same prompt prefix, which is still in the KV cache.
    """
    document_ids = list(dict.fromkeys(span.document.id for span in spans))
    return sorted(spans, key=lambda span: (document_ids.index(span.document.id), span.start))


def _get_file_stem(span: SentenceSpan) -> str:
    return span.document.name.rpartition(".")[0] or span.document.name


def _remove_instructions(texts: Sequence[str]) -> list[str]:
    return [text for text in dict.fromkeys(texts) if text and not is_assistant_instruction(text)]
