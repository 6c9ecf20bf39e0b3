"""Attributes each generated sentence to its sources and verifies it against them."""

import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

from desktop_app.answer.verification import (
    condition_rules,
    party_rules,
    qualifier_rules,
    substitution_rules,
    value_rules,
)
from desktop_app.answer.verification.alignment import is_verbatim, select_covering_sources
from desktop_app.answer.verification.claims import (
    FACT_KINDS,
    ClaimSource,
    ClaimToken,
    remove_qualifiers,
    tokenize_claims,
)
from desktop_app.answer.verification.lexicon import get_pattern
from desktop_app.answer.verification.negation_rules import find_negation_error, has_negation
from desktop_app.answer.verification.support import compute_overlap, find_operand_sources, is_supported
from desktop_app.messages import Message
from desktop_app.text.assistant_instructions import has_instruction_cue
from desktop_app.text.scripts import detect_language, has_han

RelatednessFunction = Callable[[str, Sequence[str]], Sequence[float]]
"""Returns the relatedness of a sentence to each text, on the embedder's calibrated scale."""

_MIN_OVERLAP = 0.7  # fraction of a claim's token weight that its sources must contain
_MIN_PARAPHRASE_OVERLAP = 0.45  # lower threshold for a claim that the embedder rates as a paraphrase
_MIN_PARAPHRASE_RELATEDNESS = 0.9
_MIN_TRANSLATION_RELATEDNESS = 0.7
_MAX_TRANSLATION_OVERLAP = 0.5
_ARITHMETIC = re.compile(
    r"(?i)\b(?:total\w*|sum|together|altogether|combined|in all|plus|difference|more|less|fewer|higher|lower"
    r"|increase\w*|decrease\w*|remain\w*|left|longer|older|younger|later|earlier|apart)\b"
    "|共|合计|总|加起来|之和|差|[多少高低]了|[多少高低]出|比|增加|减少|增长|剩"
)


class Verdict(NamedTuple):
    supported: bool
    sources: tuple[int, ...]  # indexes of the sentences to cite
    label: str  # description of the passed or failed check
    informative: bool = True  # the claim contains information that the question does not


def verify_claim(
    sentence: str,
    sources: Sequence[ClaimSource],
    question: str = "",
    score_relatedness: RelatednessFunction | None = None,
    other_sentences: Sequence[str] = (),
) -> Verdict:
    """Return the verdict on `sentence`. The answer's `other_sentences` may state its conditions."""
    yes, no = get_pattern("yes").match(sentence), get_pattern("no").match(sentence)
    sentence = sentence[lead.end() :] if (lead := yes or no) else sentence
    qualified_claim, qualified_question, rest, *tokenized_sources = tokenize_claims(
        [
            sentence,
            question,
            " ".join(other_sentences),
            *(part for source in sources for part in (source.text, source.context)),
        ]
    )
    qualified_texts = tokenized_sources[::2]
    claim, question_tokens, *unqualified = map(
        remove_qualifiers, [qualified_claim, qualified_question, *tokenized_sources]
    )
    texts, contexts = unqualified[::2], unqualified[1::2]
    # The table engine computes over all rows, whereas the model reads only a few.
    operand_texts = [[] if source.is_row else tokens for source, tokens in zip(sources, texts, strict=True)]
    cited = select_covering_sources(claim, texts, max_sources=4, min_gain=3)
    translation_source = (
        _find_translation_source(sentence, sources, score_relatedness)
        if score_relatedness and compute_overlap(claim, texts) < _MAX_TRANSLATION_OVERLAP
        else None
    )
    if translation_source is not None:
        cited = list(dict.fromkeys([translation_source, *cited]))
        claim = [token for token in claim if not _is_translatable(token, sentence)]
    if not cited:
        return _reject_claim(Message("answer.no_support"))

    # This covers instructions that are too ambiguous to be removed from the sources.
    if has_instruction_cue(sources[cited[0]].text) and not has_instruction_cue(sentence):
        return _reject_claim(Message("verification.dictated_statement"))

    cues = [cue for cue in _ARITHMETIC.findall(sentence) if cue not in sources[cited[0]].text]
    may_compute = bool(cues or _ARITHMETIC.search(question))
    source_tokens = [token for i in cited for token in texts[i] + contexts[i]]
    computed = []
    for fact in (token for token in claim if token.kind in FACT_KINDS):
        # "1,500 more" can be a computed difference even if the source also contains 1,500.
        if is_supported(fact, source_tokens) and not (
            cues and substitution_rules.find_misplaced_fact(claim, texts) == fact
        ):
            continue
        if not (may_compute and (operands := find_operand_sources(fact, operand_texts))):
            return _reject_claim(Message("answer.fact_not_in_source", fact=fact.text))
        cited = list(dict.fromkeys(cited + operands))
        computed.append(fact)

    evidence, cited_contexts = [texts[i] for i in cited], [contexts[i] for i in cited]
    informative = (
        bool(lead) or has_negation(claim) or any(t.weight and not t.is_in(question_tokens) for t in claim)
    )
    if lead and qualifier_rules.contradicts_yes_or_no(bool(yes), qualified_claim, qualified_question):
        return _reject_claim(Message("verification.yes_no_mismatch"))
    if failure := value_rules.find_value_error(
        [token for token in claim if token not in computed],
        sentence,
        question_tokens,
        question,
        sources,
        texts,
    ):
        return _reject_claim(failure)
    if translation_source is not None:
        if has_negation(claim) != has_negation(evidence[0]):
            return _reject_claim(Message("answer.negation_mismatch"))
        if failure := qualifier_rules.find_translation_error(qualified_claim, qualified_texts[cited[0]]):
            return _reject_claim(failure)
        label = Message("answer.verified_translation")
        return Verdict(True, tuple(cited), label, informative)

    stated = [
        t for t in claim if t not in computed and not (computed and t.text.lower() in "".join(cues).lower())
    ]
    overlap = compute_overlap(stated, [*evidence, *cited_contexts, question_tokens])
    if overlap < (_MIN_PARAPHRASE_OVERLAP if computed else _MIN_OVERLAP):
        joined = " ".join(sources[i].text for i in cited)
        if not (
            overlap >= _MIN_PARAPHRASE_OVERLAP
            and score_relatedness
            and score_relatedness(sentence, [joined])[0] >= _MIN_PARAPHRASE_RELATEDNESS
        ):
            return _reject_claim(Message("answer.no_support"))
    if failure := (
        qualifier_rules.find_qualifier_conflict(qualified_claim, [qualified_texts[i] for i in cited])
        or find_negation_error(stated, evidence)
        or _find_substitution(stated, sentence, sources, cited, texts, cited_contexts, question_tokens)
        or condition_rules.find_dropped_condition(
            qualified_claim, [*qualified_question, *rest], sources, qualified_texts, cited
        )
    ):
        return _reject_claim(failure)
    if computed:
        label = Message("answer.verified_arithmetic")
    elif any(token.kind in FACT_KINDS for token in claim):
        label = Message("answer.verified_facts")
    else:
        label = Message("answer.verified_wording")
    return Verdict(True, tuple(cited), label, informative)


