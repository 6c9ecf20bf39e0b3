"""Lists the clauses that differ between two texts."""

from collections.abc import Iterator, Sequence
from typing import Literal

from desktop_app.comparison.alignment import align_clauses
from desktop_app.comparison.clauses import Clause, ClauseText
from desktop_app.comparison.differences import Difference
from desktop_app.comparison.redline import Redline, compute_redline, is_material_change
from desktop_app.comparison.references import Renumbering
from desktop_app.comparison.tokens import Tokens, tokenize_text
from desktop_app.results import Change

type _Entry = tuple[Literal["changed", "added", "removed", "moved"], range, range]  # with clause indexes


def compare_prose(before: ClauseText, after: ClauseText, parties: Sequence[str]) -> list[Difference]:
    """Return the differences in the order of `after`, with each removal where the clause was."""
    return list(_ProseComparison(before, after, parties).iterate_differences())


class _ProseComparison:
    def __init__(self, before: ClauseText, after: ClauseText, parties: Sequence[str]) -> None:
        self._texts, self._parties = (before, after), parties
        self._alignment = alignment = align_clauses(before, after)
        self._clauses = alignment.before, alignment.after
        self._labels = before.list_labels(alignment.before), after.list_labels(alignment.after)
        pairs = ((alignment.before[i], alignment.after[j]) for i, j in alignment.pairs.items())
        self._renumbering = Renumbering(
            (before.keys[old.first : old.body], after.keys[new.first : new.body]) for old, new in pairs
        )

    def iterate_differences(self) -> Iterator[Difference]:
        pending: _Entry | None = None
        for entry in self._iterate_entries():
            if pending and self._is_continuation(pending, entry):
                pending = entry[0], _join_ranges(pending[1], entry[1]), _join_ranges(pending[2], entry[2])
                continue
            if pending:
                yield from self._build_difference(pending)
            pending = entry
        if pending:
            yield from self._build_difference(pending)

    def _iterate_entries(self) -> Iterator[_Entry]:
        pairs, (before, after) = self._alignment.pairs, self._texts
        before_by_after = {j: i for i, j in pairs.items()}
        next_before = 0
        incoming_entries: list[_Entry] = []  # follow the removals of the same position
        for j, clause in enumerate(self._clauses[1]):
            i = before_by_after.get(j)
            if i is None:
                incoming_entries.append(("added", range(0), range(j, j + 1)))
            elif i in self._alignment.moved:
                incoming_entries.append(("moved", range(i, i + 1), range(j, j + 1)))
            else:
                yield from self._list_removals(next_before, i) + incoming_entries
                next_before, incoming_entries = i + 1, []
                if before.get_body_keys(self._clauses[0][i]) != after.get_body_keys(clause):
                    yield "changed", range(i, i + 1), range(j, j + 1)
        yield from self._list_removals(next_before, len(self._clauses[0])) + incoming_entries

    def _list_removals(self, start: int, end: int) -> list[_Entry]:
        pairs = self._alignment.pairs
        return [("removed", range(i, i + 1), range(0)) for i in range(start, end) if i not in pairs]

    def _is_continuation(self, previous: _Entry, entry: _Entry) -> bool:
        """Return whether `entry` is the next paragraph of the clause or section that `previous` starts."""
        if previous[0] != entry[0] or entry[0] == "changed":
            return False
        if any(new and old.stop != new.start for old, new in zip(previous[1:], entry[1:], strict=True)):
            return False
        side, opening, index = (
            (1, previous[2][0], entry[2][0]) if entry[2] else (0, previous[1][0], entry[1][0])
        )
        text, clauses = self._texts[side], self._clauses[side]
        if text.is_heading(clauses[index]):
            return False
        is_numbered = clauses[opening].first < clauses[opening].body
        return text.is_heading(clauses[opening]) or (
            is_numbered and clauses[index].first == clauses[index].body
        )

    def _build_difference(self, entry: _Entry) -> Iterator[Difference]:
        """Yield the difference of `entry`, unless only its numbering or layout differs."""
        kind, *ranges = entry
        old, new = (self._merge_clauses(side, indexes) for side, indexes in enumerate(ranges))
        before = self._texts[0].format_tokens(old.first, old.last) if old else ""
        after = self._texts[1].format_tokens(new.first, new.last) if new else ""
        # Labels are left out: renumbering is no edit, and a new clause's number does not make it material.
        old_tokens, new_tokens = (
            self._tokenize_bodies(0, ranges[0], before),
            self._tokenize_bodies(1, ranges[1], after),
        )
        if old and new and self._has_same_opening_label(old, new):
            old_tokens, new_tokens = tokenize_text(before), tokenize_text(after)
        redline = compute_redline(old_tokens, new_tokens, self._renumbering)
        if kind == "changed" and new:
            is_same_but_case = "".join(old_tokens.keys).lower() == "".join(new_tokens.keys).lower()
            if not any(redline) or (is_same_but_case and self._texts[1].is_heading(new)):
                return
        is_material = is_material_change(before, after, redline, self._parties)
        if not (old and new):
            redline = Redline([(0, len(before))] if old else [], [(0, len(after))] if new else [])
        label = self._labels[1][ranges[1][0]] if new else self._labels[0][ranges[0][0]]
        yield Difference(
            Change(kind, label, before, after, *redline, is_material=is_material),
            self._texts[0].get_span(old) if old else None,
            self._texts[1].get_span(new) if new else None,
        )

    def _has_same_opening_label(self, old: Clause, new: Clause) -> bool:
        """Return whether `old` and `new` start with the same tokens, but have labels of different lengths."""
        lengths = old.body - old.first, new.body - new.first
        before, after = self._texts
        size = max(lengths)
        is_alike = before.keys[old.first : old.first + size] == after.keys[new.first : new.first + size]
        return is_alike and lengths[0] != lengths[1]

    def _tokenize_bodies(self, side: int, indexes: range, text: str) -> Tokens:
        """Return the tokens of `text`, the formatted clauses `indexes`, without those of their labels."""
        clauses = self._clauses[side][indexes.start : indexes.stop]
        labels = {i - clauses[0].first for clause in clauses for i in range(clause.first, clause.body)}
        keys, starts, ends = tokenize_text(text)
        kept = [i for i in range(len(keys)) if i not in labels]
        return Tokens([keys[i] for i in kept], [starts[i] for i in kept], [ends[i] for i in kept])

    def _merge_clauses(self, side: int, indexes: range) -> Clause | None:
        clauses = self._clauses[side]
        return clauses[indexes[0]]._replace(last=clauses[indexes[-1]].last) if indexes else None


def _join_ranges(first: range, second: range) -> range:
    return range(first.start, second.stop)
