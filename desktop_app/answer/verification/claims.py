"""Tokenizes claims and their sources into normalized facts, qualifiers, negations and words."""

import re
from collections.abc import Iterable, Sequence
from typing import Literal, NamedTuple, cast

from desktop_app.answer.verification.lexicon import QUANTITY_MASK, get_qualifier_patterns
from desktop_app.text.normalization import normalize_keeping_case
from desktop_app.text.quantities import Quantity, extract_quantities
from desktop_app.text.scripts import HAN, has_han
from desktop_app.text.terms import LETTER, LINE_END_HYPHEN, join_identifier_parts, split_token, stem_word
from desktop_app.text.words import is_stop_word, segment_words

ClaimTokenKind = Literal[
    "quantity", "code", "name", "word", "negation", "link", "and", "bound", "modal", "condition"
]
FACT_KINDS = ("quantity", "code", "name")
QUALIFIER_KINDS = ("bound", "modal", "condition")


class ClaimSource(NamedTuple):
    text: str  # one sentence or row
    context: str = ""  # the title and headings above it
    is_row: bool = False  # `text` has the form "Header: value; Header: value"


class ClaimToken(NamedTuple):
    key: str
    kind: ClaimTokenKind  # "link" is a preposition; "and" is a conjunction or a comma
    text: str
    clause: int
    quantity: Quantity | None = None
    start: int = 0  # offset in `normalize_claim(text)`

    @property
    def weight(self) -> int:
        """The token's information weight: 0 for function words, 1 for a Chinese character, otherwise 2."""
        if self.kind in ("negation", "link", "and", *QUALIFIER_KINDS):
            return 0
        return 1 if self.kind == "word" and has_han(self.key) else 2

    def is_in(self, tokens: Iterable[ClaimToken]) -> bool:
        return any(self.matches(other) for other in tokens)

    def matches(self, source: ClaimToken) -> bool:
        if self.quantity and source.quantity:
            return self.quantity.is_entailed_by(source.quantity)
        return self.key == source.key


_LETTERS = LETTER.removeprefix("0-9")
# Letters with digits (DEC-0054, A4), digits in three or more groups (2.4.10), and names such as a_b.
_CODE = re.compile(
    rf"(?<![{LETTER}])(?:(?!(?:RMB|USD|CNY|EUR|GBP|HKD|mid|pre|post)-?\d)"
    r"[A-Za-z]+(?:[-_][A-Za-z]+)*[-_]?\d[0-9A-Za-z]*(?:[-_.][0-9A-Z]+)*"
    r"|\d+(?:[-.]\d+){2,}|[A-Za-z]+(?:_[A-Za-z]+)+|[\w.+-]{1,64}@[A-Za-z0-9-]+(?:\.[A-Za-z]+)+)",
    re.ASCII,
)
_NOT_NEGATIONS = (
    r"(?i:not only|or not|no matter|no doubt|no\.|^(?:no|yes)(?=[,.!]))"
    "|不仅|不但|不过|不断|不久|不少|不管|不论|无论"
    "|非常|非洲|南非|未来|除非|是否|能否|无锡|无线|不锈|不动产|没收|[淹沉出埋]没"
)
_NEGATIONS = (
    r"(?i:\b(?:not|no|never|none|neither|nor|nothing|nobody|without|cannot|unable|non|[a-z]+n't"
    r"|prohibited|forbidden|(?:fail|refus)(?:s|e[sd]?|ed)? to)\b)|没有|禁止|严禁|拒绝|[不没未无非勿]"
)
_PREPOSITIONS = frozenset(
    "to from by for than of in on at with into against 向 给 对 比 被 由 从 把 于 在".split()
)
_CONJUNCTIONS = frozenset(["and", "or", "和", "与", "及", "或", "跟", "、"])
_CHINESE_STOP_CHARACTERS = frozenset("的地得了着是为也都就还又而其之有个这那该此他她它们我你您吗呢")
_DISCOURSE_WORDS = frozenset(
    "according also answer based context however note provided source sources yes".split()
)
_CLAUSE_BOUNDARIES = frozenset(["but", "while", "whereas", "although", "though", "但", "却"])
# Words that are not names although they are capitalized at the start of a sentence.
_SENTENCE_OPENER = re.compile(
    r"(?i)(?:all|any|both|each|every|some|most|only|other|such|since|because|during|under|over|once|here|thus"
    r"|therefore|overall|together|around|between|within|until|upon|people|use|one|first|second|next"
    r"|\w{3,}(?:ly|ing|ment|ments|tion|tions|ed))"
)
_SYMBOL_WORDS = {"%": "percent", "#": "number"}
_SYMBOL_HEADER = re.compile(r"(?<![\w#])(?<!\d )[%#](?![\w#])")
_PARTY = "[甲乙丙丁]方"
_NAME_TAGS = ("nr", "ns", "nt", "nz")
_SURNAMES = "王李张刘陈杨黄赵吴周徐孙马朱胡郭林罗郑梁谢宋唐韩冯邓曹彭肖田董潘袁蔡蒋杜叶程魏苏吕丁卢姚沈"
_NEGATIVE_PREFIXES = ("un", "non", "in", "im", "il", "ir", "dis")
_NON_NAME_CHARACTERS = (
    "".join(word for word in (*_CHINESE_STOP_CHARACTERS, *_PREPOSITIONS, *_CONJUNCTIONS) if has_han(word))
    + "不没未无非"
)


