import random
import zipfile

import pytest

from desktop_app.indexing import maintenance
from desktop_app.store import vector_index
from tests.consistency import find_files_containing, generate_note
from tests.polling import wait_until

SECRET = "quokkaflarn"


def test_data_directory_is_owner_only(library):
    assert library.home.stat().st_mode & 0o077 == 0


def test_hidden_files_keys_and_build_directories_are_excluded(
    library, documents_directory, write_document, find_names
):
    excluded_names = (
        ".env id_rsa .git/notes.txt node_modules/a/b.txt ~$draft.docx app/dist/a.txt env/lib/a.txt"
    )
    for name in [*excluded_names.split(), "Target/dist/kept.txt"]:
        write_document(name, "walrus")
    write_document("app/package.json", "{}")
    write_document("env/pyvenv.cfg", "")
    library.index(documents_directory, vectors=False)
    assert (find_names("walrus"), len(library.files())) == (["kept.txt"], 2)


@pytest.mark.parametrize("exclusion", ["{folder}/private", "private", "PRIV*", "*.md", "private/[a].md"])
def test_exclusion_applies_immediately_and_is_reversible(
    library, documents_directory, write_document, find_names, exclusion
):
    write_document("private/[a].md" if "[" in exclusion else "private/a.md", f"walrus {SECRET}")
    write_document("b.txt", "walrus")
    library.index(documents_directory)
    # Write the setting directly, so that the indexer has not applied it yet.
    library._data_directory.user.update_settings(exclusions=[exclusion.format(folder=documents_directory)])
    assert [hit.document.name for hit in library.search(f"walrus {SECRET}").hits] == ["b.txt"]
    assert not library.search(SECRET[:-1] + "m").reading.chips
    library.configure(exclusions=library.settings.exclusions)
    assert len(library.files()) == 1
    library.configure(exclusions=[])
    library.index()
    assert len(find_names("walrus")) == 2


@pytest.mark.parametrize("exclusion", ["*.log", "private", "private/*.log"])
def test_exclusion_applies_to_archive_members(library, documents_directory, find_names, exclusion):
    with zipfile.ZipFile(documents_directory / "all.zip", "w") as archive:
        archive.writestr("private/a.log", "a walrus")
        archive.writestr("b.txt", "the walrus")
    for exclusions, expected in [([exclusion], ["b.txt"]), ([], ["a.log", "b.txt"])]:
        library.configure(exclusions=exclusions)
        library.index(documents_directory, vectors=False)
        assert sorted(find_names("walrus")) == expected
    library._data_directory.user.update_settings(exclusions=[exclusion])
    assert find_names("walrus") == ["b.txt"]
    library.compact()
    assert not find_files_containing(library, b"a walrus")


@pytest.mark.parametrize("removal_method", ["delete", "edit", "exclude"])
def test_compact_erases_deleted_text_from_all_files(
    library, documents_directory, write_document, removal_method
):
    rng = random.Random(5)
    for number in range(30):
        write_document(f"{number}.txt", generate_note(rng))
    secret = write_document("hushfile.md", f"# 魑魅\n\nThe code word is {SECRET}.")
    library.index(documents_directory)
    assert library.ask("What is the code word?").found
    key = next(library.home.glob("vectors/*.lance")).stem
    ((_, vector),) = library._data_directory.index.get_vectors(key, library.document(secret).id)
    needles = [
        SECRET.encode(),
        "魑魅".encode(),
        vector[:64],
        *([b"hushfile"] if removal_method != "edit" else []),
    ]
    assert all(find_files_containing(library, needle) for needle in needles)
    if removal_method == "exclude":
        library.configure(exclusions=["*.md"])
    else:
        secret.unlink() if removal_method == "delete" else secret.write_text("Nothing here.")
    library.compact()
    assert [find_files_containing(library, needle) for needle in needles] == [[]] * len(needles)
    assert {"keyword", "vector"} <= library.search("walrus deposit").hits[0].ranks.keys()


def test_compaction_runs_automatically_when_idle(start_watcher, library, write_document, monkeypatch):
    write_document("kept.txt", "walrus")
    secret = write_document("a.txt", SECRET)
    start_watcher()
    monkeypatch.setattr(maintenance, "COMPACTION_IDLE_SECONDS", 0.2)
    secret.unlink()
    wait_until(
        lambda: library._data_directory.index.get_metadata("compacted") and not library.status().activity
    )
    assert not find_files_containing(library, SECRET.encode())


def test_large_library_builds_ann_index_and_applies_filters(
    library, documents_directory, write_document, monkeypatch
):
    monkeypatch.setattr(vector_index, "ANN_INDEX_MIN_ROWS", 400)
    monkeypatch.setattr("desktop_app.search.retrieval.vector_retriever._EXACT_UP_TO", 5)
    write_document("big/orders.csv", "order,item\n" + "".join(f"{n},chair\n" for n in range(450)))
    write_document("few/orders.csv", "order,item\n" + "".join(f"{n},lamp\n" for n in range(9)))
    write_document("one/pets.txt", "The dog sleeps in the garden.")
    library.index(documents_directory)
    (table,) = library.home.glob("vectors/*.lance")
    assert (
        vector_index.connect_lancedb(table.parent)
        .open_table(table.stem)
        .index_stats("vector_idx")
        .num_indexed_rows
        == 462
    )
    assert library.search("狗在花园里睡觉", mode="fast").hits[0].document.name == "pets.txt"
    for directory_name in ("big", "few", "one"):
        hits = library.search(f"order dog in:{directory_name}", mode="fast").hits
        assert [(f"/{directory_name}/" in hit.path, "vector" in hit.ranks) for hit in hits] == [(True, True)]
