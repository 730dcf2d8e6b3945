"""Says in a few words how one version of an annotation differs from another."""

from dataclasses import replace
from typing import NamedTuple

from ritornello.errors import FormatError
from ritornello.model.annotation import Annotation
from ritornello.progress import Progress, no_progress
from ritornello.project.autosave import Autosaver
from ritornello.project.versions import Kind, Version
from ritornello.words import counted


class Earlier(NamedTuple):
    version: Version
    annotation: Annotation | None
    """None if it can't be read."""
    change: str


def same_work(first: Annotation, second: Annotation) -> bool:
    """Whether they differ only in what the program notes by itself."""
    noted = {name: getattr(second, name) for name in ("seconds_spent", "duration", "audio_hash")}
    return replace(first, **noted) == second


def change_text(old: Annotation, new: Annotation) -> str:
    """Like `2 labels more, other bars`."""
    before, after = (
        {
            (lane.name, s.start, s.end, s.label): (s.note, s.doubt)
            for lane in each.lanes
            for s in lane.segments
        }
        for each in (old, new)
    )
    gained, lost = len(after.keys() - before.keys()), len(before.keys() - after.keys())
    changes = (
        (gained > lost, f"{counted(gained - lost, 'label')} more"),
        (lost > gained, f"{counted(lost - gained, 'label')} fewer"),
        (min(gained, lost), f"{counted(min(gained, lost), 'label')} different"),
        (any(after.get(key, details) != details for key, details in before.items()), "other notes or doubts"),
        (old.grid != new.grid, "other bars" if len(new.grid) else "no bars"),
        (old.done != new.done, "done" if new.done else "not done"),
    )
    return ", ".join(words for there, words in changes if there) or "the same labels and bars"


def earlier_versions(saver: Autosaver, now: Annotation, *, progress: Progress = no_progress) -> list[Earlier]:
    """The newest first. Of a run of saves that hold the same work, only the last is listed."""
    found, following, versions = [], now, saver.versions()
    for count, version in enumerate(versions):
        progress(count / len(versions))
        try:
            annotation = saver.read(version)
        except FormatError:
            found.append(Earlier(version, None, "it can't be read"))
            continue
        if version.kind not in (Kind.SAVED, Kind.MILESTONE) or not same_work(annotation, following):
            found.append(Earlier(version, annotation, change_text(now, annotation)))
            following = annotation
    return found
