"""Exclusions, sensitive terms and collections hold across moves, spellings and containers."""

import shutil
import unicodedata
import zipfile
from email.message import EmailMessage
from pathlib import Path

import pytest
from click.testing import CliRunner

from desktop_app import LeafmarkError
from desktop_app.cli.config import config
from desktop_app.results import Answer, Citation
from desktop_app.text.terms import make_query_key


def save_chat(library, path, quote):
    citation = Citation(1, str(path), None, quote, digest=library.document(path).digest)
    chat_id = library.conversations.start("Chat", None)
    library.conversations.add(chat_id, "What?", Answer(True, quote, quote, [citation]))
    return chat_id


def find_in_collection(library, query, collection):
    return sorted(hit.document.name for hit in library.list_matches(query, collection=collection).hits)


@pytest.mark.parametrize("exclusion", ["{docs}/private", "{docs}/priv*", "docs/private"])
def test_exclusions_chats_and_feedback_follow_a_moved_folder(
    library, documents_directory, write_document, find_names, exclusion
):
    docs, moved = documents_directory / "docs", documents_directory / "papers"
    write_document("docs/private/diary.txt", "walrus diary")
    path = write_document("docs/a.txt", "walrus")
    library.configure(exclusions=[exclusion.format(docs=docs)])
    library.index(docs, vectors=False)
    chat_id = save_chat(library, path, "walrus")
    library.learning.record_choice("up", "walrus", str(path))
    shutil.copytree(docs, moved)  # as to another disk, with new inodes
    shutil.rmtree(docs)
    library.relocate_folder(docs, moved)
    library.index(vectors=False)
    assert find_names("walrus") == ["a.txt"]
    (citation,) = library.conversations.list_turns(chat_id)[0].answer.citations
    assert (citation.path, citation.changed) == (str(moved / "a.txt"), False)
    assert library._data_directory.user.get_feedback_votes(make_query_key("walrus"), None) == {
        (citation.path, None): 1
    }
    library.remove_folder(moved, delete_chats=True)
    assert library.conversations.list() == []


@pytest.mark.parametrize("renamed", ["a", "a/private", "a/diary.txt"])
def test_exclusion_follows_a_rename_inside_a_watched_folder(
    library, documents_directory, write_document, find_names, renamed
):
    excluded_paths = [
        write_document("a/private/b.txt", "walrus").parent,
        write_document("a/diary.txt", "walrus"),
    ]
    library.configure(exclusions=excluded_paths)
    library.index(documents_directory, vectors=False)
    (documents_directory / renamed).rename(documents_directory / "renamed.txt")
    library.index(vectors=False)
    assert find_names("walrus") == []
    library.configure(exclusions=excluded_paths)  # the user drops the entries that were added
    library.index(vectors=False)
    assert find_names("walrus")


def test_new_directory_does_not_inherit_a_deleted_exclusion(
    library, documents_directory, write_document, find_names
):
    private = write_document("private/a.txt", "walrus").parent
    library.configure(exclusions=[private])
    library.index(documents_directory, vectors=False)
    (private / "a.txt").unlink()
    private.rename(documents_directory / "public")  # the same inode, as after a deletion and a creation
    write_document("public/b.txt", "walrus")
    library.index(vectors=False)
    assert find_names("walrus") == ["b.txt"]


def test_relative_exclusion_matches_at_any_depth_from_the_command_line(
    library, documents_directory, write_document, find_names
):
    for name in ("clients/acme/a.txt", "2025/clients/acme/b.txt", "clients/birch/c.txt", "acme/d.txt"):
        write_document(name, "walrus")
    library.index([documents_directory, documents_directory / "clients/acme"], vectors=False)
    assert CliRunner().invoke(config, ["add", "exclusions", "clients/acme"]).exit_code == 0
    assert (library.settings.exclusions, find_names("walrus")) == (("clients/acme",), ["c.txt", "d.txt"])


@pytest.mark.parametrize("exclusion", ["Résumé", "RÉSUMÉ/*.txt", "{root}/Résumé"])
@pytest.mark.parametrize(("stored_form", "typed_form"), [("NFD", "NFC"), ("NFC", "NFD")])
def test_exclusion_ignores_unicode_form(
    library, documents_directory, write_document, find_names, exclusion, stored_form, typed_form
):
    write_document(unicodedata.normalize(stored_form, "Résumé/a.txt"), "walrus")
    write_document("resume/b.txt", "walrus")
    library.configure(
        exclusions=[unicodedata.normalize(typed_form, exclusion.format(root=documents_directory))]
    )
    library.index(documents_directory, vectors=False)
    assert find_names("walrus") == ["b.txt"]


