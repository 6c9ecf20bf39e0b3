"""Match the words that no spelling or lexicon entry explains, by their embeddings."""

from collections.abc import Callable, Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from desktop_app.tables.data import TableData
from desktop_app.tables.matching.context import get_tokens
from desktop_app.tables.question import UNCERTAIN_COST, Mention, Question
from desktop_app.text.scripts import has_han

type EmbedTexts = Callable[[Sequence[str]], NDArray[np.float32]]  # one unit vector for each text
_CONFIDENT_COST = 0.4
_MAX_WORD_COUNT = 4
_MAX_LABEL_COUNT = 30
_MAX_TARGET_LENGTH = 40
# On a scale from the word's median cosine (0) to 1, which makes them independent of the model's range.
_CONFIDENT_SIMILARITY = 0.72
_TRANSLATION_SIMILARITY = 0.62
_UNCERTAIN_SIMILARITY = 0.58
_MIN_MARGIN = 0.15


def match_by_meaning(
    question: Question, data: TableData, mentions: Sequence[Mention], embed: EmbedTexts
) -> Iterator[Mention]:
    known = get_tokens(mentions)
    words = sorted({question.get_word_range(i, i + 1) for i in range(len(question.words)) if i not in known})
    words = [span for span in words if question.get_text(*span).isalpha()]
    if not words or len(words) > _MAX_WORD_COUNT:
        return
    targets: list[tuple[str, int, bool]] = []  # text, column, whether it is a cell
    for column in data.columns:
        targets.append((column.header, column.index, False))
        is_name = column.is_identifier or column.concepts & {"person", "owner"}
        if column.kind == "text" and len(set(column.sample)) <= _MAX_LABEL_COUNT and not is_name:
            labels = column.labels.filter(~column.is_blank)[: _MAX_LABEL_COUNT * 2].to_pylist()
            targets += [(label, column.index, True) for label in labels]
    targets = [target for target in targets if 1 < len(target[0]) <= _MAX_TARGET_LENGTH]
    if len(targets) < 3:
        return
    spans = {*words}
    for start, end in words:  # with a neighbour, as in "coffee beans"
        spans |= {(question.get_word_range(start - 1, start)[0], end)} if start else set()
        spans |= {(start, question.get_word_range(end, end + 1)[1])} if end < len(question.words) else set()
    function_tokens = get_tokens(
        mention
        for mention in mentions
        if mention.kind in ("cue", "number", "period", "value")
        or (mention.kind == "filler" and not mention.cost)
    )
    ordered = sorted(span for span in spans if span in words or not function_tokens & set(range(*span)))
    texts = [question.get_text(*span) for span in ordered]
    cosines = embed(texts) @ embed([target[0].lower() for target in targets]).T
    for (start, end), text, row in zip(ordered, texts, cosines, strict=True):
        median = min(float(np.median(row)), 0.99)
        similarities = (row - median) / (1 - median)
        second, best = np.argsort(similarities)[-2:]
        label, index, is_cell = targets[best]
        is_translation = has_han(text) != has_han(label)
        # Similar names, such as two cities, are not synonyms.
        if similarities[best] < _UNCERTAIN_SIMILARITY or (
            question.proper_words & set(text.split()) and not is_translation
        ):
            continue
        is_confident = similarities[best] >= max(
            _TRANSLATION_SIMILARITY if is_translation else _CONFIDENT_SIMILARITY,
            similarities[second] + _MIN_MARGIN,
        )
        # A phrase that resembles one of its own words, as "cancelled orders" does "Order", adds a meaning.
        if (start, end) not in words and not (is_confident and is_translation and is_cell):
            continue
        cost = _CONFIDENT_COST if is_confident else UNCERTAIN_COST
        yield Mention(
            start, end, "value" if is_cell else "column", cost, column=index, values=(label,) * is_cell
        )
