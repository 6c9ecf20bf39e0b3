"""Analyzes a query and builds its plan."""

import re
from collections.abc import Sequence
from functools import partial

from desktop_app.messages import Message
from desktop_app.results import Chip, Reading
from desktop_app.search.config import RANKING
from desktop_app.search.context import SearchContext
from desktop_app.search.query.date_phrase import extract_date_phrases
from desktop_app.search.query.followup import (
    TopicComparison,
    carry_previous_question,
    compare_with_topic,
    find_topic,
)
from desktop_app.search.query.fragments import Fragment, FragmentFinder, is_part_of_fragment
from desktop_app.search.query.inferred_filters import infer_filters
from desktop_app.search.query.intent import (
    classify_intent,
    has_task_verb,
    parse_command,
    remove_task_verbs,
)
from desktop_app.search.query.mentions import DocumentMention, find_file_mentions
from desktop_app.search.query.plan import QueryPlan, SearchRequest
from desktop_app.search.query.spelling import SpellingCorrector
from desktop_app.search.query.syntax import FieldFilter, ParsedQuery, convert_hashtags, parse_query
from desktop_app.search.query.term_weights import (
    find_synonyms,
    is_entity,
    merge_term_weights,
    weight_joined_identifiers,
    weight_text,
    weight_words,
)
from desktop_app.search.query.translations import find_translations
from desktop_app.search.retrieval.document_filter import DocumentFilter
from desktop_app.search.retrieval.selection import intersect_selection
from desktop_app.text.lexicon import load_word_set
from desktop_app.text.matching import Phrase
from desktop_app.text.normalization import (
    normalize_characters,
    normalize_keeping_case,
    normalize_text,
    simplify_chinese,
)
from desktop_app.text.scripts import HAN, detect_language
from desktop_app.text.terms import TOKEN
from desktop_app.text.words import is_stop_word, segment_words

MAX_QUERY_LENGTH = 2000
_FILE_NAME = re.compile(r"\w\.[A-Za-z]\w{0,7}(?![A-Za-z0-9])")
_PLAIN_WORD = re.compile(f"[a-z]+|[{HAN}]{{1,3}}")
_MAX_CORRECTED_TOKENS = 30


def plan_query(context: SearchContext, request: SearchRequest) -> QueryPlan:
    """Return the plan for `request`: its intent, weighted terms, document filter and conversation topic."""
    if len(request.query) > MAX_QUERY_LENGTH:
        context.notices.append(Message("search.query_truncated", count=MAX_QUERY_LENGTH))
    query = re.sub(r"[\0-\x1f\ud800-\udfff]", " ", request.query[:MAX_QUERY_LENGTH])
    parsed, reading = parse_query(convert_hashtags(query, partial(_is_tag_visible, context))), Reading()
    is_listing = not request.literal and infer_filters(parsed, reading, request.without)
    policy = context.selector.policy
    selection = context.selector.select_ids(tuple(parsed.filters), request.collection, request.within)
    visibility_filter = DocumentFilter(context.index, context.snapshot, selection, policy=policy)
    corrector = SpellingCorrector(context.snapshot, visibility_filter, context.is_word)

    text = simplify_chinese(parsed.text)
    prefix = _find_incomplete_word(query, parsed) if request.typing else None
    completions = corrector.find_completions(prefix) if prefix else []
    file_mentions = [] if request.literal else _find_named_files(context, visibility_filter, text)
    if not file_mentions and not request.literal:
        text = _correct_spelling(
            context, corrector, parsed, reading, request.without, prefix if completions else None, text
        )

    fragments = []
    if not file_mentions and not request.literal:
        finder = FragmentFinder(context, corrector.is_term_visible, request.exhaustive)
        fragments = finder.find_fragments(parsed.unquoted_text, prefix if completions else None)

    has_history = request.history and not is_listing
    topic = find_topic(context, visibility_filter, request.history) if has_history else None
    normalized = normalize_keeping_case(text)
    words = segment_words(normalized, context.settings.words)
    comparison = (
        compare_with_topic(context, visibility_filter, topic, text, words) if topic else TopicComparison()
    )
    reading.intent = classify_intent(
        normalized,
        has_file_name=bool(file_mentions),
        has_history=topic is not None,
        matches_topic=comparison.matches_topic,
        has_new_subject=comparison.has_new_subject,
        changes_topic=comparison.changes_topic,
    )
    if reading.intent == "smalltalk" and (parsed.required or parsed.filters or request.literal):
        reading.intent = "lookup"
    if reading.intent == "command":
        reading.action, text = parse_command(normalize_text(text))
        words = segment_words(text, context.settings.words)
    named_ids = [document for mention in file_mentions for document in mention.documents]
    reading.files = sorted(
        context.index.get_documents(named_ids).values(), key=lambda document: named_ids.index(document.id)
    )
    if reading.intent == "file":
        selection = intersect_selection(selection, named_ids)

    synonyms = find_synonyms(text, context.settings.synonyms)
    required = [[Phrase(phrase) for phrase in group] for group in parsed.required]
    excluded = [Phrase(phrase, any_form=True) for phrase in parsed.excluded]

    def create_filter(optional: Sequence[Fragment]) -> DocumentFilter:
        groups = _build_word_requirements(parsed, reading, synonyms, optional) if request.exhaustive else []
        return DocumentFilter(context.index, context.snapshot, selection, required + groups, excluded, policy)

    content_words = [word for word in words if not is_stop_word(word.text)] or words
    core_terms = weight_words(normalize_keeping_case(text), words)
    expansions = [other for others in synonyms.values() for other in others]
    if not (request.exhaustive or request.literal or completions):
        expansions += find_translations(context.snapshot, content_words)

    reading.terms = dict(core_terms)
    merge_term_weights(
        reading.terms,
        {
            t: w
            for t, w in weight_joined_identifiers(words).items()
            if context.snapshot.get_passage_frequency(t)
        },
    )
    merge_term_weights(reading.terms, dict.fromkeys(completions, RANKING.completion_weight))
    for synonym in expansions:
        merge_term_weights(reading.terms, weight_text(synonym, context.settings.words))
    reading.language = detect_language(text)
    if reading.intent != "followup":
        topic = None
    if topic:
        if comparison.has_new_subject:
            topic = carry_previous_question(context, topic, request.history)
        reading.carried = topic.words
        carried = weight_text(" ".join(topic.words), context.settings.words)
        merge_term_weights(reading.terms, carried)
        merge_term_weights(core_terms, carried)
        text = " ".join([*topic.words, text])
    reading.text = text
    reading.entities = list(dict.fromkeys(word.text for word in words if is_entity(word)))
    reading.filters = parsed.format_constraints()
    return QueryPlan(
        reading,
        create_filter(()),
        content_words,
        core_terms,
        expansions,
        topic.documents if topic else (),
        topic.background if topic else {},
        fragments,
        create_filter(fragments) if fragments and request.exhaustive else None,
        [
            Phrase(value)
            for item in parsed.filters
            if item.field in ("tag", "from", "to") and not item.negated
            for value in item.value.split(",")
        ],
    )


