"""An unexpected error goes to a log file and is shown kindly, and the work is saved."""

from __future__ import annotations

import logging
import sys
import threading
from contextlib import suppress
from logging.handlers import RotatingFileHandler
from types import TracebackType
from typing import TYPE_CHECKING

from PySide6.QtCore import QUrl
from PySide6.QtGui import QDesktopServices

from ritornello import __version__
from ritornello.errors import RitornelloError
from ritornello.files import user_folder
from ritornello.project.autosave import Saving

if TYPE_CHECKING:
    from ritornello.ui.window import Window


def report_faults_in(window: Window) -> None:
    path, log = user_folder("log") / "ritornello.log", logging.Logger("ritornello")
    with suppress(OSError):  # With no file, the log goes to stderr.
        path.parent.mkdir(parents=True, exist_ok=True)
        handler = RotatingFileHandler(path, maxBytes=1 << 20, backupCount=1, encoding="utf-8", delay=True)
        handler.setFormatter(logging.Formatter("%(asctime)s %(message)s"))
        log.addHandler(handler)

    def tell(error: BaseException) -> None:
        if isinstance(error, RitornelloError):
            window.commands.refused.emit(error)
            return
        saver = window.workspace.saver
        saved = saver is None or saver.flush().kind is Saving.SAVED
        text = f"Something went wrong inside Ritornello, sorry. {'Your work is saved. ' if saved else ''}"
        buttons = {"Open the log": lambda: QDesktopServices.openUrl(QUrl.fromLocalFile(path))}
        if "fault" not in window.notices.shown:  # A fault in painting would otherwise repaint for ever.
            window.notices.post("fault", f"{text}The details are in {path}.", tone="danger", buttons=buttons)

    def report(kind: type[BaseException], error: BaseException, traceback: TracebackType | None) -> None:
        log.error("Unexpected error in Ritornello %s on %s", __version__, sys.platform, exc_info=error)
        window.jobs.post(lambda: tell(error))

    sys.excepthook = report
    threading.excepthook = lambda fault: report(
        fault.exc_type, fault.exc_value or Exception(), fault.exc_traceback
    )
