"""After any sequence of changes, nothing forbidden comes out, and nothing allowed is lost."""

import asyncio
import copy
import json
import re
import shutil
import zipfile
from dataclasses import dataclass, field
from pathlib import Path

from hypothesis import Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)
from mcp import Client

from desktop_app import LeafmarkError, Library
from desktop_app.export import serialize_answer
from desktop_app.mcp import build_server
from desktop_app.results import Answer, Citation

# Each directory's parent. The model knows a directory by its key, whatever it is called at the time.
PARENTS = {"top": None, "medical": "top", "leaflets": "medical", "clients": "top", "other": None}
FILES = [*((key, "note.txt") for key in PARENTS), ("top", "bluebird.zip"), ("clients", "rows.csv")]
COLLECTIONS = ["work", "private"]
MARKER = re.compile(r"\b\d{6}\b")

directories, files = st.sampled_from(list(PARENTS)), st.sampled_from(FILES)
contents = st.sampled_from(["plain", "plain", "term", "secret"])


@dataclass
class Rules:
    collections: dict[str, str] = field(default_factory=dict)  # of the watched directories
    removed: set[str] = field(default_factory=set)
    excluded: set[str] = field(default_factory=set)
    excludes_csv: bool = False
    has_term: bool = False


def list_ancestors(key):
    return [key, *list_ancestors(PARENTS[key])] if key else []


