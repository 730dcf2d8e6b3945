"""The pretrained models, in a window of their own that leaves the main one usable."""

from __future__ import annotations

import re
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QDialog,
    QFrame,
    QHBoxLayout,
    QLabel,
    QLineEdit,
    QScrollArea,
    QVBoxLayout,
    QWidget,
)

from ritornello.analysis.models.catalogue import Model, model_named
from ritornello.analysis.models.store import ModelStore
from ritornello.errors import ModelError
from ritornello.ui.panels.files.choosers import choose_folder
from ritornello.ui.panels.model_card import ModelCard
from ritornello.ui.widgets import button, named, plain_label

if TYPE_CHECKING:
    from ritornello.ui.window import Window

_INTRODUCTION = (
    "Ritornello works without any of these. Each comes from its makers, under their licence, and is "
    "downloaded only when you ask. Your music never leaves this computer."
)


class ModelsPanel(QDialog):
    def __init__(self, window: Window) -> None:
        super().__init__(window)
        self._window, self._store = window, ModelStore.default()
        self.cards: dict[str, ModelCard] = {}
        self.setWindowTitle("Models")
        self.resize(760, 600)
        self.hub_name = named(QLineEdit(), "Name of a model on the hub")
        self.hub_name.setPlaceholderText("Another embedding, as OWNER/NAME on the Hugging Face hub")
        self.hub_name.returnPressed.connect(self._download_named)
        self.problem = plain_label(tone="danger", wrap=True)
        self._recommended, self._others = QVBoxLayout(), QVBoxLayout()
        self._scroller = QScrollArea(widgetResizable=True)
        self._scroller.setFrameShape(QFrame.Shape.NoFrame)
        self._lay_out()
        window.closing.connect(self.close)

    def present(self) -> None:
        """The command line may have changed the store since it was last shown."""
        for model in self._store.models():
            self._card(model).show_state()
        self.show()
        self.raise_()
        self.activateWindow()

    def _lay_out(self) -> None:
        page = QWidget()
        cards = QVBoxLayout(page)
        cards.addWidget(_inset(plain_label(_INTRODUCTION, tone="muted", wrap=True)))
        for title, group in (("Recommended", self._recommended), ("Embeddings, for research", self._others)):
            cards.addWidget(_inset(plain_label(title, tone="muted", bold=True)))
            cards.addLayout(group)
        cards.addStretch()
        self._scroller.setWidget(page)
        self._scroller.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        foot = QFrame()
        foot.setObjectName("bar")
        row = QHBoxLayout(foot)
        row.setContentsMargins(16, 10, 16, 10)
        row.addWidget(self.hub_name, 1)
        self.buttons = {
            title: button(title, run)
            for title, run in (
                ("Get", self._download_named),
                ("Add a folder…", self._add_folder),
                ("Close", self.close),
            )
        }
        for each in self.buttons.values():
            each.setAutoDefault(False)
            row.addWidget(each)
        column = QVBoxLayout(self)
        column.addWidget(self._scroller, 1)
        column.addWidget(_inset(self.problem))
        column.addWidget(foot)
        self.problem.hide()
        for layout in (column, cards):
            layout.setContentsMargins(0, 0, 0, 0)
            layout.setSpacing(0)

    def _card(self, model: Model) -> ModelCard:
        if model.name not in self.cards:
            card = self.cards[model.name] = ModelCard(self._window, self._store, model)
            card.changed.connect(partial(self._use, model))
            (self._recommended if model.recommended else self._others).addWidget(card)
        return self.cards[model.name]

    def _revealed(self, name: str) -> ModelCard | None:
        self.problem.hide()
        try:
            card = self._card(model_named(name))
        except ModelError as error:
            self._refuse(str(error))
            return None
        self._window.jobs.post(lambda: self._scroller.ensureWidgetVisible(card))
        return card

    def _refuse(self, reason: str) -> None:
        self.problem.setText(reason)
        self.problem.show()

    def _download_named(self) -> None:
        name = self.hub_name.text().strip().removeprefix("https://huggingface.co/").strip("/")
        if "/" not in name:
            self._refuse("Give the model's name on the hub, such as facebook/hubert-base-ls960.")
        elif card := self._revealed(name):
            card.download()

    def _add_folder(self) -> None:
        choose_folder(self._window, "The folder of an embedding model", self._add_from)

    def _add_from(self, folder: Path) -> None:
        name = "-".join(re.findall(r"[A-Za-z0-9]+", folder.name))[:80] or "model"
        while (model := model_named(name)).published or self._store.has(model.name):
            name = f"my-{name}"  # It must not replace another model.
        if card := self._revealed(name):
            card.add_from(folder)

    def _use(self, model: Model) -> None:
        analyst, installed = self._window.analyst, self._store.has(model.name)
        if not installed and analyst.embedding == model.name:
            analyst.choose(embedding=None, segmenter=analyst.segmenter)
        elif not model.embeds:
            analyst.refresh()
        self._window.say(f"{model.title} is {'installed' if installed else 'removed'}.")


def _inset(label: QLabel) -> QLabel:
    label.setContentsMargins(16, 12, 16, 6)
    return label
