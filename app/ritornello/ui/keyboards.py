"""Keyboards such as AZERTY, whose digits need Shift, still get one key for each loop."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QGuiApplication, QKeyEvent, QKeySequence

# The codes of the top row's keys from 1 to 0, whatever is printed on them.
_TOP_ROW = {
    "xcb": range(10, 20),
    "wayland": range(10, 20),
    "windows": range(2, 12),
    "cocoa": (18, 19, 20, 21, 23, 22, 26, 28, 25, 29),
}
_PREFIXES = {Qt.KeyboardModifier.NoModifier: "", Qt.KeyboardModifier.ControlModifier: "Ctrl+"}


def digit_under(event: QKeyEvent) -> QKeySequence | None:
    platform = QGuiApplication.platformName()
    code = event.nativeVirtualKey() if platform == "cocoa" else event.nativeScanCode()
    codes = list(_TOP_ROW.get(platform, ()))
    if code in codes and event.modifiers() in _PREFIXES and not event.isAutoRepeat():
        return QKeySequence(f"{_PREFIXES[event.modifiers()]}{(codes.index(code) + 1) % 10}")
    return None
