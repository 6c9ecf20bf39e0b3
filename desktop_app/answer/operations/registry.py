"""The answer operations, in the order in which they are tried."""

from desktop_app.answer.operations.compute import answer_computation
from desktop_app.answer.operations.diff import answer_diff
from desktop_app.answer.operations.file_list import answer_file_list
from desktop_app.answer.operations.latest import answer_latest
from desktop_app.answer.operations.list_all import answer_list
from desktop_app.answer.operations.per_document import answer_per_document
from desktop_app.answer.operations.protocol import Operation
from desktop_app.answer.operations.quote import answer_quote
from desktop_app.answer.operations.section import answer_section
from desktop_app.answer.operations.summary import answer_summary

OPERATIONS: tuple[Operation, ...] = (
    answer_file_list,
    answer_diff,
    answer_per_document,
    answer_section,
    answer_summary,
    answer_computation,
    answer_list,
    answer_latest,
    answer_quote,
)
