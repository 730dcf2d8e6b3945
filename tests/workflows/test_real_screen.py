"""The whole program as a process, on an X server, with keys pressed by their place on the keyboard."""

import os
import shutil
import subprocess
import sys
import time

import pytest

from ritornello.project.project import Project
from tests.benchmarks.speed.screen import running, virtual_screen

pytestmark = pytest.mark.skipif(
    not all(map(shutil.which, ("Xvfb", "xdotool", "setxkbmap"))), reason="needs Xvfb and xdotool"
)


@pytest.mark.parametrize(
    ("layout", "lighter", "stronger", "undo"), [("fr", "15", "21", "ctrl+25"), ("de", "61", "35", "ctrl+29")]
)
def test_labels_take_one_key_on_azerty_and_qwertz(person, sample, layout, lighter, stronger, undo):
    person.quit()
    project = Project.load(sample)

    def saved():
        annotation = project.read("Ada", project.tracks[0])
        return [s.label for lane in annotation.lanes for s in lane.segments], annotation.grid.positions.max()

    with virtual_screen() as screen:
        environment = os.environ | screen.environment

        def run(*command):
            subprocess.run(command, env=environment, check=True, capture_output=True, timeout=90)

        run("setxkbmap", layout)
        with running([sys.executable, "-m", "ritornello", sample], env=environment) as program:
            run("xdotool", "search", "--sync", "--onlyvisible", "--name", "First", "windowfocus", "--sync")
            time.sleep(0.5)
            keys = ["11", lighter, "Right", "Right", "14", stronger, "Right", "12", undo, "Home", "ctrl+12"]
            run("xdotool", "key", *keys)
            wanted, deadline = (["CSLoop2", "CSLoop5", "-", "++"], 3), time.monotonic() + 60
            while saved() != wanted and time.monotonic() < deadline:
                time.sleep(0.1)
            assert saved() == wanted
            program.terminate()
            assert program.wait(60) == 0
