"""What the detectors return, and the vocabulary that they share."""

import re
from collections.abc import Iterator
from functools import cache
from typing import Literal, NamedTuple

from desktop_app.text.lexicon import load_lexicon

type SecretKind = Literal["passwords", "private_key", "access_token", "recovery_codes"]
type Span = tuple[int, int]
_LABEL_PUNCTUATION = re.compile(r"""[\s_\-"'*`:：]+""")


class SecretFinding(NamedTuple):
    kind: SecretKind
    spans: list[Span]
    extent: int  # the characters that belong to the secrets, such as the whole rows of a table


@cache
def load_words(key: str) -> frozenset[str]:
    return frozenset(load_lexicon("secrets")[key].split())


def find_offsets(text: str, needle: str) -> Iterator[int]:
    offset = -1
    while (offset := text.find(needle, offset + 1)) >= 0:
        yield offset


def normalize_label(label: str) -> str:
    return _LABEL_PUNCTUATION.sub("", label.lower())
