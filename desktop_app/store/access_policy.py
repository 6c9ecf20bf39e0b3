"""Decides what may be shown. Search, answers, previews, MCP and saved chats all ask `AccessPolicy`."""

import re
from collections.abc import Sequence
from functools import lru_cache

from desktop_app.reasons import is_secret_reason
from desktop_app.results import Citation
from desktop_app.store.document_queries import get_document_text, get_file_reason, list_container_titles
from desktop_app.store.index import IndexStore
from desktop_app.store.rules import PathRules
from desktop_app.text.matching import Phrase
from desktop_app.text.normalization import normalize_text
from desktop_app.text.secret_detection import find_secrets, is_secret_quote

_MIN_IDENTIFIER_DIGITS = 7
_MAX_CACHED_DECISIONS = 200_000


class AccessPolicy:
    """The path `rules`, the sensitive terms, and secrets that an earlier release has indexed."""

    def __init__(self, rules: PathRules, sensitive_terms: Sequence[str]) -> None:
        self.rules = rules
        self.key = rules.key, rules.folders, tuple(sensitive_terms)
        self.phrases = [Phrase(term, any_form=True) for term in sensitive_terms]
        self._identifier_patterns = list(filter(None, map(_compile_identifier, sensitive_terms)))
        # The text under a document id never changes.
        self._is_text_withheld = lru_cache(_MAX_CACHED_DECISIONS)(self._check_text)

    def has_sensitive_term(self, *texts: str | None) -> bool:
        return any(
            self._has_identifier(text) or any(phrase.find_spans(text) for phrase in self.phrases)
            for text in texts
            if text
        )

    def is_document_withheld(self, index: IndexStore, document_id: int, *, check_phrases: bool) -> bool:
        """Return whether the document must not be shown for its content, path or title.

        Without `check_phrases`, the caller looks for `phrases` in the text, through the keyword index.
        """
        if not self.phrases and not index.has_unchecked_secrets():
            return False
        if not (document := index.get_documents([document_id]).get(document_id)):
            return True
        # The subject of a mail also covers its attachments.
        titles = list_container_titles(index, document) if document.member else ()
        check_secrets = index.has_unchecked_secrets() and document.path not in self.rules.included_files
        return self.has_sensitive_term(
            document.path, document.member, document.title, *titles
        ) or self._is_text_withheld(index, document_id, check_phrases, check_secrets)

    def is_citation_withheld(self, index: IndexStore, citation: Citation) -> bool:
        """Return whether a saved `citation` must not be shown. Removing its folder does not withhold it."""
        path, member = citation.path, citation.member
        if self.rules.is_excluded_by_user(path, member) or self.has_sensitive_term(
            path, member, citation.title, citation.heading, citation.quote, *citation.headers
        ):
            return True
        document = index.find_document(path, member)
        if document and self.is_document_withheld(index, document.id, check_phrases=True):
            return True
        if path in self.rules.included_files:
            return False
        if path in index.list_applied_inclusions():  # revoked, and not applied yet
            return True
        if document and is_secret_reason(get_file_reason(index, path)):
            return citation.quote not in get_document_text(index, document.id)
        return not document and is_secret_quote(citation.quote, citation.headers)

    def _check_text(
        self, index: IndexStore, document_id: int, check_phrases: bool, check_secrets: bool
    ) -> bool:
        if check_secrets and find_secrets(
            index.get_document_name(document_id), index.get_passages(document_id)
        ):
            return True
        if check_phrases and self.phrases:
            return self.has_sensitive_term(get_document_text(index, document_id))
        return bool(self._identifier_patterns) and self._has_identifier(get_document_text(index, document_id))

    def _has_identifier(self, text: str) -> bool:
        normalized = normalize_text(text) if self._identifier_patterns else ""
        return any(pattern.search(normalized) for pattern in self._identifier_patterns)


def _compile_identifier(term: str) -> re.Pattern[str] | None:
    """Return a pattern for a card, account or telephone number in any grouping, or None for other terms."""
    characters = re.findall(r"[^\W_]", normalize_text(term))
    if sum(map(str.isdigit, characters)) < _MIN_IDENTIFIER_DIGITS:
        return None
    # The lookbehind follows the first character, so that the regex engine can skip ahead.
    first, *others = map(re.escape, characters)
    return re.compile(r"[\W_]{0,3}+".join([rf"{first}(?<!\d.)", *others]) + r"(?!\d)")
