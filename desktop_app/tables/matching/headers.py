"""Match the tokens of a question to a table's headers and names."""

import re
from collections.abc import Iterator

from desktop_app.tables.columns import PERSON_ROLES
from desktop_app.tables.lexicon import Phrase, find_phrases, load_phrase_index, split_phrase
from desktop_app.tables.matching.context import (
    FUNCTION_WORD_COST,
    SYNONYM_COST,
    PhraseIndex,
    TokenMatcher,
    get_tokens,
)
from desktop_app.tables.periods import remove_year
from desktop_app.tables.question import UNCERTAIN_COST, Mention, analyze_question
from desktop_app.text.scripts import has_han

_SUBJECT_COST = 0.12
_SPECIFIC_AMOUNTS = frozenset(["cost", "revenue", "price", "salary"])


class HeaderMatcher(TokenMatcher):
    def _match_headers(self, index: PhraseIndex, stems: Phrase) -> Iterator[Mention]:
        for (start, end), headers in index.find_runs(stems).items():
            for column in (column for column in self._data.columns if column.header in headers):
                core = split_phrase(re.sub(r"[(（\[].*", "", column.header))
                phrase = index.phrases[column.header]
                if stems[start:end] in (core, phrase):
                    is_stop_word = set(range(start, end)) <= self._stop_tokens
                    cost = FUNCTION_WORD_COST * is_stop_word + self._get_inflection_cost(end, column.header)
                    yield Mention(start, end, "column", cost, column=column.index)
                elif self._is_informative(start, end) or stems[start:end] == split_phrase(column.header_unit):
                    cost = 0.1 + 0.15 * (1 - min(1, (end - start) / max(1, len(core))))
                    # A word that headers share, as "Product code" and "Product name" do, names the rows.
                    if len(headers) > 1 and "name" not in column.concepts:
                        cost += 0.12 if column is self._data.subject_column else 0.15
                    is_in_note = stems[start] not in core and (
                        column.kind == "text" or stems[start:end] != split_phrase(column.header_unit)
                    )
                    if is_in_note or (
                        len(headers) > 2
                        and column is not self._data.subject_column
                        and stems[start:end] != core[start - end :]
                    ):
                        cost = UNCERTAIN_COST
                    yield Mention(start, end, "column", cost, column=column.index, is_partial=True)
        for column in self._data.columns:
            header = column.header.lower()
            abbreviation = re.fullmatch(r"([a-z]{3,6})\.|([a-z]{3})", header)
            verb = split_phrase(re.sub(r"(?<=[a-z]{3})[eo]rs?$", "", header))
            for position, word in enumerate(self._question.words):
                if (
                    (
                        abbreviation
                        and word.startswith(abbreviation[1] or abbreviation[2])
                        and len(word) > len(header) + 2
                    )  # "Mag."
                    or (len(word) > 1 and word.removesuffix("s") in column.cell_units)  # "kg" in the cells
                    or verb == (stems[position],)  # "supplies" for "Supplier"
                    or (
                        has_han(word)
                        and (word == header[:1] or word == header[1:])
                        and position not in self._function_tokens
                        and (word,) not in load_phrase_index("concepts")
                    )  # 班 for 班级
                ):
                    yield Mention(position, position + 1, "column", 0.3, column=column.index, is_partial=True)

    def _match_names(self, index: PhraseIndex, stems: Phrase) -> Iterator[Mention]:
        period_tokens = get_tokens(mention for mention in self._question.mentions if mention.kind == "period")
        for start, end in index.find_runs(stems):
            is_aligned = {start, end} <= self._question.boundaries or end - start > 2
            if is_aligned and self._is_informative(start, end) and not period_tokens & set(range(start, end)):
                yield Mention(start, end, "subject", _SUBJECT_COST)
        name_mentions = [
            mention
            for name in self._names
            for mention in analyze_question(name, self._question.today).mentions
        ]
        periods = {value for mention in name_mentions if mention.kind == "period" for value in mention.values}
        dates = [column for column in self._data.columns if column.kind == "date"]
        for mention in (
            mention
            for mention in self._question.mentions
            if mention.kind == "period" and len(mention.values) == 1
        ):
            period = mention.values[0]
            if period in periods or (period[:4] in periods and remove_year(period) in periods):
                if not dates or (period.isdecimal() and not any(column.has_years for column in dates)):
                    yield Mention(mention.start, mention.end, "subject", _SUBJECT_COST)
                elif period.isdecimal():
                    yield Mention(mention.start, mention.end, "subject", 0.35)

    def _match_concepts(self, stems: Phrase) -> Iterator[Mention]:
        def find_name_keys(section: str) -> set[str]:
            index = load_phrase_index(section)
            return {
                key
                for name in self._names
                for *_, keys in find_phrases(split_phrase(name), index)
                for key in keys
            }

        subjects, topics = find_name_keys("concepts"), find_name_keys("topics")
        table_concepts = {concept for column in self._data.columns for concept in column.concepts}
        if "person" in table_concepts and table_concepts & {"salary", "department", "role", "start_date"}:
            subjects |= {"employee"}
        if subjects & PERSON_ROLES:
            subjects |= {"person"}
        has_amount = any(column.is_measure and "amount" in column.concepts for column in self._data.columns)
        for start, end, concepts in find_phrases(stems, load_phrase_index("concepts")):
            base = SYNONYM_COST + self._get_exact_cost(start, end) * (not has_han(stems[start]))
            for column in self._data.columns:
                is_amount = column.is_measure and (
                    "amount" in column.concepts
                    or (column.is_money and not column.concepts and not has_amount)
                )
                cost = None
                if concepts & column.concepts:
                    cost = base
                elif is_amount and (specific := concepts & _SPECIFIC_AMOUNTS):
                    if specific & topics:
                        cost = base
                    elif specific != {"salary"}:
                        cost = base + (0.2 if topics or not column.concepts else 0.08)
                elif "amount" in concepts and column.is_money:
                    cost = base + (0.08 if column.concepts & {"cost", "revenue"} else 0.2)
                elif ("identifier" in concepts and column.is_identifier) or (
                    concepts & {"date", "year"} == {"date"} and column.kind == "date"
                ):
                    cost = base + 0.05
                elif "name" in concepts and column is self._data.subject_column:
                    cost = base + 0.08
                if cost is not None:
                    cues = frozenset(["generic"] if concepts & {"amount", "name", "identifier"} else [])
                    yield Mention(start, end, "column", cost, cues, column.index, is_partial=True)
            if concepts & (subjects | topics) - {"amount", "identifier", "name", "date", "year"}:
                # "Sales" names the amounts, but "sale" names a row.
                is_topic = concepts & _SPECIFIC_AMOUNTS and (
                    concepts <= _SPECIFIC_AMOUNTS or self._question.words[end - 1].endswith("s")
                )
                yield Mention(
                    start, end, "subject", base + _SUBJECT_COST, frozenset(["topic"] if is_topic else [])
                )
