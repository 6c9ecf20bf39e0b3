from datetime import date

import pytest

from desktop_app.tables.data import load_table
from desktop_app.tables.decision import decide_answer
from desktop_app.tables.linking import link_question
from desktop_app.text.structure import Table


@pytest.fixture(scope="session")
def create_table():
    """Return a function that builds a table from lines whose cells are separated by "|"."""

    def create(name, text, **options):
        headers, *rows = ([cell.strip() for cell in line.split("|")] for line in text.strip().splitlines())
        texts = ["\t".join(row).rstrip("\t") + "\n" for row in rows]
        return load_table(Table(0, 0, tuple(headers), len(rows)), [name], range(len(rows)), texts, **options)

    return create


@pytest.fixture(scope="session")
def ask_tables():
    def ask(question, *tables, **options):
        options = {"today": date(2026, 4, 20)} | options
        return decide_answer(item for data in tables for item in link_question(question, data, **options))

    return ask
