"""Finds the tokens of a question that refer to one document."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from desktop_app.file_types import get_type_extensions
from desktop_app.search.question.lexicon import get_words
from desktop_app.search.question.thesaurus import load_thesaurus, make_match_key
from desktop_app.search.scope.descriptors import DocumentDescriptor, NameField
from desktop_app.search.scope.tokens import ScopeToken
from desktop_app.text.terms import stem_word

_CONTENT_WEIGHT = 0.4  # of a name that only the document's text has
_DIRECTORY_WEIGHT = 0.6
_TYPE_SYNONYM_WEIGHT = 0.3
_TYPE_WEIGHT = 0.5
_MAX_SKIPPED_WORDS = 1
_IDENTIFYING_KINDS = ("name", "period", "draft", "signed")


@dataclass(frozen=True)
class DocumentReference:
    descriptor: DocumentDescriptor
    weights: dict[int, float]  # of the tokens that the document matches, by token index
    spans: list[range]  # the token indices of each phrase that refers to it
    names: frozenset[int]  # the indices of the matched tokens that are names, periods or version marks
    is_explicit: bool  # a phrase says what type of document it is, and which one

    @property
    def score(self) -> float:
        return sum(self.weights.values())


def find_reference(
    tokens: Sequence[ScopeToken], descriptor: DocumentDescriptor, is_in_text: Callable[[ScopeToken], bool]
) -> DocumentReference | None:
    """Return how `tokens` refer to the document, if they do. `is_in_text` tests a name against its text."""
    in_title, in_parties, in_aliases, in_directories = (
        _match_field(tokens, field)
        for field in (descriptor.title, descriptor.parties, descriptor.aliases, descriptor.directories)
    )
    matches = dict.fromkeys(in_directories, _DIRECTORY_WEIGHT) | dict.fromkeys(
        in_title | in_parties | in_aliases, 1.0
    )
    for index, token in enumerate(tokens):
        if token.kind not in ("name", "word"):
            matches.pop(index, None)
            if weight := _match_attribute(token, descriptor, index in in_title):
                matches[index] = weight

    weights: dict[int, float] = {}
    spans: list[range] = []
    is_explicit = False
    for index, token in enumerate(tokens):
        if token.kind != "type" or any(index in span for span in spans):
            continue
        span = extend_phrase(tokens, index, matches.__contains__)
        own = {i: matches[i] for i in span if i in matches}
        own |= {
            i: _CONTENT_WEIGHT
            for i in span
            if i not in own and tokens[i].kind == "name" and is_in_text(tokens[i])
        }
        has_type = any(tokens[i].kind == "type" for i in own)
        has_name = any(own[i] > _CONTENT_WEIGHT and _is_name(tokens[i]) for i in own)
        is_identified = has_name or any(tokens[i].kind in _IDENTIFYING_KINDS and own[i] > 0 for i in own)
        is_determined = _is_determined(tokens, span)
        if (has_type and (len(own) > 1 or is_determined)) or (has_name and _may_have_type(descriptor, token)):
            weights |= own
            spans.append(span)
            is_explicit |= is_identified or (has_type and _is_whole_title(tokens, span, descriptor))

    # A name alone refers to a document that is about it. A short note needs no scope to be found.
    named = in_aliases | in_parties if descriptor.is_formal else in_aliases
    standalone = {i for i in named if _is_name(tokens[i])}
    if descriptor.is_formal:
        standalone |= {
            i for i in in_title if tokens[i].is_rare and (tokens[i].kind == "name" or tokens[i].is_han)
        }
        # A place is a name together with the noun after it: 朝阳公寓.
        standalone |= {i for i in in_title if tokens[i].is_place and i + 1 in in_title}
    for index in sorted(standalone - weights.keys()):
        if index not in weights and tokens[index].kind in ("name", "word"):
            span = _extend_name(tokens, index, in_title | in_parties | in_aliases)
            if _is_distinctive(tokens, span, descriptor):
                weights |= dict.fromkeys((i for i in span if tokens[i].kind != "stop"), 1.0)
                spans.append(span)
    named_texts = {tokens[i].text for i in weights if tokens[i].kind == "name" and weights[i] == 1}
    repeats = [
        i
        for i, token in enumerate(tokens)
        if token.text in named_texts and token.is_rare and i not in weights
    ]
    weights |= dict.fromkeys(repeats, 0.0)
    spans += (range(i, i + 1) for i in repeats)
    if not spans:
        return None
    names = frozenset(
        i for i in weights if weights[i] > 0 and (tokens[i].kind in _IDENTIFYING_KINDS or _is_name(tokens[i]))
    )
    return DocumentReference(descriptor, weights, spans, names, is_explicit)


def extend_phrase(tokens: Sequence[ScopeToken], type_index: int, is_matched: Callable[[int], bool]) -> range:
    """Return the indices of the noun phrase around the document type at `type_index`."""
    start = end = type_index
    skipped_count = 0
    for index in range(type_index - 1, -1, -1):
        token = tokens[index]
        if tokens[index + 1].starts_clause:
            break
        if is_matched(index) or token.kind in _IDENTIFYING_KINDS:
            start = index
        elif token.text not in get_words("left_connector"):
            skipped_count += 1
            if token.kind in ("stop", "section") or skipped_count > _MAX_SKIPPED_WORDS:
                break
    has_connector = False
    # In "invoices in the Acme agreement", the invoices are what is asked about.
    can_have_complement = is_matched(type_index) or tokens[type_index].text in get_words(
        "generic_document_type"
    )
    for index in range(type_index + 1, len(tokens)):
        token = tokens[index]
        is_part = token.kind in ("draft", "signed") or (token.kind == "name" and not token.is_han)
        if token.starts_clause:
            break
        if is_part or (is_matched(index) and (token.is_han or has_connector or token.kind != "word")):
            end = index
        elif not can_have_complement:
            break
        elif token.text in get_words("right_connector"):
            has_connector = True
        elif not (
            token.kind == "stop" and index + 1 < len(tokens) and is_matched(index + 1) and has_connector
        ):
            break
    return range(start, end + 1)


def _may_have_type(descriptor: DocumentDescriptor, token: ScopeToken) -> bool:
    """Return whether a document whose title does not say so can be of the type `token`."""
    if descriptor.document.kind in get_type_extensions("sheet"):
        return token.text.removesuffix("s") in get_words("sheet_type")
    return descriptor.is_formal


def _is_determined(tokens: Sequence[ScopeToken], span: range) -> bool:
    """Return whether the phrase at `span` means a particular document: "the lease", 本合同, 合同第三条."""
    before, after = tokens[max(span.start - 1, 0) : span.start], tokens[span.stop : span.stop + 1]
    return any(token.text in get_words("determiner") for token in before) or any(
        token.kind == "section" for token in after
    )


def _is_name(token: ScopeToken) -> bool:
    return token.kind == "name" or (token.kind == "word" and token.is_rare)


def _extend_name(tokens: Sequence[ScopeToken], index: int, matched: set[int]) -> range:
    if tokens[index].is_place:
        return range(index, index + 1 + (index + 1 in matched))
    start = end = index
    while start - 1 in matched and _is_name(tokens[start - 1]):
        start -= 1
    while end + 1 in matched and (tokens[end + 1].is_han or _is_name(tokens[end + 1])):
        end += 1
    return range(start, end + 1)


def _is_distinctive(tokens: Sequence[ScopeToken], span: range, descriptor: DocumentDescriptor) -> bool:
    """Return whether the name at `span` is more than a common word that a party's name happens to contain."""
    first = tokens[span.start]
    if len(span) == 1 and len(first.text) == 1:
        return False
    if first.is_place and len(span) > 1:
        return True
    if any(tokens[i].is_rare and (tokens[i].kind == "name" or tokens[i].is_han) for i in span):
        return True
    names = f"{descriptor.parties.text}\n{descriptor.aliases.text}".split("\n")
    return any(name.split()[:1] == [first.text] for name in names) and (first.is_rare or first.kind == "name")


