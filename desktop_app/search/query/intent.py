"""Classifies the intent of a query with a linear model over boolean features."""

import re
from typing import Literal, NamedTuple

from desktop_app.results import Intent
from desktop_app.text.lexicon import load_pattern
from desktop_app.text.words import is_stop_word, segment_words

_QUESTION = re.compile(load_pattern("question"))
_TASK = re.compile(load_pattern("task"))
_DIRECTORY_SUFFIX = re.compile(load_pattern("directory_suffix"))
_COMMAND = re.compile(
    f"^{load_pattern('command_prefix')}?(?:{load_pattern('open_command')}"
    f"|(?P<reveal>{load_pattern('reveal_command')}|show (?=.*{_DIRECTORY_SUFFIX.pattern})))"
)
_SMALL_TALK = re.compile(rf"(?:{load_pattern('small_talk')}|[\s,.!?~。，！？])+")
_PRONOUN = re.compile(load_pattern("pronoun"), re.IGNORECASE)
_CONNECTIVE = re.compile(load_pattern("connective"), re.IGNORECASE)
_QUESTION_WORD = re.compile(load_pattern("question_word"), re.IGNORECASE)
_ELLIPTICAL = re.compile(load_pattern("elliptical"), re.IGNORECASE)
_MAX_SMALL_TALK_LENGTH = 80


class IntentFeatures(NamedTuple):
    bias: bool
    is_question: bool
    has_task_verb: bool
    is_command: bool
    is_small_talk: bool
    has_file_name: bool
    has_history: bool
    has_back_reference: bool
    is_elliptical: bool  # "what about...?"
    matches_topic: bool  # this and the next two are the fields of `TopicComparison`
    has_new_subject: bool
    changes_topic: bool


# fmt: off
_WEIGHTS: dict[Intent, tuple[float, ...]] = {
    # Columns are the fields of `IntentFeatures`, in order.
    "lookup":    (1,   0,   0,   0,  0,   0,   0,      0,   0,         0,   0,      0),
    "question":  (0,   2,   2,   0,  0,   0,   0,      0,   0,         0,   0,      0),
    "followup":  (-20, 2,   2,   0,  0,   -20, 19.5,   2,   6,         2,   -5,     -4),
    "file":      (-9,  3,   3,   0,  0,   9.5, 0,      0,   0,         0,   0,      0),
    "command":   (-9,  -9,  0,   17, 0,   0,   0,      0,   0,         0,   0,      0),
    "smalltalk": (-9,  0,   0,   0,  20,  0,   0,      0,   0,         0,   0,      0),
}
# fmt: on


def classify_intent(
    query: str,
    *,
    has_file_name: bool,
    has_history: bool,
    matches_topic: bool,
    has_new_subject: bool,
    changes_topic: bool,
) -> Intent:
    """Return the highest-scoring intent of `query`.

    `query` is normalized with its case preserved, which distinguishes "IT" from the pronoun.
    """
    text = query.lower()
    features = IntentFeatures(
        bias=True,
        is_question=bool(_QUESTION.search(text)),
        has_task_verb=has_task_verb(text),
        is_command=bool(_COMMAND.search(text)),
        is_small_talk=is_small_talk(text),
        has_file_name=has_file_name,
        has_history=has_history,
        has_back_reference=has_back_reference(query),
        is_elliptical=is_elliptical(text),
        matches_topic=matches_topic,
        has_new_subject=has_new_subject,
        changes_topic=changes_topic,
    )
    return max(
        _WEIGHTS,
        key=lambda intent: sum(w for w, is_set in zip(_WEIGHTS[intent], features, strict=True) if is_set),
    )


def has_task_verb(text: str) -> bool:
    return bool(_TASK.search(text))


def parse_command(text: str) -> tuple[Literal["open", "reveal"], str]:
    """Return the action and the target of `text`, which must match the command pattern."""
    verb_match = _COMMAND.search(text)
    assert verb_match
    target, suffix_count = _DIRECTORY_SUFFIX.subn("", text[verb_match.end() :])
    return "reveal" if verb_match["reveal"] or suffix_count else "open", target


def has_back_reference(text: str) -> bool:
    return bool(_PRONOUN.search(text) or _CONNECTIVE.search(text))


def has_unresolved_pronoun(text: str) -> bool:
    """Return whether `text` has a pronoun with no antecedent.

    In "can tenants sublet their flats", the preceding content words count as the antecedent.
    """
    pronoun = _PRONOUN.search(text)
    return bool(
        pronoun and sum(not is_stop_word(word.text) for word in segment_words(text[: pronoun.start()])) < 2
    )


def is_complete_question(text: str) -> bool:
    return bool(_QUESTION_WORD.search(text)) and not has_unresolved_pronoun(text)


def remove_task_verbs(text: str) -> str:
    return _TASK.sub(" ", text)


def is_small_talk(text: str) -> bool:
    return (
        len(text) < _MAX_SMALL_TALK_LENGTH
        and any(map(str.isalnum, text))
        and bool(_SMALL_TALK.fullmatch(text))
    )


def is_elliptical(text: str) -> bool:
    return bool(_ELLIPTICAL.fullmatch(text.strip())) and not _QUESTION_WORD.search(text)
