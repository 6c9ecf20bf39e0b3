"""Generates an answer from the evidence with the chat model, and keeps the verified sentences."""

import contextlib
import threading
from collections.abc import Generator, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Literal, NamedTuple

from desktop_app.answer.builder import AnswerBuilder
from desktop_app.answer.generation import prompt
from desktop_app.answer.generation.quote_comparison import has_quoted_value
from desktop_app.answer.generation.sources import build_claim_source, order_spans, split_sources
from desktop_app.answer.operations.protocol import OperationResult
from desktop_app.answer.spans import SentenceSpan
from desktop_app.answer.verification.claim_verifier import Verdict, verify_claim
from desktop_app.errors import LeafmarkError
from desktop_app.messages import Message
from desktop_app.models.chat.model import ChatModel
from desktop_app.models.chat.protocol import TokenUsage
from desktop_app.results import Answer, AnswerEvent, Sentence
from desktop_app.search.question.answer_types import QUANTITY_TYPES
from desktop_app.search.question.plan import QuestionPlan
from desktop_app.text.scripts import detect_language
from desktop_app.text.terms import make_query_key

if TYPE_CHECKING:
    from desktop_app.models.encoders import Embedder


class _TokenBudget(NamedTuple):
    prompt_seconds: float  # time allowed for evaluating the evidence
    min_evidence_tokens: int  # applies however slow the machine is
    max_output_tokens: int


# These are limits: a prompt holds only the evidence that the operation selected, which is often one clause.
_ANSWER_BUDGET = _TokenBudget(4.0, 400, 250)
_SUMMARY_BUDGET = _TokenBudget(8.0, 700, 450)
_INSTRUCTION_TOKENS = 60
_MAX_SHORT_ROW_CELLS = 4


@dataclass
class Generation:
    """The generated sentences and their verdicts."""

    question: QuestionPlan
    evidence: Sequence[SentenceSpan]
    sources: list[SentenceSpan]  # the sentences of `evidence`, indexed by `Verdict.sources`
    verdicts: dict[str, Verdict]
    missing: str | None = None
    truncated: bool = False
    tokens: list[TokenUsage] = field(default_factory=list)

    @property
    def supported(self) -> list[str]:
        """The verified sentences, or an empty list if none adds information to the question."""
        selected = [sentence for sentence, verdict in self.verdicts.items() if verdict.supported]
        return selected if any(self.verdicts[sentence].informative for sentence in selected) else []

    @property
    def unsupported(self) -> list[str]:
        return [sentence for sentence, verdict in self.verdicts.items() if not verdict.supported]

    def build_answer(
        self, extractive: OperationResult, remarks: Sequence[str], source: Literal["model", "cache"]
    ) -> Answer:
        """Return an answer of the verified sentences, or the extractive answer if that is better."""
        notices = list(extractive.answer.notices)
        answer = extractive.answer
        if not self.supported:
            notices.append(Message("answer.nothing_verified"))
        elif answer.kind != "summary" and not has_quoted_value(
            self.supported, extractive.quote, self.question
        ):
            notices.append(Message("verification.value_missing"))
        else:
            builder = AnswerBuilder()
            for sentence in self.supported:
                verdict = self.verdicts[sentence]
                builder.add_verified_sentence(
                    sentence, [self.sources[i] for i in verdict.sources], verdict.label
                )
            for remark in remarks:
                builder.add_remark(remark)
            answer = builder.build_answer(extractive.quote, source)
            if self.truncated:
                notices.append(Message("answer.length_limit"))
        omitted = [Sentence(text, (), "unsupported", self.verdicts[text].label) for text in self.unsupported]
        return replace(
            answer,
            sentences=[*answer.sentences, *omitted],
            chips=extractive.answer.chips,
            unsupported=self.unsupported,
            notices=notices,
            missing=self.missing,
            tokens=(
                sum(usage.prompt_tokens for usage in self.tokens),
                sum(usage.completion_tokens for usage in self.tokens),
            ),
        )


def verify_sentences(
    sentences: Sequence[str], spans: Sequence[SentenceSpan], question: QuestionPlan, embedder: Embedder | None
) -> Generation:
    def score_relatedness(sentence: str, texts: Sequence[str]) -> list[float]:
        assert embedder
        vectors = embedder.embed_passages([sentence, *texts])
        return list(embedder.calibrate_cosines(vectors[1:] @ vectors[0]).tolist())

    cited = [source for span in spans for source in split_sources(span)]
    sources = list(map(build_claim_source, cited))
    verdicts: dict[str, Verdict] = {}
    remaining = list(dict.fromkeys(sentences))
    # One sentence can state another's condition, so a rejection can invalidate those that passed.
    while remaining:
        for sentence in remaining:
            verdicts[sentence] = verify_claim(
                sentence,
                sources,
                question.standalone_text,
                score_relatedness if embedder else None,
                [other for other in remaining if other != sentence],
            )
        passed = [sentence for sentence in remaining if verdicts[sentence].supported]
        remaining = passed if len(passed) < len(remaining) else []
    return Generation(question, spans, cited, verdicts)


