"""Mending the bar grid. Segments never move with it: their edges are marked until they are snapped again."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from ritornello.analysis.bars import mending
from ritornello.analysis.bars.trackers import BEAT_THIS, BUILT_IN
from ritornello.errors import RefusedEdit, RitornelloError
from ritornello.model import grid_edits
from ritornello.model.checks import off_grid, snap_again
from ritornello.model.grid import Grid
from ritornello.model.time import Ticks
from ritornello.ui.commands import Command
from ritornello.ui.panels.tempo import TempoStrip

if TYPE_CHECKING:
    from ritornello.ui.window import Window


class Bars:
    def __init__(self, window: Window) -> None:
        self._window, self._editor, self._transport = window, window.editor, window.transport
        self.taps: list[Ticks] | None = None
        self._before_taps = self._after_taps = Grid()
        self._checked = Grid()

    @property
    def grid(self) -> Grid:
        return self._editor.annotation.grid

    def set_grid(self, title: str, grid: Grid, *, join: bool = False) -> None:
        self._editor.commit(title, replace(self._editor.annotation, grid=grid), join=join)

    def mend(self, title: str, change: Callable[..., Grid], *arguments: object) -> None:
        self.set_grid(title, change(self.grid, *arguments, evidence=self._window.analyst.evidence))

    def downbeat(self) -> None:
        if self.taps is None:
            self.mend("This is a downbeat", mending.mark_downbeat, self._transport.position)
        else:
            self._tap(self.taps, self._transport.position)

    def toggle_tapping(self) -> None:
        self.taps = [] if self.taps is None else None
        self._window.notices.dismiss("track.tapping")
        if self.taps is not None:
            text = f"Play, and press {self._window.commands.key_text('bars.downbeat')} on every downbeat."
            self._window.notices.post(
                "track.tapping",
                text,
                buttons={"Stop tapping": self.stop_tapping},
                on_dismiss=self.stop_tapping,
            )

    def stop_tapping(self) -> None:
        self.taps = None

    def _tap(self, taps: list[Ticks], time: Ticks) -> None:
        """A run of taps is one undo step. A jump, or another change to the grid, starts a new run."""
        skipped = len(taps) > 1 and time - taps[-1] > 4 * (taps[-1] - taps[-2])
        if not taps or time <= taps[-1] or skipped or self.grid is not self._after_taps:
            taps.clear()
            self._before_taps = self.grid
        if taps:
            self.set_grid(
                "Tap bars", grid_edits.bars_from_taps(self._before_taps, [*taps, time]), join=len(taps) > 1
            )
        taps.append(time)
        self._after_taps = self.grid
        self._window.say(f"Tap {len(taps)}")

    def set_metre(self, beats_a_bar: int) -> None:
        self.mend("Set metre", mending.set_metre, self._transport.position, beats_a_bar)

    def add_line(self) -> None:
        self.set_grid("Add bar line", grid_edits.add_line(self.grid, self._transport.position))

    def remove_line(self) -> None:
        if not len(lines := self.grid.downbeats):
            raise RefusedEdit("There is no bar line to remove.")
        nearest = int(lines[np.abs(lines - self._transport.position).argmin()])
        self.set_grid("Remove bar line", grid_edits.remove_line(self.grid, nearest))

    def set_tempo(self, bpm: float, beats_a_bar: int) -> None:
        duration, downbeat = self._editor.annotation.duration, self._transport.position
        grid = grid_edits.constant_tempo(
            bpm=bpm, downbeat=downbeat, duration=duration, beats_a_bar=beats_a_bar
        )
        self.set_grid("Constant tempo", grid)

    def next_unsure(self) -> None:
        if not (unsure := self.grid.unsure):
            raise RefusedEdit("The tracker has no doubts about these bars.")
        span = next((span for span in unsure if span.start > self._transport.position), unsure[0])
        self._transport.seek(span.start)
        self._window.say(f"Unsure stretch {unsure.index(span) + 1} of {len(unsure)}.")

    def snap_again(self) -> None:
        editor = self._editor
        editor.commit("Snap edges to bars", snap_again(editor.annotation, editor.scheme))
        if off_grid(editor.annotation, editor.scheme):
            self._window.say("Some edges stay off the grid, because their segments are shorter than a bar.")
        self._window.notices.dismiss("track.off-grid")

    def track_again(self, tracker: str) -> None:
        self._window.analyst.tracker = tracker
        self._window.analyst.start(replace_grid=True)

    def note_off_grid(self) -> None:
        """Speaks up when the grid changes under existing edges, and falls silent once none is off."""
        editor, notices = self._editor, self._window.notices
        if self.grid is self._checked and "track.off-grid" not in notices.shown:
            return
        self._checked = self.grid
        if count := sum(map(len, off_grid(editor.annotation, editor.scheme).values())):
            text = "1 edge is not on a bar line." if count == 1 else f"{count} edges are not on bar lines."
            notices.post("track.off-grid", text, tone="warning", buttons={"Snap to bars": self.snap_again})
        else:
            notices.dismiss("track.off-grid")

    def note_opened(self) -> None:
        self.taps = None
        self._window.notices.dismiss("track.off-grid")  # Edges that were saved off the grid are only marked.

    def note_found(self, grid: Grid) -> None:
        if len(grid):
            self._window.notices.dismiss("track.no-beat")
        elif not len(self.grid):
            text = "No beat was found, so edges lie wherever you put them."
            buttons: dict[str, Callable[[], object]] = {
                "Tap the bars": self.toggle_tapping,
                "Set a tempo": partial(self._window.commands.run, "bars.tempo"),
            }
            self._window.notices.post("track.no-beat", text, buttons=buttons)

    def note_failure(self, error: RitornelloError) -> None:
        text, buttons = f"The analysis stopped. {error}", {"Try again": self._window.analyst.start}
        self._window.notices.post("track.analysis", text, tone="warning", buttons=buttons)


def install(window: Window) -> None:
    bars, tempo = Bars(window), TempoStrip(window)
    window.add_strip(tempo)
    tempo.chosen.connect(lambda bpm, beats: window.attempt(partial(bars.set_tempo, bpm, beats)))
    window.editor.changed.connect(lambda: bars.note_off_grid())
    window.workspace.track_opened.connect(lambda: bars.note_opened())
    window.analyst.bars_found.connect(lambda grid: bars.note_found(grid))
    window.analyst.failed.connect(lambda error: bars.note_failure(error))

    def command(name: str, title: str, menu: str, run: Callable[[], object], *keys: str) -> Command:
        return Command(f"bars.{name}", title, f"Bars/{menu}", run, keys, lambda: not window.editor.locked)

    window.commands.add(
        command("downbeat", "This is a downbeat", "mend", bars.downbeat, "D"),
        command(
            "later",
            "Shift the bars a beat later",
            "mend",
            partial(bars.mend, "Shift bars", mending.shift_phase, 1),
            "Shift+D",
        ),
        command(
            "earlier",
            "Shift the bars a beat earlier",
            "mend",
            partial(bars.mend, "Shift bars", mending.shift_phase, -1),
            "Ctrl+Shift+D",
        ),
        command("halve", "Halve the bars", "mend", partial(bars.mend, "Halve bars", mending.halve_bars), "H"),
        command(
            "double",
            "Double the bars",
            "mend",
            partial(bars.mend, "Double bars", mending.double_bars),
            "Shift+H",
        ),
        *(
            command(
                f"metre-{beats}",
                f"{beats} beats a bar",
                "mend/Metre from here on",
                partial(bars.set_metre, beats),
                f"Ctrl+{beats}",
            )
            for beats in range(2, 8)
        ),
        command("unsure", "Next unsure stretch", "mend", bars.next_unsure, "U"),
        command("add", "Add a bar line at the playhead", "lines", bars.add_line, "Ctrl+B"),
        command("remove", "Remove the nearest bar line", "lines", bars.remove_line, "Ctrl+Shift+B"),
        replace(
            command("tap", "Tap the bars", "make", bars.toggle_tapping, "Ctrl+T"),
            checked=lambda: bars.taps is not None,
        ),
        command("tempo", "Set a constant tempo…", "make", tempo.ask),
        command(
            "built-in",
            "With the built-in tracker",
            "make/Find the bars again",
            partial(bars.track_again, BUILT_IN),
        ),
        command(
            "beat-this", "With Beat This!", "make/Find the bars again", partial(bars.track_again, BEAT_THIS)
        ),
        command("snap", "Snap all edges to bars", "last", bars.snap_again, "Ctrl+G"),
    )