def normalize_claim(text: str) -> str:
    text = re.sub(rf"(?<=[{HAN}])\s+(?=[{HAN}])", "", normalize_keeping_case(text)).replace("或者", "或")
    text = _SYMBOL_HEADER.sub(lambda match: _SYMBOL_WORDS[match[0]], text)
    return re.sub(rf"(?<=[a-z]){LINE_END_HYPHEN}", "", text)


def remove_qualifiers(tokens: Iterable[ClaimToken]) -> list[ClaimToken]:
    return [token for token in tokens if token.kind not in QUALIFIER_KINDS]


def tokenize_claims(texts: Sequence[str]) -> list[list[ClaimToken]]:
    """Return the tokens of each of `texts`: a claim, then its sources. Detected names apply to all texts."""
    texts = list(map(normalize_claim, texts))
    names = sorted(
        {name for n, text in enumerate(texts) for name in _find_chinese_names(text, n > 0)},
        key=lambda name: (-len(name), name),
    )
    scanner = re.compile(
        rf"(?P<name>{'|'.join([_PARTY, *map(re.escape, names)])})|(?P<plain>{_NOT_NEGATIONS})"
        rf"|(?P<negation>{_NEGATIONS})|(?P<stop>[,;:。!?()]|\.(?!\w))|(?P<word>[{_LETTERS}]+(?:'s)?|[{HAN}、])"
    )
    all_text = " ".join(texts)
    lowercase_words = set(re.findall(rf"(?<![{_LETTERS}])[a-z]+", all_text))
    return [_tokenize_text(text, scanner, lowercase_words) for text in texts]


def _find_chinese_names(text: str, include_unknown_words: bool) -> Iterable[str]:
    """Yield the names in `text`. In a paraphrase, most words that jieba does not know are not names."""
    for word in segment_words(text) if has_han(text) else ():
        is_unknown_word = word.tag == "x"
        name = word.text.strip(_NON_NAME_CHARACTERS) if is_unknown_word else word.text
        if (
            len(name) < 2
            or name[0] in "不没未非"
            or any(quantity.certain for quantity in extract_quantities(name))
        ):
            continue
        if word.tag.startswith(_NAME_TAGS) or (
            is_unknown_word and (include_unknown_words or name[0] in _SURNAMES)
        ):
            yield name


