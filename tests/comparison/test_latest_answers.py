import pytest

from desktop_app.comparison.versions import order_latest_first
from desktop_app.store.data_directory import DataDirectory


@pytest.mark.parametrize(
    ("question", "latest", "earlier"),
    [
        ("When will the kiln be installed?", "21 April", "14 April"),
        ("How much is the deposit for the kiln?", "£750", "£900"),
        ("Where is the choir rehearsal?", "St Anne's Hall", "Corn Exchange"),
        ("年会是哪天？", "1月23日", "1月16日"),
        ("年会的主持人是谁？", "刘思远", "陈晓东"),
        ("When is the plant sale?", "23 May", "9 May"),
        ("What is the monthly rent of the boathouse?", "1,280", "1,450"),
        ("现行的住宿标准是多少？", "450", "380"),
    ],
)
def test_update_comes_before_the_earlier_statement(versions_library, question, latest, earlier):
    answer = versions_library.ask(question, use_model=False)
    assert latest in answer.quote and earlier not in answer.quote
    assert answer.text.count(earlier) == 1
    assert answer.text.index(latest) < answer.text.index(earlier)


@pytest.mark.parametrize(
    ("question", "expected"),
    [
        ("How much does the kiln cost?", "£6,400"),
        ("Who is the fitter for the kiln?", "Petra Lund"),
        ("When is the choir rehearsal?", "3 June"),
        ("年会的预算是多少？", "80,000"),
        ("年会在哪里举行？", "西湖宾馆"),
        ("What is the seed budget?", "£300"),
        ("When was the kiln originally going to be installed?", "14 April"),
        ("What is the monthly rent in the draft boathouse lease?", "1,450"),
        ("What is the monthly rent in the signed boathouse lease?", "1,280"),
    ],
)
def test_statement_stands_unless_it_is_updated(versions_library, question, expected):
    answer = versions_library.ask(question, use_model=False)
    assert expected in answer.quote
    assert "Earlier" not in answer.text and "此前" not in answer.text


def test_uncertain_update_is_shown_as_later_without_replacing(versions_library):
    answer = versions_library.ask("How much does hiring the van cost?", use_model=False)
    assert "£210" in answer.quote
    assert "Later, in" in answer.text and "£245" in answer.text


def test_unchanged_clause_is_cited_from_the_signed_version(versions_library):
    answer = versions_library.ask("Who insures the boathouse at Eel Wharf?", use_model=False)
    assert "fire and flood" in answer.text
    assert not any(citation.path.endswith("draft.txt") for citation in answer.citations)


def test_removed_clause_is_shown_as_earlier(versions_library):
    answer = versions_library.ask("May dogs be kept in the boathouse overnight?", use_model=False)
    assert "no longer has this" in answer.text and "Dogs may be kept" in answer.text


def test_versions_in_unknown_order_are_both_shown(versions_library):
    answer = versions_library.ask("How much sugar goes into damson jam?", use_model=False)
    assert all(text in answer.text for text in ("800", "650", "may be earlier or later"))
    assert "Latest" not in answer.text


def test_search_for_the_latest_moves_only_successors_up(library, write_document, data_directory):
    text = "# Parking rules\n\nVisitors may park in the yard for {} hours, with a permit from reception.\n"
    paths = [
        write_document("parking rules v2.md", text.format(2)),
        write_document("menu v12.md", "# Menu\n\nSoup is served at noon."),
        write_document("parking rules v10.md", text.format(3)),
    ]
    library.index(paths[0].parent, vectors=False)
    index, documents = DataDirectory(data_directory, data_directory).index, list(map(library.document, paths))
    assert order_latest_first(index, "latest parking rules", documents) == [2, 0, 1]
    assert order_latest_first(index, "parking rules", documents) == [0, 1, 2]
