"""Watches a program from outside: its pixels on a virtual screen, and the memory of all its processes."""

import os
import signal
import subprocess
import tempfile
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import numpy as np

WIDTH, HEIGHT = 1920, 1080
_PATIENCE_S = 300


class Screen:
    def __init__(self, display: str, frame: Path) -> None:
        self.environment = {"DISPLAY": display, "QT_QPA_PLATFORM": "xcb"}
        self._pixels = np.memmap(frame, np.uint32, "r")[-WIDTH * HEIGHT :]

    def shows(self, colour: int) -> bool:
        return np.count_nonzero(self._pixels[::7] & 0xFFFFFF == colour) > 50


@contextmanager
def running(command, **options):
    process = subprocess.Popen(command, start_new_session=True, stderr=subprocess.DEVNULL, **options)
    try:
        yield process
    finally:
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()


@contextmanager
def virtual_screen():
    with tempfile.TemporaryDirectory() as folder:
        options = ["-displayfd", "1", "-noreset", "-screen", "0", f"{WIDTH}x{HEIGHT}x24", "-fbdir", folder]
        with running(["Xvfb", *options], stdout=subprocess.PIPE) as server:
            yield Screen(f":{int(server.stdout.readline())}", Path(folder, "Xvfb_screen0"))
            server.terminate()
            server.wait()


def seconds_until_shown(screen: Screen, command, environment, colour: int) -> float:
    while screen.shows(colour):
        time.sleep(0.05)
    start = time.perf_counter()
    with running(command, env=environment | screen.environment, stdout=subprocess.DEVNULL):
        while not screen.shows(colour):
            if time.perf_counter() - start > _PATIENCE_S:
                raise TimeoutError(f"{command[0]} drew no waveform")
            time.sleep(0.01)
        return time.perf_counter() - start


def peak_mib(screen: Screen, command, environment) -> float:
    """The most that its processes hold together, until they have been nearly idle for five seconds."""
    peak, busy_at, cpu_then = 0.0, time.monotonic(), 0.0
    with running(command, env=environment | screen.environment, stdout=subprocess.DEVNULL) as process:
        while time.monotonic() - busy_at < 5:
            mib, cpu_s = _use_of_session(process.pid)
            peak = max(peak, mib)
            if abs(cpu_s - cpu_then) > 0.4:
                busy_at, cpu_then = time.monotonic(), cpu_s
            time.sleep(0.05)
    return peak


def _use_of_session(session: int) -> tuple[float, float]:
    pages = ticks = 0
    for path in Path("/proc").glob("[0-9]*/stat"):
        with suppress(OSError):
            fields = path.read_text().rpartition(")")[2].split()
            if int(fields[3]) == session:
                pages, ticks = pages + int(fields[21]), ticks + int(fields[11]) + int(fields[12])
    return pages * os.sysconf("SC_PAGESIZE") / 2**20, ticks / os.sysconf("SC_CLK_TCK")
