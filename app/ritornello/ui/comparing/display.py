"""Puts the versions on the timeline, and clears away what would be in their way."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject

from ritornello.measures.differences import Difference
from ritornello.model.annotation import Annotation
from ritornello.ui.comparing.band_row import BandRow
from ritornello.ui.comparing.settling import Settling
from ritornello.ui.comparing.side_by_side import SideBySide
from ritornello.ui.form_row import FormRow
from ritornello.ui.panels.review_strip import ReviewStrip

if TYPE_CHECKING:
    from ritornello.ui.window import Window

_NO_SUGGESTIONS = Annotation(0)
_LOOKING = "These versions are only shown. Settle their differences, or stop comparing to annotate."


class Display(QObject):
    def __init__(self, window: Window, versions: SideBySide, settling: Settling) -> None:
        super().__init__(window)
        self._window, self._editor, self._timeline = window, window.editor, window.timeline
        self._versions, self._settling = versions, settling
        self.rows: dict[str, BandRow] = {}
        self._offered: Annotation | None = None
        """The suggestions from elsewhere that were on show."""
        self._looked_at: Annotation | None = None
        """Stands in for the person's own in the overview and the ruler."""
        versions.changed.connect(self._show)
        window.analyst.suggestions_changed.connect(self._hide_suggestions)
        settling.moved_on.connect(self._reveal)
        self._timeline.lanes_changed.connect(self._show_own_lanes)
        self._editor.shown_changed.connect(self._keep_looking)
        self._editor.edited.connect(self._come_back)

    def _show(self) -> None:
        versions, editor = self._versions, self._editor
        self._hide_suggestions()
        for strip in self._window.findChildren(ReviewStrip):
            strip.setVisible(not versions.sources)
        if editor.locked in ("", _LOOKING):
            editor.locked = _LOOKING if versions.only_looking else ""
        self._looked_at = None
        if versions.only_looking and versions.view:
            annotations = [version.annotation for version in versions.view.versions]
            grid = next(
                (each.grid for each in annotations if len(each.grid.downbeats)), editor.annotation.grid
            )
            duration = max(annotations[0].duration, editor.annotation.duration)
            self._looked_at = replace(annotations[0], grid=grid, duration=duration)
        if self._looked_at or not versions.editing_first or not versions.view:
            editor.preview(self._looked_at)
        self._show_own_lanes()
        self._show_bands()
        self._window.commands.refresh()

    def _hide_suggestions(self) -> None:
        """They would fill the gaps that a consensus leaves open, and pass for someone's labels."""
        analyst, comparing = self._window.analyst, bool(self._versions.sources)
        if comparing and analyst.offered is not _NO_SUGGESTIONS:
            self._offered = analyst.offered
            analyst.offer(_NO_SUGGESTIONS)
        elif not comparing and analyst.offered is _NO_SUGGESTIONS:
            analyst.offer(self._offered)

    def _show_own_lanes(self) -> None:
        for row in self._timeline.lanes.values():
            row.setVisible(not self._versions.only_looking)
        for form in self._timeline.findChildren(FormRow):
            form.set_aside(bool(self._versions.sources))

    def _show_bands(self) -> None:
        versions, view = self._versions, self._versions.view
        bands = [
            band
            for band in (view.bands if view else ())
            if not versions.editing_first or any(row.owner for row in band.rows)
        ]
        if [band.lane for band in bands] != list(self.rows):
            for row in self.rows.values():
                self._timeline.remove_row(row)
            self.rows = {band.lane: BandRow(self._window.stage, self._settling, band.title) for band in bands}
            for lane, row in self.rows.items():
                self._timeline.add_row(row, below=lane)
        for band in bands if view else ():
            assert view
            titled = versions.only_looking or band.lane not in self._timeline.lanes
            self.rows[band.lane].show_band(view, band, without_first=versions.editing_first, titled=titled)

    def _reveal(self, difference: Difference) -> None:
        own = None if self._versions.only_looking else self._timeline.lanes.get(difference.lane)
        for row in filter(None, (own, self.rows.get(difference.lane))):
            self._timeline.reveal_row(row)

    def _keep_looking(self) -> None:
        if self._looked_at and self._versions.only_looking and self._editor.shown is self._editor.annotation:
            self._editor.preview(self._looked_at)

    def _come_back(self) -> None:
        """An undo has changed the person's own annotation, so they must see it."""
        if self._versions.only_looking:
            self._versions.stop()
