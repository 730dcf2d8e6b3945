"""The peers' commands. As a program, this is as-seg on given beats: `python -m ….peers AUDIO BEATS`."""

import subprocess
import sys
from itertools import pairwise
from pathlib import Path

import numpy as np

from ritornello.audio.decode import decode
from ritornello.model.grid import Grid

VISUALISER_WAVE = 0x000080


def visualiser(audio, home):
    """Its command and environment. It is told beforehand to keep off the network, so it asks nothing."""
    shown = subprocess.check_output(["dpkg-query", "-W", "-f", "${Version}", "sonic-visualiser"], text=True)
    settings = home / ".config" / "sonic-visualiser" / "Sonic Visualiser.conf"
    settings.parent.mkdir(parents=True, exist_ok=True)
    settings.write_text(f"[Preferences]\nnetwork-permission-{shown.partition('-')[0]}=false\n")
    return ["sonic-visualiser", "--no-audio", "--no-splash", audio], {"HOME": str(home), "PATH": "/usr/bin"}


def madmom_then_as_seg(audio, madmom_python, scratch):
    """Two commands. madmom is handed its sound ready decoded."""
    sound, beats = scratch / "sound.npy", scratch / "sound.beats"
    np.save(sound, decode(audio).mono(44_100))
    madmom = [madmom_python, Path(__file__).parents[1] / "madmom_bars.py", sound, beats]
    return madmom, [sys.executable, "-m", __name__, audio, beats]


if __name__ == "__main__":
    from tests.benchmarks.segmenters import their_boundaries

    grid = Grid.from_seconds(*np.loadtxt(sys.argv[2]).T)
    their_boundaries(sys.argv[1], list(pairwise(grid.downbeats.tolist())))
