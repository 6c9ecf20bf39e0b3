"""Reads the Whoosh index, and scores BM25 on its postings as arrays."""

import math
import re
import threading
from collections import OrderedDict
from collections.abc import Iterable, Iterator, Mapping
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from desktop_app.errors import IndexCorruptionError
from desktop_app.store.keyword import segments
from desktop_app.store.keyword.segments import SegmentReader
from desktop_app.store.passage_ids import get_document_id, get_ordinal
from desktop_app.text.terms import stem_word

K1, B = 1.1, 0.6
_MAX_CACHED_POSTINGS = 4_000_000
_CACHE_ENTRY_OVERHEAD = 100  # in postings
_MIN_STEM_LENGTH = 5  # a shorter stem of a partial word ends too many unrelated terms

Floats = NDArray[np.float32]


class Postings(NamedTuple):
    """The positions in a snapshot's arrays that contain a term, and the BM25 score of each."""

    passages: NDArray[np.intp]
    passage_scores: Floats
    documents: NDArray[np.intp]
    document_scores: Floats
    idf: float


class KeywordSnapshot:
    """One commit of the index. A document's passages are consecutive, and the first is its name."""

    def __init__(self, readers: list[SegmentReader], deleted: list[list[int]]) -> None:
        self._readers = readers
        self._offsets = np.cumsum([0] + [len(reader.ids) for reader in readers]).tolist()
        self.passage_ids = np.concatenate([np.empty(0, np.int64), *(reader.ids for reader in readers)])
        self._live = np.ones(len(self.passage_ids), bool)
        for offset, numbers in zip(self._offsets, deleted, strict=False):
            self._live[offset:][numbers] = False
        self._has_deletions = any(deleted)
        is_name = get_ordinal(self.passage_ids) == 0
        # The remainder of a deleted document that spanned segments has no name passage.
        is_name[1:] |= self._live[1:] != self._live[:-1]
        is_name[:1] = True
        self.starts = np.append(np.flatnonzero(is_name), len(is_name))
        self.document_ids = get_document_id(self.passage_ids[self.starts[:-1]])
        self.live_documents = self._live[self.starts[:-1]]
        self._document_positions = is_name.cumsum(dtype=np.int32) - 1
        lengths = np.concatenate([np.empty(0, np.float32), *(reader.lengths for reader in readers)])
        self._passage_norms = _compute_length_norms(lengths, self._live & ~is_name)
        self._document_norms = _compute_length_norms(
            np.add.reduceat(lengths, self.starts[:-1]), self.live_documents
        )
        self._document_count = int(self.live_documents.sum())
        self._passage_count = max(int(self._live.sum()) - self._document_count, self._document_count)
        self._cache: OrderedDict[str, Postings] = OrderedDict()
        self._cached_posting_count = 0
        self._lock = threading.Lock()

    def get_postings(self, term: str) -> Postings:
        with self._lock:
            if term in self._cache:
                self._cache.move_to_end(term)
                return self._cache[term]
        postings = self._read_postings(term)
        with self._lock:
            if self._cache.setdefault(term, postings) is postings:
                self._cached_posting_count += len(postings.passages) + _CACHE_ENTRY_OVERHEAD
            while self._cached_posting_count > _MAX_CACHED_POSTINGS:
                self._cached_posting_count -= (
                    len(self._cache.popitem(last=False)[1].passages) + _CACHE_ENTRY_OVERHEAD
                )
        return postings

    def get_passage_frequency(self, term: str) -> int:
        """Return the number of passages that contain `term`, including deleted ones."""
        return sum(reader.get_passage_frequency(term) for reader in self._readers)

    def sort_by_frequency(self, terms: Iterable[str]) -> list[str]:
        """Sort `terms` by descending frequency, estimated from the three largest segments."""
        sample = sorted(self._readers, key=lambda reader: -len(reader.ids))[:3]
        return sorted(
            terms, key=lambda term: (-sum(reader.get_passage_frequency(term) for reader in sample), term)
        )

    def has_all_terms(self, terms: Iterable[str]) -> bool:
        """Return whether each of `terms` occurs in some passage, without reading postings."""
        return all(map(self.get_passage_frequency, terms))

    def estimate_idf(self, term: str) -> float:
        """Return the approximate IDF of `term`, without reading its postings."""
        return compute_idf(self.get_passage_frequency(term), self._passage_count)

    def find_document_position(self, document_id: int) -> int | None:
        """Return the array position of `document_id`, or None if this commit does not contain it."""
        positions = np.flatnonzero((self.document_ids == document_id) & self.live_documents)
        return int(positions[0]) if len(positions) else None

    def _read_postings(self, term: str) -> Postings:
        segment_postings = [
            (postings, offset)
            for reader, offset in zip(self._readers, self._offsets, strict=False)
            if (postings := reader.read_postings(term))
        ]
        positions = np.concatenate(
            [np.empty(0, np.intp), *(numbers + offset for (numbers, _), offset in segment_postings)]
        )
        counts = np.concatenate([np.empty(0, np.float32), *(counts for (_, counts), _ in segment_postings)])
        if self._has_deletions:
            live = self._live.take(positions)
            positions, counts = positions[live], counts[live]
        document_positions = self._document_positions.take(positions)
        is_first = np.ones(len(positions), bool)
        np.not_equal(document_positions[1:], document_positions[:-1], out=is_first[1:])
        run_starts = is_first.nonzero()[0]
        documents, totals = (
            document_positions.take(run_starts).astype(np.intp),
            np.add.reduceat(counts, run_starts),
        )
        idf = compute_idf(len(positions), self._passage_count)
        return Postings(
            positions,
            _compute_bm25(counts, self._passage_norms.take(positions), idf),
            documents,
            _compute_bm25(
                totals,
                self._document_norms.take(documents),
                compute_idf(len(documents), self._document_count),
            ),
            idf,
        )

    def compute_scores(self, weights: Mapping[str, float]) -> tuple[Floats, Floats]:
        """Return the BM25 scores of all passages and of all documents, for the term `weights`."""
        passages = np.zeros(len(self.passage_ids), np.float32)
        documents = np.zeros(len(self.document_ids), np.float32)
        for term, weight in weights.items():
            postings = self.get_postings(term)
            np.add.at(passages, postings.passages, postings.passage_scores * np.float32(weight))
            np.add.at(documents, postings.documents, postings.document_scores * np.float32(weight))
        return passages, documents

    def match_all_terms(self, terms: Iterable[str]) -> NDArray[np.bool_]:
        """Return a mask of the documents that contain all `terms`."""
        matching = self.live_documents.copy()
        for term in terms:
            has_term = np.zeros(len(matching), bool)
            has_term[self.get_postings(term).documents] = True
            matching &= has_term
        return matching

    def find_words_with_prefix(self, prefix: str) -> set[str]:
        """Return the unstemmed words that start with `prefix`, including those of deleted documents."""
        block = re.compile(rf"(?:\n{re.escape(prefix)}[^\n]*)+")
        starts = ((reader.words, reader.words.find("\n" + prefix)) for reader in self._readers)
        return {
            word
            for words, positions in starts
            if positions >= 0 and (run := block.match(words, positions))
            for word in run[0].split()
        }

    def find_passages_containing(
        self, substring: str, term_limit: int | None, *, words_only: bool = False
    ) -> NDArray[np.int64]:
        """Return the ids of the live passages that have `substring` in a word or term.

        About `term_limit` posting lists are read, and the passages of shorter terms come first. With
        `words_only`, identifiers and hyphenated words are skipped, and no term dictionary is loaded.
        """
        found: list[tuple[str, int]] = []
        segment_limit = term_limit and max(2 * term_limit // (len(self._readers) or 1), 1)
        # A part of a hyphenated word is stored only as a stem, which may lack the end of `substring`.
        stem = stem_word(substring)
        needles = [substring, f"{stem}\n"] if _MIN_STEM_LENGTH <= len(stem) < len(substring) else [substring]
        for number, reader in enumerate(self._readers):
            words = _iter_lines_containing(reader.words, substring) if substring.isalpha() else ()
            terms = set(map(stem_word, islice(words, segment_limit)))
            for needle in () if words_only else needles:
                terms.update(islice(_iter_lines_containing(reader.non_han_terms, needle), segment_limit))
            found += ((term, number) for term in terms)
        # The passages of a stem that lacks `substring` may have only other forms of the word.
        found.sort(key=lambda item: (substring not in item[0], len(item[0]), item))
        positions = np.concatenate(
            [
                np.empty(0, np.intp),
                *(
                    postings[0] + self._offsets[number]
                    for term, number in found[:term_limit]
                    if (postings := self._readers[number].read_postings(term))
                ),
            ]
        )
        return self.passage_ids[positions[self._live[positions]]]

    def has_word(self, word: str) -> bool:
        return any(f"\n{word}\n" in reader.words for reader in self._readers)


def _iter_lines_containing(lines: str, substring: str) -> Iterator[str]:
    """Yield each line that contains `substring`. `lines` starts and ends with a newline."""
    end = 0
    while (offset := lines.find(substring, end)) >= 0:
        end = lines.index("\n", offset)
        yield lines[lines.rindex("\n", 0, offset) + 1 : end]


def _compute_length_norms(lengths: Floats, included: NDArray[np.bool_]) -> Floats:
    average = float(lengths.mean(where=included, dtype=np.float64)) if included.any() else 1.0
    return np.float32(K1 * (1 - B)) + lengths * np.float32(K1 * B / average)


def compute_idf(matching: int, total: int) -> float:
    return math.log(1 + (max(total - matching, 0) + 0.5) / (matching + 0.5))


def _compute_bm25(counts: Floats, norms: Floats, idf: float) -> Floats:
    return counts * np.float32(idf * (K1 + 1)) / (counts + norms)


class KeywordIndex:
    """Provides snapshots of the writer's latest commit."""

    def __init__(self, directory: Path) -> None:
        self._directory = directory
        self._lock = threading.Lock()
        self._readers: dict[str, SegmentReader] = {}
        self._generation = -1
        self._snapshot = KeywordSnapshot([], [])

    def get_snapshot(self) -> KeywordSnapshot:
        """Return the latest commit. Raise `IndexCorruptionError` if it cannot be decoded."""
        with self._lock:
            while (generation := segments.get_latest_generation(self._directory)) != self._generation:
                try:
                    self._open_segments(segments.read_commit(self._directory))
                    self._generation = generation
                except IndexCorruptionError:
                    # A newer commit may have removed the files of the one being opened.
                    if segments.get_latest_generation(self._directory) == generation:
                        raise
            return self._snapshot

    def _open_segments(self, committed_segments: list[segments.Segment]) -> None:
        self._readers = {
            segment.segid: self._readers.get(segment.segid) or SegmentReader(self._directory, segment)
            for segment in committed_segments
        }
        self._snapshot = KeywordSnapshot(
            list(self._readers.values()),
            [segments.list_deleted_positions(segment) for segment in committed_segments],
        )
