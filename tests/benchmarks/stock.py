"""The baseline: Leafmark's packages and models, wired the usual way.

Whoosh with jieba's `ChineseAnalyzer` and an `Or` query, sentence-transformers in fp32, a flat LanceDB
search, 50 candidates per retriever, equal RRF with k=60, a cross-encoder over the top 20, and the ten best
passages in the prompt. Models and indexes stay open between queries. It uses none of Leafmark's code.
"""

import re
import time
from collections import Counter
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

EMBEDDER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
RERANKER = "cross-encoder/mmarco-mMiniLMv2-L12-H384-v1"
CANDIDATE_COUNT = 50
RRF_K = 60
RERANK_COUNT = 20
PROMPT_PASSAGE_COUNT = 10
PASSAGE_TOKENS = 104  # estimated; the embedder's window is 128
PROMPT = (
    "Answer the question using only the numbered passages. Cite them like [1]. "
    "If they do not hold the answer, say so. Answer in the question's language."
)
# Matches a sentence or a line. `_WORD` splits those that exceed PASSAGE_TOKENS.
_SENTENCE = re.compile(r"(?s).+?(?:[。！？；\n]|[.!?;]\s|\Z)\s*")
_WORD = re.compile(r"[!-~]{1,40}\s*|(?s:.)")


class StockHit(NamedTuple):
    path: str
    text: str
    score: float


class StockReply(NamedTuple):
    text: str
    passages: list[StockHit]
    prompt_tokens: int
    first_token_ms: float  # includes retrieval
    total_ms: float


def estimate_tokens(text):
    ascii_count = len(text.encode("ascii", "ignore"))
    return ascii_count * 0.3 + (len(text) - ascii_count) * 0.8


def split_passages(text):
    """Split `text` into passages of whole sentences that fit the embedder's token window."""
    passages, token_count = [""], 0
    for sentence in _SENTENCE.findall(text):
        for span in [sentence] if estimate_tokens(sentence) <= PASSAGE_TOKENS else _WORD.findall(sentence):
            if token_count + estimate_tokens(span) > PASSAGE_TOKENS:
                passages.append("")
                token_count = 0
            passages[-1] += span
            token_count += estimate_tokens(span)
    return [passage.strip() for passage in passages if passage.strip()]


def read_passages(directory):
    """Return the (path, text) passages of the text and Markdown files under `directory`."""
    files = sorted(path for path in Path(directory).resolve().rglob("*") if path.suffix in (".md", ".txt"))
    return [
        (str(path), text) for path in files for text in split_passages(path.read_text("utf-8", "replace"))
    ]


