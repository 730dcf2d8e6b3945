import shutil
from dataclasses import replace

import pytest
from PySide6.QtCore import QEvent
from PySide6.QtWidgets import QApplication

from ritornello.formats import jams
from ritornello.model.annotation import Annotation
from ritornello.project.project import Project
from ritornello.resources import SAMPLE_PROJECTS
from ritornello.ui.settings import Settings
from tests.workflows.driver import Person


@pytest.fixture(autouse=True)
def speakers(home, monkeypatch):
    """ALSA's whole configuration. It starts with no device, so that no test is heard."""
    (path := home / "alsa.conf").write_text("pcm.!default { type hw card 31 }")
    monkeypatch.setenv("ALSA_CONFIG_PATH", str(path))
    monkeypatch.setenv("JACK_NO_START_SERVER", "1")
    return path


@pytest.fixture
def launch(qtbot):
    """Start the program. Analysis is off unless asked for, since it takes a second or two."""
    people = []

    def start(*, name="Ada", analyse=False):
        settings = Settings()
        settings.set("annotator", name)
        settings.set("analyse", analyse)
        settings.flush()
        people.append(Person(qtbot))
        return people[-1]

    yield start
    for person in people:
        person.quit()
        person.window.deleteLater()
    QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)


@pytest.fixture
def sample(tmp_path):
    """A copy of the synthesised sample project: 72 bars of 4/4, annotated by example-a and example-b."""
    return shutil.copytree(SAMPLE_PROJECTS / "first-light", tmp_path / "first-light")


@pytest.fixture
def person(launch, sample):
    """Ada, with the sample open on its true grid and nothing labelled."""
    project = Project.load(sample)
    [track] = project.tracks
    truth = project.read("example-a", track)
    blank = Annotation.blank(project.scheme, truth.duration, "Ada")
    path = project.annotation_path("Ada", track)
    path.parent.mkdir()
    path.write_bytes(jams.to_bytes(replace(blank, grid=truth.grid, audio_hash=truth.audio_hash)))
    return launch().open(sample)
