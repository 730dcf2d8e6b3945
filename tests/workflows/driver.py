"""Drives the real window by key and mouse events, as a person would."""

import time
from contextlib import suppress

from PySide6.QtCore import QEvent, QEventLoop, QMimeData, QPoint, QPointF, Qt, QTimer, QUrl
from PySide6.QtGui import QDragEnterEvent, QDropEvent, QKeySequence, QMouseEvent, QWheelEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from ritornello.errors import ProjectError
from ritornello.model.time import to_ticks
from ritornello.ui.panels.foot import Foot
from ritornello.ui.window import Window

PLAIN = Qt.KeyboardModifier.NoModifier
LEFT = Qt.MouseButton.LeftButton
PATIENCE_MS = 90_000


class Waiter:
    """Stands in for `qtbot` outside pytest. It waits in Qt's own loop, as the program does."""

    def waitUntil(self, condition, timeout):
        loop, poll = QEventLoop(), QTimer(interval=2)
        deadline = time.monotonic() + 10 * timeout / 1000
        poll.timeout.connect(lambda: (condition() or time.monotonic() > deadline) and loop.quit())
        poll.start()
        loop.exec()
        poll.stop()
        assert condition()


class Person:
    def __init__(self, qtbot):
        self.qtbot = qtbot
        self.window = Window()
        self.window.resize(1366, 768)
        self.window.show()
        self.activate()

    def activate(self):
        self.window.activateWindow()
        self.until(self.window.isActiveWindow)

    @property
    def annotation(self):
        return self.window.editor.annotation

    @property
    def remark(self):
        return self.window.findChild(Foot).remark.text()

    @property
    def notices(self):
        return "\n".join(notice.text for notice in self.window.notices.shown.values())

    def until(self, condition):
        self.qtbot.waitUntil(lambda: bool(condition()), timeout=PATIENCE_MS)

    def settle(self):
        """Wait for all background work."""
        self.until(lambda: not self.window.jobs.running)

    def open(self, *paths):
        """Drop files on the window, and wait until they are decoded and, if that is on, analysed."""
        self.drop(*paths)
        self.settle()
        return self

    def drop(self, *paths):
        data = QMimeData()
        data.setUrls([QUrl.fromLocalFile(str(path)) for path in paths])
        for kind in (QDragEnterEvent, QDropEvent):
            QApplication.sendEvent(
                self.window, kind(QPointF(400, 300), Qt.DropAction.CopyAction, data, LEFT, PLAIN)
            )
        QApplication.processEvents()

    def press(self, *keys):
        for key in keys:
            combination = QKeySequence(key)[0]
            target = QApplication.focusWidget() or self.window
            QTest.keyClick(target, combination.key(), combination.keyboardModifiers())

    def type(self, text):
        QTest.keyClicks(QApplication.focusWidget(), text)

    def choose(self, command):
        """Pick a command from its menu."""
        self.window.commands.refresh()
        action = self.window.commands.action(command)
        assert action.isEnabled(), f"{command} is greyed out"
        action.trigger()

    def answer(self, title):
        """Press a notice's button."""
        [button] = [n.buttons[title] for n in self.window.notices.shown.values() if title in n.buttons]
        QTest.mouseClick(button, LEFT)

    def bar(self, number):
        """The time where a bar starts; a fraction goes that far into it."""
        lines, whole = self.annotation.grid.downbeats.tolist(), int(number)
        lines.append(self.annotation.duration)
        start = lines[whole - 1]
        return start if number == whole else round(start + (number - whole) * (lines[whole] - start))

    def row(self, name):
        """A lane by name, or `sound`, `ruler` or `overview`. A row stands for itself."""
        timeline = self.window.timeline
        return (timeline.lanes.get(name) or getattr(timeline, name)) if isinstance(name, str) else name

    def point(self, row, *, bar=None, seconds=None, tier=0):
        QApplication.processEvents()
        at = to_ticks(seconds) if bar is None else self.bar(bar)
        y = row.tier_px * (tier + 0.5) if hasattr(row, "tier_px") else row.height() * 0.75
        return QPoint(round(row.x_of(at)), round(y))

    def click(self, name, *, modifier=PLAIN, **place):
        row = self.row(name)
        QTest.mouseClick(row, LEFT, modifier, self.point(row, **place))

    def drag(self, name, start, end, *, unit="bar", tier=0, modifier=PLAIN, release=True):
        row = self.row(name)
        first, last = (self.point(row, tier=tier, **{unit: each}) for each in (start, end))
        QTest.mousePress(row, LEFT, modifier, first)
        for point in ((first + last) / 2, last):
            self.move(row, point, modifier)
        if release:
            QTest.mouseRelease(row, LEFT, modifier, last)

    def move(self, row, point, modifier=PLAIN):
        place = QPointF(point)
        move = QMouseEvent(
            QEvent.Type.MouseMove, place, row.mapToGlobal(place), Qt.MouseButton.NoButton, LEFT, modifier
        )
        QApplication.sendEvent(row, move)

    def wheel(self, x=0, y=0, *, at=600, pixels=False):
        timeline, place = self.window.timeline, QPointF(at, 120)
        deltas = QPoint(x, y) if pixels else QPoint(), QPoint(x, y)
        event = QWheelEvent(
            place,
            timeline.mapToGlobal(place),
            *deltas,
            Qt.MouseButton.NoButton,
            PLAIN,
            Qt.ScrollPhase.NoScrollPhase,
            False,
        )
        QApplication.sendEvent(timeline, event)

    def bars_of(self, lane):
        """A lane as (label, first bar, the bar after its last)."""
        grid, duration = self.annotation.grid, self.annotation.duration
        return [
            (s.label, grid.bar_at(s.start), grid.bar_at(s.end) + (s.end == duration))
            for s in self.annotation.segments(lane)
        ]

    def quit(self):
        """Close the window, without being asked about edits that a test has made unsavable."""
        if self.window.isVisible():
            with suppress(ProjectError):
                self.window.workspace.close_track()
            self.window.workspace.abandon_track()
            self.window.close()
