"""Imports files into the open annotation as one undo step, and says what came of them."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QComboBox

from ritornello.errors import RefusedEdit
from ritornello.formats.registry import Reading
from ritornello.formats.text import CODE_PAGES, UnknownEncoding
from ritornello.model.annotation import Annotation
from ritornello.project import disk
from ritornello.project.copies import OtherCopy, Parts, is_other_copy, other_copy
from ritornello.project.file_matching import Match, Plan
from ritornello.project.importing import Merged, merged, read_each
from ritornello.ui.panels.files.data_set import DataSetDialog
from ritornello.ui.panels.files.dialog import Dialog, show_lines
from ritornello.ui.panels.files.mapping import MappingDialog
from ritornello.ui.panels.files.shift_strip import ShiftStrip
from ritornello.ui.widgets import named
from ritornello.words import counted

if TYPE_CHECKING:
    from ritornello.ui.window import Window

_KEY = "track.import."
_READ_ON_A_THREAD_BYTES = 300_000
_LINES_IN_A_NOTICE = 3


class TrackImport:
    def __init__(self, window: Window, paths: Sequence[Path]) -> None:
        self._window, self._editor, self._paths = window, window.editor, paths
        self._title = f"Import {paths[0].name if len(paths) == 1 else counted(len(paths), 'file')}"

    def start(self, encoding: str | None = None) -> None:
        window, workspace = self._window, self._window.workspace
        if self._editor.locked:
            raise RefusedEdit(self._editor.locked)
        assert workspace.track
        duration = (workspace.sound or workspace.track).duration
        work = partial(
            read_each, self._paths, scheme=self._editor.scheme, duration=duration, encoding=encoding
        )
        large = sum(stamp.size for stamp in map(disk.stamp, self._paths) if stamp) > _READ_ON_A_THREAD_BYTES
        window.notices.dismiss(_KEY)
        window.jobs.start(
            f"{_KEY}{self._paths[0]}",
            "Importing",
            work,
            lambda read: window.attempt(partial(self._take, read)),
            process=large,
        )

    def _take(self, read: dict[Path, Reading | Exception]) -> None:
        readings = {path: each for path, each in read.items() if isinstance(each, Reading)}
        errors = [each for each in read.values() if isinstance(each, Exception)]
        annotation, results = self._editor.annotation, {}
        for path, reading in sorted(readings.items(), key=lambda item: not len(item[1].annotation.grid)):
            incoming = reading.annotation
            only_beats = not any(lane.segments for lane in incoming.lanes)
            results[path] = merged(
                annotation, incoming, self._editor.scheme, title=path.stem, force_grid=only_beats
            )
            annotation = results[path].annotation
        self._editor.commit(self._title, annotation)
        if readings:
            self._tell_what_came(readings, results)
        self._tell_problems(readings, results, errors)
        for path, reading in readings.items():
            self._offer_a_shift(path, reading.annotation, results[path])

    def _tell_what_came(self, readings: dict[Path, Reading], results: dict[Path, Merged]) -> None:
        labels = sum(result.labels for result in results.values())
        took_grid = any(result.took_grid for result in results.values())
        things = [counted(labels, "label")] * bool(labels) + [
            counted(len(self._editor.annotation.grid), "beat")
        ] * took_grid
        path, reading = next(iter(readings.items()))
        source = (
            f"{path.name} ({reading.format.title})" if len(readings) == 1 else counted(len(readings), "file")
        )
        text = f"Imported {' and '.join(things)} from {source}." if things else f"{source} adds nothing new."
        buttons: dict[str, Callable[[], object]] = {}
        lanes = (name for result in results.values() for name in result.lanes)
        if free := next((name for name in lanes if self._editor.scheme.dimension(name) is None), None):
            buttons["Map to the scheme…"] = partial(self._map, free)
            self._window.timeline.reveal_row(self._window.timeline.lanes[free])
        grids = (each.annotation.grid for each in readings.values() if len(each.annotation.grid))
        if not took_grid and (grid := next((g for g in grids if g != self._editor.annotation.grid), None)):
            buttons["Use its beats"] = lambda: self._editor.commit(
                "Import beats", replace(self._editor.annotation, grid=grid)
            )
        if labels:
            buttons["It's someone else's…"] = partial(
                self._file_elsewhere, reading.annotation.annotator or path.stem
            )
        self._window.notices.post(f"{_KEY}done", text, buttons=buttons)

    def _tell_problems(
        self, readings: dict[Path, Reading], results: dict[Path, Merged], errors: list[Exception]
    ) -> None:
        lines = [str(error) for error in errors]
        for path, reading in readings.items():
            worst_first = sorted(reading.problems, key=lambda problem: not problem.skipped)
            lines += (f"{path.name}: {each}" for each in (*worst_first, *results[path].notices))
        if not lines:
            return
        buttons: dict[str, Callable[[], object]] = {}
        if len(lines) > _LINES_IN_A_NOTICE:
            advice = "Every other row was imported as it stands."
            buttons[f"See all {len(lines):,}…"] = partial(
                show_lines, self._window, "What was skipped or changed", advice, lines
            )
        if any(r.assumed_encoding for r in readings.values()) or any(
            isinstance(e, UnknownEncoding) for e in errors
        ):
            buttons["Choose the encoding…"] = lambda: EncodingDialog(self._window, self._read_again).open()
        text, tone = "\n".join(lines[:_LINES_IN_A_NOTICE]), "danger" if errors else "warning"
        self._window.notices.post(f"{_KEY}problems", text, tone=tone, buttons=buttons)

    def _offer_a_shift(self, path: Path, incoming: Annotation, result: Merged) -> None:
        window, project, sound = self._window, self._window.workspace.project, self._window.workspace.sound
        if not (project and sound and is_other_copy(incoming, sound) and (result.labels or result.took_grid)):
            return

        def offer(copy: OtherCopy) -> None:
            ask = partial(
                ShiftStrip.of(window).ask, copy.offset, Parts(frozenset(result.lanes), result.took_grid)
            )
            text = f"{path.name} seems to be for another copy of the audio, and may need shifting."
            window.notices.post(f"{_KEY}copy", text, tone="warning", buttons={"Try a shift…": ask})

        window.jobs.start(f"{_KEY}offset", "", lambda progress: other_copy(project, incoming, sound), offer)

    def _map(self, lane: str) -> None:
        MappingDialog(self._window, lane).open()

    def _take_back(self) -> None:
        self._window.notices.dismiss(_KEY)
        if self._editor.history.undo_title == self._title:
            self._editor.undo()

    def _read_again(self, encoding: str) -> None:
        self._take_back()
        self.start(encoding)

    def _file_elsewhere(self, name: str) -> None:
        track = self._window.workspace.track
        assert track
        plan = Plan(tuple(Match(path, track.id, "") for path in self._paths), ())
        dialog = DataSetDialog(self._window, plan, name=name)
        dialog.accepted.connect(lambda: self._take_back())
        dialog.open()


class EncodingDialog(Dialog):
    def __init__(self, window: Window, then: Callable[[str], None]) -> None:
        advice = "The file doesn't say which letters it uses. Choose those of the computer that wrote it."
        super().__init__(window, "Choose the encoding", advice, "Import again")
        self._then = then
        self.pages = named(QComboBox(), "Encoding")
        for name, title in CODE_PAGES.items():
            self.pages.addItem(f"{title} ({name})", name)
        self.body.addWidget(self.pages)
        self.pages.setFocus()

    def act(self) -> None:
        self._then(self.pages.currentData())