def _tokenize_text(text: str, scanner: re.Pattern[str], lowercase_words: set[str]) -> list[ClaimToken]:
    matches: list[tuple[int, str, str, Quantity | None]] = []
    unconsumed = list(text)

    def consume_range(start: int, end: int, kind: str, quantity: Quantity | None = None) -> None:
        if QUANTITY_MASK not in unconsumed[start:end]:
            matches.append((start, kind, text[start:end], quantity))
            unconsumed[start:end] = QUANTITY_MASK * (end - start)

    parsed_quantities = extract_quantities(text)
    for parsed_quantity in parsed_quantities:
        if parsed_quantity.days:
            consume_range(parsed_quantity.start, parsed_quantity.end, "quantity", parsed_quantity)
    for code in _CODE.finditer(text):
        consume_range(*code.span(), "code")
    for parsed_quantity in parsed_quantities:
        if parsed_quantity.certain:
            consume_range(parsed_quantity.start, parsed_quantity.end, "quantity", parsed_quantity)
    qualifiers = _consume_qualifiers(unconsumed)
    matches += ((start, "qualifier", "", None) for start in qualifiers)
    uncertain_quantities = {
        parsed_quantity.start: parsed_quantity
        for parsed_quantity in parsed_quantities
        if not parsed_quantity.certain
    }
    matches += (
        (m.start(), m.lastgroup or "", m[0], uncertain_quantities.get(m.start()))
        for m in scanner.finditer("".join(unconsumed))
    )

    tokens: list[ClaimToken] = []
    clause = 0
    for start, kind, surface_form, quantity in sorted(matches, key=lambda item: item[0]):
        lower = surface_form.lower().removesuffix("'s")
        token_count = len(tokens)
        if kind == "qualifier":
            clause += qualifiers[start].key == "exception" and bool(qualifiers[start].text)
            tokens.append(qualifiers[start]._replace(clause=clause))
        elif kind == "stop" or lower in _CLAUSE_BOUNDARIES:
            # A colon separates a header from its cell, and does not end the clause.
            clause += surface_form != ":"
            if surface_form == ",":
                tokens.append(ClaimToken(",", "and", surface_form, clause))
        elif kind == "quantity":
            assert quantity
            tokens.append(
                ClaimToken(str(quantity.days or quantity.value), "quantity", surface_form, clause, quantity)
            )
        elif kind == "code":
            tokens.append(
                ClaimToken(join_identifier_parts(split_token(surface_form)), "code", surface_form, clause)
            )
        elif kind == "name":
            tokens.append(ClaimToken(surface_form, "name", surface_form, clause, quantity))
        elif kind == "plain":
            tokens += (
                ClaimToken(c, "word", c, clause)
                for c in surface_form
                if has_han(c) and c not in _CHINESE_STOP_CHARACTERS
            )
        elif kind == "negation":
            tokens.append(ClaimToken("not", "negation", surface_form, clause))
        elif lower in _PREPOSITIONS or lower in _CONJUNCTIONS:
            tokens.append(
                ClaimToken(lower, "link" if lower in _PREPOSITIONS else "and", surface_form, clause)
            )
        elif kind == "word" and _is_content_word(surface_form, lower):
            tokens += _tokenize_word(
                surface_form,
                lower,
                clause,
                quantity,
                lowercase_words,
                is_sentence_start=not text[:start].strip("\"'(*- "),
            )
        tokens[token_count:] = [token._replace(start=start) for token in tokens[token_count:]]
    return tokens


def _consume_qualifiers(unconsumed: list[str]) -> dict[int, ClaimToken]:
    """Mask the qualifiers in `unconsumed`, and return them by offset. Their `clause` is not set."""
    text = "".join(unconsumed)
    qualifiers: dict[int, ClaimToken] = {}
    for kind, value, pattern in get_qualifier_patterns():
        for match in pattern.finditer(text):
            start, end = match.span()
            if start not in qualifiers and QUANTITY_MASK not in unconsumed[start:end]:
                key = value.removeprefix("negated_")
                qualifiers[start] = ClaimToken(key, cast(ClaimTokenKind, kind), match[0].strip(), 0)
                unconsumed[start:end] = QUANTITY_MASK * (end - start)
    return qualifiers


def _is_content_word(surface_form: str, lower: str) -> bool:
    if has_han(surface_form):
        return surface_form not in _CHINESE_STOP_CHARACTERS
    # "A" can name a party, and "US" is not the pronoun.
    return (surface_form.isupper() and surface_form != "I") or not (
        is_stop_word(lower) or lower in _DISCOURSE_WORDS
    )


def _tokenize_word(
    surface_form: str,
    lower: str,
    clause: int,
    quantity: Quantity | None,
    lowercase_words: set[str],
    is_sentence_start: bool,
) -> list[ClaimToken]:
    for prefix in _NEGATIVE_PREFIXES:
        base = lower.removeprefix(prefix)
        if (
            base != lower
            and len(base) > 3
            and base in lowercase_words
            and (prefix in ("un", "non") or len(base) > 4)
        ):
            return [
                ClaimToken("not", "negation", prefix, clause),
                ClaimToken(stem_word(base), "word", base, clause),
            ]
    is_name = surface_form[0].isupper() and not (
        is_sentence_start and (lower in lowercase_words or lower == "a" or _SENTENCE_OPENER.fullmatch(lower))
    )
    return [ClaimToken(stem_word(lower), "name" if is_name else "word", surface_form, clause, quantity)]
