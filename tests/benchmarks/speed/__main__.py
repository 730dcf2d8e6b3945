"""Times the window and the command line beside their peers, on Debian, and prints the tables.

python -m tests.benchmarks.speed --songs FOLDER --work FOLDER --madmom-python PYTHON

It needs xvfb, pulseaudio, sonic-visualiser, and as-seg as tests/benchmarks/segmenters.py says.
"""

import argparse
import json
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from ritornello.project.audio_files import audio_under
from ritornello.ui import theme
from ritornello.ui.settings import Settings
from ritornello.ui.timeline.waveform import BODY_ALPHA, blend
from tests.benchmarks.speed import inputs, peers
from tests.benchmarks.speed.screen import peak_mib, seconds_until_shown, virtual_screen
from tests.workflows.speakers import pulse_server

RITORNELLO = Path(sys.executable).with_name("ritornello")
PARTS = ("launch", "memory", "window", "commands", "analyze")
WINDOW_ROWS = {
    "analysed_s": "Open to bars and suggestions, s",
    "stall_ms": "Longest stall meanwhile, ms",
    "dropouts": "Audio dropouts meanwhile",
    "scroll_ms": "Scroll to paint, p99, ms",
    "zoom_ms": "Zoom to paint, p99, ms",
    "drag_ms": "Drag to paint, p99, ms",
    "key_ms": "Key to paint, p99, ms",
    "mend_ms": "“This is a downbeat”, ms",
    "switch_ms": "Back to a track, ms",
}


class Bench:
    def __init__(self, options, screen):
        self.options, self.work, self.screen = options, options.work, screen

    def fresh(self):
        """The environment of someone who has given their name and has nothing cached."""
        home = self.work / "home"
        shutil.rmtree(home, ignore_errors=True)
        os.environ["RITORNELLO_HOME"] = str(home)
        settings = Settings()
        settings.set("annotator", inputs.PERSON)
        settings.set("theme", "dark")
        settings.flush()
        return dict(os.environ)

    def alone(self, name):
        """The audio with no project round it."""
        shutil.rmtree(folder := self.work / "alone", ignore_errors=True)
        folder.mkdir()
        os.link(inputs.audio_of(self.work, name), folder / "sound.flac")
        return folder / "sound.flac"

    def seconds(self, *command, runs=3):
        times = []
        for _ in range(runs):
            environment, start = self.fresh(), time.perf_counter()
            subprocess.run(list(map(str, command)), env=environment, check=True, capture_output=True)
            times.append(time.perf_counter() - start)
        return statistics.median(times)

    def launch(self):
        wave = blend(theme.DARK.wave, BODY_ALPHA, theme.DARK.canvas) & 0xFFFFFF
        for title, program, colour in (
            ("Launch to first waveform, s", lambda audio: ([RITORNELLO, audio], self.fresh()), wave),
            ("… Sonic Visualiser", self.visualiser, peers.VISUALISER_WAVE),
        ):
            runs = [
                [seconds_until_shown(self.screen, *program(self.alone(name)), colour) for _ in range(3)]
                for name in inputs.SIZES
            ]
            yield title, *map(statistics.median, runs)

    def visualiser(self, audio):
        return peers.visualiser(audio, self.work / "visualiser")

    def memory(self):
        ours = (peak_mib(self.screen, [RITORNELLO, self.work / name], self.fresh()) for name in inputs.SIZES)
        yield "Peak memory, open and analysed, MiB", *ours
        theirs = (peak_mib(self.screen, *self.visualiser(self.alone(name))) for name in inputs.SIZES)
        yield "… Sonic Visualiser, unanalysed", *theirs

    def window(self):
        columns = []
        for name in (*inputs.SIZES, "archive"):
            with tempfile.NamedTemporaryFile() as speakers, pulse_server(Path(speakers.name)):
                environment = self.fresh() | self.screen.environment | {"ALSA_CONFIG_PATH": speakers.name}
                environment["OPENBLAS_NUM_THREADS"] = "1"  # As the entry point sets it.
                command = [sys.executable, "-m", f"{__package__}.window", self.work, name]
                columns.append(json.loads(subprocess.check_output(command, env=environment)))
        for key, title in {**WINDOW_ROWS, "open_ms": "Open the project, ms"}.items():
            yield title, *(column.get(key) for column in columns)

    def commands(self):
        yield "`--help`, s", self.seconds(RITORNELLO, "--help")
        pairs = [
            [inputs.annotation_of(self.work, n, p) for p in (inputs.PERSON, "Other")] for n in inputs.SIZES
        ]
        out = self.work / "home" / "out.TextGrid"
        yield "`convert`, s", *(self.seconds(RITORNELLO, "convert", own, out) for own, _ in pairs)
        yield "`compare`, s", *(self.seconds(RITORNELLO, "compare", *pair) for pair in pairs)
        projects = (*inputs.SIZES, "archive")
        yield "`stats`, s", *(self.seconds(RITORNELLO, "stats", self.work / n, runs=1) for n in projects)

    def analyze(self):
        analyze = RITORNELLO, "analyze", "--out", self.work / "home" / "drafts"
        runs = zip(inputs.SIZES, (3, 3, 1), strict=True)
        yield (
            "`analyze`, s",
            *(self.seconds(*analyze, inputs.audio_of(self.work, n), runs=r) for n, r in runs),
        )
        chains = (
            peers.madmom_then_as_seg(inputs.audio_of(self.work, name), self.options.madmom_python, self.work)
            for name in ("clip", "song")
        )
        yield "… madmom + as-seg", *(sum(self.seconds(*step, runs=1) for step in chain) for chain in chains)
        count = len(list(audio_under(self.options.songs)))
        for jobs in (1, 2):
            folder_s = self.seconds(*analyze, self.options.songs, "--jobs", jobs, runs=1)
            yield f"`analyze` on {count} songs, `--jobs {jobs}`, s", None, folder_s


def cell(figure):
    return (
        ""
        if figure is None
        else f"{figure:,.0f}"
        if figure >= 20 or not figure
        else f"{figure:.{1 + (figure < 3)}f}"
    )


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--songs", type=Path, required=True, help="recordings to cut the inputs from")
    parser.add_argument("--work", type=Path, required=True, help="where inputs are made and kept")
    parser.add_argument("--madmom-python", type=Path, required=True, help="a Python that has madmom 0.16.1")
    parser.add_argument("--only", nargs="+", choices=PARTS, default=PARTS)
    options = parser.parse_args()
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    os.environ["RITORNELLO_HOME"] = str(options.work / "home")
    inputs.make_all(options.songs, options.work)
    print("| | 30 s | 4 min | 60 min | 5,000 tracks |\n|---|--:|--:|--:|--:|")
    with virtual_screen() as screen:
        for part in options.only:
            for title, *figures in getattr(Bench(options, screen), part)():
                print(f"| {title} | {' | '.join(map(cell, [*figures, None, None, None][:4]))} |", flush=True)


main()
