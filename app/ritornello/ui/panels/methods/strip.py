"""The controls under the timeline that choose the method, and which others to show."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtGui import QAction
from PySide6.QtWidgets import QHBoxLayout, QMenu, QToolButton, QWidget

from ritornello.analysis.embeddings.registry import BASELINE, embedding_choices
from ritornello.ui.icons import icon
from ritornello.ui.panels.files.choosers import choose_folder
from ritornello.ui.panels.methods.method import SEGMENTER_TITLES, Method
from ritornello.ui.panels.methods.rows import MethodRows
from ritornello.ui.widgets import ElidedLabel, named, plain_label, plain_title, tool_button

if TYPE_CHECKING:
    from ritornello.ui.window import Window

_HINT = "Click a loop to take it. ✓ marks an edge that you share."


class MethodsStrip(QWidget):
    def __init__(self, window: Window) -> None:
        super().__init__()
        self._window = window
        self.is_open = False
        self.rows = MethodRows(window)
        self._folders: list[str] = []
        self.segmenter = _menu_button("Segmenter", self._list_segmenters)
        self.embedding = _menu_button("Embedding", self._list_embeddings)
        self.others = _menu_button("Methods to show in rows", self._list_rows)
        self.others.setText("Rows ▾")
        self._lay_out()
        self.rows.changed.connect(self._show_choice)
        window.workspace.project_changed.connect(self._close_if_blind)

    def set_open(self, wanted: bool) -> None:
        """Closing goes back to the learned model. The embedding stays, and goes on informing it."""
        self.is_open, embedding = wanted, self.rows.in_use.embedding
        self.setVisible(wanted)
        if wanted:
            for segmenter in SEGMENTER_TITLES:
                self.rows.add(Method(embedding, segmenter))
            return
        self.rows.clear()
        if self.rows.in_use.segmenter:
            self._window.analyst.choose(embedding=embedding, segmenter=None)
        self._window.timeline.setFocus()

    def _lay_out(self) -> None:
        hint = ElidedLabel(tone="muted")
        hint.setText(_HINT)
        close = QAction(icon("close"), "Stop comparing methods", self)
        close.triggered.connect(lambda: self._window.commands.run("methods.show"))
        layout = QHBoxLayout(self)
        layout.setContentsMargins(10, 3, 6, 3)
        for widget in (
            plain_label("Segmenter", tone="muted"),
            self.segmenter,
            plain_label("  Embedding", tone="muted"),
            self.embedding,
        ):
            layout.addWidget(widget)
        layout.addSpacing(8)
        layout.addWidget(self.others)
        layout.addWidget(hint, 1)
        layout.addWidget(tool_button(close))

    def _show_choice(self) -> None:
        method = self.rows.in_use
        self.segmenter.setText(f"{SEGMENTER_TITLES[method.segmenter]} ▾")
        self.embedding.setText(f"{plain_title(method.hears[:24])} ▾")

    def _choose_folder(self) -> None:
        title = "A folder of .npy or .npz embeddings, or a model's folder"
        choose_folder(self._window, title, self._use_folder)

    def _use_folder(self, folder: Path) -> None:
        self._folders = list(dict.fromkeys([*self._folders, str(folder)]))
        self.rows.use(self.rows.in_use._replace(embedding=str(folder)))

    def _available(self) -> list[str | None]:
        names = [choice.name for choice in embedding_choices() if choice.installed]
        return [None if name == BASELINE else name for name in [*names, *self._folders]]

    def _list_segmenters(self, menu: QMenu) -> None:
        for name, title in SEGMENTER_TITLES.items():
            method = self.rows.in_use._replace(segmenter=name)
            _add_choice(menu, title, partial(self.rows.use, method), checked=method == self.rows.in_use)

    def _list_embeddings(self, menu: QMenu) -> None:
        for name in self._available():
            method = self.rows.in_use._replace(embedding=name)
            _add_choice(
                menu, method.hears, partial(self.rows.use, method), checked=method == self.rows.in_use
            )
        menu.addSeparator()
        menu.addAction("From a folder…", self._choose_folder)
        menu.addAction("Get more…", lambda: self._window.commands.run("models.show"))

    def _list_rows(self, menu: QMenu) -> None:
        for embedding in dict.fromkeys([*self._available(), *(each.embedding for each in self.rows.shown)]):
            menu.addSeparator()
            for method in (Method(embedding, segmenter) for segmenter in SEGMENTER_TITLES):
                shown = method in self.rows.shown
                toggle = partial(self.rows.remove if shown else self.rows.add, method)
                _add_choice(menu, method.title, toggle, checked=shown)

    def _close_if_blind(self) -> None:
        if self.is_open and not self._window.analyst.may_suggest:
            self.set_open(False)


def _menu_button(name: str, fill: Callable[[QMenu], None]) -> QToolButton:
    """Its menu is filled as it opens, so that it knows of newly installed models."""
    button = named(QToolButton(), name)
    button.setToolTip(name)
    button.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
    button.setMenu(menu := QMenu(button))
    menu.aboutToShow.connect(menu.clear)
    menu.aboutToShow.connect(lambda: fill(menu))
    return button


def _add_choice(menu: QMenu, title: str, run: Callable[[], None], *, checked: bool) -> None:
    action = menu.addAction(plain_title(title), lambda: run())
    action.setCheckable(True)
    action.setChecked(checked)
