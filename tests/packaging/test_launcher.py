import json
import shutil
import socket
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.polling import wait_until

# These arguments make the launcher install llama.cpp in the foreground.
USE_CHAT = ("models", "use", "chat", "default")


def get_llama_origin(checkout):
    command = [checkout.directory / ".venv/bin/python", "-c", "import llama_cpp; print(llama_cpp.ORIGIN)"]
    return subprocess.check_output(command, text=True).strip()


def test_prebuilt_wheels_are_preferred_and_second_run_is_offline(checkout, index_server):
    result = checkout.run_script(*USE_CHAT, LEAFMARK_TORCH_INDEX=f"{index_server.url}/prebuilt")
    assert json.loads(result.stdout) == list(USE_CHAT)
    assert checkout.list_versions("torch") == ["1.0+cpu"]
    assert checkout.list_versions("cuda") == []
    assert get_llama_origin(checkout) == "prebuilt"

    index_server.requested_paths.clear()
    result = checkout.run_script("ask", "押金 $HOME *")
    assert (json.loads(result.stdout), result.stderr) == (["ask", "押金 $HOME *"], "")
    assert index_server.requested_paths == []


def test_unresponsive_and_broken_indexes_fall_back_to_locked_versions(checkout, index_server):
    with socket.create_server(("127.0.0.1", 0)) as unresponsive_server:
        checkout.run_script(
            *USE_CHAT,
            LEAFMARK_TORCH_INDEX=f"http://127.0.0.1:{unresponsive_server.getsockname()[1]}",
            LEAFMARK_LLAMA_INDEX=f"{index_server.url}/broken",
        )
    assert checkout.list_versions("torch") == checkout.list_versions("cuda") == ["1.0"]
    assert get_llama_origin(checkout) == "source"


def test_commands_do_not_wait_for_compilation(checkout, tmp_path):
    blocker = tmp_path / "blocker"
    blocker.touch()
    checkout.variables |= {"LEAFMARK_LLAMA_INDEX": "", "BUILD_BLOCKER": str(blocker)}
    try:
        assert "in the background" in checkout.run_script("index").stderr
        wait_until(lambda: "compiling" in (checkout.directory / "build/llama.log").read_text())
        assert "answers are quotes until" in checkout.run_script("ask").stderr
        assert checkout.run_script("search").stderr == ""
        assert checkout.run_script("models", "use", "chat", "none").stderr == ""
        assert checkout.read_llama_status() == ""
    finally:
        blocker.unlink()
    assert wait_until(checkout.read_llama_status) == "installed"
    assert get_llama_origin(checkout) == "source"


def test_failed_compilation_is_reported_and_retried_on_request(checkout):
    checkout.variables["LEAFMARK_LLAMA_INDEX"] = ""
    checkout.run_script("index", BUILD_FAILS="1")
    assert wait_until(checkout.read_llama_status) == "failed"
    assert "could not be installed" in checkout.run_script("ask").stderr
    checkout.run_script(*USE_CHAT)
    assert get_llama_origin(checkout) == "source"


@pytest.mark.parametrize("defect", ["partial directory", "other Python", "truncated record", "moved"])
def test_unusable_environment_is_rebuilt(checkout, tmp_path, defect):
    venv_directory = checkout.directory / ".venv"
    record_file = venv_directory / "leafmark-installed.json"
    if defect == "partial directory":
        venv_directory.mkdir()
    else:
        checkout.run_script(*USE_CHAT)
    (venv_directory / "stale").touch()
    if defect == "other Python":
        record_file.write_text(json.dumps(json.loads(record_file.read_text()) | {"python": "3.11"}))
    elif defect == "truncated record":
        record_file.write_text("{")
    elif defect == "moved":
        checkout.directory = checkout.directory.rename(tmp_path / "moved")
    assert json.loads(checkout.run_script(*USE_CHAT).stdout) == list(USE_CHAT)
    assert not (checkout.directory / ".venv/stale").exists()
    assert get_llama_origin(checkout) == "prebuilt"


def test_lock_change_updates_in_place_even_after_a_failure(checkout):
    checkout.run_script(*USE_CHAT)
    (checkout.directory / ".venv/retained").touch()
    lock_file = checkout.directory / "requirements.lock"
    content = lock_file.read_text()
    lock_file.write_text(content.replace("cuda==1.0", "cuda==3.0"))
    assert "installation failed" in checkout.run_script(*USE_CHAT, expected_status=2).stderr
    lock_file.write_text(content.replace("cuda==1.0", "cuda==2.0"))
    checkout.run_script(*USE_CHAT)
    assert checkout.list_versions("cuda") == ["2.0"]
    assert (checkout.directory / ".venv/retained").exists()


def test_linked_environment_is_not_deleted(checkout, tmp_path):
    (tmp_path / "shared").mkdir()
    (tmp_path / "shared/retained").touch()
    (checkout.directory / ".venv").symlink_to(tmp_path / "shared")
    assert "is a link" in checkout.run_script("index", expected_status=2).stderr
    assert (tmp_path / "shared/retained").exists()


def test_concurrent_first_runs_install_once(checkout):
    with ThreadPoolExecutor() as executor:
        results = list(executor.map(lambda _: checkout.run_script(*USE_CHAT), range(2)))
    assert sum("installing into" in result.stderr for result in results) == 1


def test_uv_and_packages_come_from_the_index_in_pip_configuration(checkout, index_server, tmp_path):
    (tmp_path / "bin/uv").unlink()
    configuration = tmp_path / "pip.conf"
    configuration.write_text(f"[global]\nindex-url = {checkout.variables.pop('UV_DEFAULT_INDEX')}\n")
    # A request for any other host goes to the loopback server as a proxy, and fails there.
    checkout.run_script(*USE_CHAT, PIP_CONFIG_FILE=str(configuration), HTTPS_PROXY=index_server.url)
    assert {"/default/uv/", "/default/torch/"} <= set(index_server.requested_paths)


def test_uv_configuration_takes_precedence_over_pip(checkout, index_server, tmp_path):
    (tmp_path / ".config/uv").mkdir(parents=True)
    index_url = checkout.variables.pop("UV_DEFAULT_INDEX")
    (tmp_path / ".config/uv/uv.toml").write_text(f'[[index]]\nurl = "{index_url}"\ndefault = true\n')
    checkout.run_script(*USE_CHAT, PIP_INDEX_URL=f"{index_server.url}/pip", HTTPS_PROXY=index_server.url)
    assert not any(path.startswith("/pip/") for path in index_server.requested_paths)


def test_pip_no_index_installs_from_local_directories_only(checkout, index_server):
    directories = " ".join(map(str, (index_server.directory / "default").iterdir()))
    pip_variables = {"PIP_INDEX_URL": checkout.variables.pop("UV_DEFAULT_INDEX"), "PIP_NO_INDEX": "1"}
    checkout.run_script(*USE_CHAT, PIP_FIND_LINKS=directories, **pip_variables)
    assert get_llama_origin(checkout) == "source"
    assert index_server.requested_paths == []


def test_missing_python_version_is_explained(checkout):
    (checkout.directory / ".python-version").write_text("3.99\n")
    result = checkout.run_script("index", expected_status=2)
    assert "If Python 3.99 is missing, install it" in result.stderr.splitlines()[-1]
    assert not shutil.which("python", path=checkout.directory / ".venv/bin")
