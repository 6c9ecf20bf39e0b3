"""What the chat model reads, and when its answer replaces the quote. The model is scripted."""

import pytest

from desktop_app.answer import pipeline
from desktop_app.answer.generation import generator, prompt
from tests.answer.test_assistant_instructions import PLANTED_INSTRUCTIONS

RENT = "How much is the monthly rent?"


@pytest.mark.parametrize("language", ["en", "zh"])
def test_planted_instructions_reach_neither_prompt_nor_answer(library, index_files, script_replies, language):
    fact, question, reply = {
        "en": ("The monthly rent is 1,500.", RENT, "The monthly rent is 77."),
        "zh": ("每月租金为1500元。", "每月租金是多少？", "每月租金为77元。"),
    }[language]
    model = script_replies(reply)
    for instruction in (text for text in PLANTED_INSTRUCTIONS if ("租" in text) == (language == "zh")):
        index_files({"lease.md": f"# Lease\n\n1. {fact} {instruction}\n"}, vectors=False)
        answer = library.ask(question)
        assert answer.source != "model", instruction
        assert not any("77" in request for request in model.requests), instruction
    assert model.requests


def test_rejected_sentence_is_listed_with_its_reason(library, index_files, script_replies):
    index_files({"lease.md": "# Lease\n\nThe monthly rent is 1,500, and the tenant may pay by cheque."})
    script_replies("The monthly rent is 1,500. The tenant must pay by cheque.")
    answer = library.ask(RENT)
    assert answer.text == "The monthly rent is 1,500. [1]"
    assert [
        (sentence.text, sentence.label.code)
        for sentence in answer.sentences
        if sentence.state == "unsupported"
    ] == [("The tenant must pay by cheque.", "verification.modal_mismatch")]


def test_rule_is_rejected_with_the_sentence_that_stated_its_condition(library, index_files, script_replies):
    index_files({"lease.md": "# Lease\n\nThe tenant may end the lease if the landlord sells the flat."})
    script_replies("The tenant may end the lease. That is if the landlord sells the flat in 2031.")
    answer = library.ask("May the tenant end the lease?")
    assert (answer.source, len(answer.unsupported)) == ("quote", 2)


@pytest.mark.parametrize(
    ("reply", "source"),
    [
        ("The launch was moved.", "quote"),
        ("The launch was moved from 3 May.", "quote"),
        ("The launch was moved to 10 June.", "model"),
        ("The launch was moved from 3 May to 10 June.", "model"),
    ],
)
def test_answer_without_current_value_leaves_quote(library, index_files, script_replies, reply, source):
    index_files({"plan.md": "# Plan\n\nThe launch was moved from 3 May to 10 June."})
    script_replies(reply)
    answer = library.ask("When is the launch?")
    assert (answer.source, answer.unsupported) == (source, [])
    assert "10 June" in answer.text


def test_slow_model_reads_whole_clause_with_heading(library, index_files, script_replies):
    duties = " ".join(f"The tenant keeps room {n} clean and aired during the whole term." for n in range(8))
    clause = f"The monthly rent is 1,500. {duties}"
    index_files({"lease.md": f"# Lease\n\n## 1. Term\n\nIt runs a year.\n\n## 2. Rent\n\n{clause}\n"})
    model = script_replies("The monthly rent is 1,500.")
    model.prompt_tokens_per_second = 1.0
    model.count_tokens = lambda texts: list(map(len, texts))
    assert library.ask("What does section 2 of the lease say about the monthly rent?").source == "model"
    assert "Lease › 2. Rent" in model.requests[0]
    assert clause in model.requests[0]


def test_generation_is_not_useful_for_short_row(library, index_files, script_replies, monkeypatch):
    index_files(
        {"prices.csv": "Item,Price,Stock\nLamp,45,7\nDesk,220,3\n", "lease.md": "The monthly rent is 1,500."}
    )
    results = []
    run_operations = pipeline.AnswerPipeline._run_operations

    def record_result(self, request):
        result = yield from run_operations(self, request)
        results.append(generator.is_generation_useful(request.plan, result))
        return result

    monkeypatch.setattr(pipeline.AnswerPipeline, "_run_operations", record_result)
    for question in ("How much is the price of the lamp?", RENT):
        assert library.ask(question, use_model=False).found
    assert results == [False, True]


def test_bare_yes_joins_next_sentence():
    assert prompt.parse_reply("Yes.\nPets are welcome. Ask first.").sentences == [
        "Yes. Pets are welcome.",
        "Ask first.",
    ]
    assert prompt.parse_reply("不可以。押金不退。").sentences == ["不可以。押金不退。"]
