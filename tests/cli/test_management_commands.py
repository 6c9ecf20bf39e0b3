import pytest

from desktop_app.results import Answer


def test_index_lists_unreadable_files_and_exits_with_0(leafmark, notes_directory, write_document):
    corrupt_path = write_document("broken.pdf", b"%PDF-1.4 cut")
    result = leafmark("index", notes_directory, "--no-vectors")
    assert result.status == 0 and str(corrupt_path) in result.stdout
    status = leafmark("status", "--files", "--json").json
    assert status["models"].keys() == {"embedder", "pending_embedder", "reranker", "chat"}
    files = {file["path"]: file for file in status["files"]}
    assert files[str(notes_directory / "lease.md")] == {
        "path": str(notes_directory / "lease.md"),
        "state": "indexed",
        "reason": None,
    }
    assert files[str(corrupt_path)]["state"] != "indexed" and files[str(corrupt_path)]["reason"]
    assert "lease.md" not in leafmark("status", "--problems").stdout


def test_index_continues_after_missing_directory(leafmark, notes_directory, tmp_path):
    result = leafmark("index", tmp_path / "absent", notes_directory, "--no-vectors")
    assert result.status == 2 and len([line for line in result.stderr.splitlines() if "absent" in line]) == 1
    assert leafmark("search", "deposit", "--mode", "keyword").status == 0


def test_retry_rereads_failed_file(leafmark, write_document, documents_directory, model_store):
    corrupt_path = write_document("broken.pdf", b"%PDF-1.4 cut")
    leafmark("index", documents_directory, "--no-vectors")
    assert "Read 0 files" in leafmark("index", "--no-vectors").stdout
    assert "Read 1 file." in leafmark("retry", corrupt_path).stdout
    assert "not in the library" in leafmark("retry", documents_directory / "other.pdf").error


def test_folders_move_and_remove_update_index(leafmark, indexed_directory, tmp_path):
    new_directory = indexed_directory.rename(tmp_path / "moved")
    assert "(offline)" in leafmark("folders").stdout
    assert leafmark("folders", "move", indexed_directory, new_directory).status == 0
    assert str(new_directory / "lease.md") in leafmark("search", "fifteen", "--mode", "keyword").stdout
    assert leafmark("folders", "remove", new_directory).status == 0
    assert leafmark("search", "fifteen", "--mode", "keyword").status == 1
    assert leafmark("folders", "--json").json == {"folders": []} and (new_directory / "lease.md").exists()


def test_config_changes_apply_immediately(leafmark, indexed_directory, monkeypatch):
    def has_hits(query):
        return leafmark("search", query, "--mode", "keyword").status == 0

    assert not has_hits("bond")
    leafmark("config", "add", "synonyms", "bond = deposit")
    assert has_hits("bond")
    leafmark("config", "add", "sensitive-terms", "fifteen days", "other")
    assert not has_hits("moving")
    leafmark("config", "remove", "sensitive_terms", "fifteen days")
    assert has_hits("moving") and leafmark("config", "get", "sensitive_terms").stdout == "other\n"
    monkeypatch.chdir(indexed_directory)
    leafmark("config", "set", "exclusions", "./lease.md", "build/")
    assert leafmark("config", "get", "exclusions", "--json").json == [
        str(indexed_directory / "lease.md"),
        "build",
    ]
    assert not has_hits("moving")
    leafmark("config", "set", "ocr", "OFF")
    assert leafmark("config", "get", "ocr").stdout == "off\n"
    leafmark("config", "reset", "ocr")
    assert leafmark("config", "get", "--json").json["ocr"] is True


