"""Which part of the track is in sight, and the mapping between time and pixels that all rows share."""

from __future__ import annotations

import math

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QObject, Qt, QTimer, Signal

from ritornello.model.time import SECOND, Span, Ticks

GUTTER = 104
"""The width of the rows' titles, in pixels."""
_SHORTEST_VIEW = SECOND // 5
_EASING = 0.35


class Viewport(QObject):
    changed = Signal()

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.duration: Ticks = SECOND
        self.width = 1
        self._start, self._length = 0.0, float(SECOND)
        self._goal = (self._start, self._length)
        self.scale = 1 / SECOND
        """Pixels a tick."""
        self.offset = 0
        """Whole pixels scrolled, so that scrolling moves every line by the same amount."""
        self._gliding = QTimer(self, interval=16, timerType=Qt.TimerType.PreciseTimer)
        self._gliding.timeout.connect(self._glide)

    @property
    def span(self) -> Span:
        return Span(round(self._start), round(self._start + self._length))

    @property
    def goal(self) -> Span:
        """The span that is in sight once any glide has ended."""
        return Span(round(self._goal[0]), round(sum(self._goal)))

    def x_of(self, time: Ticks) -> float:
        return time * self.scale - self.offset + GUTTER

    def xs_of(self, times: NDArray[np.int64]) -> NDArray[np.float64]:
        return times * self.scale + (GUTTER - self.offset)

    def time_at(self, x: float) -> Ticks:
        return min(max(round((x - GUTTER + self.offset) / self.scale), 0), self.duration)

    def set_width(self, width: int) -> None:
        if max(width, 1) != self.width:
            self.width = max(width, 1)
            self._announce()

    def set_duration(self, duration: Ticks) -> None:
        """A view of the whole track stays whole."""
        if (duration := max(duration, 1)) != self.duration:
            whole = self._goal[1] >= self.duration
            self.duration = duration
            self.show(Span(0, duration) if whole else self.goal)

    def show(self, span: Span, *, glide: bool = False) -> None:
        length = float(min(max(span.end - span.start, _SHORTEST_VIEW), self.duration))
        self._goal = (min(max(span.start, 0), self.duration - length), length)
        if glide:
            self._gliding.start()
        else:
            self._gliding.stop()
            self._move_to(*self._goal)

    def zoom(self, factor: float, around: Ticks, *, glide: bool = False) -> None:
        """`around` stays at its pixel."""
        length = min(max(self._goal[1] / factor, _SHORTEST_VIEW), self.duration)
        start = around - (around - self._start) / self._length * length
        self.show(Span(round(start), round(start + length)), glide=glide)

    def scroll(self, pixels: float, *, glide: bool = False) -> None:
        goal, by = self.goal, round(pixels / self.scale)
        self.show(Span(goal.start + by, goal.end + by), glide=glide)

    def reveal(self, time: Ticks, *, lead: float = 0.3, glide: bool = True) -> None:
        """Scroll only if `time` is out of sight, and then put it `lead` of the way across."""
        start, length = self._goal
        if not start <= time <= start + length * 0.97 and length < self.duration:
            first = round(time - lead * length)
            self.show(Span(first, first + round(length)), glide=glide)

    def _glide(self) -> None:
        start, length = self._goal
        if (abs(start - self._start) + abs(length - self._length)) * self.scale < 1.5:
            self._gliding.stop()
            self._move_to(start, length)
        else:
            self._move_to(
                self._start + (start - self._start) * _EASING,
                self._length + (length - self._length) * _EASING,
            )

    def _move_to(self, start: float, length: float) -> None:
        if not (math.isclose(start, self._start, abs_tol=1) and length == self._length):
            self._start, self._length = start, length
            self._announce()

    def _announce(self) -> None:
        self.scale = self.width / self._length
        self.offset = round(self._start * self.scale)
        self.changed.emit()