def _is_whole_title(tokens: Sequence[ScopeToken], span: range, descriptor: DocumentDescriptor) -> bool:
    key = make_match_key(" ".join(tokens[index].text for index in span))
    titles = map(make_match_key, descriptor.title.text.split("\n"))
    return len(span) > 1 and any(
        title.endswith(key) or (title in key and len(title.split()) > 1) for title in titles
    )


def _match_attribute(token: ScopeToken, descriptor: DocumentDescriptor, is_in_title: bool) -> float:
    """Return the weight with which a type, period or version token agrees; negative if it conflicts."""
    if token.period:
        periods = [*descriptor.periods, *filter(None, [descriptor.date])]
        return float(any(period.is_within(token.period) for period in periods))
    if token.kind in ("draft", "signed"):
        status = "signed" if descriptor.status == "final" else descriptor.status
        return 1.0 if status == token.kind else -1.0 if status else 0.0
    if token.kind != "type":
        return 0.0
    if token.text in descriptor.head_types or (is_in_title and not token.is_han):
        return _TYPE_WEIGHT
    if is_in_title:
        return 0.0  # 合同 in 劳动合同法 is the subject of the statute, not its type
    title_key = make_match_key(descriptor.title.text)
    synonyms = load_thesaurus().get(make_match_key(token.text), ())
    is_synonym = any(
        synonym in title_key and (synonym.isascii() or synonym.replace(" ", "") in descriptor.head_types)
        for synonym in synonyms
    )
    return _TYPE_SYNONYM_WEIGHT * is_synonym


def _match_field(tokens: Sequence[ScopeToken], field: NameField) -> set[int]:
    """Return the indices of the `tokens` that occur in `field`."""
    matched: set[int] = set()
    for index, token in enumerate(tokens) if field.text else ():
        if token.is_han:
            matched.update(_match_han_run(tokens, index, field.text))
        elif token.terms and token.kind != "stop":
            if field.terms.issuperset(token.terms) or (token.is_acronym and f"^{token.text}" in field.terms):
                matched.add(index)
            # File names run words together: "Best Buy" in BESTBUY_2023.
            elif index + 1 < len(tokens) and stem_word(token.text + tokens[index + 1].text) in field.terms:
                matched.update((index, index + 1))
    return matched


def _match_han_run(tokens: Sequence[ScopeToken], start: int, text: str) -> Iterator[int]:
    """Yield the indices of the longest run from `start` in `text`, unless it is a single character."""
    run, end = "", start
    while end < len(tokens) and tokens[end].is_han and run + tokens[end].text in text:
        run, end = run + tokens[end].text, end + 1
    content = [index for index in range(start, end) if tokens[index].kind != "stop"]
    if sum(len(tokens[index].text) for index in content) > 1:
        yield from content
