"""Every format in one table, with what each can hold."""

from __future__ import annotations

import importlib
from dataclasses import dataclass
from enum import Flag, auto
from pathlib import Path
from types import ModuleType

from ritornello.errors import FormatError
from ritornello.formats.writing import BEATS_LANE
from ritornello.model.annotation import Annotation, Origin


class Holds(Flag):
    LABELS = auto()
    LANE_NAMES = auto()
    DETAILS = auto()
    """Notes, doubt, origin and confidence."""
    GRID = auto()
    EVERYTHING = LABELS | LANE_NAMES | DETAILS | GRID


@dataclass(frozen=True, slots=True)
class Format:
    """Its module has `recognises(source)`, `read(source)` and, with a suffix, `write(annotation, media)`."""

    name: str
    title: str
    module_name: str
    suffix: str = ""
    holds: Holds = Holds.LABELS
    changes: str = ""
    """What it does to the labels that it holds."""

    @property
    def module(self) -> ModuleType:
        return importlib.import_module(f"ritornello.formats.{self.module_name}")

    def losses(self, annotation: Annotation, *, split: bool = False) -> list[str]:
        """What this annotation has and the format has no place for, in words. `split` is a file a lane."""
        lanes = [lane for lane in annotation.lanes if lane.segments]
        segments = (
            [segment for lane in lanes for segment in lane.segments] if Holds.LABELS in self.holds else []
        )
        present = (
            (Holds.LABELS, "all labels", lanes),
            (Holds.LANE_NAMES, "the lanes' names", segments and len(lanes) > 1 and not split),
            (Holds.DETAILS, "notes", any(segment.note for segment in segments)),
            (Holds.DETAILS, "marks of doubt", any(segment.doubt for segment in segments)),
            (Holds.DETAILS, "origins", any(segment.origin is not Origin.IMPORTED for segment in segments)),
            (Holds.DETAILS, "confidences", any(segment.confidence is not None for segment in segments)),
            (Holds.GRID, "the grid", len(annotation.grid) and not annotation.lane(BEATS_LANE)),
        )
        return [words for needed, words, there in present if there and needed not in self.holds]


_NAMED = Holds.LABELS | Holds.LANE_NAMES
_ONE_LINE = "A tab or line break in a label becomes a space."

# In the order in which they are tried: from those that declare themselves to those that anything resembles.
FORMATS = (
    Format("jams", "JAMS", "jams", ".jams", Holds.EVERYTHING),
    Format(
        "textgrid",
        "Praat TextGrid",
        "textgrid",
        ".TextGrid",
        _NAMED,
        "Overlapping labels take further tiers, and an empty label becomes a question mark.",
    ),
    Format("svl", "Sonic Visualiser layers", "svl", ".svl", _NAMED, "Times are rounded to sample frames."),
    Format(
        "elan", "ELAN", "elan", ".eaf", _NAMED, "Times are rounded to milliseconds, and a marker lasts one."
    ),
    Format(
        "csv", "Spreadsheet CSV", "sheet", ".csv", _NAMED | Holds.DETAILS, "Edges get bars and beats too."
    ),
    Format("chorus", "RWC CHORUS", "chorus"),
    Format("beats", "Beats", "beats", ".beats", Holds.GRID),
    Format("sv-csv", "Sonic Visualiser CSV", "sv_csv"),
    Format("lab", "MIREX labels", "lab", ".lab", changes=_ONE_LINE),
    Format("audacity", "Audacity labels", "audacity", ".txt", changes=_ONE_LINE),
    Format("bare-csv", "CSV with no header", "bare_csv"),
    Format("salami", "SALAMI", "salami"),
    Format("harmonix", "Harmonix segments", "harmonix"),
)
WRITABLE = tuple(known for known in FORMATS if known.suffix)
SUFFIXES = frozenset({known.suffix.lower() for known in WRITABLE} | {".jamz", ".tsv", ".sv"})
"""Of files that are taken for annotations in a folder."""


def named(name: str) -> Format:
    """By its name or its suffix."""
    wanted = name.lower().removeprefix(".").replace("jamz", "jams")
    for known in FORMATS:
        if wanted and wanted in (known.name, known.suffix.lower()[1:]):
            return known
    raise FormatError(
        f"there is no format called {name!r}. Choose from {', '.join(f.name for f in FORMATS)}."
    )


def for_writing(path: Path, name: str | None = None) -> Format:
    choices = ", ".join(f"{known.name} ({known.suffix})" for known in WRITABLE)
    if not name and path.suffix.lower() not in SUFFIXES - {".tsv", ".sv"}:
        raise FormatError(f"{path}: its ending doesn't say which format to write. Choose from {choices}.")
    chosen = named(name or path.suffix)
    if not chosen.suffix:
        raise FormatError(f"{path}: {chosen.title} can be read but not written. Choose from {choices}.")
    return chosen