def test_sensitive_term_in_a_container_name_withholds_its_contents(
    library, documents_directory, write_document, find_names
):
    inner = write_document("Project_Bluebird/a.txt", "walrus one")
    write_document("kept.txt", "walrus two")
    for name, member in (("project bluebird.zip", "b.txt"), ("all.zip", "Project-Bluebird/c.txt")):
        with zipfile.ZipFile(documents_directory / name, "w") as archive:
            archive.writestr(member, f"walrus {member[-5]}")
    mail = EmailMessage()
    mail["Subject"] = "Re: Project Bluebird"
    mail.set_content("walrus three")
    mail.add_attachment(b"walrus four", "text", "plain", filename="d.txt")
    write_document("mail.eml", mail.as_bytes())
    library.index(documents_directory, vectors=False)
    assert len(find_names("walrus")) == 6
    library.configure(sensitive_terms=["Project Bluebird"])
    assert find_names("walrus") == ["kept.txt"]
    assert [hit.document.name for hit in library.search("walrus", mode="keyword").hits] == ["kept.txt"]
    with pytest.raises(LeafmarkError):
        library.document(inner)


def test_sensitive_number_is_withheld_in_any_grouping(
    library, documents_directory, write_document, find_names
):
    spellings = [
        "4111222233334444",
        "4111 2222 3333 4444",
        "4111-222233-334444",
        "４１１１２２２２ ３３３３４４４４",
    ]
    for number, spelling in enumerate(spellings):
        write_document(f"{number}.txt", f"walrus card {spelling}.")
    write_document("other.txt", "walrus card 4111 2222 3333 4445, order 94111222233334444")
    library.index(documents_directory, vectors=False)
    for spelling in spellings:
        library.configure(sensitive_terms=[spelling])
        assert find_names("walrus") == ["other.txt"]


@pytest.mark.parametrize(
    "change", [{"sensitive_terms": ["walrus"]}, {"sensitive_terms": ["bluebird"]}, {"exclusions": ["a.*"]}]
)
def test_saved_chat_is_withheld_while_a_later_rule_applies(
    library, documents_directory, write_document, change
):
    path = write_document("a.txt", "The walrus costs 900.\n\nProject Bluebird.")
    library.index(documents_directory, vectors=False)
    chat_id = save_chat(library, path, "The walrus costs 900.")
    library.configure(**change)
    assert "900" not in library.conversations.export_markdown(chat_id)
    assert (
        library.conversations.list("900"),
        library.conversations.list_turns(chat_id)[0].answer.citations,
    ) == ([], [])
    library.configure(**dict.fromkeys(change, ()))
    assert "900" in library.conversations.export_markdown(chat_id)


@pytest.fixture
def medical_directory(library, documents_directory, write_document):
    write_document("a.txt", "walrus")
    write_document("medical/public/c.txt", "walrus leaflet")
    directory = write_document("medical/b.txt", "walrus diagnosis").parent
    library.add_folder(documents_directory, "work")
    library.add_folder(directory / "public", "leaflets")
    library.index(directory, collection="private", vectors=False)
    return directory


def test_removed_subfolder_leaves_the_library_until_added_again(library, medical_directory, find_names):
    library.remove_folder(medical_directory)
    library.index(vectors=False)
    assert (find_names("walrus"), find_in_collection(library, "walrus", "work")) == (
        ["a.txt", "c.txt"],
        ["a.txt"],
    )
    library.index(medical_directory, collection="private", vectors=False)
    assert (find_in_collection(library, "walrus", "private"), library.settings.removed_folders) == (
        ["b.txt"],
        (),
    )


@pytest.mark.parametrize("is_created_again", [False, True])
def test_renamed_subfolder_keeps_its_collection(library, medical_directory, is_created_again):
    renamed = medical_directory.rename(medical_directory.with_name("health"))
    if is_created_again:
        medical_directory.mkdir()
    library.index(vectors=False)
    assert [find_in_collection(library, "walrus", name) for name in ("work", "private", "leaflets")] == [
        ["a.txt"],
        ["b.txt"],
        ["c.txt"],
    ]
    assert renamed in [Path(folder.path) for folder in library.status().folders]
