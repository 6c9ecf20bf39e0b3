"""Filters documents by the access policy, an id selection, and required and excluded phrases."""

from collections.abc import Iterator, Sequence
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from desktop_app.search.retrieval.selection import DocumentIdSet, is_selected_document
from desktop_app.store.access_policy import AccessPolicy
from desktop_app.store.index import IndexStore
from desktop_app.store.keyword.reader import KeywordSnapshot
from desktop_app.store.passage_ids import get_ordinal
from desktop_app.text.matching import Phrase
from desktop_app.text.passages import Passage

_UNLOCATED_MATCH = Passage(0, "")  # sentinel for a match in the name, or one known from the index alone
_MIN_PASSAGE_LENGTH = 60  # characters assumed when estimating how many passages a phrase spans


class DocumentFilter:
    """Preselects documents by index terms, then verifies phrases in the text: no positions are indexed."""

    def __init__(
        self,
        index: IndexStore,
        snapshot: KeywordSnapshot,
        selection: DocumentIdSet,
        required: Sequence[Sequence[Phrase]] = (),
        excluded: Sequence[Phrase] = (),
        policy: AccessPolicy | None = None,
    ) -> None:
        """Omit `policy` only if another filter, which has it, has accepted every document of `selection`."""
        self._index, self._snapshot, self._policy = index, snapshot, policy
        self.selection, self.required, self._excluded = selection, required, excluded
        if policy:
            self._excluded = [*policy.phrases, *excluded]
        self._accepted_by_id: dict[int, bool] = {}
        self._masks_by_phrase: dict[Phrase, NDArray[np.bool_]] = {}
        self.phrase_passages: dict[int, Passage] = {}
        """The passage that contains a required phrase, by accepted document id."""

    @cached_property
    def candidate_mask(self) -> NDArray[np.bool_]:
        """A mask of the snapshot's documents that pass the checks that need only the index."""
        mask = self._snapshot.live_documents.copy()
        if self.selection is not None:
            mask &= np.isin(self._snapshot.document_ids, self.selection)
        for group in self.required:
            mask &= np.logical_or.reduce([self._get_phrase_mask(phrase) for phrase in group])
        for phrase in self._excluded:
            if phrase.is_single_stem:
                mask &= ~self._get_phrase_mask(phrase)
        return mask

    def get_candidate_ids(self) -> DocumentIdSet:
        """Return `selection` without the documents that lack the terms of a required phrase."""
        if not self.required or not len(self.candidate_mask):
            return self.selection
        return np.sort(self._snapshot.document_ids[self.candidate_mask])

    def _get_phrase_mask(self, phrase: Phrase) -> NDArray[np.bool_]:
        if phrase not in self._masks_by_phrase:
            self._masks_by_phrase[phrase] = self._snapshot.match_all_terms(phrase.terms)
        return self._masks_by_phrase[phrase]

    def is_accepted(self, document_id: int, position: int | None = None) -> bool:
        """Return whether the document passes. `position` is its index in the snapshot, if known."""
        if document_id not in self._accepted_by_id:
            self._accepted_by_id[document_id] = (
                is_selected_document(self.selection, document_id)
                and self._has_valid_phrases(document_id, position)
                and not (
                    self._policy
                    and self._policy.is_document_withheld(self._index, document_id, check_phrases=False)
                )
            )
        return self._accepted_by_id[document_id]

    def _has_valid_phrases(self, document_id: int, position: int | None) -> bool:
        if not self.required and not self._excluded:
            return True
        position = self._snapshot.find_document_position(document_id) if position is None else position
        if position is not None and not self.candidate_mask[position]:
            return False
        if any(self._find_phrase(phrase, document_id, position) for phrase in self._excluded):
            return False
        for group in self.required:
            passage = next(
                filter(None, (self._find_phrase(phrase, document_id, position) for phrase in group)), None
            )
            if not passage:
                return False
            if passage is not _UNLOCATED_MATCH:
                self.phrase_passages.setdefault(document_id, passage)
        return True

    def _find_phrase(self, phrase: Phrase, document_id: int, position: int | None) -> Passage | None:
        """Return the passage that contains `phrase`, `_UNLOCATED_MATCH`, or None if there is no match."""
        if position is not None and not self._get_phrase_mask(phrase)[position]:
            return None
        if phrase.is_single_stem and position is not None:
            return _UNLOCATED_MATCH
        heading_match = None
        for passages in self._iter_passage_runs(phrase, document_id, position):
            if spans := phrase.find_spans("".join(passage.text for passage in passages)):
                start, end = (passages[0].start + offset for offset in spans[0])
                overlapping = [
                    passage
                    for passage in passages
                    if passage.start < end and passage.start + len(passage.text) > start
                ]
                return overlapping[0]._replace(text="".join(passage.text for passage in overlapping))
            # The heading may hold a title that is not in the text, such as a mail's subject.
            heading_match = heading_match or next(
                (passage for passage in passages[:1] if phrase.find_spans(passage.heading)), None
            )
        return heading_match or (
            _UNLOCATED_MATCH if phrase.find_spans(self._index.get_document_name(document_id)) else None
        )

    def _iter_passage_runs(
        self, phrase: Phrase, document_id: int, position: int | None
    ) -> Iterator[list[Passage]]:
        """Yield runs of consecutive passages that cover every possible occurrence of `phrase`."""
        if position is None or not phrase.terms:
            yield self._index.get_passages(document_id)
            return
        shortest_postings = min(
            (self._snapshot.get_postings(term).passages for term in phrase.terms), key=len
        )
        first, last = shortest_postings.searchsorted(self._snapshot.starts[position : position + 2])
        margin = 1 + len(phrase.text) // _MIN_PASSAGE_LENGTH
        covered_ordinal = -1
        for ordinal in get_ordinal(self._snapshot.passage_ids[shortest_postings[first:last]]).tolist():
            if ordinal > covered_ordinal:
                covered_ordinal = ordinal + 2
                yield self._index.get_passages(
                    document_id, ordinal - 1 - margin, covered_ordinal - 1 + margin
                )
