import os

import pytest

from desktop_app.ui import i18n
from desktop_app.ui.platform import desktop
from desktop_app.ui.widgets import dialogs
from tests.ui.driver import WindowDriver, write_pdf

MARKUP = '<img src="tracker.png"> <b>bold</b> ![x](tracker.png) <a href="file:///bin/sh">run</a>'
FILE_CONTENTS = {
    "lease.md": "# Lease\n\nThe rent is 1,250 pounds a month.\n\nThe deposit is returned within 14 days.\n",
    "expenses.txt": "Claims for reimbursement need a receipt. The deposit for a hotel is not covered.\n",
    "orders.csv": "Order,Item,Amount\n17,Lanterns,1500\n18,Ladders,900\n",
    "宠物.md": "😀😀 我家的猫叫团子。\r\n\r\n😀 联系人：张伟明\r\n",
    "<b>&amp; odd.txt" if os.name != "nt" else "odd.txt": f"The quokka code is {MARKUP} and nothing else.\n",
    "deploy.sh": "#!/bin/sh\necho marmoset\n",
    "long.txt": "".join(f"Line {n} {'walrus' if n % 900 == 7 else 'of'} the log.\n\n" for n in range(2000)),
    "broken.pdf": "%PDF-1.7 cut short",
}


@pytest.fixture(scope="session")
def shared_driver(qapp, model_store, tmp_path_factory):
    directory = tmp_path_factory.mktemp("papers")
    for name, text in FILE_CONTENTS.items():
        (directory / name).write_bytes(text.encode())
    pages = [f"Section {n} is left blank." for n in range(1, 201)]
    pages[136] = "This part is about water.<br><br>The boiler must be serviced every eighteen months."
    write_pdf(directory / "manual.pdf", pages)
    driver = WindowDriver(tmp_path_factory.mktemp("home"))
    driver.directory = directory
    driver.session.add_folders([str(directory)])
    driver.wait_until_indexed(len(FILE_CONTENTS) + 1)
    yield driver
    driver.close()


@pytest.fixture
def driver(shared_driver, qtbot):
    """A window on an indexed library, shared by the tests that leave it as they found it."""
    shared_driver.controller.show_window()
    shared_driver.open_page("chat").start_new_conversation()
    shared_driver.notifications.clear()
    return shared_driver


@pytest.fixture
def start_window(qtbot, data_directory, model_store):
    """Starts a window on the test's own library, closing the one before."""
    running = []

    def start_window():
        if running:
            running.pop().close()
        running.append(WindowDriver(data_directory))
        return running[0]

    yield start_window
    for driver in running:
        driver.close()
    i18n.set_language("en")


@pytest.fixture(autouse=True)
def opened_paths(monkeypatch):
    """Record the paths passed to the desktop instead of opening them."""
    paths = []
    monkeypatch.setattr(desktop, "start_program", lambda command: paths.append(command[-1]))
    monkeypatch.setattr(os, "startfile", paths.append, raising=False)
    return paths


@pytest.fixture
def set_dialog_path(monkeypatch):
    """Sets what the system's file dialogs return."""

    def set_dialog_path(path):
        for function_name in ("select_directory", "select_input_file", "select_output_file"):
            monkeypatch.setattr(dialogs, function_name, lambda *_: str(path))

    return set_dialog_path
