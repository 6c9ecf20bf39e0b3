"""Fusion, relevance threshold, reranking and multi-hop expansion."""