def _find_translation_source(
    sentence: str, sources: Sequence[ClaimSource], score_relatedness: RelatednessFunction
) -> int | None:
    """Return the index of the source in the other language that `sentence` translates, or None."""
    foreign = [
        i for i, source in enumerate(sources) if detect_language(source.text) != detect_language(sentence)
    ]
    if not foreign:
        return None
    related, index = max(
        zip(score_relatedness(sentence, [sources[i].text for i in foreign]), foreign, strict=True)
    )
    return index if related >= _MIN_TRANSLATION_RELATEDNESS else None


def _find_substitution(
    claim: list[ClaimToken],
    sentence: str,
    sources: Sequence[ClaimSource],
    cited: list[int],
    all_sources: list[list[ClaimToken]],
    cited_contexts: list[list[ClaimToken]],
    question_tokens: list[ClaimToken],
) -> Message | None:
    """Return an error for a party or fact that stands where the cited sentences have another."""
    evidence = [all_sources[i] for i in cited]
    # Word order means nothing in a row, and `value_rules` has checked its cells.
    if is_verbatim(claim, evidence) or all(sources[i].is_row for i in cited):
        return None
    if party_rules.has_misplaced_party(claim, evidence) or any(
        party_rules.has_swapped_parties(claim, source) for source in evidence
    ):
        return Message("answer.parties_swapped")
    same_period = [value_rules.remove_other_periods(all_sources[i], sources[i].text, sentence) for i in cited]
    wrong_fact = substitution_rules.find_misplaced_fact(
        claim, same_period + cited_contexts
    ) or substitution_rules.find_misattributed_number(
        [token for token in claim if token.kind != "quantity" or not any(map(token.is_in, cited_contexts))],
        all_sources,
    )
    wrong_fact = wrong_fact or substitution_rules.find_relabeled_number(
        claim, cited_contexts[0] + evidence[0], [*all_sources, question_tokens]
    )
    if (
        fact := wrong_fact.text
        if wrong_fact
        else substitution_rules.find_substituted_name(claim, evidence[0])
    ):
        return Message("answer.fact_substituted", fact=fact)
    return None


def _reject_claim(label: str) -> Verdict:
    return Verdict(False, (), label)


def _is_translatable(fact: ClaimToken, sentence: str) -> bool:
    """Return whether `fact` is a name that a source in the other language would spell differently."""
    return fact.kind == "name" and has_han(fact.key) == (detect_language(sentence) == "zh")
