"""Times the real window from inside, and prints JSON: `python -m tests.benchmarks.speed.window WORK NAME`."""

import gc
import json
import sys
import time
from itertools import cycle
from pathlib import Path

import numpy as np
from PySide6.QtCore import QPoint, Qt, QTimer
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from ritornello.ui.application import make_application
from tests.benchmarks.speed.screen import HEIGHT, WIDTH
from tests.workflows.driver import LEFT, Person, Waiter

clock = time.perf_counter


def ms_of(action, until=None, person=None):
    """From the event to the end of the paint that it causes."""
    start = clock()
    action()
    if until:
        person.until(until)
    for _ in range(2):
        QApplication.processEvents()
    return (clock() - start) * 1000


def p99_ms(actions, *, pause_ms=0):
    times = []
    for action in actions:
        times.append(ms_of(action))
        QTest.qWait(pause_ms)
    return float(np.percentile(times, 99))


def while_analysing(person, project):
    """From an empty cache, with sound playing from the moment that there is any."""
    window, gaps, last = person.window, [], [clock()]

    def tick():
        gaps.append(clock() - last[0])
        last[0] = clock()

    start = time.perf_counter()
    person.drop(project)
    person.until(lambda: window.workspace.peaks)
    QApplication.processEvents()
    heart = QTimer(interval=2, timerType=Qt.TimerType.PreciseTimer)
    heart.timeout.connect(tick)
    last[0] = clock()
    heart.start()
    person.press("Space")
    person.until(lambda: window.analyst.bars)
    analysed_s = time.perf_counter() - start
    person.settle()
    heart.stop()
    dropouts = window.transport.dropouts if window.transport.playing else None
    window.transport.pause()
    return {"analysed_s": analysed_s, "stall_ms": max(gaps) * 1000, "dropouts": dropouts}


def handling(person):
    window, view = person.window, person.window.stage.viewport
    zooms = [lambda y=y: person.wheel(y=y, pixels=True) for y in ([60] * 50 + [-60] * 50) * 2]
    figures = {"zoom_ms": p99_ms(zooms)}
    view.zoom(2, 0)
    figures["scroll_ms"] = p99_ms(lambda x=x: person.wheel(x=x, pixels=True) for x in [-9] * 100 + [9] * 100)
    view.zoom(0.5, 0)
    loops, row = person.annotation.segments("loop"), person.row("loop")
    edge = QPoint(round(row.x_of(loops[len(loops) // 2].start)), 20)
    QTest.mousePress(row, LEFT, pos=edge)
    moves = [lambda x=x: person.move(row, edge + QPoint(x, 0)) for x in range(-200, 200, 2)]
    figures["drag_ms"] = p99_ms(moves)
    person.press("Esc")
    QTest.mouseRelease(row, LEFT)
    person.press("Home")
    keys = cycle(
        ["Right", "3", "Right", "P", "Right", "V", "P", "Ctrl+Z", "Ctrl+Z", "Ctrl+Z", "Ctrl+Z", "Left"]
    )
    figures["key_ms"] = p99_ms((lambda: person.press(next(keys)) for _ in range(204)), pause_ms=30)
    person.settle()
    figures["mend_ms"] = ms_of(lambda: person.press("D"))
    person.press("Ctrl+Z")
    person.settle()
    workspace = window.workspace
    track = workspace.track
    workspace.open_track(None)
    figures["switch_ms"] = ms_of(lambda: workspace.open_track(track), lambda: workspace.sound, person)
    return figures


def main(work, name):
    application = make_application()
    person = Person(Waiter())
    person.window.resize(WIDTH, HEIGHT)
    application.processEvents()
    gc.freeze()  # As the entry point does.
    if name == "archive":
        workspace = person.window.workspace
        figures = {"open_ms": ms_of(lambda: person.drop(work / name), lambda: workspace.peaks, person)}
        person.settle()
        figures["switch_ms"] = ms_of(lambda: person.press("Ctrl+Down"), lambda: workspace.sound, person)
    else:
        figures = while_analysing(person, work / name) | handling(person)
    person.quit()
    print(json.dumps(figures))


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2])
