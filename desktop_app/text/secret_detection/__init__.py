"""Finds passwords, private keys, access tokens and recovery codes in a document's text.

A word such as "password" is never enough: each detector also requires a value of the right form.
"""

import fnmatch
import re
from collections import defaultdict
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

from desktop_app.text.passages import Passage
from desktop_app.text.secret_detection.findings import (
    SecretKind,
    Span,
    load_words,
)
from desktop_app.text.secret_detection.keys import find_access_tokens, find_private_keys, find_recovery_codes
from desktop_app.text.secret_detection.passwords import (
    find_json_passwords,
    find_labeled_passwords,
    find_password_tables,
)


class Secrets(NamedTuple):
    kind: SecretKind  # of the first one
    spans: list[Span]  # in the document's text, in order
    is_whole_document: bool  # it is a store of secrets, so none of its text is worth keeping


def find_secrets(name: str, passages: Sequence[Passage]) -> Secrets | None:
    """Return the secrets in the `passages` of the document called `name`, or None if it has none."""
    if not passages:
        return None
    text = "".join(passage.text for passage in passages)
    if _compile_file_names().match(name):
        return Secrets("passwords", [(0, len(text))], True)
    lower_text = text.lower()
    if len(lower_text) != len(text):
        lower_text = text.replace("İ", "I").lower()  # the only character whose lower case is longer
    findings = [
        *find_private_keys(text),
        *find_password_tables(lower_text),
        *find_labeled_passwords(passages),
        *find_json_passwords(lower_text),
        *find_access_tokens(text, lower_text),
        *find_recovery_codes(name, lower_text),
    ]
    if not findings:
        return None
    extents: dict[SecretKind, int] = defaultdict(int)
    for finding in findings:
        extents[finding.kind] += finding.extent
    spans = sorted({span for finding in findings for span in finding.spans})
    # Beside a key or token, even one sentence is kept. Beside a password are the account and its notes.
    is_whole_document = any(
        extent >= len(text.strip()) * (0.8 if kind == "passwords" else 0.98)
        for kind, extent in extents.items()
    )
    return Secrets(findings[0].kind, spans, is_whole_document)


def is_secret_quote(quote: str, headers: Sequence[str]) -> bool:
    """Return whether `quote`, which is a table row if it has `headers`, shows a secret by itself."""
    return find_secrets("", [Passage(0, quote, headers=tuple(headers))]) is not None


@cache
def _compile_file_names() -> re.Pattern[str]:
    return re.compile("|".join(map(fnmatch.translate, load_words("file_names"))), re.IGNORECASE)
