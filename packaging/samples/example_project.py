"""Turns one audio file and two annotations of it into a folder under sample_projects/."""

import shutil
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from ritornello.formats.jams import to_bytes
from ritornello.model.annotation import Annotation
from ritornello.project.adding import add_audio
from ritornello.project.cache import Cache
from ritornello.project.copies import fitted
from ritornello.project.disk import PRIVATE
from ritornello.project.project import Project
from ritornello.resources import SAMPLE_PROJECTS

ANNOTATORS = ("example-a", "example-b")
_PROVENANCE = {"annotation_metadata": {"data_source": "An example made by a program, not by a person."}}


def start_afresh(name: str) -> Path:
    folder = SAMPLE_PROJECTS / name
    if folder.exists():
        shutil.rmtree(folder)
    folder.mkdir(parents=True)
    return folder


def write_examples(audio: Path, examples: Sequence[Annotation], *, name: str, readme: str) -> None:
    added = add_audio(Project.create(audio.parent, name=name), [audio])
    (track,), sound = added.tracks, Cache(None).sound(audio)
    project = added.project.update_track(track, duration=sound.duration)
    for annotator, example in zip(ANNOTATORS, examples, strict=True):
        lanes = tuple(replace(lane, extra=_PROVENANCE) for lane in example.lanes)
        annotation = replace(fitted(example, sound), lanes=lanes, annotator=annotator, done=True)
        path = project.annotation_path(annotator, track)
        path.parent.mkdir(parents=True)
        path.write_bytes(to_bytes(annotation))
    (project.folder / "README.md").write_text(readme, "utf-8")
    shutil.rmtree(project.folder / PRIVATE)
