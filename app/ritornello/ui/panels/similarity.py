"""How alike each bar is to every other. It holds the place of the image until there is one to show."""

from __future__ import annotations

import importlib
from types import ModuleType
from typing import TYPE_CHECKING

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QStackedWidget

from ritornello.ui.widgets import plain_label

if TYPE_CHECKING:
    from ritornello.ui.panels.similarity_image import SimilarityImage
    from ritornello.ui.window import Window

_IMAGE_MODULE = "ritornello.ui.panels.similarity_image"


class SimilarityPanel(QStackedWidget):
    def __init__(self, window: Window) -> None:
        super().__init__()
        self._window = window
        self.image: SimilarityImage | None = None
        self._placeholder = plain_label(
            "Bars that sound alike show here once the track is analysed.", tone="muted", wrap=True, scale=0.92
        )
        self._placeholder.setAlignment(Qt.AlignmentFlag.AlignTop)
        self._placeholder.setContentsMargins(10, 0, 10, 0)
        self.addWidget(self._placeholder)
        window.analyst.analysis_changed.connect(self._show)

    def sizeHint(self) -> QSize:
        return QSize(256, 256)

    def showEvent(self, event: QShowEvent) -> None:
        self._show()

    def _show(self) -> None:
        bars = self._window.analyst.bars
        if bars is None or not bars.similarity.size:
            self.setCurrentWidget(self._placeholder)
        elif self.image:
            self.image.show_analysis(bars)
            self.setCurrentWidget(self.image)
        elif self.isVisible():
            # Importing pyqtgraph here would freeze the window for a moment.
            self._window.jobs.start(
                "similarity", "", lambda progress: importlib.import_module(_IMAGE_MODULE), self._make_image
            )

    def _make_image(self, module: ModuleType) -> None:
        self.image = image = module.SimilarityImage(self._window)
        self.addWidget(image)
        self._show()
