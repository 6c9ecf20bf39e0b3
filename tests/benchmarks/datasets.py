"""Loads the public evaluation sets under LEAFMARK_DATA as records, directories or libraries."""

import json
import os
import tempfile
from pathlib import Path
from typing import NamedTuple

from desktop_app import Library


class Dataset(NamedTuple):
    corpus: list[dict]  # id, title, text
    queries: list[dict]  # text, relevant; sometimes answers and history


def get_dataset_directory():
    if not os.environ.get("LEAFMARK_DATA"):
        raise SystemExit("Set LEAFMARK_DATA to the folder that holds eval/, formats/ and prose.tar.xz.")
    return Path(os.environ["LEAFMARK_DATA"])


def get_work_directory():
    """Return the directory that keeps indexes between runs."""
    path = Path(os.environ.get("LEAFMARK_WORK") or Path(tempfile.gettempdir(), "leafmark-benchmarks"))
    path.mkdir(parents=True, exist_ok=True)
    return path


def load_dataset(name):
    def read_json_lines(file):
        with (get_dataset_directory() / "eval" / name / file).open(encoding="utf-8") as rows:
            return [json.loads(row) for row in rows]

    return Dataset(read_json_lines("corpus.jsonl"), read_json_lines("queries.jsonl"))


def write_corpus_files(name):
    """Write each document of the set `name` as ID.md, if not yet written, and return the directory."""
    path = get_work_directory() / name / "files"
    if not path.exists():
        path.parent.mkdir(exist_ok=True)
        temporary_directory = Path(tempfile.mkdtemp(dir=path.parent))
        for document in load_dataset(name).corpus:
            title = f"# {document['title']}\n\n" if document["title"] else ""
            (temporary_directory / f"{document['id']}.md").write_text(
                title + document["text"], encoding="utf-8"
            )
        temporary_directory.rename(path)
    return path


def open_indexed_library(name) -> Library:
    library = Library(get_work_directory() / name / "home")
    library.index(write_corpus_files(name))
    return library
