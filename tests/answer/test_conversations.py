import json
from dataclasses import replace
from pathlib import Path

import pytest

from desktop_app.answer.serialization import deserialize_answer, serialize_answer
from desktop_app.errors import LeafmarkError
from desktop_app.messages import Message
from desktop_app.results import (
    Answer,
    AnswerTable,
    Change,
    Chip,
    Citation,
    ReadingChoice,
    ReadingOption,
    Sentence,
)

# Written by the first release. Do not edit the file; add a new one for a new format.
FORMAT_1 = (Path(__file__).parent / "turn_format_1.json").read_text().strip()
ANSWER = Answer(
    found=True,
    quote="17\t900",
    text="It is 900. [1]",
    citations=[
        Citation(
            1, "/a/\udce9.zip", 2, "17\t900", 40, "o.xlsx", "H", None, "S", 3, ("Order", "Amount"), 5.0, "d"
        )
    ],
    unsupported=["No."],
    timings_ms={"quote": 80.5, "first_token": None, "total": 90.0},
    sentences=[Sentence("It is 900.", (1,), "checked", "L")],
    notices=["Late."],
    missing="tax",
    source="model",
    tokens=(120, 9),
    kind="written",
)


def test_stored_format_is_stable():
    assert deserialize_answer(FORMAT_1) == ANSWER
    stored, expected = json.loads(serialize_answer(ANSWER)), json.loads(FORMAT_1)
    assert stored.pop("citations")[0].items() >= expected.pop("citations")[0].items()
    assert stored.items() >= expected.items()


def test_table_changes_and_chips_survive_saving():
    answer = replace(
        ANSWER,
        values=["900"],
        table=AnswerTable(["Order"], [["17"]], [[1]]),
        changes=[Change("changed", "3.1", "a b", "a c", [(2, 3)], [(2, 3)], 1, 1, True)],
        chips=[Chip("scope", "scope", "orders", "o.xlsx")],
        choices=[ReadingChoice("Column", "Amount", [ReadingOption("key", "Tax")])],
    )
    assert deserialize_answer(serialize_answer(answer)) == answer


def test_notices_and_labels_keep_their_codes():
    notice, label = Message("answer.length_limit"), Message("answer.fact_not_in_source", fact="900")
    answer = Answer(True, "q", "t", notices=[notice], sentences=[Sentence("t", label=label)])
    answer_json = serialize_answer(answer)
    restored = deserialize_answer(answer_json)
    assert restored.notices[0].code == notice.code
    assert restored.sentences[0].label.localize("zh") == label.localize("zh")
    assert deserialize_answer(answer_json.replace(notice.code, "answer.removed")) == answer


def save_conversation(library, question):
    conversation_id = library.conversations.start(question, None)
    library.conversations.add(conversation_id, question, library.ask(question))
    return conversation_id


def test_conversations_are_saved_searched_and_deleted(library, index_files, documents_directory):
    index_files(
        {"lease.md": "The monthly rent is 1,500.", "押金.md": "押金于退租后十五日内退还。"}, vectors=False
    )
    conversations = library.conversations
    rent, deposit = (
        save_conversation(library, "What is the monthly rent?"),
        save_conversation(library, "押金什么时候退还？"),
    )
    assert [conversation.id for conversation in conversations.list()] == [deposit, rent]
    assert [conversation.id for conversation in conversations.list("RENT 1,500")] == [rent]
    assert [conversation.id for conversation in conversations.list("十五日內")] == [deposit]
    assert conversations.list("%") == []
    assert (
        conversations.count_citing(documents_directory),
        conversations.count_citing(str(documents_directory)[:-1]),
    ) == (2, 0)

    conversations.delete(rent)
    assert b"monthly rent" not in library._data_directory.user.path.read_bytes()
    with pytest.raises(LeafmarkError, match="deleted"):
        conversations.add(rent, "Again?", ANSWER)
    library.remove_folder(documents_directory, delete_chats=True)
    assert conversations.list() == []


def test_citation_reports_changed_file(library, index_files):
    index_files({"lease.md": "The monthly rent is 1,500."}, vectors=False)
    conversation_id = save_conversation(library, "What is the monthly rent?")
    assert not library.conversations.list_turns(conversation_id)[0].answer.citations[0].changed
    index_files({"lease.md": "The monthly rent is now 1,650."}, vectors=False)
    (citation,) = library.conversations.list_turns(conversation_id)[0].answer.citations
    assert citation.changed
    assert "1,500" in citation.quote
    assert "changed since" in library.conversations.export_markdown(conversation_id)


def test_markdown_export_has_clause_and_slide(library):
    citations = [Citation(1, "/lease.pdf", 3, "a", heading="7.2"), Citation(2, "/plan.pptx", 4, "b")]
    conversation_id = library.conversations.start("Notice")
    library.conversations.add(conversation_id, "Notice?", Answer(True, "a", "a [1] b [2]", citations))
    markdown = library.conversations.export_markdown(conversation_id)
    assert "/lease.pdf, clause 7.2, p. 3" in markdown and "/plan.pptx, slide 4" in markdown


def test_markdown_export_escapes_markup(library):
    from markdown_it import MarkdownIt

    markup = "![x](http://a.invalid/x.png) <img src=x> [a](file:///b) <http://c.invalid>\n\n# H\n```\n[r]: http://d"
    answer = Answer(True, markup, markup + " [1]", [Citation(1, "/<b>\udce9*a*.md", 3, markup)])
    conversation_id = library.conversations.start(markup, None)
    library.conversations.add(conversation_id, markup, answer)
    tokens = MarkdownIt().parse(library.conversations.export_markdown(conversation_id))
    inline = [child for token in tokens for child in token.children or ()]
    assert {child.type for child in inline} <= {"text", "hardbreak"}
    assert [token.tag for token in tokens if token.type == "heading_open"] == ["h1", "h2"]
    assert "<img src=x>" in "".join(child.content for child in inline)
