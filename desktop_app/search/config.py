"""The constants that determine the order of search results."""

from dataclasses import dataclass


@dataclass(frozen=True)
class RankingConfig:
    """Weights and thresholds of every ranking stage. A ratio is a fraction of the best score."""

    # Query term weights.
    stop_word_weight: float = 0.2
    entity_weight: float = 1.1
    character_weight: float = 1.0
    bigram_weight: float = 0.7
    boundary_bigram_weight: float = 0.25  # a bigram that spans two segmented words
    stop_word_bigram_scale: float = 0.4  # applied if either of those words is a stop word
    joined_identifier_weight: float = 0.7
    completion_weight: float = 0.8
    content_term_weight: float = 0.5  # separates content terms from stop words and boundary bigrams

    # Follow-up questions.
    history_weight: float = 0.4
    history_answer_scale: float = 0.4  # of an answer's terms, relative to its question's
    history_decay: float = 0.6  # per turn
    topic_document_ratio: float = 0.9
    topic_fit_coverage: float = 0.5
    generic_fit_coverage: float = 0.3  # suffices for a question that matches many documents
    generic_fit_coverage_chinese: float = 0.15
    generic_document_ratio: float = 0.55
    generic_document_count: int = 5
    topic_change_max_coverage: float = 0.35
    topic_change_margin: float = 0.4
    common_name_frequency: int = 3000  # in jieba's dictionary; a more frequent name is no new subject

    # Retrieval. Depths count documents.
    keyword_depth: int = 10
    hybrid_depth: int = 30
    document_bm25_weight: float = 1.0  # relative to the best passage's BM25
    name_bm25_weight: float = 0.7
    passages_per_document: int = 3
    vector_overfetch_factors: tuple[int, int] = (3, 24)  # passages per document, first and second attempt

    # Fusion.
    rrf_k: float = 20
    identifier_keyword_weight: float = 1.15
    vector_weight: float = 0.7  # for a one-word query
    vector_length_exponent: float = -0.45  # longer queries rely more on keywords
    vector_baseline_scale: float = 0.7  # of the last hit's similarity, subtracted from every hit's
    vector_passage_weight: float = 1.5
    cross_language_weight: float = 1.0
    cross_language_passage_weight: float = 4
    cross_language_rrf_k: float = 5
    cross_language_min_similarity: float = 0.35
    cross_language_coverage_discount: float = 0.6
    title_boost: float = 0.7  # for a title that covers the whole query
    topic_boost_ratio: float = 0.8
    topic_without_match_scale: float = 0.3

    # Relevance threshold.
    min_similarity: float = 0.5
    min_coverage: float = 0.35
    min_score_ratio: float = 0.15
    unknown_words_min_coverage: float = 0.175
    known_word_sample_size: int = 12
    sufficient_known_words: int = 3
    known_character_frequency: int = 200
    # An inferred date filter is kept only if a candidate exceeds one of these.
    date_filter_min_coverage: float = 0.3
    date_filter_min_similarity: float = 0.7

    # Reranking. The logit is added to the fused score, which ranks better than the logit alone.
    rerank_weight: float = 0.1
    rerank_followup_weight: float = 0.03  # the reranker sees less of the conversation than retrieval
    rerank_passage_scale: float = 2
    full_match_coverage: float = 0.6
    rerank_cross_language_offset: float = 2.0  # the reranker scores cross-language pairs lower
    rerank_min_score_ratio: float = 0.28
    rerank_max_documents: int = 20
    rerank_two_passage_documents: int = 4
    rerank_token_budget: int = 3000
    rerank_max_query_tokens: int = 128
    # Reranking is skipped for a short identifier query whose first candidate is a clear exact match.
    exact_match_word_limit: int = 8
    exact_match_coverage: float = 0.8
    exact_match_margin: float = 1.1

    # Reordering: inexact matches, quoted mail and versions.
    min_score_gap: float = 0.001
    inexact_max_similarity: float = 0.7  # a closer vector hit stays ahead of partial words and pinyin

    # Multi-hop retrieval.
    hop_source_documents: int = 2
    hop_source_passages: int = 2
    hop_min_missing_fraction: float = 0.08
    hop_max_entities: int = 24
    hop_max_titles: int = 8
    hop_entity_weight: float = 0.5
    hop_depth: int = 8
    hop_match_boost: float = 0.5  # for the best hit of the second search
    hop_title_boost: float = 0.4  # for a document that a source mentions by title
    hop_max_boost_ratio: float = 0.99


RANKING = RankingConfig()
