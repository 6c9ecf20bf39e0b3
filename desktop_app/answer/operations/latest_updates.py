"""Follows a statement through the later mails of its thread or the later meetings of its series."""

from typing import NamedTuple

from desktop_app.answer.operations.protocol import AnswerRequest
from desktop_app.answer.spans import PassageSpan, SentenceSpan
from desktop_app.comparison.identity import DocumentIdentity
from desktop_app.comparison.lexicon import get_pattern
from desktop_app.comparison.ordering import is_superseded_by
from desktop_app.comparison.supersession import (
    Inquiry,
    Subject,
    extract_content_terms,
    find_update,
    is_statement,
)
from desktop_app.comparison.versions import Family
from desktop_app.search.question.answer_types import has_answer_type

_MAX_STARTS = 4  # the best sentences that are tried as the earlier statement
_MAX_PASSAGES = 200  # of each mail or meeting
# A statement that a later one updates needs less evidence than one that stands alone.
_MIN_COVERAGE = 0.5
_MIN_LOG_ODDS = -2.5
_SUBJECTS: dict[str, Subject] = {
    "date": "date",
    "amount": "value",
    "number": "value",
    "duration": "value",
    "place": "place",
    "person": "person",
}


class Link(NamedTuple):
    source: DocumentIdentity
    spans: list[SentenceSpan]
    is_certain: bool = True  # that it replaces the link before it


def find_update_chain(request: AnswerRequest, family: Family) -> list[Link]:
    """Return the statement that answers the question and its updates, oldest first. Empty without updates."""
    plan, evidence = request.plan, request.evidence
    sentences = {member: _load_sentences(request, member) for member in family.members}
    inquiry = Inquiry(
        _SUBJECTS.get(plan.answer_type, "other"),
        extract_content_terms(" ".join(concept.text for concept in plan.concepts)),
    )
    scored = [sentence for item in evidence.items for sentence in item.sentences]
    starts = [
        sentence
        for sentence in sorted(scored, key=lambda sentence: -sentence.score)
        if family.get_member(sentence.span.document)
        and not _is_envelope(sentence.span)
        and is_statement(sentence.span.text)
        and has_answer_type(sentence.span.display_text, plan.answer_type, plan.quantities)
    ][:_MAX_STARTS]
    if not starts or evidence.log_odds < _MIN_LOG_ODDS:
        return []
    terms = extract_content_terms(f"{starts[0].span.context} {starts[0].span.text}")
    if not evidence.is_answer and len(terms & inquiry.terms) < _MIN_COVERAGE * len(inquiry.terms):
        return []
    links = [_find_origin(family, sentences, start.span) for start in starts]
    chains = (_follow_updates(inquiry, family, sentences, link) for link in links)
    # The best sentence is the statement itself or one of its updates.
    best = links[0].spans[0]
    relevant = [
        chain for chain in chains if chain[1:] and any(link.spans[0].contains(best) for link in chain)
    ]
    return max(relevant, key=lambda chain: sum(link.is_certain for link in chain), default=[])


def _load_sentences(request: AnswerRequest, member: DocumentIdentity) -> list[SentenceSpan]:
    """Return the sentences that the mail or meeting itself states, without its quoted history."""
    passages = request.search.context.index.get_passages(member.document.id, 0, _MAX_PASSAGES)
    runs = PassageSpan(member.document, passages).runs if passages else []
    return [span for run in runs for span in run if span.passage.role == "body" and not _is_envelope(span)]


def _is_envelope(span: SentenceSpan) -> bool:
    return bool(get_pattern("envelope").match(span.text))


def _find_origin(
    family: Family, sentences: dict[DocumentIdentity, list[SentenceSpan]], span: SentenceSpan
) -> Link:
    """Return the mail that first stated `span`, if `span` is quoted history and that mail is indexed."""
    if span.passage.role == "quoted":
        letters = _keep_letters(span.text)
        for member, own in sentences.items():
            for sentence in own:
                if (own_letters := _keep_letters(sentence.text)) in letters and 2 * len(own_letters) > len(
                    letters
                ):
                    return Link(member, [sentence])
    source = family.get_member(span.document)
    assert source
    return Link(source, [span])


def _keep_letters(text: str) -> str:
    return "".join(filter(str.isalnum, text))


def _follow_updates(
    inquiry: Inquiry, family: Family, sentences: dict[DocumentIdentity, list[SentenceSpan]], start: Link
) -> list[Link]:
    chain = [start]
    possible: list[Link] = []
    statement = start.spans[0].single_line_text
    context = [span.single_line_text for span in sentences[start.source]]
    for member in family.members:
        previous = chain[-1]
        # A mail's own text is later than the history that it quotes.
        is_own_reply = member is previous.source and previous.spans[0].passage.role == "quoted"
        if not (is_own_reply or is_superseded_by(previous.source, member)):
            continue
        later = [span.single_line_text for span in sentences[member]]
        update = find_update(inquiry, statement, context, later, is_reply=family.relation == "thread")
        if update and update.is_certain:
            chain.append(Link(member, [sentences[member][update.position]]))
            statement, possible = later[update.position], []
            continue
        context += later
        if update:
            possible = [Link(member, [sentences[member][update.position]], is_certain=False)]
    return chain + possible
