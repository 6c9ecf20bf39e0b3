"""`leafmark doctor`: checks the library, the models and the platform, and repairs what it can."""

import importlib.util
import os
import shutil
import tempfile
from collections.abc import Iterator
from pathlib import Path

from desktop_app.child_process import Channel, ChannelClosedError, ChildProcess
from desktop_app.errors import LeafmarkError
from desktop_app.indexing.control import IndexerControl
from desktop_app.indexing.status import build_offline_notice
from desktop_app.indexing.watcher import is_on_network
from desktop_app.messages import Message
from desktop_app.models import catalog
from desktop_app.models.store import ModelStore
from desktop_app.results import Finding
from desktop_app.store.data_directory import DataDirectory
from desktop_app.store.requests import RepairCommand

_LOW_SPACE_BYTES = 500 << 20


def run_diagnostics(data_directory: DataDirectory, indexer: IndexerControl) -> list[Finding]:
    checks = {
        Message("indexing.check_user_data"): _check_user_data(data_directory),
        Message("indexing.check_indexes"): _check_indexes(indexer),
        Message("indexing.check_folders"): map(
            _build_problem, map(build_offline_notice, data_directory.list_offline_folders())
        ),
        Message("indexing.check_disk"): _check_disk(data_directory.path),
        Message("indexing.check_models"): _check_models(data_directory),
        Message("indexing.check_processor"): _check_processor(data_directory.vectors_path),
    }
    findings = []
    for subject, check in checks.items():
        try:
            results = list(check)
        except LeafmarkError as error:
            results = [_build_problem(error.message)]
        findings += [
            Finding(subject, result.state, result.detail)
            for result in results or [Finding("", "ok", Message("indexing.check_passed"))]
        ]
    return findings


def _build_problem(detail: str) -> Finding:
    return Finding("", "problem", detail)


def _check_user_data(data_directory: DataDirectory) -> Iterator[Finding]:
    if not data_directory.user.is_intact(thorough=True):
        yield _build_problem(Message("indexing.user_database_corrupt", path=data_directory.user.path))


def _check_indexes(indexer: IndexerControl) -> Iterator[Finding]:
    for repair in indexer.execute_command(RepairCommand()).repairs:
        yield Finding("", "repaired", repair)


def _check_disk(path: Path) -> Iterator[Finding]:
    if (free := shutil.disk_usage(path).free) < _LOW_SPACE_BYTES:
        yield _build_problem(Message("indexing.low_disk_space", megabytes=free >> 20, path=path))
    if is_on_network(str(path)):
        yield _build_problem(Message("indexing.network_data_directory", path=path))
    try:
        with tempfile.TemporaryDirectory(dir=path) as temporary_directory:
            Path(temporary_directory, "a").touch()
            os.link(Path(temporary_directory, "a"), Path(temporary_directory, "b"))
    except OSError:
        yield _build_problem(
            Message(
                "indexing.hard_links_unsupported",
                path=path,
            )
        )


def _check_models(data_directory: DataDirectory) -> Iterator[Finding]:
    settings, store = data_directory.user.get_settings(), ModelStore(data_directory.models)
    for role, configured_name in (("embedder", settings.embedder), ("reranker", settings.reranker)):
        try:
            name = catalog.resolve_model_name(role, configured_name)
            if role == "embedder":
                store.load_embedder(name).embed_query("check")
            else:
                store.load_reranker(name).score_texts("check", ["check"])
        except LeafmarkError as error:
            yield _build_problem(error.message)
    if settings.chat:
        store.get_chat_model_path(settings.chat)
        if not importlib.util.find_spec("llama_cpp"):
            yield _build_problem(Message("indexing.chat_runtime_missing"))


def _check_processor(directory: Path) -> Iterator[Finding]:
    # Runs in a child process, because an unsupported instruction raises SIGILL.
    with ChildProcess(f"{__name__}:_try_lancedb", directory) as child:
        try:
            problem = child.receive_message(60)
        except ChannelClosedError, TimeoutError:
            problem = Message("indexing.lancedb_unsupported")
    if problem:
        yield _build_problem(problem)


def _try_lancedb(channel: Channel, directory: Path) -> None:
    from desktop_app.store.vector_index import connect_lancedb

    try:
        connect_lancedb(directory)
        channel.send_message(None)
    except LeafmarkError as error:
        channel.send_message(error.message)
