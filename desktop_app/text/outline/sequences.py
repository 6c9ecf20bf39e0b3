"""Keeps the labels that form sequences. A cross-reference, a date or an amount does not."""

import itertools
from collections import defaultdict
from collections.abc import Sequence

from desktop_app.text.outline.labels import Label

_MAX_OPEN_RUNS = 8
_MAX_GAP = 3  # between the ordinals of neighbouring sections, if some are missing


def select_labels(candidates: Sequence[Label]) -> list[Label]:
    """Return the `candidates` that start a section, in text order, and set `run` on each."""
    groups: dict[tuple[str, str], list[Label]] = defaultdict(list)
    for label in candidates:
        groups[label.style, label.parent_number].append(label)
    for group in groups.values():
        for run in _build_runs(group):
            if _is_sequence(run):
                for label in run:
                    label.run = run
        _fill_gaps(group)
    selected: list[Label] = []
    current_number = ""
    for label in candidates:
        # An only sub-clause has no sequence, but follows its parent or the previous clause's last child.
        if label.run is None and label.ordinal == 1 and _follows_number(label, current_number):
            label.run = [label]
        if label.run is not None:
            selected.append(label)
            if label.kind != "item" and (label.parent_number or label.title or label.rank):
                current_number = label.number
    return _add_parents(candidates) if selected else []


def _follows_number(label: Label, current_number: str) -> bool:
    parent, major = label.parent_number, current_number.partition(".")[0]
    return bool(parent) and (
        parent == current_number
        or (
            not label.is_doubtful
            and "." in current_number
            and major.isdecimal()
            and parent == str(int(major) + 1)
        )
    )


def _add_parents(candidates: Sequence[Label]) -> list[Label]:
    """Return the selected `candidates`, and each other one that directly precedes its first sub-clause."""
    for label, following in itertools.pairwise(candidates):
        if label.run is None and following.run and following.number == f"{label.number}.1":
            label.run = [label]
    return [label for label in candidates if label.run is not None]


def _build_runs(labels: Sequence[Label]) -> list[list[Label]]:
    """Partition `labels` of one style into runs of consecutive ordinals. Runs may nest."""
    runs: list[list[Label]] = []
    open_runs: list[list[Label]] = []
    for label in labels:
        matching = [index for index, run in enumerate(open_runs) if _is_successor(run[-1], label)]
        if matching:
            index = max(matching, key=lambda index: (_get_similarity(open_runs[index][-1], label), index))
            open_runs[index].append(label)
            del open_runs[index + 1 :]
        elif (
            open_runs
            and label.ordinal > 1
            and (last := open_runs[-1][-1]).number == label.number
            and not (last.is_certain and label.is_certain)
        ):
            open_runs[-1][-1] = max(last, label, key=_get_confidence)
        else:
            runs.append([label])
            open_runs = [*open_runs[-_MAX_OPEN_RUNS:], runs[-1]]
    return runs


def _is_successor(previous: Label, label: Label) -> bool:
    # An inserted section, such as Item 1A or 第十条之一, has the ordinal of the one before it.
    is_inserted = label.rank > 0 and label.ordinal == previous.ordinal and label.number > previous.number
    return is_inserted or label.ordinal == previous.ordinal + 1


def _get_similarity(previous: Label, label: Label) -> int:
    if label.kind == "item":
        return previous.is_inline == label.is_inline and label.start - previous.start < 5000
    return (bool(previous.title) == bool(label.title)) + 2 * (previous.is_certain == label.is_certain)


def _get_confidence(label: Label) -> tuple[bool, ...]:
    return label.is_certain, bool(label.title), not label.is_doubtful, not label.is_inline


def _is_sequence(run: Sequence[Label]) -> bool:
    first = run[0]
    if any(label.is_certain for label in run):
        return True
    is_weak = first.style == "1" or all(label.is_doubtful or label.is_inline for label in run)
    if first.ordinal > 1:
        return len(run) >= (2 if (first.rank or first.parent_number) and not is_weak else 3)
    return len(run) >= (
        3 if is_weak and first.kind != "item" and not first.parent_number and not first.title else 2
    )


def _fill_gaps(labels: Sequence[Label]) -> None:
    """Join the runs of `labels` across missing numbers, and select the labels that lie in such a gap."""
    next_ordinals, next_ordinal = [], 0
    for label in reversed(labels):
        next_ordinals.append(next_ordinal)
        next_ordinal = label.ordinal if label.run else next_ordinal
    previous: Label | None = None
    for label, next_ordinal in zip(labels, reversed(next_ordinals), strict=True):
        if previous and previous.run and not previous.has_successor:
            gap = label.ordinal - previous.ordinal
            if 0 < gap <= _MAX_GAP and (label.run is None or label.run[0] is label):
                fits = not previous.ordinal < next_ordinal <= label.ordinal
                if label.run or (
                    fits and not label.is_doubtful and label.kind != "item" and label.style != "1"
                ):
                    for member in label.run or [label]:
                        previous.run.append(member)
                        member.run = previous.run
        if label.run:
            previous = label
