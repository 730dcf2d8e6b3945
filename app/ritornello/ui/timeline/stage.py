"""What every row of the timeline looks at."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from PySide6.QtCore import QLineF, Qt
from PySide6.QtGui import QPainter, QPen

from ritornello.model.grid import Grid, Snap
from ritornello.ui import theme
from ritornello.ui.editor import Editor
from ritornello.ui.timeline.viewport import Viewport
from ritornello.ui.transport import Transport

_TALL = 4000
_LEAST_BEAT_PX = 9
_LEAST_BAR_PX = 9


@dataclass
class Stage:
    viewport: Viewport
    editor: Editor
    transport: Transport
    attempt: Callable[[Callable[[], object]], None]
    """Runs something for the person, and tells them if it is refused."""
    _drawn: tuple[Grid, float, int, int] | None = None
    _lines: tuple[list[QLineF], list[QLineF]] = ([], [])

    def bar_stride(self, least_px: float) -> int:
        """Every how many bars there is room for something `least_px` wide: a power of two."""
        bar_px = self.editor.shown.grid.usual_bar * self.viewport.scale
        return 2 ** max(math.ceil(math.log2(least_px / bar_px)), 0) if bar_px else 1

    def paint_grid(self, painter: QPainter, *, strength: float = 1.0) -> None:
        """Beat and bar lines, thinned to what the zoom has room for."""
        grid, view = self.editor.shown.grid, self.viewport
        if (
            self._drawn is None
            or self._drawn[0] is not grid
            or self._drawn[1:] != (view.scale, view.offset, view.width)
        ):
            self._drawn, self._lines = (grid, view.scale, view.offset, view.width), self._grid_lines(grid)
        for lines, alpha in zip(self._lines, (0.06, 0.16), strict=True):
            if lines:
                painter.setPen(QPen(theme.colour(theme.current().text, alpha * strength), 0))
                painter.drawLines(lines)

    def _grid_lines(self, grid: Grid) -> tuple[list[QLineF], list[QLineF]]:
        def lines(times: np.ndarray) -> list[QLineF]:
            seen = times[slice(*np.searchsorted(times, self.viewport.span))]
            return [QLineF(x, 0, x, _TALL) for x in self.viewport.xs_of(seen).tolist()]

        roomy = grid.usual_beat * self.viewport.scale >= _LEAST_BEAT_PX
        beats = lines(grid.times[grid.positions != 1]) if roomy else []
        return beats, lines(grid.downbeats[:: self.bar_stride(_LEAST_BAR_PX)])


def snap_for(modifiers: Qt.KeyboardModifier) -> Snap:
    """Ctrl also frees, because some desktops take Alt-drag for themselves."""
    if modifiers & (Qt.KeyboardModifier.AltModifier | Qt.KeyboardModifier.ControlModifier):
        return Snap.FREE
    return Snap.BEAT if modifiers & Qt.KeyboardModifier.ShiftModifier else Snap.BAR
