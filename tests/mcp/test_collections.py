"""No search, answer or MCP tool returns data from another collection."""

import asyncio
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from mcp import Client

from desktop_app import LeafmarkError, Library
from desktop_app.export import serialize_answer, serialize_search_result
from desktop_app.mcp import build_server

# Each collection has unique words and one shared text. The directory of "acme" is inside that of "work",
# "work2" only shares its prefix, and "loose" is in no collection.
COLLECTIONS = {
    "work": ("work", "zanzibar", "麒麟"),
    "acme": ("work/acme", "quetzalcoatl", "鳳梨"),
    "home": ("work2", "marmalade", "骆驼"),
    None: ("loose", "xylophone", "蜻蜓"),
}
QUERY_FRAGMENTS = [
    *(
        "deposit",
        "rent",
        "押金",
        "预算",
        "When is the deposit returned?",
        "押金什么时候退？",
        "那租金呢",
        "summarise lease.md",
    ),
    *("zanzibr", "quetzalcoatel", "marmelade", "xylophne", "zanzi", "quetzal", "marmal", "xyloph"),
    *(
        '"same notice"',
        "-rent",
        "OR",
        "type:md",
        "name:lease",
        "in:acme",
        "in:work",
        "in:work2",
        "open the lease",
    ),
    *(word for _, *words in COLLECTIONS.values() for word in words),
]
queries = st.lists(st.sampled_from(QUERY_FRAGMENTS), min_size=1, max_size=3).map(" ".join)
collections = st.sampled_from(["work", "acme", "home"])


@pytest.fixture(scope="module")
def shared_library(tmp_path_factory, model_store):
    root = tmp_path_factory.mktemp("collections")
    with Library(root / "library", model_store) as library:
        for collection, (name, english, chinese) in COLLECTIONS.items():
            directory = root / name
            directory.mkdir()
            lease = (
                f"# Lease\n\nThe deposit is returned by {english} within ten days. The rent is due monthly."
            )
            (directory / "lease.md").write_text(lease, "utf-8")
            (directory / f"{english}.txt").write_text(f"押金由{chinese}公司在十日内退还。预算另计。", "utf-8")
            (directory / "notice.md").write_text("The same notice about the rent went to everyone.")
            library.add_folder(directory, collection)
            for scope in COLLECTIONS:
                library.learning.record_choice(
                    "open", "deposit", str(directory / "lease.md"), collection=scope
                )
        library.index()
        yield library, root


def assert_no_leak(root, collection, query_text, output):
    """Assert that `output` has no path of another collection, nor its words unless `query_text` has."""
    text = json.dumps(output, ensure_ascii=False, default=repr).replace("\\\\", "/")
    for other_collection, (name, english, chinese) in COLLECTIONS.items():
        if other_collection != collection:
            for file in ("lease.md", f"{english}.txt", "notice.md"):
                assert (root / name / file).as_posix() not in text
            assert all(word in query_text or word not in text for word in (english, chinese))


def test_each_collection_returns_its_own_documents(shared_library):
    library, root = shared_library
    for collection in ("work", "acme", "home"):
        name, english, _ = COLLECTIONS[collection]
        assert library.search("same notice", collection=collection).hits[0].path == str(
            root / name / "notice.md"
        )
        assert english in library.ask("When is the deposit returned?", collection=collection).quote
    assert len(library.list_matches("deposit").hits) == len(COLLECTIONS)


@given(
    queries,
    collections,
    st.sampled_from(["keyword", "fast", "best"]),
    st.booleans(),
    st.lists(queries, max_size=1),
)
def test_search_does_not_leak_across_collections(
    shared_library, query, collection, mode, typing, previous_questions
):
    library, root = shared_library
    options = {"history": [(question, "") for question in previous_questions], "typing": typing}
    library.search(query, 10, mode, **options)  # fills every cache from all collections
    result = library.search(query, 10, mode, collection=collection, **options)
    results = [result, library.list_matches(query, collection=collection)]
    results += [library.similar(hit, collection=collection) for hit in result.hits[:1]]
    results.append(library.search(query, 10, mode, collection=collection, within=[str(root)]))
    assert_no_leak(
        root,
        collection,
        " ".join([query, *previous_questions]),
        [(serialize_search_result(each_result), each_result) for each_result in results],
    )


@settings(max_examples=25)
@given(queries, collections)
def test_answers_and_tools_do_not_leak_across_collections(shared_library, query, collection):
    library, root = shared_library
    library.ask(query)
    answer = library.ask(query, collection=collection)

    async def run_session():
        async with Client(build_server(library, collection)) as client:
            calls = [("search", {"query": query}), ("ask", {"question": query})]
            return [(await client.call_tool(*call)).structured_content for call in calls]

    replies = asyncio.run(run_session())
    assert all(replies)
    assert_no_leak(root, collection, query, [serialize_answer(answer), answer, replies])


def test_document_lookup_rejects_other_collections(shared_library):
    library, root = shared_library
    for collection in ("work", "acme", "home"):
        for other_collection, (name, *_) in COLLECTIONS.items():
            if other_collection != collection:
                with pytest.raises(LeafmarkError):
                    library.document(root / name / "lease.md", collection=collection)
