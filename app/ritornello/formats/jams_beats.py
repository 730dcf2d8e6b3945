"""A JAMS annotation of beats to a grid."""

from __future__ import annotations

import math
from contextlib import suppress
from dataclasses import replace
from typing import Any

from ritornello.errors import RefusedEdit
from ritornello.formats.instants import Beat, grid_from
from ritornello.formats.jams_json import (
    Json,
    field,
    observations_in,
    pairs_in,
    real,
    timed,
)
from ritornello.formats.jams_schema import OURS
from ritornello.formats.source import Source
from ritornello.formats.times import checked_ticks
from ritornello.model.grid import Grid, Hints
from ritornello.model.time import LONGEST_TRACK, Span, to_seconds

_LONGEST_S = to_seconds(LONGEST_TRACK)
_MOST_POSITIONS = 1_000_000


def read_grid(source: Source, entry: Json, number: int) -> tuple[Grid, dict[str, float]]:
    """With the confidences that it gives, by time."""
    grid, confidences = _plain_beats(observations_in(entry)), dict[str, float]()
    if grid is None:
        grid, confidences = _any_beats(source, entry, number)
    ours = field(field(entry, "sandbox", dict), OURS, dict)
    hints = Hints(
        anchors=tuple(map(checked_ticks, field(ours, "anchors", list))),
        metres=tuple((checked_ticks(time), _position(count)) for time, count in pairs_in(ours, "metres")),
        bar_length=checked_ticks(ours["bar_length"]) if "bar_length" in ours else None,
    )
    unsure = tuple(Span(*map(checked_ticks, pair)) for pair in pairs_in(ours, "unsure"))
    grid = replace(grid, unsure=unsure, hints=hints)
    return grid, confidences


def _plain_beats(observations: list[Any]) -> Grid | None:
    """Faultless beats, which are most of most files, at once."""
    with suppress(KeyError, TypeError, RefusedEdit):
        times = [each["time"] for each in observations if each["confidence"] is None]
        positions = [each["value"] for each in observations]
        if (
            set(map(type, times)) == {float}
            and set(map(type, positions)) == {int}
            and all(0 <= time <= _LONGEST_S for time in times)
            and max(map(abs, positions)) < _MOST_POSITIONS
        ):
            return Grid.from_seconds(times, positions)
    return None


def _any_beats(source: Source, entry: Json, number: int) -> tuple[Grid, dict[str, float]]:
    beats, confidences = [], {}
    for _, time, observation in timed(source, entry, number):
        value = observation.get("value")
        beats.append(Beat(None, time, _position(value.get("position") if isinstance(value, dict) else value)))
        if (confidence := real(observation.get("confidence"))) is not None:
            confidences[str(time)] = confidence
    return grid_from(source, beats), confidences


def _position(value: object) -> int:
    number = real(value) or 0.0
    return int(number) if 0 < number < _MOST_POSITIONS and number == math.floor(number) else 0
