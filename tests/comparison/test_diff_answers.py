import pytest


@pytest.mark.parametrize(
    "question",
    [
        "What changed between the draft and the signed boathouse lease?",
        "compare boathouse lease signed.txt and boathouse lease draft.txt",
        "How does the final boathouse lease differ from the draft?",
        "What are the differences between the two versions of the boathouse lease?",
        "Redline the signed boathouse lease against the draft",
    ],
)
def test_whole_comparison_cites_both_sides(versions_library, question):
    answer = versions_library.ask(question, use_model=False)
    assert (answer.kind, answer.found) == ("diff", True)
    changes = {change.label.split()[0]: change for change in answer.changes}
    assert [changes[number].kind for number in ("1.1", "3.1", "3.3")] == ["changed", "changed", "removed"]
    assert "2.1" not in changes
    citations = {citation.n: citation for citation in answer.citations}
    before, after = (citations[n] for n in (changes["1.1"].before_citation, changes["1.1"].after_citation))
    assert before.path.endswith("draft.txt") and "1,450" in before.quote
    assert after.path.endswith("signed.txt") and "1,280" in after.quote
    assert all(change.before in answer.text and change.after in answer.text for change in answer.changes)


@pytest.mark.parametrize(
    ("question", "expected"),
    [
        ("How is the notice period different in the two versions of the boathouse lease?", ["six", "three"]),
        ("What was the boathouse rent in the draft, and what is it in the signed one?", ["1,450", "1,280"]),
        ("Did clause 1.1 of the boathouse lease change?", ["1,450", "1,280"]),
        ("差旅制度v1和v2的住宿标准各是多少？", ["300", "380"]),
        ("差旅制度的住宿标准改了吗？", ["380", "450"]),
        ("差旅制度的住宿标准从第一版到最新版有什么变化", ["300", "450"]),
    ],
)
def test_topic_selects_its_clause(versions_library, question, expected):
    (change,) = versions_library.ask(question, use_model=False).changes
    assert expected[0] in change.before and expected[1] in change.after


def test_unchanged_topic_is_quoted(versions_library):
    question = "Did the insurance change between the draft and the signed boathouse lease?"
    answer = versions_library.ask(question, use_model=False)
    assert (answer.kind, answer.changes) == ("diff", [])
    assert "fire and flood" in answer.quote


@pytest.mark.parametrize("question", ["Compare with the previous version", "与上一版本比较"])
def test_previous_version_is_found_outside_the_selection(versions_library, versions_directory, question):
    answer = versions_library.ask(question, within=[versions_directory / "差旅制度v2.md"], use_model=False)
    assert [citation.path[-5:] for citation in answer.citations[:2]] == ["v1.md", "v2.md"]


def test_same_template_is_not_a_version(versions_library, versions_directory):
    within = [versions_directory / "Kestrel tenancy.txt"]
    answer = versions_library.ask("Compare with the previous version", within=within, use_model=False)
    assert (answer.found, answer.changes) == (False, [])
    assert "no other version" in answer.text


def test_unrelated_documents_get_no_redline(versions_library):
    answer = versions_library.ask(
        "compare Kestrel tenancy.txt and garden committee 2026-03-02.md", use_model=False
    )
    assert answer.kind != "diff" and not answer.changes
    assert "not versions of one document" in answer.text


def test_unknown_order_is_not_claimed(versions_library, versions_directory):
    within = [versions_directory / "damson jam.md"]
    answer = versions_library.ask("Compare with the previous version", within=within, use_model=False)
    assert len(answer.changes) == 1
    assert "do not say which is later" in answer.text and "Before:" not in answer.text


def test_document_that_the_question_does_not_name_is_not_compared(versions_library):
    assert (
        versions_library.ask("What changed between v1 and v2 of the canteen menu?", use_model=False).kind
        != "diff"
    )


def test_missing_version_is_reported(versions_library):
    answer = versions_library.ask("差旅制度v7改了什么？", use_model=False)
    assert not answer.found and "差旅制度v10.md" in answer.text


@pytest.mark.parametrize(
    "question", ["Can the boathouse lease be ended early?", "What is the difference between fire and flood?"]
)
def test_other_questions_get_no_comparison(versions_library, question):
    assert versions_library.ask(question, use_model=False).kind != "diff"


def test_versions_outside_the_collection_or_with_sensitive_terms_stay_hidden(library, write_document):
    text = "# Price list\n\nA dozen eggs cost {} pounds, and they are delivered on Fridays. {}\n"
    first = write_document("private/prices v1.md", text.format(3, ""))
    write_document("shop/prices v2.md", text.format(4, "Nightjar"))
    third = write_document("shop/prices v3.md", text.format(5, ""))
    library.index(first.parent, collection="private", vectors=False)
    library.index(third.parent, collection="shop", vectors=False)
    library.configure(sensitive_terms=["Nightjar"])
    answer = library.ask(
        "Compare with the previous version", collection="shop", within=[third], use_model=False
    )
    assert "no other version" in answer.text
