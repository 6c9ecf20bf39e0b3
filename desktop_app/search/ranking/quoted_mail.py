"""Ranks a mail before the replies that match a query only by quoting it."""

from collections.abc import Iterable

from desktop_app.file_types import get_type_extensions
from desktop_app.search.context import SearchContext
from desktop_app.search.query.plan import QueryPlan
from desktop_app.search.ranking.fusion import DocumentCandidate, enforce_order
from desktop_app.store.passage_ids import get_ordinal, make_passage_id
from desktop_app.text.passages import Passage
from desktop_app.text.terms import extract_terms

_MAX_MAILS = 30
_MIN_QUOTED_SHARE = 0.6  # of the terms of the shorter text, if the mails have different subjects


def rank_originals_first(
    context: SearchContext, plan: QueryPlan, candidates: list[DocumentCandidate]
) -> list[DocumentCandidate]:
    """Return `candidates` with each quoted mail before its replies, which then show their own text."""
    mails = [candidate for candidate in candidates if candidate.document.kind in get_type_extensions("mail")][
        :_MAX_MAILS
    ]
    if len(mails) < 2:
        return candidates
    own, quoted = _load_passages(context, mails)
    if not any(quoted.values()):
        return candidates
    profiles = context.index.get_profiles(list(own))
    query_terms = set(plan.get_word_terms())
    own_terms = {mail_id: _collect_terms(passages) for mail_id, passages in own.items()}
    ordered = list(candidates)
    for reply in mails:
        reply_id = reply.document.id
        quoted_terms = _collect_terms(quoted[reply_id])
        if not quoted_terms:
            continue
        originals = [
            mail
            for mail in mails
            if mail is not reply
            and (terms := own_terms[mail.document.id])
            and mail.document.modified <= reply.document.modified
            and quoted_terms & query_terms <= terms
            and (
                profiles[mail.document.id].thread == profiles[reply_id].thread != ""
                or len(terms & quoted_terms) >= _MIN_QUOTED_SHARE * min(len(terms), len(quoted_terms))
            )
        ]
        if not originals:
            continue  # the quotation is the only copy of that text
        is_quote_best = reply.rank_passages()[0] in {get_ordinal(p.id) for p in quoted[reply_id]}
        own_matches, original_terms = own_terms[reply_id] & query_terms, own_terms[originals[0].document.id]
        for passage in quoted[reply_id]:
            del reply.passages[get_ordinal(passage.id)]
        if own_matches <= original_terms and (is_quote_best or own_matches < original_terms & query_terms):
            position = ordered.index(reply)
            ordered.insert(max(position, ordered.index(originals[0])), ordered.pop(position))
    return enforce_order(ordered)


def _load_passages(
    context: SearchContext, mails: list[DocumentCandidate]
) -> tuple[dict[int, list[Passage]], dict[int, list[Passage]]]:
    """Return the scored passages that each mail's sender wrote, and those that it quotes, by document id."""
    own, quoted = {}, {}
    for mail in mails:
        mail_id = mail.document.id
        passages = context.index.get_passages_by_id(
            make_passage_id(mail_id, n) for n in mail.passages
        ).values()
        own[mail_id] = [passage for passage in passages if passage.role != "quoted"]
        quoted[mail_id] = [passage for passage in passages if passage.role == "quoted"]
    return own, quoted


def _collect_terms(passages: Iterable[Passage]) -> set[str]:
    return {term for passage in passages for term in extract_terms(f"{passage.heading}\n{passage.text}")}
