"""Commands and messages that cross a process boundary."""

import pytest

from desktop_app import LeafmarkError
from desktop_app.store import requests
from tests.polling import wait_until


@pytest.mark.parametrize(
    "command",
    [
        requests.UpdateCommand(vectors=False),
        requests.PruneCommand(),
        requests.RelocateCommand("/a", "/\udcff"),
        requests.RetryCommand(("/a",)),
        requests.CompactCommand(),
        requests.RepairCommand(),
        requests.RepairCommand(unattended=True),
    ],
)
def test_command_round_trips_through_queue(library, command):
    requests.post_request(library._data_directory.user, command)
    ((_, body),) = requests.list_pending_requests(library._data_directory.user)
    assert requests.decode_command(body) == command


def test_unknown_command_fails_with_coded_error(start_watcher, library):
    start_watcher()
    user = library._data_directory.user
    request_id = user.execute_write("INSERT INTO requests (body) VALUES (?)", '["defragment", null]')
    reply = wait_until(lambda: requests.get_reply(user, request_id))
    assert isinstance(reply, LeafmarkError)
    assert reply.message.code == "store.unknown_command"


def test_unknown_stored_setting_is_ignored(library):
    expected = library.settings
    library._data_directory.user.execute_write("INSERT INTO settings VALUES ('future_setting', '1')")
    assert library.settings == expected
