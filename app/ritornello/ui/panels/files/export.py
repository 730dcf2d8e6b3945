"""Chooses a format and lanes, says what the format would lose, and writes a track or a project."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt, QUrl
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QCheckBox, QComboBox, QFormLayout, QListWidget, QListWidgetItem

from ritornello.formats import catalogue
from ritornello.formats.catalogue import Holds
from ritornello.formats.writing import BEATS_LANE
from ritornello.project.exporting import (
    EXCERPTS,
    Choice,
    Exported,
    chosen,
    export_project,
    export_track,
    has_anything,
)
from ritornello.project.names import unused_folder
from ritornello.ui.panels.files.choosers import choose_folder, choose_new_file
from ritornello.ui.panels.files.dialog import Dialog, show_lines
from ritornello.ui.panels.files.sketch import lane_title
from ritornello.ui.widgets import named, plain_label, set_tone
from ritornello.words import counted

if TYPE_CHECKING:
    from ritornello.ui.window import Window

_SETTING = "export-format"
_TRACK, _MINE, _EVERYONE = range(3)
_NAME = Qt.ItemDataRole.UserRole


class ExportDialog(Dialog):
    def __init__(self, window: Window) -> None:
        super().__init__(
            window, "Export", "Write annotations for another tool, or cut each segment's audio.", "Export…"
        )
        workspace = window.workspace
        assert workspace.project and workspace.track
        self._project, self._track, self._annotation = (
            workspace.project,
            workspace.track,
            workspace.annotation,
        )
        self.format = named(QComboBox(), "Format")
        for known in catalogue.WRITABLE:
            self.format.addItem(f"{known.title} ({known.suffix})", known.name)
        self.format.addItem("Audio excerpts (.wav)", EXCERPTS)
        self.format.setCurrentIndex(max(self.format.findData(window.settings.get(_SETTING, "")), 0))
        self.scope = named(QComboBox(), "Tracks")
        self.scope.addItems(
            ["This track", f"Every track, by {workspace.version_name}", "Every track, by everyone"]
        )
        self.lanes = named(QListWidget(), "Lanes")
        for lane in self._annotation.lanes:
            self._add_lane(lane.name, lane_title(self._project.scheme, lane.name), ticked=True)
        if not self._annotation.lane(BEATS_LANE):
            self._add_lane(BEATS_LANE, "Beats, as points", ticked=False)
        self.split = QCheckBox("A &separate file for each lane")
        self.losses = plain_label(wrap=True)
        self.losses.setMinimumHeight(4 * self.fontMetrics().lineSpacing())
        self.losses.setAlignment(Qt.AlignmentFlag.AlignTop)
        form = QFormLayout()
        for title, field in (
            ("&Format", self.format),
            ("&Tracks", self.scope),
            ("&Lanes", self.lanes),
            ("", self.split),
            ("", self.losses),
        ):
            form.addRow(title, field)
        self.body.addLayout(form)
        for signal in (
            self.format.currentIndexChanged,
            self.scope.currentIndexChanged,
            self.lanes.itemChanged,
            self.split.toggled,
        ):
            signal.connect(self._describe)
        self._describe()
        self.format.setFocus()
        self.resize(520, 470)

    def _add_lane(self, name: str, title: str, *, ticked: bool) -> None:
        item = QListWidgetItem(title, self.lanes)
        item.setData(_NAME, name)
        item.setCheckState(Qt.CheckState.Checked if ticked else Qt.CheckState.Unchecked)

    def _choice(self) -> Choice:
        items = (self.lanes.item(row) for row in range(self.lanes.count()))
        ticked = [
            i.data(_NAME) for i in items if not i.isHidden() and i.checkState() is Qt.CheckState.Checked
        ]
        everything = ticked == [lane.name for lane in self._annotation.lanes] or not self.lanes.isEnabled()
        return Choice(
            self.format.currentData(),
            None if everything else ticked,
            self.split.isEnabled() and self.split.isChecked(),
        )

    def _describe(self) -> None:
        name = self.format.currentData()
        known = None if name == EXCERPTS else catalogue.named(name)
        self.lanes.setEnabled(not known or Holds.LABELS in known.holds)
        self.split.setEnabled(bool(known) and self.lanes.isEnabled())
        if not self._annotation.lane(BEATS_LANE):
            self.lanes.item(self.lanes.count() - 1).setHidden(not known or Holds.GRID in known.holds)
        choice = self._choice()
        possible = (
            has_anything(self._annotation, choice)
            if self.scope.currentIndex() == _TRACK
            else choice.lanes != []
        )
        lost = known.losses(chosen(self._annotation, choice), split=choice.split) if known else []
        if not possible:
            text = "There is nothing here to write in this format."
        elif known:
            text = (
                f"It leaves out {', '.join(lost)}. {known.changes}"
                if lost
                else f"Nothing is left out. {known.changes}"
            )
        else:
            text = "One 16-bit WAV file for each segment, named by its label and bars."
        self.losses.setText(text)
        set_tone(self.losses, "warning" if lost or not possible else "muted")
        self.go.setEnabled(possible)

    def act(self) -> None:
        window, project, track, choice, scope = (
            self._window,
            self._project,
            self._track,
            self._choice(),
            self.scope.currentIndex(),
        )
        window.settings.set(_SETTING, choice.format)
        suffix = "" if choice.format == EXCERPTS else catalogue.named(choice.format).suffix
        one_track = partial(export_track, self._annotation, choice=choice, audio=project.audio_path(track))
        people = None if scope == _EVERYONE else [window.workspace.version_name]

        def into_a_new_folder(parent: Path) -> None:
            """Nobody is asked before each of many files, so none may land on another."""
            folder = unused_folder(parent, f"{track.id if scope == _TRACK else project.name} {choice.format}")
            if scope == _TRACK:
                _start(
                    window, folder, partial(one_track, folder / f"{track.id}{suffix}" if suffix else folder)
                )
                return
            if window.workspace.saver:
                window.workspace.saver.flush()
            _start(
                window,
                folder,
                partial(export_project, project, folder, choice, annotators=people),
                process=True,
            )

        if scope == _TRACK and suffix and not choice.split:
            choose_new_file(
                window,
                "Export",
                f"{track.id}{suffix}",
                lambda path: _start(window, path, partial(one_track, path)),
            )
        else:
            choose_folder(window, "Choose where the export's folder goes", into_a_new_folder)


def _start(window: Window, target: Path, work: Callable[..., Exported], *, process: bool = False) -> None:
    def report(exported: Exported) -> None:
        folder = target if target.is_dir() else target.parent
        buttons: dict[str, Callable[[], object]] = {}
        text = (
            f"Wrote {counted(len(exported.files), 'file')} in {target}."
            if folder == target
            else f"Wrote {target}."
        )
        if exported.files:
            buttons["Show the folder"] = lambda: QDesktopServices.openUrl(QUrl.fromLocalFile(folder))
        else:
            text = (
                "Nothing was written."
                if exported.failures
                else "No track has anything to write in that format."
            )
        if exported.losses:
            text += f" The format leaves out {', '.join(exported.losses)}."
        if exported.failures:
            text += f" {counted(len(exported.failures), 'track')} failed: {exported.failures[0]}"
            buttons["Details…"] = partial(show_lines, window, "What wasn't exported", "", exported.failures)
        window.notices.post(
            "project.exported", text, tone="warning" if exported.failures else "", buttons=buttons
        )

    window.jobs.start(f"export {target}", "Exporting", work, report, process=process)
