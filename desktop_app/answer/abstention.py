"""Explains an abstention: which files were searched, and which could not be."""

import os
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from desktop_app.answer.builder import build_remark_answer
from desktop_app.answer.operations.protocol import AnswerRequest
from desktop_app.messages import Message
from desktop_app.paths import is_within_directory
from desktop_app.results import Answer, Hit
from desktop_app.search.question.plan import QuestionPlan
from desktop_app.store.data_directory import DataDirectory, is_online

_GAP_MESSAGE_CODES = {
    "needs-ocr": "answer.files_need_ocr",
    "pending": "answer.files_pending",
    "locked": "answer.files_locked",
    "unreadable": "answer.files_unreadable",
}


_MAX_NAMED_PATHS = 3


def build_abstention(request: AnswerRequest, *reasons: Message, nearest: Sequence[Hit] = ()) -> Answer:
    """Return an answer that is not found. `reasons` say why, and `nearest` are the closest passages."""
    plan, search_request = request.plan, request.search.request
    if not request.data_directory.user.list_folders():
        return build_remark_answer([Message("answer.library_empty").localize(plan.language)])
    remarks = [
        Message("answer.no_direct_answer") if nearest else Message("answer.not_found"),
        *reasons,
        *_describe_coverage(request.data_directory, plan, search_request.collection, search_request.within),
    ]
    answer = build_remark_answer([remark.localize(plan.language) for remark in remarks])
    return replace(answer, nearest=list(nearest), chips=plan.chips)


def _describe_coverage(
    data_directory: DataDirectory, question: QuestionPlan, collection: str | None, within: Sequence[str]
) -> list[Message]:
    folders = data_directory.user.list_folders()
    scope_paths = [document.path for document in question.scope.documents if question.scope.is_bound]
    scope_paths = scope_paths or [os.path.abspath(path) for path in within]
    folders = [
        folder
        for folder in folders
        if collection in (None, folder.collection)
        and (
            not scope_paths
            or any(
                is_within_directory(path, folder.path) or is_within_directory(folder.path, path)
                for path in scope_paths
            )
        )
    ]
    counts: Counter[str] = Counter()
    for folder in folders:
        for scope_path in dict.fromkeys(scope_paths or [folder.path]):
            counts += data_directory.index.count_files_by_state(scope_path, folder.path)

    names = list(dict.fromkeys(map(os.path.basename, scope_paths)))
    scope = (*names[:_MAX_NAMED_PATHS], *["…"][: len(names[_MAX_NAMED_PATHS:])]) or collection
    remarks = [
        Message("answer.searched_in", n=counts["indexed"], scope=scope)
        if scope
        else Message("answer.searched", n=counts["indexed"]),
    ]
    if question.reading.filters:
        remarks.append(Message("answer.filtered", filters=" ".join(question.reading.filters)))
    remarks += (Message(code, n=counts[state]) for state, code in _GAP_MESSAGE_CODES.items() if counts[state])
    remarks += (
        Message("answer.folder_offline", folder=folder.path) for folder in folders if not is_online(folder)
    )
    return remarks
