"""Tables and other readings in the output of `leafmark ask`."""

import re

import pytest

SPENDING = "Date,Category,Amount\n2026-01-05,Fuel,40\n2026-01-09,Stationery,300\n2026-02-02,Fuel,55\n"
QUESTION = "What is the total amount for fuel?"


@pytest.fixture(autouse=True)
def index_documents(leafmark, write_document, documents_directory, model_store):
    write_document("spending.csv", SPENDING)
    for party, country in (("Ash", "Scotland"), ("Penrith", "Ireland")):
        clause = f"1.1 This agreement is governed by the law of {country}."
        write_document(
            f"{party} supply.md", f"# {party} Supply Agreement\n\n## 1. Governing law\n\n{clause}\n"
        )
    assert leafmark("index", documents_directory).status == 0


def find_reading_key(output, label):
    return re.search(rf"^  (\w{{6}})  .*{label}", output, re.MULTILINE)[1]


def test_tables_are_aligned(leafmark):
    lines = leafmark("ask", "What is the total amount by category?").stdout.splitlines()
    assert "Fuel        95" in lines and "Stationery  300" in lines

    output = leafmark("ask", "What is the governing law of each supply agreement?").stdout
    header, *rows = output.split("\n\n")[0].splitlines()
    assert header.startswith("File") and " | " not in output
    assert sorted(row[:19] for row in rows) == ["Ash supply.md      ", "Penrith supply.md  "]
    assert [row[-4:] for row in rows] == [" [1]", " [2]"]
    assert "2 of 2" in output.split("\n\n")[1]


def test_readings_are_selected_by_short_or_full_key(leafmark):
    output = leafmark("ask", QUESTION).stdout
    assert "spending.csv · row 2" in output
    average = ("--reading", find_reading_key(output, "Average"))
    assert leafmark("ask", QUESTION, *average, "--json").json["values"] == ["47.5"]
    stationery = ("--reading", find_reading_key(leafmark("ask", QUESTION, *average).stdout, "Stationery"))
    reply = leafmark("ask", QUESTION, *average, *stationery, "--json").json
    assert reply["values"] == ["300"] and "verage" in reply["text"]

    choices = leafmark("ask", QUESTION, "--json").json["choices"]
    key = next(
        option["key"] for choice in choices for option in choice["options"] if "Average" in option["label"]
    )
    assert leafmark("ask", QUESTION, "--reading", key, "--json").json["values"] == ["47.5"]
    assert 'no reading "zzz"' in leafmark("ask", QUESTION, "--reading", "zzz").error
    assert leafmark("ask", QUESTION, "--reading", "not a valid key").error
