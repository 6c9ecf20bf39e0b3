"""Creates the application, and connects the main window, the popup, the tray icon and the settings."""

import gc
import sys

from PySide6.QtCore import QObject, QSettings, Qt, QTimer
from PySide6.QtGui import QFontMetrics
from PySide6.QtNetwork import QLocalServer, QLocalSocket
from PySide6.QtWidgets import QApplication, QMenu, QSystemTrayIcon

from desktop_app.errors import LeafmarkError, UserDataError
from desktop_app.ui import formatting, i18n, theme
from desktop_app.ui import widgets as w
from desktop_app.ui.i18n import tr
from desktop_app.ui.platform import desktop
from desktop_app.ui.platform.hotkey import GlobalHotkey
from desktop_app.ui.recovery import offer_restore
from desktop_app.ui.rpc.client import RpcClient
from desktop_app.ui.search.popup import QuickSearchPopup
from desktop_app.ui.session import WindowSession
from desktop_app.ui.widgets import dialogs
from desktop_app.ui.window import MainWindow


def run_app(client: RpcClient, request: str, socket_name: str) -> int:
    app = get_application()
    controller = create_controller(app, client)
    controller.listen_for_launches(socket_name)
    controller.handle_launch_request(request)
    gc.freeze()  # keeps full collections from traversing all Qt wrappers between keystrokes
    app.aboutToQuit.connect(controller.shut_down)
    return app.exec()


def create_controller(app: QApplication, client: RpcClient) -> ApplicationController:
    """Raises `LeafmarkError`, after showing it, if the library cannot be opened and is not restored."""
    while True:
        try:
            return ApplicationController(app, client)
        except LeafmarkError as error:
            i18n.set_language("system")
            if not isinstance(error, UserDataError):
                dialogs.show_error_dialog(
                    tr("Leafmark cannot open its library"), i18n.localize_message(error.message)
                )
                raise
            if not offer_restore(client.data_directory, error):
                raise
        client.reopen_library()


def get_application() -> QApplication:
    existing = QApplication.instance()
    app = existing if isinstance(existing, QApplication) else QApplication(["leafmark"])
    app.setApplicationName("Leafmark")
    app.setDesktopFileName("leafmark")
    app.setQuitOnLastWindowClosed(False)
    sys.setswitchinterval(0.001)  # replies are unpickled on another thread
    theme.initialize_style(app)
    return app


