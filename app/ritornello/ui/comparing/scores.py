"""The scores of the versions that are side by side, and what was left out of them."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QGridLayout, QHBoxLayout, QLabel, QMenu, QToolButton, QVBoxLayout, QWidget

from ritornello.measures.boundaries import Trim
from ritornello.measures.figures import AGREEMENT, ALPHA, HEADLINES, Figure
from ritornello.measures.lanes import lane_title
from ritornello.reports.table import NO_SCORE
from ritornello.reports.wording import PROTOCOLS, suggested_text
from ritornello.ui import theme
from ritornello.ui.comparing.side_by_side import SideBySide
from ritornello.ui.comparing.view import View
from ritornello.ui.widgets import ElidedLabel, plain_label, plain_tip

if TYPE_CHECKING:
    from ritornello.ui.window import Window

_MOST_NOTES = 12
_STRICT, _LOOSE, _BAR, _PAIRWISE, _ENTROPY, _SAME, _KAPPA, _OVERLAP = HEADLINES
_TABLES: dict[str, dict[Figure, str]] = {
    "Boundary F": {_STRICT: "0.5 s", _LOOSE: "3 s", _BAR: "Bar"},
    "Labels": {_PAIRWISE: "Pairs", _ENTROPY: "NCE", _SAME: "Same", ALPHA: "Alpha"},
    "Layers": {_KAPPA: "Kappa", _OVERLAP: "Overlap", ALPHA: "Alpha"},
}


def _text(score: float | None) -> str:
    return NO_SCORE if score is None else f"{score:.2f}"


class ScoresPanel(QWidget):
    def __init__(self, window: Window, versions: SideBySide) -> None:
        super().__init__()
        self._window, self._versions = window, versions
        self.agreement = ElidedLabel()
        self.agreement.setFont(theme.font(1.1, bold=True))
        self.agreement.setToolTip(plain_tip(AGREEMENT.title, AGREEMENT.meaning))
        self.protocol = QToolButton()
        self.protocol.setAccessibleName("Boundary protocol")
        self.protocol.setFont(theme.font(0.86))
        self.protocol.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
        self.protocol.setMenu(QMenu(self.protocol))
        for trim in Trim:
            self.protocol.menu().addAction(PROTOCOLS[trim], partial(versions.set_trim, trim))
        self.left_out = plain_label(tone="warning", wrap=True, scale=0.9)
        self.remarks = plain_label(tone="muted", wrap=True, scale=0.9)
        self.cells: dict[tuple[str, str], QLabel] = {}
        """By dimension and the figure's key."""
        self._tables = QWidget()
        self._shape: object = None
        self._column, head = QVBoxLayout(self), QHBoxLayout()
        self._column.setContentsMargins(10, 0, 8, 6)
        head.addWidget(self.agreement, 1)
        head.addWidget(self.protocol)
        self._column.addLayout(head)
        for widget in (self.left_out, self._tables, self.remarks):
            self._column.addWidget(widget)
        self._column.addStretch()
        versions.changed.connect(self._show)

    def _show(self) -> None:
        if (view := self._versions.view) is None:
            return
        comparisons = view.agreement.comparisons
        self.agreement.setText(f"Agreement {_text(view.agreement.agreement)}")
        self.protocol.setText(f"{self._versions.trim} ▾")
        self.protocol.setToolTip(PROTOCOLS[self._versions.trim])
        notes = view.agreement.left_out
        self.left_out.setText("\n".join(notes[:_MOST_NOTES] + ["…"] * (len(notes) > _MOST_NOTES)))
        self.left_out.setVisible(bool(notes))
        means = [f"Scores are means over all {len(comparisons)} pairs."] * (len(comparisons) > 1)
        self.remarks.setText("\n".join([*means, suggested_text(view.versions)]))
        self._show_figures(view)

    def _show_figures(self, view: View) -> None:
        scores = {lane: {**row, ALPHA.key: view.alphas.get(lane)} for lane, row in view.figures.items()}
        layers = [lane for lane, row in scores.items() if row[_KAPPA.key] is not None]
        lanes = (list(scores), [lane for lane in scores if lane not in layers], layers)
        shape = [
            (title, [f for f in columns if any(scores[lane][f.key] is not None for lane in rows)], rows)
            for (title, columns), rows in zip(_TABLES.items(), lanes, strict=True)
        ]
        if shape != self._shape:
            self._shape = shape
            self._lay_out(shape)
        for (lane, key), cell in self.cells.items():
            cell.setText(_text(scores[lane][key]))
            figure = next(figure for figure in (*HEADLINES, ALPHA) if figure.key == key)
            title = f"{lane_title(lane, self._window.editor.scheme)}: {figure.title} {cell.text()}"
            cell.setToolTip(plain_tip(title, figure.meaning, *self._details(view, lane, figure)))
            cell.setAccessibleName(title)

    def _details(self, view: View, lane: str, figure: Figure) -> list[str]:
        row, parts = view.figures[lane], []
        if figure in (_STRICT, _LOOSE, _BAR):
            parts.append(PROTOCOLS[self._versions.trim])
            if view.comparison and row[figure.key] is not None:
                first, second = (version.annotator for version in view.versions)
                recall, precision = (
                    row[figure.key.replace("_f_", f"_{part}_")] for part in ("recall", "precision")
                )
                parts.append(
                    f"{second} has {recall:.0%} of {first}'s; {first} has {precision:.0%} of {second}'s."
                )
        elif view.comparison and figure in (_KAPPA, _OVERLAP):
            layers = list(view.comparison.scores[lane].layers.items())[:_MOST_NOTES]
            parts += [f"{label}: {getattr(score, figure.key):.2f}" for label, score in layers]
        return parts

    def _lay_out(self, shape: Sequence[tuple[str, list[Figure], list[str]]]) -> None:
        old, self._tables, self.cells = self._tables, QWidget(), {}
        grid, right = QGridLayout(self._tables), Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignBottom
        grid.setContentsMargins(0, 0, 0, 0)
        grid.setVerticalSpacing(1)
        grid.setHorizontalSpacing(9)
        grid.setColumnStretch(0, 1)
        for title, figures, lanes in (table for table in shape if table[1]):
            line = grid.rowCount()
            grid.setRowMinimumHeight(line, 21 if line > 1 else 0)
            grid.addWidget(
                plain_label(title, tone="muted", scale=0.86, bold=True), line, 0, Qt.AlignmentFlag.AlignBottom
            )
            for column, figure in enumerate(figures, 1):
                heading = plain_label(_TABLES[title][figure], tone="muted", scale=0.86)
                heading.setToolTip(plain_tip(figure.title, figure.meaning))
                grid.addWidget(heading, line, column, right)
                for row, lane in enumerate(lanes, line + 1):
                    self.cells[lane, figure.key] = plain_label()
                    grid.addWidget(self.cells[lane, figure.key], row, column, right)
            for row, lane in enumerate(lanes, line + 1):
                name = ElidedLabel()
                name.setText(lane_title(lane, self._window.editor.scheme))
                grid.addWidget(name, row, 0)
        self._column.replaceWidget(old, self._tables)
        old.hide()
        old.deleteLater()
