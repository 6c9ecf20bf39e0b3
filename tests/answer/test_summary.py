from pathlib import Path

from tests.answer.sample_contracts import CONTRACTS

FILLER = " ".join(f"Hive {n} was weighed at dawn and then returned to the meadow." for n in range(8))
PAPER = f"""# Winter survival of urban bees

Copyright 2025 the authors. All rights reserved.

## Abstract

Insulated hives survived the winter more often than bare ones. The effect was largest on rooftops.

## Methods

We followed 240 colonies in three cities. {FILLER}

## Results

Survival rose from 61% to 84% with insulation. {FILLER.replace("dawn", "dusk")}

## References

Smith, J. (2019). Bees in winter cost $5 each. Journal of Apiculture.
"""


def get_lines(answer):
    assert answer.kind == "summary", answer.text
    return [sentence.text for sentence in answer.sentences if sentence.citations]


def test_paper_leads_with_abstract_and_skips_references(library, index_files):
    index_files({"p1.md": PAPER, **CONTRACTS}, vectors=False)
    answer = library.ask("Summarise the urban bees paper")
    lines = get_lines(answer)
    assert [line.split()[0] for line in lines] == ["Insulated", "The", "Methods:", "Results:"]
    assert "84%" in lines[-1]
    assert "Only part of p1.md was read" in answer.text


def test_contract_leads_with_parties_and_amount_and_skips_boilerplate(library, index_files):
    index_files({name: text + "\n" * 100 for name, text in CONTRACTS.items()}, vectors=False)
    answer = library.ask("Give me an overview of the Birch contract")
    lines = get_lines(answer)
    assert "Birch Works LLC" in lines[0]
    assert "$4,850" in lines[1]
    assert "sixty (60) days" in answer.text
    assert "whole agreement" not in answer.text
    assert "WITNESS" not in answer.text


def test_topic_limits_the_summary(library, index_files):
    index_files(CONTRACTS, vectors=False)
    lines = get_lines(library.ask("概括一下红杉合同的违约责任"))
    assert [line[:3] for line in lines[:2]] == ["3.1", "3.2"]
    assert not any("预付款" in line for line in lines)


def test_each_document_of_a_set_is_summarized(library, index_files):
    index_files(CONTRACTS, vectors=False)
    answer = library.ask("Summarise each of our supplier contracts")
    assert {Path(citation.path).stem for citation in answer.citations} == {"Alder", "Birch", "Cedar"}


def test_thread_summary_includes_the_reply(library, index_files):
    template = "From: a@example.com\nTo: b@example.com\nSubject: {}\nDate: {} Jun 2025 09:00 +0000\n\n{}\n"
    index_files(
        {
            "Summer picnic.eml": template.format("Summer picnic", 2, "The picnic is in Hyde Park."),
            "reply.eml": template.format("Re: Summer picnic", 9, "It has moved to the canteen."),
        },
        vectors=False,
    )
    text = library.ask("Summarise the summer picnic thread").text
    assert 0 < text.index("Hyde Park") < text.index("canteen")
