"""Collects the starts of a document's sections from all kinds of evidence."""

import itertools
from collections.abc import Iterator, Sequence

from desktop_app.text.outline.labels import Label, find_labels
from desktop_app.text.outline.lines import Line, get_width, has_terminator
from desktop_app.text.outline.nodes import Node
from desktop_app.text.outline.sequences import select_labels
from desktop_app.text.outline.tree import build_tree
from desktop_app.text.outline.unnumbered import iter_field_groups, iter_plain_headings, iter_questions
from desktop_app.text.structure import Section

_MIN_CLAUSE_WIDTH = 160  # untitled "1." paragraphs that are narrower on average are list items


def find_sections(text: str, lines: Sequence[Line]) -> tuple[Section, ...]:
    """Return the section tree of `text`, whose headings and body lines are `lines`."""
    nodes = {
        line.start: Node(line.start, line.end, title=line.text, level=line.level)
        for line in lines
        if line.level
    }
    has_styles = len(nodes) > 1
    labels = select_labels(find_labels(lines))
    for node in _iter_label_nodes(text, lines, labels):
        nodes[node.start] = node
    title_ends = {label.title_end for label in labels}
    headings = (node for node in iter_plain_headings(lines, has_styles) if node.body_start not in title_ends)
    for node in iter_questions(lines):
        if not (existing := nodes.get(node.start)) or existing.kind == "item":
            nodes[node.start] = node
    for node in (*iter_field_groups(lines), *headings):
        nodes.setdefault(node.start, node)
    ordered: list[Node] = []
    for _, node in sorted(nodes.items()):
        if node.body_start > node.start and node.title.endswith(("?", "？")):
            node.kind = "question"
        if not ordered or node.start >= ordered[-1].body_start:
            ordered.append(node)
    return build_tree(text, ordered)


def _iter_label_nodes(text: str, lines: Sequence[Line], labels: Sequence[Label]) -> Iterator[Node]:
    parent_labels = {
        label for label, following in itertools.pairwise(labels) if following.parent_number == label.number
    }
    is_list_by_run: dict[int, bool] = {}
    for index, label in enumerate(labels):
        line, run = lines[label.line_index], label.run or [label]
        next_start = labels[index + 1].start if index + 1 < len(labels) else len(text)
        if id(run) not in is_list_by_run:
            is_list_by_run[id(run)] = parent_labels.isdisjoint(run) and _is_list(text, lines, run)
        kind = "item" if is_list_by_run[id(run)] and not line.level else label.kind
        node = Node(label.start, label.title_end or label.start, kind, label.title, line.level, label)
        if not line.level:
            is_leaf = index + 1 == len(labels) or labels[index + 1].run is run
            # A short line with no text under it is the section's content, not its heading.
            if label.title_end and (
                is_list_by_run[id(run)] or (is_leaf and not text[label.title_end : next_start].strip())
            ):
                node.title, node.body_start = "", label.start
            elif kind != label.kind:
                node.title = ""  # a short list stays in one passage
            _extend_heading(text, node, label, line, next_start, is_leaf=is_leaf)
        if node.kind == "item" and not node.title and not label.has_successor:
            node.max_end = _find_paragraph_end(lines, label)
        yield node


def _extend_heading(
    text: str, node: Node, label: Label, line: Line, next_start: int, *, is_leaf: bool
) -> None:
    """Extend the heading of `node` over a numbered question, or over a run-in title before a subsection."""
    if node.title:
        rest = text[label.end : min(next_start, label.end + 200)].rstrip()
        if not label.title_end and not is_leaf and len(rest.strip()) <= len(node.title) + 2:
            node.body_start = label.end + len(rest)
        return
    is_question = not (label.is_inline or label.rank) and len(line.text) < 200 and line.text[-1] in "?？"
    if is_question and text[line.end : next_start].strip():
        node.title, node.body_start = text[label.end : line.end].strip(), line.end


def _is_list(text: str, lines: Sequence[Line], run: Sequence[Label]) -> bool:
    """Return whether `run` numbers the items of a list, and not clauses or headings."""
    first, last = run[0], run[-1]
    if first.rank or first.parent_number or len(run) < 2:
        return False
    pairs = list(itertools.pairwise(run))
    titled_count = sum(_has_title_and_body(label, following.start) for label, following in pairs)
    if titled_count * 2 > len(pairs):
        return False
    if first.kind == "item":
        return True
    sample = text[first.start : min(last.start, first.start + 2000)]
    return (last.start - first.start) * get_width(sample) < _MIN_CLAUSE_WIDTH * len(pairs) * len(sample)


def _has_title_and_body(label: Label, end: int) -> bool:
    if label.title_end:
        return end - label.title_end > 12
    return bool(label.title) and end - label.end - len(label.title) > 24


def _find_paragraph_end(lines: Sequence[Line], label: Label) -> int:
    """Return the end of the paragraph that `label` starts, or of its first 30 lines."""
    index = label.line_index + (lines[label.line_index].end == label.end)
    last_index = min(index + 30, len(lines) - 1)
    while index < last_index and not lines[index + 1].level:
        line, following = lines[index], lines[index + 1]
        if following.starts_paragraph and (has_terminator(line.text) or len(line.text) < 60):
            break
        if line.text.endswith("。"):
            break
        index += 1
    return lines[min(index, last_index)].end
