"""Finds numbered and bulleted lists, so that steps can be quoted whole."""

import re
from itertools import pairwise
from typing import NamedTuple

from desktop_app.answer.evidence import EvidenceSet
from desktop_app.answer.spans import PassageSpan, SentenceSpan
from desktop_app.store.index import IndexStore
from desktop_app.store.passage_ids import get_ordinal
from desktop_app.text.numerals import parse_numeral

_NUMBER = "[0-9０-９]{1,2}|[一二三四五六七八九十]{1,3}"
_ITEM = re.compile(
    rf"""(?:(?<![^\r\n])(?P<indent>[ \t\u3000]*)(?:\#+[ ]|\|[ ]*|\*\*)?|(?<=[。；：])|(?<=[.;:][ ]))
    (?: (?P<step>step[ ]|步骤[ ]?|第[ ]?(?=\w{{1,3}}[ ]?步))(?P<named>{_NUMBER})(?!\d)
      | (?P<bracket>[(（])?(?P<number>{_NUMBER})(?:[.．](?![0-9])|[)）、\t]|[ ]\|)
      | (?P<circled>[①-⑳])
      | [-*+•·●▪][ \t]
    )""",
    re.VERBOSE | re.IGNORECASE,
)
# An item ends before a paragraph that is not indented, or a heading.
_ITEM_END = re.compile(r"\n[ \t\r]*\n(?=[^\s])|\n(?=#+ )")
_MAX_ITEM_CHARACTERS = 1500
_SEARCHED_PASSAGES = 40  # on each side of the best sentence
_MAX_COVERAGE_LOSS = 0.3
_STEPS = re.compile(r"(?i)step|instruction|procedure|direction|method|步骤|操作|做法|流程|工序")


class _Item(NamedTuple):
    start: int
    number: int | None  # None for a bullet
    style: tuple[object, ...]


class DetectedList(NamedTuple):
    items: list[SentenceSpan]
    lead: SentenceSpan | None  # the sentence before it, under the same heading
    numbered: bool

    def contains(self, span: SentenceSpan) -> bool:
        return self.items[0].start < span.end and span.start < self.items[-1].end


def find_lists(passage_span: PassageSpan) -> list[DetectedList]:
    """Return each list of two or more items, in order."""
    text = passage_span.text
    runs: list[list[_Item]] = []
    latest: dict[tuple[object, ...], list[_Item]] = {}
    for match in _ITEM.finditer(text):
        written = match["named"] or match["number"]
        number = ord(match["circled"]) - ord("①") + 1 if match["circled"] else _parse_item_number(written)
        if number is None and match["indent"] is None:
            continue  # a dash in running text
        kind = (bool(match["step"]), bool(match["bracket"]), written and written.isdigit())
        item = _Item(match.start(), number, (*kind, len(match["indent"] or "")))
        run = latest.get(item.style)
        if run and _is_next_item(text, run, item):
            run.append(item)
        else:
            runs.append([item])
            latest[item.style] = runs[-1]

    sentences = [span for run in passage_span.runs for span in run]
    detected_lists = []
    for run in (run for run in runs if len(run) > 1):
        starts = [item.start for item in run]
        edges = [passage_span.start + edge for edge in (*starts, _find_list_end(passage_span, starts))]
        items = [span for bounds in pairwise(edges) for span in passage_span.split_span(*bounds)]
        before = next((span for span in reversed(sentences) if span.start < edges[0]), None)
        lead = None
        if before and items[0].passage.heading.startswith(before.passage.heading):
            lead = passage_span.get_span(before.start, min(before.end, edges[0]))
        detected_lists.append(DetectedList(items, lead, run[0].number is not None))
    return detected_lists


def _parse_item_number(written: str | None) -> int | None:
    return None if not written else int(written) if written.isdigit() else parse_numeral(written)


def _is_next_item(text: str, run: list[_Item], item: _Item) -> bool:
    last = run[-1]
    if item.start - last.start > _MAX_ITEM_CHARACTERS:
        return False
    if last.number and item.number == last.number + 1:
        return True
    # Bullets, or Markdown that numbers every item "1.", go on until something else comes between.
    return item.number == last.number and not _ITEM_END.search(text, last.start, item.start)


def _find_list_end(passage_span: PassageSpan, starts: list[int]) -> int:
    """Return the end of the last item: the first break of a kind that the previous item does not contain."""
    text, last = passage_span.text, starts[-1]
    earlier = text[starts[-2] : last].strip()
    limit = min(len(text), last + _MAX_ITEM_CHARACTERS)
    if "\n" not in earlier:
        breaks = [limit if (at := text.find("\n", last, limit)) < 0 else at]
    else:
        breaks = [found.start() for found in _ITEM_END.finditer(text, last, limit)] + [limit]
    return breaks[min(len(_ITEM_END.findall(earlier)), len(breaks) - 1)]


class SelectedList(NamedTuple):
    spans: list[SentenceSpan]  # its lead, then its items
    opens_answer: bool  # the quote is taken from its start
    is_truncated: bool


def select_list(index: IndexStore, evidence: EvidenceSet) -> SelectedList | None:
    """Return the list that the best sentence introduces or belongs to, if the question asks for one."""
    plan, matcher, best = evidence.ranking.plan, evidence.ranking.matcher, evidence.items[0]
    sentence = best.best_sentence.span
    is_lead = plan.answer_type == "other" and sentence.text[-1] in ":："
    if not (is_lead or plan.answer_type in ("steps", "items")):
        return None
    # A clause is quoted whole anyway, and the clauses around it are not steps.
    if best.excerpt.is_clause and not _STEPS.search(sentence.topic):
        return None
    if sentence.passage.headers and not any(map(_STEPS.search, sentence.passage.headers)):
        return None
    position = get_ordinal(sentence.passage.id) - 1
    passages = index.get_passages(
        sentence.document.id, position - _SEARCHED_PASSAGES, position + _SEARCHED_PASSAGES
    )
    if sentence.passage not in passages:
        return None
    text = PassageSpan(sentence.document, passages)

    def rate_list(detected: DetectedList) -> tuple[bool, ...]:
        """Return the reasons for which the list is the answer, the strongest first."""
        first = detected.items[0]
        introduction = f"{first.context} {detected.lead.text if detected.lead else ''}"
        # False when the question is about one item, such as one numbered clause of a contract.
        coverage = matcher.compute_coverage(matcher.measure_presence(introduction))
        is_on_topic = coverage >= best.best_sentence.features["coverage"] - _MAX_COVERAGE_LOSS
        is_near = bool(detected.lead and sentence.contains(detected.lead)) or (
            is_on_topic and detected.contains(sentence)
        )
        is_steps = plan.answer_type == "steps" and (detected.numbered or bool(_STEPS.search(first.topic)))
        follows = (
            is_on_topic and first.start > sentence.start and sentence.document.passages < _SEARCHED_PASSAGES
        )
        return is_steps and is_near, is_steps and follows, is_near

    detected = max(find_lists(text), key=rate_list, default=None)
    if not (detected and any(rate_list(detected))):
        return None
    lead = detected.lead
    opening = [lead] if lead and (sentence.contains(lead) or lead.text[-1] in ":：") else []
    if not (detected.contains(sentence) or any(map(sentence.contains, opening))):
        opening.insert(0, sentence)
    spans = opening + detected.items
    reaches_limit = passages[-1].id == sentence.passage.id + _SEARCHED_PASSAGES
    return SelectedList(
        spans,
        plan.answer_type == "steps" or sentence.contains(spans[0]),
        reaches_limit and spans[-1].end > passages[-3].start,
    )
