"""Nests the starts of sections into a tree, and gives each section its end."""

from collections.abc import Sequence

from desktop_app.text.outline.labels import Label
from desktop_app.text.outline.nodes import Node
from desktop_app.text.structure import Section

_MAX_DEPTH = 16
_MIN_INNER_RANK = 5  # from Item and 节 inward, a division runs to the next one despite headings in its style


def build_tree(text: str, nodes: Sequence[Node]) -> tuple[Section, ...]:
    """Return a section for each of `nodes`, which are in the order of `text`."""
    stack: list[Node] = []
    ends: dict[Node, int] = {}
    parents: dict[Node, Node] = {}
    for index, node in enumerate(nodes):
        following = nodes[index + 1] if index + 1 < len(nodes) else None
        depth = min(_count_ancestors(text, stack, node, following), _MAX_DEPTH)
        ends.update(dict.fromkeys(stack[depth:], node.start))
        stack[depth:] = [node]
        if depth:
            parents[node] = stack[depth - 1]
            parents[node].max_end = None
    indexes = {node: index for index, node in enumerate(nodes)}
    sections = []
    for node in nodes:
        end = min(ends.get(node, len(text)), node.max_end or len(text))
        while end > node.start + 1 and text[end - 1].isspace():
            end -= 1
        number, label = (node.label.number, node.label.text) if node.label else ("", "")
        parent = indexes[parents[node]] if node in parents else None
        sections.append(
            Section(node.start, end, min(node.body_start, end), node.kind, number, label, node.title, parent)
        )
    return tuple(sections)


def _count_ancestors(text: str, stack: Sequence[Node], node: Node, following: Node | None) -> int:
    """Return the number of open sections in `stack` that contain `node`."""
    depth = len(stack)
    if node.level:
        for index, ancestor in enumerate(stack):
            if node.label and node.label.rank and ancestor.label and ancestor.label.run is node.label.run:
                depth = index  # font sizes may give the members of one sequence different levels
        while depth and not _contains_heading(stack[depth - 1], node):
            depth -= 1
        return depth
    if node.label:
        return _count_label_ancestors(text, stack, node.label)
    if node.kind != "heading":  # a question or a group of values
        while depth and _is_closed_by_question(stack[depth - 1]):
            depth -= 1
        return depth
    # A heading directly above a clause groups the clauses, and any other may be a subheading of one.
    next_run = (
        following.label.run
        if following and following.label and _is_empty(text, node, following.start)
        else None
    )
    for index, ancestor in enumerate(stack):
        if next_run and ancestor.label and ancestor.label.run is next_run:
            depth = index
    while depth and not _contains_plain_heading(stack[depth - 1], node):
        depth -= 1
    return depth


def _is_empty(text: str, node: Node, end: int) -> bool:
    return end - node.body_start < 40 and not text[node.body_start : end].strip()


def _is_closed_by_question(node: Node) -> bool:
    return not node.level and (node.kind == "item" or node.kind == "question")


def _contains_heading(ancestor: Node, node: Node) -> bool:
    outer, inner = ancestor.label, node.label
    if outer and inner:
        if inner.parent_number == outer.number and ancestor.kind != "item" and outer.title_end:
            return True
        if outer.run is inner.run:
            return False
        if outer.rank > 1 and inner.rank > outer.rank and ancestor.level <= node.level:
            return True
    if ancestor.level == node.level and outer and outer.rank >= _MIN_INNER_RANK and outer.has_successor:
        return not inner.rank if inner else outer.kind == "chapter"
    if ancestor.level:
        # A document's title may have the style of its numbered headings.
        is_title = ancestor.start == 0 and not outer and inner is not None and inner.kind != "item"
        return ancestor.level < node.level or is_title
    return bool(
        outer and outer.kind in ("part", "chapter") and outer.has_successor and not (inner and inner.rank)
    )


def _contains_plain_heading(ancestor: Node, node: Node) -> bool:
    if ancestor.level:
        return bool(node.title) or (not ancestor.label and ancestor.level == 1)
    if label := ancestor.label:
        return (
            bool(node.title)
            and ancestor.kind != "item"
            and (label.has_successor or (ancestor.kind in ("part", "chapter") and node.depth > 1))
        )
    return ancestor.kind == "heading" and 0 < ancestor.depth < node.depth


def _count_label_ancestors(text: str, stack: Sequence[Node], label: Label) -> int:
    for index in reversed(range(len(stack))):
        other = stack[index].label
        if other and other.run is label.run:
            return index
        if (
            other
            and other.kind != "item"
            and label.parent_number == other.number
            and (other.style != "1." or stack[index].kind != "item")
        ):
            return index + 1
    depth = len(stack)
    for index in reversed(range(len(stack))):
        ancestor = stack[index]
        other = ancestor.label
        if ancestor.level and not (other and label.rank and other.rank >= label.rank):
            break
        if not other:
            is_outer = label.rank or (label.kind == "clause" and label.title_end)
            is_group_heading = ancestor.kind == "heading" and (
                0 < ancestor.depth < 8 or _is_empty(text, ancestor, label.start)
            )
            if (is_outer and not is_group_heading) or (label.parent_number and ancestor.kind != "heading"):
                depth = index
            elif depth == index + 1:
                break
        elif _is_closed_by_label(text, ancestor, other, label):
            depth = index
    return depth


def _is_closed_by_label(text: str, node: Node, other: Label, label: Label) -> bool:
    """Return whether `label`, which starts or resumes a sequence, ends the open `node` with label `other`."""
    if label.rank and other.rank:
        return other.rank >= label.rank
    if label.rank:
        return not (
            node.kind == "clause"
            and other.title_end
            and (other.has_successor or _is_empty(text, node, label.start))
            and label.kind in ("article", "clause")
        )
    if label.parent_number:
        return node.kind == "item" or (
            bool(other.parent_number) and not label.number.startswith(f"{other.number}.")
        )
    if other.style == label.style:
        return label.ordinal > 1 or not other.has_successor
    if node.kind == "item" and not node.title and not other.has_successor and label.title_end:
        return label.kind != "item"
    # The last item of a list does not contain a list that starts after its paragraph.
    return (
        node.max_end is not None
        and node.max_end < label.start
        and not text.endswith((":", "："), 0, node.max_end)
    )
