"""The system's file choosers. `then` runs only if the person chooses something."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication, QFileDialog

if TYPE_CHECKING:
    from ritornello.ui.window import Window

_LAST_FOLDER = "chosen-folder"
_Mode = QFileDialog.FileMode


def choose_files(
    window: Window, title: str, kinds: str, then: Callable[[list[Path]], object], near: Path | None = None
) -> None:
    """It starts in the folder `near`, or else where the last choice was made."""
    _chooser(window, title, _Mode.ExistingFiles, f"{kinds};;All files (*)", then, near).open()


def choose_file(window: Window, title: str, kinds: str, then: Callable[[Path], object]) -> None:
    _chooser(
        window, title, _Mode.ExistingFile, f"{kinds};;All files (*)", lambda paths: then(paths[0])
    ).open()


def choose_folder(
    window: Window, title: str, then: Callable[[Path], object], near: Path | None = None
) -> None:
    chooser = _chooser(window, title, _Mode.Directory, "", lambda paths: then(paths[0]), near)
    chooser.setOption(QFileDialog.Option.ShowDirsOnly)
    chooser.open()


def choose_new_file(window: Window, title: str, name: str, then: Callable[[Path], object]) -> None:
    """It asks before an existing file is chosen."""
    suffix = Path(name).suffix
    chooser = _chooser(
        window, title, _Mode.AnyFile, f"{suffix} files (*{suffix})", lambda paths: then(paths[0])
    )
    chooser.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
    chooser.setDefaultSuffix(suffix)
    chooser.selectFile(name)
    chooser.open()


def _chooser(
    window: Window,
    title: str,
    mode: QFileDialog.FileMode,
    kinds: str,
    then: Callable[[list[Path]], object],
    near: Path | None = None,
) -> QFileDialog:
    def chosen() -> None:
        paths = [Path(name) for name in chooser.selectedFiles()]
        window.settings.set(_LAST_FOLDER, str(paths[0].parent))
        window.jobs.post(lambda: window.attempt(lambda: then(paths)))

    folder = near or window.settings.get(_LAST_FOLDER, str(Path.home()))
    chooser = QFileDialog(QApplication.activeWindow() or window, title, str(folder), kinds)
    chooser.setFileMode(mode)
    chooser.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    chooser.accepted.connect(chosen)
    return chooser