class Stock:
    """The baseline's index in `data_directory`. It persists, so another process can open it."""

    def __init__(self, data_directory, gguf=None):
        self.directory = Path(data_directory)
        self._gguf = gguf

    @property
    def is_indexed(self):
        return (self.directory / "vectors" / "passages.lance").is_dir()

    def build_index(self, directory):
        """Index the files under `directory`, and return the passage count."""
        passages = read_passages(directory)
        self.write_keywords(passages)
        self.write_vectors(passages, self.embed_texts([text for _, text in passages]))
        return len(passages)

    def embed_texts(self, texts):
        return self.embedder.encode(texts, normalize_embeddings=True, show_progress_bar=False)

    def write_keywords(self, passages):
        from whoosh import fields, index

        (self.directory / "keywords").mkdir(parents=True, exist_ok=True)
        schema = fields.Schema(
            id=fields.STORED, path=fields.STORED, text=fields.TEXT(analyzer=self._analyzer, stored=True)
        )
        with index.create_in(self.directory / "keywords", schema).writer(limitmb=512) as writer:
            for passage_id, (path, text) in enumerate(passages):
                writer.add_document(id=passage_id, path=path, text=text)

    def write_vectors(self, passages, vectors):
        """`vectors` may have been made elsewhere, by the same model."""
        import lancedb
        import pyarrow as pa

        flat = pa.array(vectors.astype("float32").ravel())
        columns = {
            "id": range(len(passages)),
            "path": [path for path, _ in passages],
            "text": [text for _, text in passages],
            "vector": pa.FixedSizeListArray.from_arrays(flat, vectors.shape[1]),
        }
        lancedb.connect(self.directory / "vectors").create_table(
            "passages", pa.table(columns), mode="overwrite"
        )

    def search(self, query, n=10, mode="best"):
        """Return the best passage of each of the top `n` files."""
        files = {}
        for hit in self.retrieve_passages(query, mode):
            files.setdefault(hit.path, hit)
        return list(files.values())[:n]

    def retrieve_passages(self, query, mode="best"):
        from whoosh.query import Or, Term

        words = dict.fromkeys(token.text for token in self._analyzer(query))
        hits = self._keywords.search(Or([Term("text", word) for word in words]), limit=CANDIDATE_COUNT)
        if mode == "keyword":
            return [StockHit(hit["path"], hit["text"], hit.score) for hit in hits]
        nearest = self._vectors.search(self.embed_texts(query)).select(["id", "path", "text", "_distance"])
        rows, scores = {}, Counter()
        for ranking in ([hit.fields() for hit in hits], nearest.limit(CANDIDATE_COUNT).to_list()):
            for rank, row in enumerate(ranking, 1):
                rows[row["id"]] = row
                scores[row["id"]] += 1 / (RRF_K + rank)
        fused = [
            StockHit(rows[passage_id]["path"], rows[passage_id]["text"], score)
            for passage_id, score in scores.most_common()
        ]
        if mode == "fast":
            return fused
        top = fused[:RERANK_COUNT]
        logits = self.reranker.predict([(query, hit.text) for hit in top], show_progress_bar=False)
        reranked = [hit._replace(score=float(logit)) for hit, logit in zip(top, logits, strict=True)]
        return sorted(reranked, key=lambda hit: -hit.score) + fused[RERANK_COUNT:]

    def ask(self, question, max_tokens=256):
        """Loading the chat model is not timed. Ask once beforehand, to load the encoders too."""
        model, start_time = self.chat, time.perf_counter()
        passages = self.retrieve_passages(question)[:PROMPT_PASSAGE_COUNT]
        context = "\n\n".join(f"[{n}] {hit.text}" for n, hit in enumerate(passages, 1))
        messages = [
            {"role": "system", "content": PROMPT},
            {"role": "user", "content": f"{context}\n\nQuestion: {question}"},
        ]
        text, first_token_time, prompt_tokens = "", None, 0
        for event in model.create_chat_completion(
            messages, temperature=0, max_tokens=max_tokens, stream=True
        ):
            if first_token_time is None:
                first_token_time, prompt_tokens = time.perf_counter(), model.n_tokens
            text += event["choices"][0]["delta"].get("content") or ""
        total = time.perf_counter() - start_time
        return StockReply(text, passages, prompt_tokens, (first_token_time - start_time) * 1000, total * 1000)

    @cached_property
    def embedder(self):
        from sentence_transformers import SentenceTransformer

        return SentenceTransformer(EMBEDDER, device="cpu")

    @cached_property
    def reranker(self):
        from sentence_transformers import CrossEncoder

        return CrossEncoder(RERANKER, device="cpu")

    @cached_property
    def chat(self):
        import os

        from llama_cpp import Llama

        # llama.cpp defaults to half of the cores, which would bias the comparison.
        return Llama(str(self._gguf), n_ctx=8192, n_threads=os.cpu_count(), verbose=False)

    @cached_property
    def _analyzer(self):
        import jieba
        from jieba.analyse import ChineseAnalyzer

        jieba.setLogLevel("ERROR")
        return ChineseAnalyzer()

    @cached_property
    def _keywords(self):
        from whoosh import index

        return index.open_dir(self.directory / "keywords").searcher()

    @cached_property
    def _vectors(self):
        import lancedb

        return lancedb.connect(self.directory / "vectors").open_table("passages")
