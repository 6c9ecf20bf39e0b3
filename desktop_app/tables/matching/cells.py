"""Match the tokens of a question to a table's cells."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from weakref import WeakKeyDictionary

import pyarrow.compute as pc

from desktop_app.tables.columns import Column
from desktop_app.tables.lexicon import Phrase, find_phrases, load_phrase_index, split_phrase
from desktop_app.tables.matching.context import (
    MAX_TYPED_LABEL_ROW_COUNT,
    SYNONYM_COST,
    PhraseIndex,
    TokenMatcher,
)
from desktop_app.tables.question import UNCERTAIN_COST, Mention
from desktop_app.text.scripts import has_han

_MAX_INDEXED_LABEL_COUNT = 3000
_HEAD_NOUN_COST = 0.72  # "which building" is rarely about the one cell that has the word
_ASPECT_PREFIXES = {"已": False, "未": True, "待": True}  # whether the prefix negates
_label_indexes: WeakKeyDictionary[Column, PhraseIndex] = WeakKeyDictionary()


class CellMatcher(TokenMatcher):
    def _index_labels(self, column: Column) -> PhraseIndex:
        if len(column.labels) <= _MAX_INDEXED_LABEL_COUNT:
            if column not in _label_indexes:
                _label_indexes[column] = PhraseIndex(column.labels.filter(~column.is_blank).to_pylist())
            return _label_indexes[column]
        question = self._question
        ranges = {
            question.get_word_range(i, i + 1)
            for i in range(len(question.words))
            if i not in self._function_tokens
        }
        words = [question.get_text(*item) for item in ranges]
        pattern = "|".join(
            rf"\Q{word}\E" if has_han(word) else rf"\b\Q{word.removesuffix('s')}\Es?\b" for word in words
        )
        found = column.labels.filter(
            pc.match_substring_regex(column.labels, pattern or "^$", ignore_case=True)
        )
        if len(found) <= _MAX_INDEXED_LABEL_COUNT:
            return PhraseIndex(found.to_pylist())
        # A word that so many labels share cannot be listed, so only a label written out in full can match.
        spans = [(a, b) for a in range(len(question.words)) for b in range(a + 1, len(question.words) + 1)]
        expected = pc.cast([question.get_text(*span) for span in spans], found.type)
        return PhraseIndex(found.filter(pc.is_in(pc.utf8_lower(found), expected)).to_pylist())

    def _match_labels(self, column: Column, index: PhraseIndex, stems: Phrase) -> Iterator[Mention]:
        for (start, end), labels in index.find_runs(stems).items():
            run = stems[start:end]
            typo_cost = 0.15 * (run != self._question.stems[start:end])
            exact = [label for label in labels if len(index.phrases[label]) == end - start]
            is_quantity = set(range(start, end)) <= self._quantity_tokens
            if column.kind != "text" and (not exact or (is_quantity and end - start == 1)):
                continue
            if exact:
                if "sum" in load_phrase_index("cues").get(run, ()):
                    continue  # the label of a total row
                if not has_han(run[0]) and not {start, end} <= self._question.boundaries:
                    continue
                # Stemming and tokenizing merge "A" with "A+", so prefer the label that is spelled out.
                offset = self._question.spans[start][0]
                spelled = [label for label in exact if self._question.text.startswith(label.lower(), offset)]
                if spelled and any(not label[-1].isalnum() for label in exact):
                    exact = [label for label in spelled if len(label) == max(map(len, spelled))]
                listed = [
                    label
                    for label in labels
                    if run in map(split_phrase, re.split(r"[,;/、，；(（]", label)[label in exact :])
                ]
                cost = (
                    self._get_exact_cost(start, end)
                    + typo_cost
                    + 0.25 * is_quantity
                    + self._get_inflection_cost(end, exact[0])
                )
                yield Mention(
                    start,
                    end,
                    "value",
                    cost,
                    column=column.index,
                    values=tuple(dict.fromkeys(exact + listed)),
                )
            elif self._is_informative(start, end):
                coverage = (end - start) / min(len(index.phrases[label]) for label in labels)
                cost = 0.15 + 0.25 * (1 - coverage) + typo_cost
                word = self._question.words[end - 1]
                is_plural = word.endswith("s") and not any(word in label.lower() for label in labels)
                is_head = (
                    column.is_unique
                    and end - start == 1
                    and word not in self._question.proper_words
                    and start in self._get_head_positions()
                )
                cost = _HEAD_NOUN_COST if is_head else cost
                if len(labels) > 2 and len(labels) >= 0.7 * len(
                    index.phrases
                ):  # a word that most cells share
                    yield Mention(start, end, "column", 0.3, column=column.index, is_partial=True)
                    cost += 0.3
                elif end - start == 1 and (
                    coverage < 0.12
                    or (
                        is_plural
                        and column.is_unique
                        and not any("quantity" in column.concepts for column in self._data.columns)
                    )
                    or (is_head and len(labels) > 3)
                    or "note" in column.concepts
                ):
                    cost = UNCERTAIN_COST  # one word of a sentence, or a noun for the rows
                # "Started" is the opposite of the cell "Not started".
                is_negated = all(
                    index.phrases[label]
                    in (("not", *run), ("no", *run), ("non", *run), ("未", *run), ("待", *run))
                    for label in labels
                )
                yield Mention(
                    start,
                    end,
                    "value",
                    cost,
                    column=column.index,
                    values=tuple(labels),
                    is_partial=True,
                    is_negated=is_negated,
                )

    def _match_label_synonyms(self, column: Column, index: PhraseIndex, stems: Phrase) -> Iterator[Mention]:
        if (
            column.kind == "number"
            and "rank" in column.concepts
            and any(column.kind == "date" for column in self._data.columns)
        ):
            firsts = tuple(label for label, phrase in index.phrases.items() if phrase[:1] == ("1",))
            for start, end, keys in find_phrases(stems, load_phrase_index("values")):
                if "win" in keys and firsts:
                    yield Mention(start, end, "value", SYNONYM_COST, column=column.index, values=firsts)
        if column.kind != "text" or len(index.phrases) > MAX_TYPED_LABEL_ROW_COUNT:
            return
        is_status = "status" in column.concepts
        for section in ("values", "concepts"):
            entries = load_phrase_index(section)
            for start, end, keys in find_phrases(stems, entries):
                if set(range(start, end)) <= self._function_tokens or (
                    section == "concepts" and not keys & {"revenue", "salary", "profit", "tax"}
                ):
                    continue
                labels = [
                    label
                    for label, phrase in index.phrases.items()
                    if keys
                    & entries.get(phrase[:1] if is_status and phrase not in entries else phrase, frozenset())
                ]
                if labels and (section == "values" or column.is_unique):
                    yield Mention(
                        start, end, "value", SYNONYM_COST, column=column.index, values=tuple(labels)
                    )
        for label, phrase in index.phrases.items():  # 发货 stands for 已发货, and 没发货 for its negation
            if len(phrase) > 1 and phrase[0] in _ASPECT_PREFIXES:
                for start, end, _ in find_phrases(stems, {phrase[1:]: frozenset([label])}):
                    is_negated = _ASPECT_PREFIXES[phrase[0]]
                    yield Mention(
                        start,
                        end,
                        "value",
                        SYNONYM_COST + 0.12 * is_negated,
                        column=column.index,
                        values=(label,),
                        is_negated=is_negated,
                    )

    def _match_flags(self, mentions: list[Mention], labels: dict[Column, PhraseIndex]) -> Iterator[Mention]:
        """Match "paid" and "unpaid" to a column Paid of Yes and No, and "unassigned" to blank cells."""
        entries, question = load_phrase_index("values"), self._question
        for column, index in labels.items():
            header = split_phrase(column.header.removeprefix("是否"))
            keys = {
                label: entries.get(phrase, frozenset()) for label, phrase in islice(index.phrases.items(), 5)
            }
            is_flag = bool(keys) and all(key & {"yes", "no"} for key in keys.values())
            negatives = [
                i
                for i, word in enumerate(question.words)
                if word[:2] in ("un", "in") and split_phrase(word[2:]) == header[:1]
            ]
            if not is_flag:
                for start in negatives:
                    yield Mention(start, start + 1, "value", SYNONYM_COST, frozenset(["blank"]), column.index)
                continue
            flag = Mention(
                0, 0, "value", column=column.index, values=tuple(k for k in keys if "yes" in keys[k])
            )
            yield from (replace(flag, start=start, end=start + 1, is_negated=True) for start in negatives)
            for mention in mentions:
                if (
                    mention.kind == "column"
                    and mention.column == column.index
                    and question.stems[mention.start : mention.end] == header
                ):
                    yield replace(
                        flag, start=mention.start, end=mention.end, cost=max(0, mention.cost - 0.15)
                    )
            for start, end, found in find_phrases(question.stems, entries):
                for key in entries.get(header, ()):
                    if found & {key, f"un{key}"}:
                        yield replace(
                            flag, start=start, end=end, cost=SYNONYM_COST, is_negated=key not in found
                        )