def _is_tag_visible(context: SearchContext, tag: str) -> bool:
    selection = context.selector.select_ids((FieldFilter("tag", tag),), None, ())
    document_filter = DocumentFilter(
        context.index, context.snapshot, selection, policy=context.selector.policy
    )
    return selection is not None and any(map(document_filter.is_accepted, selection.tolist()))


def _find_incomplete_word(query: str, parsed: ParsedQuery) -> str | None:
    last_word = re.search(r"[a-z]{2,}$", normalize_text(query))
    return last_word[0] if last_word and normalize_text(parsed.unquoted_text).endswith(last_word[0]) else None


def _find_named_files(
    context: SearchContext, document_filter: DocumentFilter, text: str
) -> list[DocumentMention]:
    """Return the files that `text` names.

    A plain word counts only as the sole object of a task, as in "summarize harbour".
    """
    text = normalize_text(text)
    extension_optional = has_task_verb(text)
    if not extension_optional and not _FILE_NAME.search(text):
        return []
    file_mentions = find_file_mentions(
        context.index, text, document_filter.is_accepted, extension_optional=extension_optional
    )
    remainder = remove_task_verbs(text)
    file_mentions = [
        mention
        for mention in file_mentions
        if not _PLAIN_WORD.fullmatch(mention.text) or mention.text in remainder
    ]
    for mention in file_mentions:
        remainder = remainder.replace(mention.text, " ")
    if all(
        is_stop_word(word.text) or word.text in load_word_set("file_reference")
        for word in segment_words(remainder)
    ):
        return file_mentions
    return [mention for mention in file_mentions if not _PLAIN_WORD.fullmatch(mention.text)]


def _correct_spelling(
    context: SearchContext,
    corrector: SpellingCorrector,
    parsed: ParsedQuery,
    reading: Reading,
    without: frozenset[str],
    prefix: str | None,
    text: str,
) -> str:
    """Return `text` with misspelled words corrected, and add a chip to `reading` for each correction."""
    user_words = {
        normalize_text(word)
        for entry in context.settings.words + context.settings.synonyms
        for word in TOKEN.findall(entry)
    }
    tokens = list(dict.fromkeys(TOKEN.findall(normalize_characters(parsed.unquoted_text))))
    for token in tokens[:_MAX_CORRECTED_TOKENS]:
        word, key = token.lower(), f"spelling:{token.lower()}"
        # A token with an inner capital is an identifier, and is not corrected.
        if (
            key in without
            or word in user_words
            or word == prefix
            or not token[1:].islower()
            or is_stop_word(word)
        ):
            continue
        if corrected := corrector.find_correction(word):
            reading.chips.append(Chip(key, "correction", token, corrected))
            text = re.sub(
                rf"(?<![A-Za-z]){token}(?![A-Za-z])",
                corrected.capitalize() if token[0].isupper() else corrected,
                text,
            )
    return text


def _build_word_requirements(
    parsed: ParsedQuery, reading: Reading, synonyms: dict[str, list[str]], optional: Sequence[Fragment]
) -> list[list[Phrase]]:
    """Return one required group per unquoted date or word, apart from the `optional` fragments.

    A word's group includes its synonyms.
    """
    text = normalize_keeping_case(parsed.unquoted_text)
    dates, text = extract_date_phrases(text)
    groups = []
    for word, others in synonyms.items():
        for start, end in Phrase(word).find_spans(text)[::-1]:
            text = f"{text[:start]} {text[end:]}"
        groups.append([word, *others])
    corrected = {chip.typed: chip.read_as for chip in reading.chips}
    words = [word.text for word in segment_words(normalize_keeping_case(text, numerals=True))]
    groups += (
        [corrected.get(word, word)]
        for word in [word for word in words if not is_stop_word(word)] or ([] if dates else words)
        if not is_part_of_fragment(word, optional)
    )
    return [
        *([date_phrase] for date_phrase in dates),
        *([Phrase(word, any_form=True) for word in group] for group in groups),
    ]
