import threading

import pytest

from tests.polling import wait_until


@pytest.fixture
def find_names(library):
    """Return a function that lists the names of the documents that match a query."""
    return lambda query: sorted(hit.document.name for hit in library.list_matches(query).hits)


@pytest.fixture
def start_watcher(library, documents_directory):
    """Return a function that starts a thread that watches `folder` until the test ends."""
    stop = threading.Event()
    thread = threading.Thread(target=library.watch, args=[stop])

    def start_thread():
        library.add_folder(documents_directory)
        thread.start()
        wait_until(lambda: library.status().running)
        library.index()

    yield start_thread
    stop.set()
    if thread.ident:
        thread.join()
