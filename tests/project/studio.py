"""Small audio files and edits for the tests of projects."""

import errno
import os
import time

import numpy as np
import soundfile

from ritornello.model.edits import label_span
from ritornello.model.time import SECOND, Span
from ritornello.resources import default_scheme

RATE = 8000


def record(path, *, seed=0, seconds=8.0, **tags):
    """Noise that differs with the seed, and so has a hash of its own."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("wb") as raw, soundfile.SoundFile(raw, "w", RATE, 1, format=path.suffix[1:]) as file:
        for tag, text in tags.items():
            setattr(file, tag, text)
        file.write(np.random.default_rng(seed).uniform(-0.3, 0.3, round(seconds * RATE)))
    return path


def labelled(annotation, label, start_s=0, end_s=2):
    scheme = default_scheme()
    return label_span(annotation, scheme, scheme.labels[label], Span(start_s * SECOND, end_s * SECOND))[0]


def labels(annotation):
    return [segment.label for lane in annotation.lanes for segment in lane.segments]


def eventually(condition):
    deadline = time.monotonic() + 20
    while not condition():
        assert time.monotonic() < deadline, "It never happened."
        time.sleep(0.005)


def fillable_disk(monkeypatch):
    """While `full` is set, every write fails at the sync, as it does on disks that allocate late."""

    class Disk:
        full = False

    def fsync(descriptor, sync=os.fsync):
        if Disk.full:
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
        sync(descriptor)

    monkeypatch.setattr(os, "fsync", fsync)
    return Disk
