"""Synchronizes the Whoosh index with the index database."""

import logging
import random
import re
import shutil
from collections.abc import Collection, Iterable, Iterator
from itertools import islice
from pathlib import Path

import numpy as np

from desktop_app.errors import IndexCorruptionError
from desktop_app.store.index import IndexStore
from desktop_app.store.keyword import segments
from desktop_app.store.keyword.segments import Segment
from desktop_app.store.passage_ids import get_document_id, make_passage_id
from desktop_app.text.passages import Passage
from desktop_app.text.postings_builder import MAX_TEXTS, build_postings
from desktop_app.text.scripts import HAN
from desktop_app.text.terms import LETTER, LINE_END_HYPHEN, extract_grouped_number_terms

# Building postings takes about 100 bytes of memory per character.
_SEGMENT_CHARACTERS = 6_000_000
_MERGE_FACTOR = 8
_SPLIT_WORD = re.compile(rf"[{LETTER}]{{1,30}}{LINE_END_HYPHEN}[{LETTER}]{{1,30}}|[{HAN}]\s*[{HAN}]")


class KeywordWriter:
    """A document is immutable under its id, so the two stores agree when they hold the same ids."""

    def __init__(self, directory: Path, index: IndexStore, *, verify: bool = True) -> None:
        self._directory, self._index = directory, index
        self.rebuilt = False
        try:
            self._load_commit(verify)
        except IndexCorruptionError:
            logging.getLogger(__name__).debug("Creating the keyword index in %s", directory, exc_info=True)
            self.rebuilt = directory.is_dir() and any(directory.iterdir())
            shutil.rmtree(directory, ignore_errors=True)
            directory.mkdir(exist_ok=True)
            self._segments: list[Segment] = []
            self._document_ids: dict[str, np.ndarray] = {}
            # Random, so that it differs from a generation that a reader cached for the old index.
            self._generation = random.randrange(1 << 30)
        indexed, stored = self._get_live_documents(self._segments), set(index.list_document_ids())
        if indexed != stored or not self._segments:
            self.update_documents(sorted(stored - indexed), indexed - stored)

    def _load_commit(self, verify: bool) -> None:
        self._generation = segments.get_latest_generation(self._directory)
        self._segments = segments.read_commit(self._directory)
        if not all(
            segments.is_intact(self._directory, segment, thorough=verify) for segment in self._segments
        ):
            raise IndexCorruptionError
        self._document_ids = {
            segment.segid: get_document_id(segments.read_passage_ids(self._directory, segment))
            for segment in self._segments
        }

    @property
    def passage_count(self) -> int:
        """The number of live passages, including each document's name."""
        return sum(segment.doc_count() for segment in self._segments)

    def _get_live_documents(self, selected_segments: Iterable[Segment]) -> set[int]:
        retained = (
            np.delete(self._document_ids[segment.segid], segments.list_deleted_positions(segment))
            for segment in selected_segments
        )
        return {document for documents in retained for document in np.unique(documents).tolist()}

    def update_documents(self, added: Iterable[int], removed: Collection[int]) -> None:
        """Remove and add documents, in one commit."""
        removed_ids = np.array(sorted(removed), np.int64)
        for segment in self._segments:
            # Ids ascend within a segment.
            documents = self._document_ids[segment.segid]
            first, last = documents.searchsorted(removed_ids), documents.searchsorted(removed_ids, "right")
            for start, end in zip(first[first < last].tolist(), last[first < last].tolist(), strict=True):
                for position in range(start, end):
                    segment.delete_document(position)
        retained = [segment for segment in self._segments if segment.doc_count()]
        texts = self._iterate_texts(sorted(added))
        while batch := list(_take_segment_batch(texts)):
            ids = np.array([passage for passage, _ in batch], np.int64)
            postings = build_postings([text for _, text in batch], extract_grouped_number_terms)
            retained.append(segments.write_segment(self._directory, ids, postings))
            self._document_ids[retained[-1].segid] = get_document_id(ids)
        self._generation += 1
        segments.write_commit(self._directory, retained, self._generation)
        self._segments = retained
        self._document_ids = {segment.segid: self._document_ids[segment.segid] for segment in retained}

    def _iterate_texts(self, documents: list[int]) -> Iterator[tuple[int, str]]:
        for document in documents:
            # The name is indexed as passage 0, so that a file without text is searchable.
            yield make_passage_id(document, 0), self._index.get_document_name(document)
            passages = self._index.get_passages(document)
            for passage, next_passage in zip(passages, [*passages[1:], None], strict=False):
                yield passage.id, _build_searchable_text(passage, next_passage)

    def merge_segments(self, *, max_passages: int = MAX_TEXTS, max_deleted_ratio: float = 0.2) -> bool:
        """Rewrite one full size tier, or one segment with over `max_deleted_ratio` deleted passages.

        Only segments of up to `max_passages` are considered. Return False if no merge is due.
        """
        tiers: dict[int, list[Segment]] = {}
        for segment in self._segments:
            if segment.doc_count() < min(max_passages, MAX_TEXTS // _MERGE_FACTOR):
                tiers.setdefault(max(segment.doc_count(), 64).bit_length() // 3, []).append(segment)
        full_tiers = [tier for _, tier in sorted(tiers.items()) if len(tier) >= _MERGE_FACTOR]
        sparse_segments = [
            [segment]
            for segment in self._segments
            if segment.deleted_count()
            > max_deleted_ratio * segment.doc_count_all()
            <= max_deleted_ratio * max_passages
        ]
        if not full_tiers and not sparse_segments:
            return False
        documents = self._get_live_documents((full_tiers + sparse_segments)[0])
        self.update_documents(documents, documents)
        return True


def _take_segment_batch(texts: Iterator[tuple[int, str]]) -> Iterator[tuple[int, str]]:
    """Yield items of `texts` up to the passage and character limits of one segment."""
    size = 0
    for item in islice(texts, MAX_TEXTS):
        yield item
        size += len(item[1])
        if size > _SEGMENT_CHARACTERS:
            return


def _build_searchable_text(passage: Passage, next_passage: Passage | None) -> str:
    """Return the heading, headers and text of `passage`, and any term that its end splits."""
    parts = [passage.heading, *passage.headers, passage.text]
    end = passage.text[-80:].rstrip()
    if next_passage and (end[-1:] == "-" or end[-1:].isalpha()):
        tail = passage.text[-80:]
        start = len(end) - 1 if end[-1] != "-" else len(end[:-1].rstrip("abcdefghijklmnopqrstuvwxyz")) - 1
        if boundary_match := _SPLIT_WORD.search(tail + next_passage.text[:80], max(start, 0), len(tail) + 40):
            parts.append(
                boundary_match[0] if boundary_match.start() < len(tail) < boundary_match.end() else ""
            )
    return " | ".join(parts)
