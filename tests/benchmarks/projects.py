"""Times opening and saving at several sizes: `python -m tests.benchmarks.projects`."""

import os
import shutil
import statistics
import tempfile
import threading
import time
from dataclasses import replace
from pathlib import Path

from ritornello.model.annotation import Annotation, Lane, Segment
from ritornello.model.grid_edits import constant_tempo
from ritornello.model.scheme import LaneKind
from ritornello.model.time import SECOND
from ritornello.project.adding import add_audio
from ritornello.project.autosave import PAUSE_S, Autosaver, Saving
from ritornello.project.opening import open_paths
from ritornello.project.project import Project
from ritornello.resources import SAMPLE_PROJECTS

SAMPLE = Project.load(SAMPLE_PROJECTS / "first-light")


def median_ms(work) -> float:
    times = []
    for _ in range(5):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return statistics.median(times) * 1000


def annotated_project(folder: Path, count: int) -> Project:
    """Every track has audio and an annotation, as hard links to the sample's."""
    (track,), project = SAMPLE.tracks, Project.create(folder)
    audio = shutil.copyfile(SAMPLE.audio_path(track), folder / "0.ogg")
    project.annotator_folder("Ada").mkdir(parents=True)
    annotation = project.annotation_path("Ada", replace(track, id="0"))
    shutil.copyfile(SAMPLE.annotation_path("example-a", track), annotation)
    with project.editing() as manifest:
        for number in range(count):
            manifest.put(replace(track, id=str(number), audio=f"{number}.ogg"))
            if number:
                os.link(audio, audio.with_stem(str(number)))
                os.link(annotation, annotation.with_stem(str(number)))
    return project.reloaded()


def opening_row(folder: Path, count: int) -> str:
    project = annotated_project(folder, count)
    steps = (
        lambda: open_paths([folder]),
        lambda: project.summaries("Ada"),
        lambda: add_audio(project, [folder]),
    )
    return f"| {count:,} | " + " | ".join(f"{median_ms(step):.0f} ms" for step in steps) + " |"


def concert(minutes: int, segments: int) -> Annotation:
    duration = minutes * 60 * SECOND
    step = duration // segments
    loops = tuple(Segment(n * step, (n + 1) * step, f"CSLoop{n % 5 + 1}") for n in range(segments))
    grid = constant_tempo(bpm=120, downbeat=0, duration=duration)
    return Annotation(duration, (Lane("loop", LaneKind.EXCLUSIVE, loops),), grid)


def saving_row(project: Project, minutes: int, segments: int) -> str:
    annotation, saved, delays = concert(minutes, segments), threading.Event(), []

    def on_state(state):
        if state.kind is Saving.SAVED:
            saved.set()

    with Autosaver(project, f"{minutes} minutes", project.tracks[0], on_state=on_state) as saver:
        for edit in range(5):
            time.sleep(PAUSE_S)
            saved.clear()
            start = time.perf_counter()
            saver.save(replace(annotation, seconds_spent=float(edit)))
            saved.wait()
            delays.append(time.perf_counter() - start)
    return f"| {minutes} minutes, {segments:,} segments | {statistics.median(delays) * 1000:.0f} ms |"


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["RITORNELLO_HOME"] = scratch
        print("| Tracks | Open | Each track's progress | Look for new audio |\n|---|---|---|---|")
        for count in (500, 5000, 20_000):
            print(opening_row(Path(scratch, str(count)), count))
        print("\n| Annotation | Edit to disk |\n|---|---|")
        for minutes, segments in ((4, 60), (60, 2000)):
            print(saving_row(Project.load(Path(scratch, "500")), minutes, segments))


if __name__ == "__main__":
    main()
