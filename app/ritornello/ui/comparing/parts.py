"""Builds the parts of comparing, which cost too much to make before they are wanted."""

from __future__ import annotations

from typing import TYPE_CHECKING

from PySide6.QtWidgets import QScrollArea

from ritornello.ui.arrivals import Arrivals
from ritornello.ui.comparing.display import Display
from ritornello.ui.comparing.scores import ScoresPanel
from ritornello.ui.comparing.settling import Settling
from ritornello.ui.comparing.side_by_side import SideBySide
from ritornello.ui.comparing.strip import ComparisonStrip

if TYPE_CHECKING:
    from ritornello.ui.window import Window


class Parts:
    def __init__(self, window: Window, arrivals: Arrivals, scores_area: QScrollArea) -> None:
        self._window = window
        self.versions = SideBySide(window, arrivals)
        self.settling = Settling(window, self.versions)
        self.display = Display(window, self.versions, self.settling)
        self.strip = ComparisonStrip(window, self.versions, self.settling)
        self.scores = ScoresPanel(window, self.versions)
        self._scoring = False
        window.add_strip(self.strip)
        scores_area.setWidget(self.scores)
        self.versions.changed.connect(lambda: self._show_scores())

    def _show_scores(self) -> None:
        scoring = len(self.versions.sources) > 1
        if scoring and not self._scoring:
            self._window.show_panel("scores")
        elif not scoring:
            self._window.panels["scores"].hide()
        self._scoring = scoring
