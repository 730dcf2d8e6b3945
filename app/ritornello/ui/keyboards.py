"""Keyboards such as AZERTY, whose digits need Shift, still get one key for each loop."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QGuiApplication, QKeyEvent, QKeySequence

# The codes of the keys 1 to 5 in the top row, whatever is printed on them.
_TOP_ROW = {
    "xcb": (10, 11, 12, 13, 14),
    "wayland": (10, 11, 12, 13, 14),
    "windows": (2, 3, 4, 5, 6),
    "cocoa": (18, 19, 20, 21, 23),
}


def digit_under(event: QKeyEvent) -> QKeySequence | None:
    platform = QGuiApplication.platformName()
    code, codes = (
        event.nativeVirtualKey() if platform == "cocoa" else event.nativeScanCode(),
        _TOP_ROW.get(platform, ()),
    )
    if code in codes and event.modifiers() == Qt.KeyboardModifier.NoModifier and not event.isAutoRepeat():
        return QKeySequence(str(codes.index(code) + 1))
    return None
