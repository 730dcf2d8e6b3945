import pytest

from ritornello.project import autosave
from ritornello.project.opening import open_paths
from tests.project.studio import fillable_disk, record


@pytest.fixture
def project(tmp_path):
    """With one track, `song`."""
    return open_paths([record(tmp_path / "study" / "song.wav")]).project


@pytest.fixture
def track(project):
    return project.tracks[0]


@pytest.fixture
def open_saver(project, track, monkeypatch):
    """Opens Ada's annotation as a window would, though more watchful, and closes it after the test."""
    monkeypatch.setattr(autosave, "WATCH_S", 0.01)
    monkeypatch.setattr(autosave, "PAUSE_S", 0.0)
    savers = []

    def open_one(project=project, **options):
        savers.append(autosave.Autosaver(project, "Ada", track, **options))
        return savers[-1]

    yield open_one
    for saver in savers:
        saver.close()


@pytest.fixture
def full_disk(monkeypatch):
    return fillable_disk(monkeypatch)
