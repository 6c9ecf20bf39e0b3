"""The labelled question sets on which answers are fitted and scored, in one form."""

import json
import re
from pathlib import Path
from typing import NamedTuple

from desktop_app import Library
from tests.benchmarks import datasets

DOCUMENT_SETS = ("contracts", "statutes", "reports")
PARAGRAPH_SETS = ("answers-zh", "answers-en", "zh-asks-en")
# The other kinds of question in office-library are answered by other operations.
QUOTED_KINDS = ("fact", "cross-language", "absent")


class LabelledQuestion(NamedTuple):
    text: str
    answers: tuple[str, ...] = ()  # evidence has one of these; with `evidence` empty too, nothing answers
    evidence: tuple[dict, ...] = ()  # the file, and the page or text, of each gold passage
    file_stems: tuple[str, ...] = ()  # if given, only these files answer
    is_public: bool = True

    @property
    def is_answerable(self):
        return bool(self.answers or self.evidence)

    def is_answered_by(self, path, page, text):
        if self.answers:
            text = " ".join(text.lower().split())
            is_gold_file = not self.file_stems or Path(path).stem in self.file_stems
            return is_gold_file and any(answer.lower() in text for answer in self.answers)
        return any(
            gold["file"] == Path(path).name
            and (gold["page"] == page if "page" in gold else has_shared_run(gold["text"], text[:1500]))
            for gold in self.evidence
        )


def has_shared_run(gold_text, text):
    """Return whether the texts share 35 consecutive letters, or 15 Chinese characters."""
    gold_text, text = (re.sub(r"[\W_]", "", each.lower()) for each in (gold_text, text))
    length = min(len(gold_text), 35 if gold_text.isascii() else 15)
    return any(gold_text[start : start + length] in text for start in range(len(gold_text) - length + 1))


def read_json_lines(path):
    return [json.loads(line) for line in path.read_text("utf-8").split("\n") if line]


def open_answer_set(name):
    """Return the indexed library of the set `name`, and its questions."""
    data_directory = datasets.get_dataset_directory()
    if name in DOCUMENT_SETS:
        directory = data_directory / "documents" / name / "files"
        rows = read_json_lines(directory.with_name("questions.jsonl"))
        questions = [LabelledQuestion(row["text"], evidence=tuple(row["evidence"])) for row in rows]
    elif name == "office-library":
        directory = data_directory / "cases" / name / "files"
        rows = [
            row for row in read_json_lines(directory.with_name("cases.jsonl")) if row["kind"] in QUOTED_KINDS
        ]
        questions = [LabelledQuestion(row["query"], tuple(row.get("contains", ()))) for row in rows]
    elif name == "office":
        office = json.loads(Path(__file__).with_name("answers_office.json").read_bytes())
        directory = datasets.get_work_directory() / name / "files"
        if not directory.exists():
            directory.mkdir(parents=True)
            for file_name, text in office["files"].items():
                (directory / file_name).write_bytes(text.encode())
        questions = build_own_questions(office["questions"])
    else:
        directory = datasets.write_corpus_files(name)
        questions = [
            LabelledQuestion(row["text"], tuple(row["answers"]), file_stems=tuple(row["relevant"]))
            for row in datasets.load_dataset(name)[1]
        ]
    extra = json.loads(Path(__file__).with_name("answers_extra.json").read_bytes())
    library = Library(datasets.get_work_directory() / name / "home")
    library.index(directory)
    return library, questions + build_own_questions(extra.get(name, {}))


def build_own_questions(answers_by_question):
    return [
        LabelledQuestion(text, (answer,) if answer else (), is_public=False)
        for text, answer in answers_by_question.items()
    ]