def is_generation_useful(plan: QuestionPlan, result: OperationResult) -> bool:
    """Return false if the model has no evidence, or could only repeat the one short row that is quoted."""
    evidence = [span for span in result.evidence if split_sources(span)]
    if not evidence:
        return False
    best, *others = evidence
    is_short_row = 0 < len(best.passage.headers) <= _MAX_SHORT_ROW_CELLS or best.column is not None
    return not (
        is_short_row
        and not others
        and plan.answer_type in QUANTITY_TYPES
        and detect_language(best.display_text) == plan.language
    )


def generate_answer(
    model: ChatModel,
    question: QuestionPlan,
    spans: Sequence[SentenceSpan],
    embedder: Embedder | None,
    cancel: threading.Event,
    is_summary: bool,
) -> Generator[AnswerEvent, None, Generation]:
    """Generate and verify an answer from `spans`, ordered best first. Retry once if verification fails."""
    prompt_seconds, min_evidence_tokens, max_output_tokens = _SUMMARY_BUDGET if is_summary else _ANSWER_BUDGET
    spans = [span for span in spans if split_sources(span)]
    if not spans:
        return Generation(question, [], [], {})
    if model.pid is None:
        yield AnswerEvent("loading")
    with model.open_session(cancel):
        question_token_count, *token_counts = model.count_tokens(
            [question.standalone_text, *prompt.format_source_lines(spans)]
        )
        max_output_tokens = min(max_output_tokens, model.available_tokens // 3)
        available_tokens = (
            model.available_tokens - max_output_tokens - question_token_count - _INSTRUCTION_TOKENS
        )
        spans = _fit_to_budget(
            spans,
            token_counts,
            min(
                available_tokens,
                max(min_evidence_tokens, int(model.prompt_tokens_per_second * prompt_seconds)),
            ),
            available_tokens,
        )
        spans = order_spans(spans)
        attempts: list[Generation] = []
        usages = []
        for is_retry in (False, True):
            if is_retry:
                yield AnswerEvent("rewriting")
            reply, usage = yield from _stream_reply(
                model, prompt.build_request(question, spans, is_retry), max_output_tokens, cancel
            )
            usages.append(usage)
            yield AnswerEvent("checking")
            # A truncated sentence can lack a word that would reverse its meaning.
            complete_sentences = (
                reply.sentences[:-1] if usage.truncated and not reply.missing else reply.sentences
            )
            generation = verify_sentences(complete_sentences, spans, question, embedder)
            generation.truncated = usage.completion_tokens == max_output_tokens
            # A search for the same query would return the same results.
            if reply.missing and make_query_key(reply.missing) != make_query_key(question.standalone_text):
                generation.missing = reply.missing
            attempts.append(generation)
            if not generation.unsupported and (generation.supported or generation.missing):
                break
    best = max(reversed(attempts), key=lambda attempt: (bool(attempt.supported), -len(attempt.unsupported)))
    best.tokens = usages
    return best


def _fit_to_budget(
    spans: Sequence[SentenceSpan], token_counts: Sequence[int], budget: int, available_tokens: int
) -> list[SentenceSpan]:
    """Return the spans that fit in `budget` tokens. The first may exceed it, but not `available_tokens`."""
    if token_counts[0] > available_tokens:
        raise LeafmarkError(Message("answer.evidence_too_long"))
    selected = [spans[0]]
    budget -= token_counts[0]
    for span, token_count in zip(spans[1:], token_counts[1:], strict=True):
        if token_count <= budget:
            selected.append(span)
            budget -= token_count
    return selected


def _stream_reply(
    model: ChatModel, request: str, max_output_tokens: int, cancel: threading.Event
) -> Generator[AnswerEvent, None, tuple[prompt.ParsedReply, TokenUsage]]:
    text = ""
    usage = TokenUsage(0, 0, True)
    with contextlib.closing(model.generate_reply(request, max_output_tokens, cancel)) as chunks:
        for chunk in chunks:
            if isinstance(chunk, TokenUsage):
                usage = chunk
            else:
                text += chunk
                yield AnswerEvent("writing", chunk)
    return prompt.parse_reply(text), usage
