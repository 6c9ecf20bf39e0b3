"""Compares the numpy segment code with Whoosh's own reader, writer and scorer."""

import random
from collections import Counter

import numpy as np
import pytest
from whoosh import index, query, scoring

from desktop_app.store.keyword import reader, segments
from desktop_app.store.passage_ids import make_passage_id
from desktop_app.text.postings_builder import build_postings
from desktop_app.text.terms import extract_terms


@pytest.fixture(scope="module")
def texts():
    rng = random.Random(1)
    words = [
        *"合同押金租期房东甲乙方",
        *(f"word{n} " for n in range(300)),
        "lease ",
        "leases ",
        "DEC-0054 ",
        "，",
    ]
    return ["".join(rng.choices(words, k=rng.randint(1, 60))) + " end" for _ in range(700)]


@pytest.fixture(scope="module")
def index_directory(texts, tmp_path_factory):
    directory = tmp_path_factory.mktemp("segments")
    ids = make_passage_id(1, 0) + np.arange(len(texts))
    written = [
        segments.write_segment(directory, ids[part], build_postings(texts[part]))
        for part in (slice(400), slice(400, None))
    ]
    segments.write_commit(directory, written, 1)
    return directory


@pytest.fixture(scope="module")
def reference_index(texts, tmp_path_factory):
    whoosh_index = index.create_in(tmp_path_factory.mktemp("reference"), segments.SCHEMA)
    with whoosh_index.writer() as writer:
        for text in texts:
            writer.add_document(text=" ".join(extract_terms(text)))
    return whoosh_index


def read_all_postings(reader):
    term_postings = {}
    for term in reader.field_terms("text"):
        matcher, term_postings[term] = reader.postings("text", term), []
        while matcher.is_active():
            term_postings[term].append((matcher.id(), matcher.weight()))
            matcher.next()
    return term_postings


def test_segments_match_whoosh_writer_output(index_directory, reference_index):
    with index.open_dir(index_directory).reader() as reader, reference_index.reader() as reference:
        assert read_all_postings(reader) == read_all_postings(reference)
        assert reader.frequency("text", "leas") == reference.frequency("text", "leas")
        assert list(reader.expand_prefix("text", "word29")) == list(reference.expand_prefix("text", "word29"))
        assert reader.column_reader("passage")[401] == make_passage_id(1, 0) + 401


def test_snapshot_postings_match_term_occurrences(index_directory, texts):
    snapshot = reader.KeywordIndex(index_directory).get_snapshot()
    counts = [Counter(extract_terms(text)) for text in texts]
    for term in ("押金", "押", "leas", "dec0054", "end", "absent"):
        assert snapshot.get_postings(term).passages.tolist() == [
            n for n, term_postings in enumerate(counts) if term in term_postings
        ]


def test_scores_match_whoosh_bm25(index_directory):
    snapshot = reader.KeywordIndex(index_directory).get_snapshot()
    with index.open_dir(index_directory).searcher(
        weighting=scoring.BM25F(B=reader.B, K1=reader.K1)
    ) as searcher:
        for term in ("押金", "word7", "leas"):
            reference_scores = {
                hit.docnum: hit.score for hit in searcher.search(query.Term("text", term), limit=None)
            }
            scores = snapshot.compute_scores({term: 1})[0] / snapshot.get_postings(term).idf
            # Whoosh's idf is another variant, and its average length is taken before rounding.
            expected = np.array(list(reference_scores.values())) / searcher.idf("text", term)
            assert scores[list(reference_scores)] == pytest.approx(expected, rel=0.02)
