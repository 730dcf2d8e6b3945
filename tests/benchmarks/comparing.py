"""The window with a long comparison, and with a large campaign: `python -m tests.benchmarks.comparing`.

Paints and key presses are in processor time of the window's thread, which other work disturbs least.
"""

import argparse
import gc
import itertools
import os
import tempfile
import time
from dataclasses import replace
from pathlib import Path
from statistics import median

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication

from ritornello.formats import jams
from ritornello.model.time import SECOND, Span
from ritornello.project.project import Project, Track
from ritornello.ui.application import make_application
from ritornello.ui.campaign.campaign_window import CampaignWindow
from ritornello.ui.settings import Settings
from tests.benchmarks.agreement import five_lane_version
from tests.benchmarks.speed.window import Waiter
from tests.workflows.comparing_steps import side_by_side, strip
from tests.workflows.driver import Person


def project_of(folder, count, annotations):
    """Ann and Bob take turns through the annotations. There is no audio."""
    project, files = Project.create(folder), [jams.to_bytes(annotation) for annotation in annotations]
    with project.editing() as manifest:
        for index in range(count):
            manifest.put(Track(f"track {index}", f"{index}.wav", f"{index:064x}", annotations[0].duration))
    for side, person in enumerate(("Ann", "Bob")):
        (own := project.annotator_folder(person)).mkdir(parents=True)
        for index in range(count):
            (own / f"track {index}.jams").write_bytes(files[(index + side) % len(files)])
    return folder


def thread_ms(action):
    start = time.thread_time()
    action()
    QApplication.processEvents()
    return (time.thread_time() - start) * 1000


def long_track(person, folder):
    pair = [five_lane_version(seed, 60, lengths=(2, 3, 3, 4)).annotation for seed in (0, 1)]
    person.open(project_of(folder, 1, pair))
    view = person.window.stage.viewport

    def paints():
        zooms = (3500, 1800, 600, 200, 60)
        spans = [[Span(at * SECOND, (at + seconds) * SECOND) for at in range(0, 90, 10)] for seconds in zooms]
        times = [median(thread_ms(lambda span=span: view.show(span)) for span in zoom) for zoom in spans]
        return f"{min(times):.0f} to {max(times):.0f} ms"

    segments = sum(len(lane.segments) for lane in pair[0].lanes)
    print(f"60 minutes, {segments:,} segments a version. A scroll, from the hour to a minute: {paints()}")
    start = time.perf_counter()
    side_by_side(person, "Mine and Bob")
    print(f"  side by side in {time.perf_counter() - start:.2f} s, with {strip(person).count.text()}")
    print(f"  a scroll: {paints()}; next difference: {thread_ms(lambda: person.press(']')):.0f} ms")
    person.press("Ctrl+M")
    person.settle()
    taking = median(thread_ms(lambda: person.press("F7")) for _ in range(9))
    print(f"  settling, a scroll: {paints()}; taking a side: {taking:.0f} ms")
    person.press("Ctrl+W")


def large_campaign(person, folder, count):
    annotations = [replace(five_lane_version(seed, 4).annotation, done=True) for seed in range(50)]
    person.open(project_of(folder, count, annotations))
    turns, heart = [time.thread_time()], QTimer(interval=10)
    heart.timeout.connect(lambda: turns.append(time.thread_time()))
    heart.start()
    start = time.perf_counter()
    person.press("Ctrl+Shift+L")
    [window] = [each for each in QApplication.topLevelWidgets() if isinstance(each, CampaignWindow)]
    person.until(lambda: window.monitor.campaign.standings)
    print(f"{count:,} tracks by two people: the table shows in {time.perf_counter() - start:.1f} s")
    person.until(lambda: len(window.monitor.scores) == count)
    longest = max(after - before for before, after in itertools.pairwise(turns))
    print(
        f"  all scored in {time.perf_counter() - start:.0f} s; the longest stall was {longest * 1000:.0f} ms"
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tracks", type=int, default=5000)
    count = parser.parse_args().tracks
    with tempfile.TemporaryDirectory() as folder:
        os.environ.update(RITORNELLO_HOME=folder, QT_QPA_PLATFORM="offscreen")
        make_application()
        settings = Settings()
        settings.set("annotator", "Ann")
        settings.flush()
        person = Person(Waiter())
        gc.freeze()  # As the program does once its window is made.
        long_track(person, Path(folder, "long"))
        large_campaign(person, Path(folder, "large"), count)
        person.quit()


if __name__ == "__main__":
    main()
