"""Distinguishes a form, whose labels are beside their values, from a grid."""

from collections.abc import Sequence

from desktop_app.readers.table_rows import TableRow, classify_cell, is_known_label

_MAX_FORM_ROWS = 80
_MAX_LABEL_LENGTH = 60
_COLONS = (":", "：")


def split_fields(row: TableRow) -> list[tuple[str, str]]:
    """Return the (label, value) pairs of a form's `row`. A cell with no neighbor has the value ""."""
    cells = (
        cell
        for column, cell in enumerate(row.cells)
        if column not in row.spanned_columns and column not in row.repeated_columns
    )
    return [(label, next(cells, "")) for label in cells if label]


def format_fields(row: TableRow) -> str:
    """Return a line such as "Tenant: Alice" for each field of `row`."""
    return "\n".join(
        f"{label}{' ' if label.endswith(_COLONS) else ': '}{value}" if value else label
        for label, value in split_fields(row)
    )


def is_form(rows: Sequence[TableRow], *, is_grid_likely: bool) -> bool:
    """Return whether `rows` are label and value pairs.

    Unless `is_grid_likely`, as it is in a spreadsheet, values of mixed types are sufficient evidence.
    """
    if len(rows) > _MAX_FORM_ROWS:
        return False
    field_rows = [split_fields(row) for row in rows if row.filled_count > 1]
    fields = [field for row in field_rows for field in row]
    labels = [label for label, _ in fields]
    if not fields or any(
        len(label) > _MAX_LABEL_LENGTH or classify_cell(label) in ("number", "date", "address")
        for label in labels
    ):
        return False
    if sum(label.endswith(_COLONS) for label in labels) * 2 > len(labels):
        return True
    first_values = [value for _, value in field_rows[0] if value]
    if len(field_rows) < 2 or sum(map(is_known_label, first_values)) * 2 > len(first_values):
        return False  # a header such as "Item, Value"
    lower_labels = labels[len(field_rows[0]) :]
    known_share = sum(map(is_known_label, lower_labels)) / max(1, len(lower_labels))
    if len(set(labels)) * 3 < len(labels) * 2:
        return False
    if max(map(len, field_rows)) > 1:
        inner_labels = [label for row in field_rows[1:] for label, _ in row[1:]]
        return known_share >= 0.5 and sum(map(is_known_label, inner_labels)) * 2 >= max(1, len(inner_labels))
    types = [cell_type for _, value in fields[1:] if (cell_type := classify_cell(value).partition(" ")[0])]
    is_mixed = bool(types) and max(map(types.count, types)) < 0.75 * len(types)
    if is_mixed:
        return known_share >= 0.3 or not is_grid_likely
    # Text above a column of numbers is its header, even if the rows are named "Rent" and "Deposit".
    is_header_typed = len(types) > 1 and "text" not in types and classify_cell(fields[0][1]) == "text"
    return known_share >= 0.5 and is_known_label(labels[0]) and not is_header_typed
