"""Moving the playhead and the selection by keyboard."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from ritornello.errors import RefusedEdit
from ritornello.model.annotation import Segment
from ritornello.model.checks import flaws
from ritornello.model.edits import Block
from ritornello.model.grid import Snap
from ritornello.model.passages import next_occurrence
from ritornello.model.time import MILLISECOND, SECOND, Span, Ticks
from ritornello.ui.commands import Command
from ritornello.ui.editor import Selected, Selection
from ritornello.ui.panels.foot import Foot
from ritornello.ui.timeline.waveform import main_lane

if TYPE_CHECKING:
    from ritornello.ui.window import Window

_FREE_STEP = {Snap.BAR: SECOND, Snap.BEAT: SECOND // 10}
_REACHED = 20 * MILLISECOND
"""A step to a line this near wouldn't be noticed."""
_JUST_PASSED = SECOND * 6 // 10
"""While playing, stepping back skips a line passed this recently; else one could never get behind it."""


class Navigating:
    def __init__(self, window: Window) -> None:
        self._window, self._editor, self._transport = window, window.editor, window.transport

    def step(self, direction: int, snap: Snap) -> None:
        self._go(self._beyond(self._lines(snap), self._origin(direction), direction))

    def step_boundary(self, direction: int) -> None:
        lane = main_lane(self._editor)
        edges = {time for loop in self._loops() for time in loop.span} | {0, self._editor.annotation.duration}
        chosen = self._editor.selection.own_blocks
        if chosen and chosen[0].lane != lane.name:
            edges = {0, *(t for s in self._editor.annotation.segments(chosen[0].lane) for t in s.span)}
        self._go(self._beyond(sorted(edges), self._origin(direction), direction))

    def extend(self, direction: int) -> None:
        """Grow or shrink the selection at the playhead's end."""
        editor, here = self._editor, self._editor.snap(self._transport.position)
        span = editor.selection.span if editor.selection.kind is Selected.PASSAGE else None
        moving = min(span, key=lambda time: abs(time - here)) if span else here
        fixed = span.start + span.end - moving if span else here
        moving = self._beyond(self._lines(Snap.BAR), moving, direction)
        editor.select(Selection.passage(Span(*sorted((fixed, moving)))))
        self._transport.seek(moving)

    def select_here(self, direction: int) -> None:
        """Go through the segments at the playhead, lane by lane."""
        editor, time = self._editor, self._transport.position
        lanes = editor.annotation.lanes
        here = [
            Block(lane.name, s)
            for lane in lanes
            for s in (lane.at(time) or [p for p in lane.at(editor.snap(time)) if not p.length])
        ]
        if not here:
            raise RefusedEdit("Nothing is labelled at the playhead.")
        chosen = [here.index(block) for block in editor.selection.blocks if block in here]
        index = (chosen[0] + direction) % len(here) if chosen else min(direction, 0)
        editor.select(Selection.of(here[index]))

    def next_occurrence(self) -> None:
        editor = self._editor
        name, labels = main_lane(editor).name, editor.scheme.labels
        loops = [
            loop for loop in self._loops() if not (loop.label in labels and labels[loop.label].anonymous)
        ]
        time = self._transport.position
        if any(loop.overlaps(time, time + 1) for loop in self._loops() if loop not in loops):
            raise RefusedEdit(f"This {name} makes no claim to be the same as another.")
        self._go(next_occurrence(editor.annotation, loops, time))

    def next_flaw(self) -> None:
        editor = self._editor
        if not (found := flaws(editor.annotation, editor.scheme)):
            raise RefusedEdit("No gaps, stray markers or off-grid edges.")
        flaw = next((each for each in found if each.span.start > self._transport.position), found[0])
        self._transport.seek(flaw.span.start)
        editor.select(Selection.passage(flaw.span))
        self._window.say(f"{flaw.text} ({found.index(flaw) + 1} of {len(found)}).")

    def _go(self, time: Ticks) -> None:
        """Like a text cursor, moving drops the selection, so the next label key acts at the playhead."""
        self._editor.select(Selection())
        self._transport.seek(time)

    def _loops(self) -> list[Segment]:
        lane = main_lane(self._editor)
        return [
            *lane.segments,
            *(block.segment for block in self._window.analyst.pending if block.lane == lane.name),
        ]

    def _lines(self, snap: Snap) -> np.ndarray:
        annotation = self._editor.annotation
        if len(annotation.grid):
            return annotation.grid.lines(annotation.duration, snap)
        return np.append(np.arange(0, annotation.duration, _FREE_STEP[snap]), annotation.duration)

    def _origin(self, direction: int) -> Ticks:
        return self._transport.position - (_JUST_PASSED if self._transport.playing and direction < 0 else 0)

    @staticmethod
    def _beyond(lines: Sequence[Ticks] | np.ndarray, time: Ticks, direction: int) -> Ticks:
        index = int(np.searchsorted(lines, time + direction * _REACHED)) - (direction < 0)
        return int(lines[min(max(index, 0), len(lines) - 1)])


def install(window: Window) -> None:
    go, transport = Navigating(window), window.transport

    def command(
        name: str,
        title: str,
        run: Callable[[], object],
        key: str,
        menu: str = "Play/go/Go to",
        icon: str = "",
    ) -> Command:
        return Command(
            f"go.{name}", title, menu, run, (key,), lambda: window.workspace.track, icon=icon, repeats=True
        )

    window.commands.add(
        command("next-bar", "Next bar", partial(go.step, 1, Snap.BAR), "Right"),
        command("previous-bar", "Previous bar", partial(go.step, -1, Snap.BAR), "Left"),
        command("next-beat", "Next beat", partial(go.step, 1, Snap.BEAT), "Alt+Right"),
        command("previous-beat", "Previous beat", partial(go.step, -1, Snap.BEAT), "Alt+Left"),
        command("next-boundary", "Next boundary", partial(go.step_boundary, 1), "Ctrl+Right", icon="next"),
        command(
            "previous-boundary",
            "Previous boundary",
            partial(go.step_boundary, -1),
            "Ctrl+Left",
            icon="previous",
        ),
        command("start", "Start of the track", lambda: transport.seek(0), "Home"),
        command("end", "End of the track", lambda: transport.seek(window.editor.annotation.duration), "End"),
        command("occurrence", "Same bar, next occurrence", go.next_occurrence, "J", "Play/go"),
        command("flaw", "Next gap or broken rule", go.next_flaw, "G", "Play/go"),
        command(
            "extend-right", "Select one bar further", partial(go.extend, 1), "Shift+Right", "Edit/select"
        ),
        command("extend-left", "Select one bar back", partial(go.extend, -1), "Shift+Left", "Edit/select"),
        command("down", "Select here, a lane down", partial(go.select_here, 1), "Down", "Edit/select"),
        command("up", "Select here, a lane up", partial(go.select_here, -1), "Up", "Edit/select"),
    )
    window.set_foot(Foot(window))
