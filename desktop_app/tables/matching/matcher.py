"""Find every mention of a table in a question, by spelling and by lexicon."""

import re
from collections.abc import Iterator
from dataclasses import replace

from desktop_app.tables.lexicon import Phrase, find_phrases, load_phrase_index
from desktop_app.tables.matching.cells import CellMatcher
from desktop_app.tables.matching.context import MAX_TYPED_LABEL_ROW_COUNT, PhraseIndex, get_tokens
from desktop_app.tables.matching.headers import HeaderMatcher
from desktop_app.tables.question import Mention

_DEMONYM = re.compile(r"([a-z]{4,}?)(?:ian|an|ese|ish)s?")
_MIN_TYPO_LENGTH = 5
_MIN_TYPO_SIMILARITY = 82


class Matcher(HeaderMatcher, CellMatcher):
    def find_mentions(self) -> list[Mention]:
        columns = self._data.columns
        is_small = len(self._data.row_ids) <= MAX_TYPED_LABEL_ROW_COUNT and not self._data.is_unpivoted
        labels = {
            column: self._index_labels(column) for column in columns if column.kind == "text" or is_small
        }
        headers, names = PhraseIndex(column.header for column in columns), PhraseIndex(self._names)
        stems = self._correct_typos([headers, names, *labels.values()])
        mentions = [*self._match_headers(headers, stems)]
        spelled = {(mention.start, mention.end): mention.column for mention in mentions}
        for mention in self._match_concepts(stems):  # a header that has the word itself beats a synonym
            is_shadowed = spelled.get((mention.start, mention.end), mention.column) != mention.column
            mentions.append(replace(mention, cost=mention.cost + 0.15 * is_shadowed))
        mentions += self._match_names(names, stems)
        for column, index in labels.items():
            mentions += self._match_labels(column, index, stems)
            mentions += self._match_label_synonyms(column, index, stems)
        return [*self._penalize_by_context(mentions), *self._match_flags(mentions, labels)]

    def _penalize_by_context(self, mentions: list[Mention]) -> Iterator[Mention]:
        asked_starts = {
            mention.end for mention in self._question.mentions if mention.cues & {"which", "group"}
        }
        asked_starts &= {
            mention.start
            for mention in mentions
            if mention.kind == "column" and self._data.columns[mention.column].kind == "text"
        }
        count_starts = {
            mention.start
            for mention in self._question.mentions
            if "count" in mention.cues and mention.end - mention.start > 1
        }
        for mention in mentions:
            # "Which store" asks for the column even in "Store purchases", and "number of" rarely names one.
            is_shadowed = (
                mention.start in asked_starts
                if mention.kind == "subject"
                else mention.start in count_starts and "generic" in mention.cues
            )
            yield replace(mention, cost=mention.cost + 0.3) if is_shadowed else mention

    def _correct_typos(self, indexes: list[PhraseIndex]) -> Phrase:
        from rapidfuzz import fuzz, process

        question = self._question
        known = get_tokens(question.mentions)
        for section in ("concepts", "values"):
            known |= {
                i for a, b, _ in find_phrases(question.stems, load_phrase_index(section)) for i in range(a, b)
            }
        vocabulary = {term for index in indexes for term in index.postings}
        stems = list(question.stems)
        for position, term in enumerate(stems):
            if (
                position not in known
                and term not in vocabulary
                and len(term) >= _MIN_TYPO_LENGTH
                and term.isalpha()
            ):
                # The same first letter keeps "unpaid" from "paid".
                choices = sorted(
                    word for word in vocabulary if word[0] == term[0] and abs(len(word) - len(term)) <= 1
                )
                if match := process.extractOne(
                    term, choices, scorer=fuzz.ratio, score_cutoff=_MIN_TYPO_SIMILARITY
                ):
                    stems[position] = match[0]
                elif root := _DEMONYM.fullmatch(question.words[position]):
                    countries = sorted(
                        w for w in vocabulary if w.startswith(root[1]) and len(w) <= len(root[1]) + 2
                    )
                    stems[position] = countries[0] if len(countries) == 1 else term
        return tuple(stems)
