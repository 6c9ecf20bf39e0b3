"""A system-wide keyboard shortcut. Qt has no API for one, so this calls each platform's native API."""

import ctypes
import ctypes.util
import sys
from collections.abc import Callable
from contextlib import ExitStack
from ctypes import c_char_p, c_int, c_long, c_uint, c_ulong, c_void_p
from typing import Any

from PySide6.QtCore import QAbstractNativeEventFilter, QObject, QSocketNotifier, Qt, Signal
from PySide6.QtGui import QGuiApplication, QKeySequence

_Modifier = Qt.KeyboardModifier
_MODIFIERS = (
    _Modifier.ShiftModifier,
    _Modifier.ControlModifier,
    _Modifier.AltModifier,
    _Modifier.MetaModifier,
)
_F1, _F12 = Qt.Key.Key_F1.value, Qt.Key.Key_F12.value


class GlobalHotkey(QObject):
    pressed = Signal()

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._cleanup = ExitStack()

    def bind_shortcut(self, shortcut: str) -> bool:
        """Register `shortcut` ("" for none). Return False if it is in use or the platform is unsupported."""
        self._cleanup.close()
        sequence = QKeySequence(shortcut)
        if sequence.isEmpty():
            return True
        key, modifiers = sequence[0].key().value, sequence[0].keyboardModifiers()  # type: ignore[index]
        modifier_states = [bool(modifiers & modifier) for modifier in _MODIFIERS]
        is_printable = key < 128 and (chr(key).isalnum() or key == 32)
        # An unmodified printable key would be intercepted from every other program.
        if not (_F1 <= key <= _F12 or (is_printable and any(modifier_states[1:]))):
            return False
        register = {
            "xcb": _register_x11_hotkey,
            "windows": _register_windows_hotkey,
            "cocoa": _register_mac_hotkey,
        }.get(QGuiApplication.platformName())
        return bool(register and register(key, modifier_states, self.pressed.emit, self._cleanup))


def _build_modifier_mask(modifier_states: list[bool], *bits: int) -> int:
    return sum(bit for bit, is_pressed in zip(bits, modifier_states, strict=True) if is_pressed)


def _register_x11_hotkey(
    key: int, modifier_states: list[bool], on_pressed: Callable[[], None], cleanup: ExitStack
) -> bool:
    xlib = ctypes.CDLL("libX11.so.6")
    xlib.XOpenDisplay.argtypes, xlib.XOpenDisplay.restype = [c_char_p], c_void_p
    xlib.XDefaultRootWindow.restype, xlib.XSetErrorHandler.restype = c_ulong, c_void_p
    xlib.XKeysymToKeycode.restype = ctypes.c_ubyte
    if not (display := c_void_p(xlib.XOpenDisplay(None))):
        return False
    cleanup.callback(xlib.XCloseDisplay, display)  # also releases the key grab
    key_code = xlib.XKeysymToKeycode(display, c_ulong(0xFFBE + key - _F1 if key >= _F1 else key))
    if not key_code:
        return False  # to XGrabKey, 0 means every key
    errors: list[object] = []

    @ctypes.CFUNCTYPE(c_int, c_void_p, c_void_p)
    def record_error(*error: object) -> int:  # Xlib's default handler would exit
        errors.append(error)
        return 0

    previous = xlib.XSetErrorHandler(record_error)
    for locks in (0, 2, 16, 18):  # with Caps Lock and Num Lock, on or off
        xlib.XGrabKey(
            display,
            key_code,
            _build_modifier_mask(modifier_states, 1, 4, 8, 64) | locks,
            c_ulong(xlib.XDefaultRootWindow(display)),
            0,
            1,
            1,
        )
    xlib.XSync(display, 0)
    xlib.XSetErrorHandler(c_void_p(previous))

    def read_events() -> None:
        event = (c_long * 24)()
        while xlib.XPending(display):
            xlib.XNextEvent(display, event)
            if ctypes.cast(event, ctypes.POINTER(c_int))[0] == 2:  # KeyPress
                on_pressed()

    notifier = QSocketNotifier(xlib.XConnectionNumber(display), QSocketNotifier.Type.Read)
    notifier.activated.connect(read_events)
    cleanup.callback(notifier.setEnabled, False)
    return not errors


def _register_windows_hotkey(
    key: int, modifier_states: list[bool], on_pressed: Callable[[], None], cleanup: ExitStack
) -> bool:
    if sys.platform != "win32":
        return False
    from ctypes.wintypes import MSG

    class HotkeyEventFilter(QAbstractNativeEventFilter):
        def nativeEventFilter(self, kind: Any, message: Any) -> tuple[bool, int]:
            if is_hotkey := MSG.from_address(int(message)).message == 0x0312:  # WM_HOTKEY
                on_pressed()
            return is_hotkey, 0

    user32, app, listener = ctypes.windll.user32, QGuiApplication.instance(), HotkeyEventFilter()
    no_repeat = 0x4000
    if not user32.RegisterHotKey(
        None,
        1,
        _build_modifier_mask(modifier_states, 4, 2, 1, 8) | no_repeat,
        0x70 + key - _F1 if key >= _F1 else key,
    ):
        return False
    app.installNativeEventFilter(listener)
    cleanup.callback(user32.UnregisterHotKey, None, 1)
    cleanup.callback(app.removeNativeEventFilter, listener)
    return True


_MAC_KEYS = "ASDFHGZXCV·BQWERYT123465·97·80·OU·IP·LJ·K····NM·· "  # by virtual key code
_MAC_FUNCTION_KEYS = (122, 120, 99, 118, 96, 97, 98, 100, 101, 109, 103, 111)


class _CarbonPair(ctypes.Structure):
    _fields_ = (("first", c_uint), ("second", c_uint))


def _register_mac_hotkey(
    key: int, modifier_states: list[bool], on_pressed: Callable[[], None], cleanup: ExitStack
) -> bool:
    carbon = ctypes.CDLL(ctypes.util.find_library("Carbon"))
    carbon.GetApplicationEventTarget.restype = c_void_p
    target, handler, hotkey = c_void_p(carbon.GetApplicationEventTarget()), c_void_p(), c_void_p()

    @ctypes.CFUNCTYPE(c_int, c_void_p, c_void_p, c_void_p)
    def handle_press(*_: object) -> int:
        on_pressed()
        return 0

    event_type = _CarbonPair(int.from_bytes(b"keyb"), 5)  # kEventHotKeyPressed
    if carbon.InstallEventHandler(
        target, handle_press, c_ulong(1), ctypes.byref(event_type), None, ctypes.byref(handler)
    ):
        return False
    cleanup.callback(
        lambda _: carbon.RemoveEventHandler(handler), handle_press
    )  # the argument keeps it alive
    key_code = _MAC_FUNCTION_KEYS[key - _F1] if key >= _F1 else _MAC_KEYS.index(chr(key))
    # Qt calls the Command key Control, and the Control key Meta.
    modifiers, hotkey_id = (
        _build_modifier_mask(modifier_states, 512, 256, 2048, 4096),
        _CarbonPair(int.from_bytes(b"leaf"), 1),
    )
    if carbon.RegisterEventHotKey(key_code, modifiers, hotkey_id, target, 0, ctypes.byref(hotkey)):
        return False
    cleanup.callback(carbon.UnregisterEventHotKey, hotkey)
    return True