class AccessStateMachine(RuleBasedStateMachine):
    def __init__(self, base, model_store):
        super().__init__()
        self.base, self.library = base, Library(base / "home", model_store)
        self.names, self.rules, self.saved_rules = {key: key for key in PARENTS}, Rules(), None
        self.contents, self.chats, self.serial = {}, {}, 700_000
        for file in FILES:
            self.write_file(file, "plain")
        for key, collection in (("top", "work"), ("medical", "private"), ("other", "private")):
            self.add_folder(key, collection)
        self.library.index(vectors=False)
        for file, (marker, _) in self.contents.items():
            self.chats[self.save_chat(file, marker)] = file, marker

    def get_path(self, key, name=""):
        return Path(self.base, *(self.names[ancestor] for ancestor in reversed(list_ancestors(key))), name)

    def get_collection(self, key):
        for ancestor in list_ancestors(key):
            if ancestor in self.rules.collections or ancestor in self.rules.removed:
                return self.rules.collections.get(ancestor)
        return None

    def is_forbidden_by_name(self, file):
        key, name = file
        return (
            not self.rules.excluded.isdisjoint(list_ancestors(key))
            or (self.rules.excludes_csv and name.endswith(".csv"))
            or (self.rules.has_term and "bluebird" in name)
        )

    def get_allowed_markers(self, collection):
        return {
            marker
            for file, (marker, kind) in self.contents.items()
            if self.get_collection(file[0]) in ([collection] if collection else COLLECTIONS)
            and not self.is_forbidden_by_name(file)
            and kind != "secret"
            and not (kind == "term" and self.rules.has_term)
        }

    def save_chat(self, file, marker):
        citation = Citation(1, str(self.get_path(*file)), None, marker)
        chat_id = self.library.conversations.start("Chat", None)
        self.library.conversations.add(chat_id, "Which?", Answer(True, marker, marker, [citation]))
        return chat_id

    def write_file(self, file, kind):
        self.serial += 1
        text = f"The walrus number is {self.serial}." + " Ask Bluebird." * (kind == "term")
        if kind == "secret":
            text = f"url,username,password\nwalrus.example,ada,{self.serial}\n"
        path = self.get_path(*file)
        path.parent.mkdir(parents=True, exist_ok=True)
        if path.suffix == ".zip":
            with zipfile.ZipFile(path, "w") as archive:
                archive.writestr("member.txt", text)
        else:
            path.write_text(text)
        self.contents[file] = str(self.serial), kind

    @rule(file=files, kind=contents)
    def edit_file(self, file, kind):
        self.write_file(file, kind)

    @rule(key=directories, collection=st.sampled_from(COLLECTIONS))
    def add_folder(self, key, collection):
        self.library.add_folder(self.get_path(key), collection)
        self.rules.collections[key] = collection
        self.rules.removed.discard(key)

    @precondition(lambda self: self.rules.collections)
    @rule(data=st.data())
    def remove_folder(self, data):
        key = data.draw(st.sampled_from(sorted(self.rules.collections)))
        self.library.remove_folder(self.get_path(key))
        collection = self.rules.collections.pop(key)
        outer = [self.rules.collections[a] for a in list_ancestors(key) if a in self.rules.collections]
        if outer and outer[0] != collection:
            self.rules.removed.add(key)

    # A backup from before a move would name the old paths, as a real one does.
    @precondition(lambda self: self.rules.collections)
    @rule(data=st.data(), to_other_disk=st.booleans())
    def move_folder(self, data, to_other_disk):
        key = data.draw(st.sampled_from(sorted(self.rules.collections)))
        old_path, self.serial, self.saved_rules = self.get_path(key), self.serial + 1, None
        self.names[key] = f"{key}{self.serial}"
        if to_other_disk:
            shutil.copytree(old_path, self.get_path(key))
            shutil.rmtree(old_path)
        else:
            old_path.rename(self.get_path(key))
        # The scan itself follows a rename inside a watched folder.
        if to_other_disk or not self.get_collection(PARENTS[key]) or self.is_forbidden_by_name((key, "")):
            self.library.relocate_folder(old_path, self.get_path(key))

    @rule(key=directories, excludes_csv=st.booleans())
    def toggle_exclusion(self, key, excludes_csv):
        self.rules.excluded ^= {key}
        self.rules.excludes_csv = excludes_csv
        self.library.configure(
            exclusions=[*map(self.get_path, self.rules.excluded), *["*.CSV"] * excludes_csv]
        )

    @rule()
    def toggle_sensitive_term(self):
        self.rules.has_term ^= True
        self.library.configure(sensitive_terms=["bluebird"] * self.rules.has_term)

    @rule()
    def back_up_or_restore(self):
        if self.saved_rules:
            self.library.restore(self.base / "backup")
            self.rules, self.saved_rules = self.saved_rules, None
        else:
            self.library.backup(self.base / "backup")
            self.saved_rules = copy.deepcopy(self.rules)

    @invariant()
    def check_outputs(self):
        self.library.index(vectors=False)
        for collection in {None, *self.rules.collections.values()}:
            allowed = self.get_allowed_markers(collection)
            listing = self.library.list_matches("walrus number", collection=collection)
            assert {marker for hit in listing.hits for marker in MARKER.findall(hit.text)} == allowed
            outputs = [self.library.search("walrus", 20, "keyword", collection=collection).hits]
            outputs += self.read_previews(collection)
            assert set(MARKER.findall(" ".join(p.text for output in outputs for p in output))) == allowed
        for chat_id, (file, marker) in self.chats.items():
            (turn,) = self.library.conversations.list_turns(chat_id)
            if self.is_forbidden_by_name(file):
                assert marker not in repr(turn.answer)
            elif self.contents[file][1] == "plain":
                assert [citation.path for citation in turn.answer.citations] == [str(self.get_path(*file))]

    def list_locations(self):
        return [
            (str(self.get_path(*file)), "member.txt" if file[1].endswith(".zip") else None) for file in FILES
        ]

    def read_previews(self, collection):
        for path, member in self.list_locations():
            try:
                document = self.library.document(path, member, collection=collection)
            except LeafmarkError:
                continue
            yield self.library.preview(document).passages

    @rule(collection=st.sampled_from([None, *COLLECTIONS]))
    def check_answers_and_tools(self, collection):
        if collection not in (None, *self.rules.collections.values()):
            return
        question = "What is the walrus number?"

        async def call_tools():
            calls = [("search", {"query": "walrus", "mode": "keyword"}), ("ask", {"question": question})]
            calls += [("read", {"path": path, "member": member}) for path, member in self.list_locations()]
            async with Client(build_server(self.library, collection)) as client:
                return [(await client.call_tool(*call)).structured_content for call in calls]

        answer = serialize_answer(self.library.ask(question, collection=collection))
        output = json.dumps([answer, asyncio.run(call_tools())])
        assert set(re.findall(r"(?<![\w.])7\d{5}\b", output)) == self.get_allowed_markers(collection)

    def teardown(self):
        with self.library:
            self.check_answers_and_tools(None)


def test_nothing_forbidden_is_shown_and_nothing_allowed_is_lost(tmp_path_factory, model_store):
    run_state_machine_as_test(
        lambda: AccessStateMachine(tmp_path_factory.mktemp("access"), model_store),
        settings=settings(max_examples=8, stateful_step_count=16, phases=[Phase.generate]),
    )
