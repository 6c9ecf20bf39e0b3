"""The analysis of a question that needs no table: its tokens, cues, numbers and periods."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import date, timedelta
from decimal import Decimal
from functools import lru_cache
from typing import Literal

from desktop_app.tables.lexicon import (
    TOKEN,
    Phrase,
    find_phrases,
    load_phrase_index,
    normalize_phrase,
    split_words,
)
from desktop_app.tables.periods import add_year, has_year
from desktop_app.text.cells import CURRENCIES, DURATION_UNIT, MONTHS, Date, Number, parse_cell
from desktop_app.text.quantities import Quantity, extract_quantities
from desktop_app.text.scripts import has_han
from desktop_app.text.terms import stem_word
from desktop_app.text.words import segment_words

MAX_TOKEN_COUNT = 60
UNCERTAIN_COST = 0.75  # a match of this cost is offered as a reading, but never answered
_LIGHT_WORD_COST = 0.4
_CODE = re.compile(r"(?<![a-z\d])(?=[a-z][a-z_/-]{0,12}\d)[a-z\d]+(?:[-_/][a-z\d]+)*")
_CURRENCY_UNITS = {"pound": "£", "dollar": "$", "euro": "€", "yuan": "¥", "percent": "%"}
_AGGREGATE_CUES = frozenset(
    {"sum", "average", "median", "maximum", "minimum", "latest", "earliest", "first", "last", "top", "bottom"}
    | {"difference", "share", "compare", "more", "fewer", "than", "greater", "less", "at_least", "at_most"}
    | {"next", "previous", "after", "before", "same", "consecutive", "not"}
)
_MONTH_COUNTS = {"month": 1, "quarter": 3, "year": 12}


@dataclass(frozen=True, slots=True, eq=False)
class Mention:
    """One interpretation of the tokens `start:end`. A lower `cost` is a better match."""

    start: int
    end: int
    kind: Literal["cue", "column", "value", "number", "period", "unit", "subject", "filler", "unknown"]
    cost: float = 0
    cues: frozenset[str] = frozenset()
    column: int = -1
    values: tuple[str, ...] = ()  # cell texts, a decimal number, or a period or the two ends of one
    unit: str = ""  # a currency symbol, "%", "ordinal" or `DURATION_UNIT`
    is_partial: bool = False  # the tokens are only a part of the cell or header
    is_negated: bool = False


@dataclass(frozen=True, slots=True)
class Question:
    text: str  # normalized
    words: Phrase
    stems: Phrase
    spans: tuple[tuple[int, int], ...]
    boundaries: frozenset[int]  # the token indexes at which a word starts or ends
    proper_words: frozenset[str]  # capitalized other than at the start
    today: date
    mentions: tuple[Mention, ...] = ()

    def get_text(self, start: int, end: int) -> str:
        return self.text[self.spans[start][0] : self.spans[end - 1][1]]

    def get_word_range(self, start: int, end: int) -> tuple[int, int]:
        """Return `start:end` widened to whole words."""
        return max(i for i in self.boundaries if i <= start), min(i for i in self.boundaries if i >= end)


def is_table_question(text: str) -> bool:
    """Return whether `text` may ask for a computation or a row. It rules out keywords and long prose."""
    words = split_words(text)
    cues = {
        cue for *_, keys in find_phrases(words, load_phrase_index("cues", is_stemmed=False)) for cue in keys
    }
    asking = {
        "count",
        "how_much",
        "sum",
        "average",
        "median",
        "maximum",
        "minimum",
        "latest",
        "earliest",
        "top",
    }
    asking |= {"which", "who", "when", "where", "difference", "share", "group", "compare", "first", "last"}
    return len(words) <= MAX_TOKEN_COUNT and (
        bool(cues & asking) or text.rstrip().endswith(("?", "？", "呢", "吗"))
    )


def is_dependent_question(text: str) -> bool:
    """Return whether `text` refers to an earlier question, as "And in June?" and "Who sold it?" do."""
    question = analyze_question(text, date.today())
    return any(
        "anaphora" in mention.cues
        or ("follow_up" in mention.cues and (mention.end - mention.start > 1 or has_han(text)))
        or ("and" in mention.cues and not mention.start)
        for mention in question.mentions
    )


def list_aggregate_phrases(text: str) -> list[tuple[Phrase, bool]]:
    """Return the stems of each cue that needs several rows, and whether it only asks for a quantity."""
    question = analyze_question(text, date.today())
    return [
        (question.stems[mention.start : mention.end], mention.cues.isdisjoint(_AGGREGATE_CUES))
        for mention in question.mentions
        if mention.cues & {*_AGGREGATE_CUES, "count", "how_much"}
    ]


@lru_cache(maxsize=256)
def analyze_question(original: str, today: date) -> Question:
    text = normalize_phrase(original)
    tokens = list(TOKEN.finditer(text))
    words, spans = tuple(token[0] for token in tokens), tuple(token.span() for token in tokens)
    inner = [match.span() for match in _CODE.finditer(text)]
    if has_han(text):
        inner += [(word.start, word.end) for word in segment_words(text) if word.tag != "eng"]
    boundaries = {i for i, (offset, _) in enumerate(spans) if not any(a < offset < b for a, b in inner)}
    proper_words = frozenset(normalize_phrase(word) for word in re.findall(r"(?<=[\w,] )[A-Z]\w+", original))
    question = Question(
        text,
        words,
        tuple(map(stem_word, words)),
        spans,
        frozenset({0, len(words), *boundaries}),
        proper_words,
        today,
    )
    mentions = [*_find_lexicon_mentions(question), *_find_quantities(question)]
    mentions += _find_recent_periods(question, mentions)
    return replace(question, mentions=(*mentions, *_attach_years(question, mentions)))


def _find_lexicon_mentions(question: Question) -> Iterator[Mention]:
    words = question.words
    cues = {(a, b): keys for a, b, keys in find_phrases(words, load_phrase_index("cues", is_stemmed=False))}
    fillers = {
        (a, b): _LIGHT_WORD_COST
        for a, b, keys in find_phrases(question.stems, load_phrase_index("words"))
        if "light" in keys
    }
    fillers |= {
        (a, b): 0
        for a, b, keys in find_phrases(words, load_phrase_index("words", is_stemmed=False))
        if "stop" in keys
    }
    for _, cue_end in (span for span, keys in cues.items() if "count" in keys):
        # In "how many visits", the word is a noun for what is counted, although "visit" is a light verb.
        plurals = (i for i in range(cue_end, min(len(words), cue_end + 3)) if words[i].endswith("s"))
        if (noun := next(plurals, None)) is not None and fillers.get((noun, noun + 1)):
            del fillers[noun, noun + 1]
    # "have to" is not two stop words, and "number of" is not a noun and a stop word.
    for (start, end), keys in list(cues.items()):
        if end - start > 1 and (
            keys & {"unsupported", "consecutive", "at_least", "at_most"} or words[start] == "number"
        ):
            fillers.pop((start, start + 1), None)
            cues.pop((start, start + 1), None)
    for start, end in [span for span, keys in cues.items() if keys & {"at_least", "at_most"}]:
        if end - start > 1:
            cues.pop((end - 1, end), None)  # the "least" of "at least" is no minimum
    for (start, end), keys in cues.items():
        if start and not has_han(words[start]):
            keys -= {"polar"} | ({"which"} if words[start] not in ("which", "what") else set())
        if fillers.get((start, end)) == 0:
            keys |= {"optional"}
            del fillers[start, end]
        yield (
            Mention(start, end, "cue", cues=keys)
            if keys - {"optional"}
            else Mention(start, end, "filler", 0 if keys else _LIGHT_WORD_COST)
        )
    for (start, end), cost in fillers.items():
        yield Mention(start, end, "filler", cost)
    for start, end, (key, *_) in find_phrases(words, load_phrase_index("periods", is_stemmed=False)):
        unit, _, offset = key.partition(" ")
        yield Mention(
            start,
            end,
            "period",
            values=(_shift_period(question.today, unit, int(offset)) if offset else key,),
        )
    currencies = {split_words(name): frozenset([symbol]) for name, symbol in CURRENCIES.items()}
    for start, end, (symbol,) in find_phrases(
        words, currencies | {("pounds",): frozenset("£"), ("sterling",): frozenset("£")}
    ):
        yield Mention(start, end, "unit", unit=symbol)
    for index, word in enumerate(words):
        is_verb = word == "may" and words[index + 1 : index + 2] in (("i",), ("we",), ("be",))
        if word in MONTHS and not is_verb:
            yield Mention(index, index + 1, "period", values=(f"--{MONTHS[word]:02}",))
        if re.fullmatch(r"1[5-9]\d\d|2[01]\d\d", word):
            suffix = words[index + 1 : index + 2]
            if suffix == ("s",) and word.endswith("0"):
                yield Mention(index, index + 2, "period", values=(word, word[:3] + "9"))
            else:
                yield Mention(index, index + 1 + (suffix == ("年",)), "period", values=(word,))


def _find_quantities(question: Question) -> Iterator[Mention]:
    for quantity in extract_quantities(question.text):
        indexes = [i for i, (a, b) in enumerate(question.spans) if a < quantity.end and b > quantity.start]
        if not indexes:
            continue
        start, end = indexes[0], indexes[-1] + 1
        if start not in question.boundaries and question.words[start - 1].isascii():
            continue  # the digits of a code
        for rank, (year, month, day) in enumerate(quantity.days):
            period = Date(year or 0, month or 0, day or 0).format_iso()
            yield Mention(start, end, "period", 0.02 * rank, values=(period,))
        if quantity.value is not None:
            yield from _create_number_mentions(question, quantity, start, end)
    for index, word in enumerate(
        question.words
    ):  # "3" alone, where `extract_quantities` reads "3 days" or "3月"
        if word.isascii() and word.isdecimal() and index in question.boundaries:
            yield Mention(index, index + 1, "number", 0.15, values=(word,))


def _create_number_mentions(
    question: Question, quantity: Quantity, start: int, end: int
) -> Iterator[Mention]:
    assert quantity.value is not None
    value = Decimal(quantity.value.numerator) / quantity.value.denominator
    text = question.get_text(start, end)
    unit = "ordinal" if quantity.unit == "ordinal" else _CURRENCY_UNITS.get(quantity.unit, "")
    if quantity.unit == "time":
        if not isinstance(duration := parse_cell(text), Number):
            return
        value, unit = duration.value, DURATION_UNIT
    elif start and question.words[start - 1] in (*CURRENCIES, "第"):
        start -= 1
    is_scaled = bool(re.search(r"[万亿千]|\dk|million|billion|thousand", text))
    cost = 0.1 if quantity.certain else 0.2
    yield Mention(
        start, end, "number", cost, frozenset(["scaled"] * is_scaled), values=(f"{value:f}",), unit=unit
    )


def _shift_period(today: date, unit: str, offset: int) -> str:
    if unit == "day":
        return (today + timedelta(offset)).isoformat()
    year, month = divmod(today.year * 12 + today.month - 1 + offset * _MONTH_COUNTS[unit], 12)
    return {"month": f"{year}-{month + 1:02}", "quarter": f"{year}-Q{month // 3 + 1}", "year": str(year)}[
        unit
    ]


def _find_recent_periods(question: Question, mentions: list[Mention]) -> list[Mention]:
    """Return the mentions such as "the last 30 days", which end today."""
    found = []
    for cue in (mention for mention in mentions if "recent" in mention.cues):
        for number in (
            mention for mention in mentions if mention.kind == "number" and mention.start == cue.end
        ):
            count = Decimal(number.values[0])
            for unit in (
                mention
                for mention in mentions
                if number.start < mention.start <= number.end and 1 <= count < 1000
            ):
                for name in unit.cues & {"day", *_MONTH_COUNTS}:
                    first = _shift_period(question.today, name, 1 - int(count))
                    found.append(
                        Mention(cue.start, unit.end, "period", values=(first, question.today.isoformat()))
                    )
    return found


def _attach_years(question: Question, mentions: list[Mention]) -> Iterator[Mention]:
    """Yield "Q3 2026", "March of last year" and 2026年上半年 as single periods."""
    periods = [mention for mention in mentions if mention.kind == "period" and len(mention.values) == 1]
    for year in (mention for mention in periods if mention.values[0].isdecimal()):
        for part in (mention for mention in periods if not has_year(mention.values[0])):
            first, second = sorted((year, part), key=lambda mention: mention.start)
            if first.end <= second.start and question.words[first.end : second.start] in (
                (),
                ("of",),
                ("in",),
                ("的",),
            ):
                yield Mention(
                    first.start, second.end, "period", values=(add_year(part.values[0], year.values[0]),)
                )
