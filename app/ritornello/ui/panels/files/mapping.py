"""Gives each of another tool's labels its labels in the scheme, starting from a guess."""

from __future__ import annotations

from collections import Counter
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QComboBox, QFormLayout, QFrame, QGridLayout, QScrollArea, QWidget

from ritornello.model.annotation import Lane
from ritornello.model.scheme import Dimension, LaneKind
from ritornello.project.label_mapping import Mapped, free_lanes, mapped, proposal
from ritornello.ui.panels.files.dialog import Dialog
from ritornello.ui.panels.files.sketch import Sketch
from ritornello.ui.widgets import ElidedLabel, named, plain_label
from ritornello.words import counted

if TYPE_CHECKING:
    from ritornello.ui.window import Window

_MOST_LABELS = 100
"""The commonest are listed. A lane with more is lyrics or remarks."""


class MappingDialog(Dialog):
    def __init__(self, window: Window, lane_name: str = "") -> None:
        advice = "The scheme's labels are added at the same times. The imported lane stays as it is."
        super().__init__(window, "Map labels to the scheme", advice, "Add the labels")
        self._editor, self._scheme = window.editor, window.editor.scheme
        self._lanes = free_lanes(self._editor.annotation, self._scheme)
        self.choices: dict[str, dict[str, QComboBox]] = {}
        """By free label, then by dimension."""
        self.lane = named(QComboBox(), "Lane")
        self.lane.addItems([lane.name[:80] for lane in self._lanes])
        self.lane.setCurrentIndex(max(self.lane.findText(lane_name[:80]), 0))
        self.lane.currentIndexChanged.connect(self._list_labels)
        form = QFormLayout()
        form.addRow("&Lane", self.lane)
        self._scroller = QScrollArea(widgetResizable=True)
        self._scroller.setFrameShape(QFrame.Shape.NoFrame)
        self._scroller.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self._sketch = Sketch(self._scheme, "The result", rows=len(self._scheme.dimensions) + 1)
        self.outcome = plain_label(wrap=True)
        self.body.addLayout(form)
        for widget in (self._scroller, self._sketch, self.outcome):
            self.body.addWidget(widget, int(widget is self._scroller))
        self._list_labels()
        self.lane.setFocus()
        self.resize(860, 620)

    def _chosen_lane(self) -> Lane:
        return self._lanes[self.lane.currentIndex()] if self._lanes else Lane("", LaneKind.EXCLUSIVE)

    def _list_labels(self) -> None:
        lane, page = self._chosen_lane(), QWidget()
        counts = dict(Counter(segment.label for segment in lane.segments).most_common(_MOST_LABELS))
        points = lane.kind is LaneKind.POINTS
        dimensions = [d for d in self._scheme.dimensions if (d.kind is LaneKind.POINTS) == points]
        grid = QGridLayout(page)
        grid.setContentsMargins(0, 0, 6, 0)
        for column, title in enumerate(["Their label", *(dimension.title for dimension in dimensions)]):
            grid.addWidget(plain_label(title, tone="muted", bold=True), 0, column)
            grid.setColumnStretch(column, 1)
        self.choices = {}
        for text, guesses in proposal(lane, self._scheme).items():
            if text in counts:
                row, theirs = grid.rowCount(), ElidedLabel()
                theirs.setText(f"{text or '(no text)'}  ×{counts[text]}")
                grid.addWidget(theirs, row, 0)
                self.choices[text] = {d.name: self._choice(text, d, guesses) for d in dimensions}
                for column, choice in enumerate(self.choices[text].values(), 1):
                    grid.addWidget(choice, row, column)
        grid.setRowStretch(grid.rowCount(), 1)
        self._scroller.setWidget(page)
        self._show_result()

    def _choice(self, text: str, dimension: Dimension, guesses: tuple[str, ...]) -> QComboBox:
        choice = named(QComboBox(), f"{dimension.title} for {text}")
        choice.addItem("", "")
        for label in dimension.labels:
            choice.addItem(label.title, label.name)
            if label.name in guesses:
                choice.setCurrentIndex(choice.count() - 1)
        choice.currentIndexChanged.connect(self._show_result)
        return choice

    def _result(self) -> Mapped:
        labels = {
            text: [name for c in row.values() if (name := c.currentData())]
            for text, row in self.choices.items()
        }
        return mapped(self._editor.annotation, self._scheme, self._chosen_lane(), labels)

    def _show_result(self) -> None:
        result = self._result()
        ours = (lane for lane in result.annotation.lanes if self._scheme.dimension(lane.name))
        self._sketch.show_lanes([self._chosen_lane(), *ours], result.annotation.duration)
        blocked = f" {result.blocked:,} have no room, since yours are there first." * bool(result.blocked)
        self.outcome.setText(f"This adds {counted(result.added, 'label')}.{blocked}")
        self.go.setEnabled(result.added > 0)

    def act(self) -> None:
        self._editor.commit("Map labels", self._result().annotation)
