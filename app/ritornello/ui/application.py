"""Starts the program."""

from __future__ import annotations

import gc
import os
import signal
import sys
from collections.abc import Sequence
from pathlib import Path

from PySide6.QtCore import QTimer
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QApplication

from ritornello import __version__
from ritornello.resources import RESOURCES
from ritornello.ui.faults import report_faults_in
from ritornello.ui.window import Window


def make_application() -> QApplication:
    sys.setswitchinterval(0.0002)  # Painting often gives up the interpreter's lock, and needs it back soon.
    application = QApplication(["ritornello"])
    application.setApplicationName("Ritornello")
    application.setApplicationVersion(__version__)
    application.setDesktopFileName("ritornello")
    application.setWindowIcon(QIcon(str(RESOURCES / "icon.svg")))
    return application


def run(paths: Sequence[Path]) -> int:
    displays = ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")
    if sys.platform == "linux" and not any(map(os.environ.get, displays)):
        print(
            "ritornello: the window needs a display. `ritornello --help` lists commands that don't.",
            file=sys.stderr,
        )
        return 1
    application = make_application()
    window = Window()
    report_faults_in(window)
    for stop in (signal.SIGINT, signal.SIGTERM):
        signal.signal(stop, lambda *_: QTimer.singleShot(0, window.close))
    window.open(paths)
    window.show()
    gc.freeze()  # A full collection would otherwise walk every module, in the middle of some paint.
    gc.enable()
    return application.exec()