class ApplicationController(QObject):
    def __init__(self, app: QApplication, client: RpcClient) -> None:
        super().__init__()
        self._app = app
        self.session = session = WindowSession(client)
        self._applied_settings = session.settings
        self._window_state = QSettings(str(client.data_directory / "window.ini"), QSettings.Format.IniFormat)
        self._popup: QuickSearchPopup | None = None
        self._server = QLocalServer(self)
        self.hotkey = GlobalHotkey(self)
        if (collection := self._window_state.value("collection")) in session.collections:
            session.select_collection(str(collection))
        i18n.set_language(session.settings.language)
        theme.apply_theme(app, session.settings.theme)
        for bold in (False, True):  # preloads the Chinese fallback font, which would delay typing
            QFontMetrics(theme.create_font(bold=bold)).horizontalAdvance("Aa中✓")
        self.window = self._create_window()
        self.window.restoreGeometry(self._window_state.value("geometry", b""))  # type: ignore[arg-type]
        self.tray_menu = QMenu()
        self._fill_tray_menu()
        self.tray = QSystemTrayIcon(app.windowIcon(), self)
        self.tray.setContextMenu(self.tray_menu)
        self.tray.activated.connect(self._handle_tray_activation)
        self.hotkey.pressed.connect(self._toggle_popup)
        session.settings_changed.connect(self._apply_settings, Qt.ConnectionType.QueuedConnection)
        session.status_changed.connect(self._update_tray_tooltip)
        session.search_requested.connect(self.show_window)
        session.answer_requested.connect(self.show_window)
        app.styleHints().colorSchemeChanged.connect(self._apply_theme)
        QTimer.singleShot(0, self, self._start_services)

    @property
    def popup(self) -> QuickSearchPopup:
        if not self._popup:
            self._popup = QuickSearchPopup(self.session)
        return self._popup

    def listen_for_launches(self, name: str) -> None:
        """Accept requests from later launches on the local socket `name`."""
        QLocalServer.removeServer(name)  # removes a stale socket; this process holds the instance lock
        self._server.setSocketOptions(QLocalServer.SocketOption.UserAccessOption)
        self._server.newConnection.connect(self._accept_connection)
        self._server.listen(name)

    def handle_launch_request(self, request: str) -> None:
        if request == "popup" and self.session.status.folders:
            self.popup.show_at_cursor_screen()
        elif request != "tray":
            self.show_window()

    def show_window(self) -> None:
        self.window.setWindowState(self.window.windowState() & ~Qt.WindowState.WindowMinimized)
        self.window.show()
        self.window.raise_()
        self.window.activateWindow()

    def shut_down(self) -> None:
        self._window_state.setValue("geometry", self.window.saveGeometry())
        self._window_state.setValue("collection", self.session.collection or "")
        self._window_state.sync()
        self.hotkey.bind_shortcut("")
        self._server.close()
        self.tray.hide()
        for window in filter(None, (self.window, self._popup)):
            window.hide()

    def _start_services(self) -> None:
        self.session.start_services()
        self.session.client.set_window_visible(self.window.isVisible())
        self.hotkey.bind_shortcut(self.session.settings.shortcut)
        self._update_tray_tooltip()
        if QSystemTrayIcon.isSystemTrayAvailable():
            self.tray.show()

    def _create_window(self) -> MainWindow:
        window = MainWindow(self.session)
        window.closed.connect(self._handle_window_closed)
        w.add_shortcut(window, "Ctrl+Q", self._quit_application)
        return window

    def _quit_application(self) -> None:
        self._app.exit()

    def _handle_window_closed(self) -> None:
        if not self.tray.isVisible():  # without a tray icon the process would run invisibly
            self._quit_application()

    def _accept_connection(self) -> None:
        def read_request(socket: QLocalSocket) -> None:
            if socket.canReadLine():
                self.handle_launch_request(bytes(socket.readLine(20).data()).decode(errors="replace").strip())
                socket.deleteLater()

        socket = self._server.nextPendingConnection()
        socket.readyRead.connect(lambda: read_request(socket))
        read_request(socket)

    def _toggle_popup(self) -> None:
        if self._popup and self._popup.isVisible():
            self._popup.hide()
        else:
            self.handle_launch_request("popup")

    def _handle_tray_activation(self, reason: QSystemTrayIcon.ActivationReason) -> None:
        if reason == QSystemTrayIcon.ActivationReason.Trigger and sys.platform != "darwin":
            self.show_window()

    def _update_tray_tooltip(self) -> None:
        self.tray.setToolTip(
            formatting.join_with_dots("Leafmark", formatting.format_status(self.session.status))
        )

    def _fill_tray_menu(self) -> None:
        menu, session, paused = self.tray_menu, self.session, self.session.settings.paused
        menu.clear()
        w.add_action(menu, tr("Open Leafmark"), self.show_window)
        w.add_action(menu, tr("Quick search"), lambda: self.handle_launch_request("popup"))
        button_text = tr("Resume indexing") if paused else tr("Pause indexing")
        w.add_action(menu, button_text, lambda: session.update_settings(paused=not paused))
        menu.addSeparator()
        w.add_action(menu, tr("Quit"), self._quit_application)

    def _apply_theme(self) -> None:
        theme.apply_theme(self._app, self.session.settings.theme)

    def _apply_settings(self) -> None:
        previous, current = self._applied_settings, self.session.settings
        self._applied_settings = current
        if current.language != previous.language:
            self._change_language()
        if current.theme != previous.theme:
            self._apply_theme()
        if current.shortcut != previous.shortcut and not self.hotkey.bind_shortcut(current.shortcut):
            self.session.show_error(tr("That shortcut is not available here. Bind a key to: leafmark show"))
        if current.start_at_login != previous.start_at_login:
            try:
                desktop.set_start_at_login(current.start_at_login)
            except OSError as error:
                self.session.show_error(tr("Start at login could not be changed: {cause}", cause=error))
        self._fill_tray_menu()

    def _change_language(self) -> None:
        """Rebuild the window and the popup, because labels are translated at construction."""
        i18n.set_language(self.session.settings.language)
        old_window, self.window = self.window, self._create_window()
        self.window.restoreGeometry(old_window.saveGeometry())
        self.window.show_page(old_window.current_page)
        visible = old_window.isVisible()
        for window in filter(None, (old_window, self._popup)):
            window.hide()
            window.deleteLater()
        self._popup = None
        self.window.setVisible(visible)
