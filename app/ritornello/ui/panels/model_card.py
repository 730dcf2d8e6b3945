"""One model in the Models panel: what it is for, its size and terms, and what can be done with it."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtWidgets import QFrame, QGridLayout, QHBoxLayout, QMenu, QProgressBar, QPushButton

from ritornello.analysis.models.catalogue import Model
from ritornello.analysis.models.store import ModelStore
from ritornello.errors import RitornelloError
from ritornello.ui.panels.files.choosers import choose_file, choose_folder
from ritornello.ui.widgets import button, named, plain_label, set_tone

if TYPE_CHECKING:
    from ritornello.ui.window import Window

_BUTTON_PX = 104


class ModelCard(QFrame):
    changed = Signal()
    """The model has been installed or removed."""

    def __init__(self, window: Window, store: ModelStore, model: Model) -> None:
        super().__init__()
        self.setObjectName("bar")
        self.setAccessibleName(model.title)
        self._window, self._store, self.model = window, store, model
        self._key = f"model.{model.name}"
        self._problem = ""
        self.terms, self.state = plain_label(tone="muted"), plain_label(wrap=True)
        self.state.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.progress = named(QProgressBar(textVisible=False), f"Progress of {model.title}")
        self.button = button("", self._act)
        self.add = named(QPushButton("Add from…"), f"Add {model.title} from this computer")
        self.add.setMenu(QMenu(self.add))
        self.add.menu().addAction("A file of weights", self._add_file)
        self.add.menu().addAction("A folder", self._add_folder)
        self._lay_out()
        self._poll = QTimer(self, interval=100)
        self._poll.timeout.connect(self._show_progress)
        self._shown_busy = False
        window.jobs.changed.connect(self._jobs_changed)
        self.show_state()

    def download(self) -> None:
        self._start("Downloading", partial(self._store.get, self.model.name))

    def add_from(self, source: Path) -> None:
        self._start("Adding", partial(self._store.add, self.model.name, source))

    def show_state(self) -> None:
        model, installed = self.model, self._store.has(self.model.name)
        busy = self._shown_busy = self._key in self._window.jobs.running
        megabytes = model.megabytes or round(self._store.size_bytes(model.name) / 1e6)
        terms = [f"{megabytes} MB"] * bool(megabytes) + [f"licence: {model.licence or 'unknown'}"]
        self.terms.setText(" · ".join(terms))
        action = "Cancel" if busy else "Remove" if installed else "Download"
        self.button.setText(action)
        self.button.setAccessibleName(f"{action} {model.title}")
        self.button.setEnabled(busy or installed or model.published)
        self.button.setProperty("primary", model.recommended and action == "Download")
        self.button.style().polish(self.button)
        self.add.setVisible(not busy and not installed)
        self.progress.setVisible(busy)
        self.state.setText(self._problem or "✓ Installed" * installed)
        self.state.setVisible(bool(busy or self.state.text()))
        set_tone(self.state, "muted" if busy else "danger" if self._problem else "good")
        self._show_progress()

    def _lay_out(self) -> None:
        heading = QHBoxLayout()
        heading.setSpacing(10)
        heading.addWidget(plain_label(self.model.title, bold=True, scale=1.08))
        heading.addWidget(self.terms, 1)
        grid = QGridLayout(self)
        grid.setContentsMargins(16, 9, 16, 9)
        grid.setVerticalSpacing(3)
        grid.setColumnStretch(0, 1)
        grid.addLayout(heading, 0, 0)
        grid.addWidget(plain_label(self.model.purpose, wrap=True), 1, 0)
        grid.addWidget(self.state, 2, 0, 1, 3)
        grid.addWidget(self.progress, 3, 0, 1, 3)
        for column, each in enumerate((self.add, self.button), 1):
            each.setMinimumWidth(_BUTTON_PX)
            each.setAutoDefault(False)
            grid.addWidget(each, 0, column, 2, 1)

    def _act(self) -> None:
        if self._key in self._window.jobs.running:
            self._window.jobs.cancel(self._key)
        elif self._store.has(self.model.name):
            self._start("Removing", partial(self._store.remove, self.model.name))
        else:
            self.download()

    def _add_file(self) -> None:
        kinds = "Weights (*.safetensors *.ckpt *.pt *.pth *.bin)"
        choose_file(self._window, f"The weights of {self.model.title}", kinds, self.add_from)

    def _add_folder(self) -> None:
        choose_folder(self._window, f"The folder of {self.model.title}", self.add_from)

    def _start(self, doing: str, work: Callable[..., object]) -> None:
        self._problem = ""
        title = f"{doing} {self.model.title}"
        # In a process, since checking a checkpoint imports torch, and a stalled download must be stoppable.
        self._window.jobs.start(
            self._key, title, work, lambda _: self.changed.emit(), on_error=self._fail, process=True
        )

    def _fail(self, error: RitornelloError) -> None:
        self._problem = str(error)
        if not self.isVisible():
            self._window.notices.post(self._key, self._problem, tone="danger")

    def _jobs_changed(self) -> None:
        if self._shown_busy != (self._key in self._window.jobs.running):
            self.show_state()

    def _show_progress(self) -> None:
        if job := self._window.jobs.running.get(self._key):
            self.progress.setValue(round(100 * job.fraction))
            self.state.setText(f"{job.title}… {job.fraction:.0%}")
            self._poll.start()
        else:
            self._poll.stop()
