"""Times reading against the jams package, and at the limits: `python -m tests.benchmarks.formats`."""

import os
import subprocess
import sys
import tempfile
import warnings
from pathlib import Path

import jams

from ritornello.formats import registry
from tests.benchmarks.projects import SAMPLE, concert, median_ms
from tests.formats.making import read

SONG = SAMPLE.annotation_path("example-a", SAMPLE.tracks[0])
JAMS_TO_CSV = """
import sys, jams
jams.load(sys.argv[1]).search(namespace="segment_open")[0].to_dataframe().to_csv(sys.argv[2])
"""


def cpu_seconds(*arguments: object) -> float:
    child = subprocess.Popen([sys.executable, *map(str, arguments)], stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(child.pid, 0)
    assert status == 0, arguments
    return usage.ru_utime + usage.ru_stime


def row(task: str, ours: float, theirs: float) -> str:
    return f"| {task} | {ours:,.1f} ms | {theirs:,.0f} ms | {theirs / ours:.0f}× |"


def main() -> None:
    warnings.simplefilter("ignore", DeprecationWarning)
    with tempfile.TemporaryDirectory() as scratch:
        long, out = Path(scratch, "long.jams"), Path(scratch, "out.csv")
        registry.write(concert(60, 2000), long)
        print("| Task | Ritornello | jams | Ratio |\n|---|---|---|---|")
        for name, path in (("a song", SONG), ("60 minutes, 2,000 segments", long)):
            ours, theirs = (
                median_ms(lambda path=path: read(path)),
                median_ms(lambda path=path: jams.load(str(path))),
            )
            print(row(f"Read and check JAMS: {name}", ours, theirs))
        ours = min(cpu_seconds("-m", "ritornello", "convert", SONG, out) for _ in range(3))
        theirs = min(cpu_seconds("-c", JAMS_TO_CSV, SONG, out) for _ in range(3))
        print(row("A song from JAMS to CSV, as a whole process (CPU time)", ours * 1000, theirs * 1000))
        print("\n| Segments in 8 hours | JAMS | `convert` to CSV (CPU time) |\n|---|---|---|")
        for segments in (50_000, 500_000):
            registry.write(concert(480, segments), long)
            seconds = cpu_seconds("-m", "ritornello", "convert", long, out)
            print(f"| {segments:,} | {long.stat().st_size / 1e6:.0f} MB | {seconds:.1f} s |")


if __name__ == "__main__":
    main()