@pytest.mark.parametrize(
    "command",
    [
        "serch x",
        "search",
        "search x --jsno",
        "search x -n 0",
        "search x -n",
        "search x --mode quick",
        "search x --jsonl",
        "index --collection work",
        "config set cpu turbo",
        "config set ocr maybe",
        "config set embedder x",
        "config remove words absent",
        "chats export 7",
        "folders remove /absent",
        "models undo",
        "models import absent.zip",
        "restore absent.db",
        "backup absent/folder/backup.db",
        "feedback",
        "eval",
        "eval absent.csv",
        "eval --against colour=red",
        "tune",
    ],
)
def test_invalid_command_prints_one_error_and_keeps_settings(leafmark, command, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    before = leafmark("config", "get", "--json").json
    result = leafmark(*command.split())
    assert result.error and result.stdout == ""
    assert leafmark("config", "get", "--json").json == before


def test_models_use_sets_and_clears_chat_model(leafmark, write_document, gguf):
    assert "GGUF" in leafmark("models", "use", "chat", write_document("fake.gguf", "text")).error
    assert leafmark("models", "use", "chat", gguf).status == 0
    assert leafmark("status", "--json").json["models"]["chat"] == str(gguf)
    assert any(str(gguf) in line and "in use" in line for line in leafmark("models").stdout.splitlines())
    leafmark("models", "use", "chat", "none")
    assert leafmark("status", "--json").json["models"]["chat"] is None


def test_models_export_import_and_remove(leafmark, gguf, tmp_path, monkeypatch):
    monkeypatch.setenv("LEAFMARK_MODELS", str(tmp_path / "here"))
    leafmark("models", "use", "chat", gguf)
    assert gguf.name in leafmark("models", "export", tmp_path / "models.zip").stdout
    monkeypatch.setenv("LEAFMARK_MODELS", str(tmp_path / "there"))
    assert leafmark("models", "import", tmp_path / "models.zip").stdout == f"Installed {gguf.name}.\n"
    assert leafmark("models", "use", "chat", gguf.name).stdout == f"Using {gguf.name}.\n"
    assert leafmark("models", "remove", "chat", gguf.name).status == 0
    assert not any(model["installed"] for model in leafmark("models", "--json").json["models"])
    assert leafmark("status", "--json").json["models"]["chat"] is None and gguf.exists()


def test_embedder_switch_prints_cost_without_prompt(leafmark, indexed_directory, model_store):
    result = leafmark("models", "use", "embedder", "default")
    assert result.status == 0 and "Embedding 3 passages will take about" in result.stderr


def test_restore_recovers_deleted_chat(leafmark, library, tmp_path):
    chat = library.conversations.start("Rent", None)
    library.conversations.add(chat, "How much is the rent?", Answer(True, "It is 900.", "It is 900."))
    assert "How much is the rent?" in leafmark("chats", "export", chat).stdout
    assert leafmark("backup", tmp_path / "saved").status == 0
    assert leafmark("chats", "delete", chat).status == 0
    assert leafmark("chats", "list", "--json").json == {"chats": []}
    assert leafmark("restore", tmp_path / "saved").status == 0
    assert "Rent" in leafmark("chats").stdout


def test_compact_and_doctor_keep_index_searchable(leafmark, indexed_directory, model_store):
    assert leafmark("compact").status == 0
    result = leafmark("doctor", "--json")
    states = {finding["state"] for finding in result.json["findings"]}
    assert "ok" in states and result.status == (2 if "problem" in states else 0)
    assert leafmark("search", "deposit", "--mode", "keyword").status == 0


def test_stats_and_eval_use_feedback_until_cleared(leafmark, library, indexed_directory):
    library.learning.record_search("unicorn", library.search("unicorn", mode="keyword"))
    library.learning.record_choice("open", "bond", str(indexed_directory / "lease.md"), rank=1)
    assert "unicorn" in leafmark("stats").stdout
    eval_arguments = ("eval", "--mode", "keyword", "--against", "synonyms=bond = fifteen")
    assert [score["ndcg"] for score in leafmark(*eval_arguments, "--json").json["scores"]] == [0, 1]
    assert "better on 1 and worse on 0" in leafmark(*eval_arguments).stdout
    leafmark("feedback", "clear")
    assert leafmark("stats", "--json").json["opened"] == 0
