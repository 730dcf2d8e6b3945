"""The one-dimensional form of the annotation in the editor, as a lane that follows every edit."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QPointF

from ritornello.model.annotation import Annotation, Lane
from ritornello.model.scheme import LaneKind, Scheme
from ritornello.ui import theme
from ritornello.ui.jobs import pause_after_edit_s
from ritornello.ui.timeline.lane_row import LaneRow, span_text

if TYPE_CHECKING:
    from ritornello.ui.window import Window

_EMPTY = Lane("form", LaneKind.EXCLUSIVE)
_WAITING = "The form (A B A B C) is worked out from your labels."


def _form(annotation: Annotation, scheme: Scheme) -> tuple[Lane, dict[str, str], str]:
    from ritornello.measures.reduction import reduce_form  # Not needed before the first label.
    from ritornello.reports.colours import form_colours

    reduction = reduce_form(annotation, scheme)
    if reduction.lane is None:
        return _EMPTY, {}, f"Not reducible: {reduction.reason}."
    loops = annotation.segments(reduction.source)
    colours = {loop.start: theme.label_colour(scheme, reduction.source, loop.label) for loop in loops}
    return reduction.lane, form_colours(reduction.lane, colours), ""


class FormRow(LaneRow):
    def __init__(self, window: Window) -> None:
        super().__init__(window.stage, "Form", _EMPTY, tier_px=22)
        self._settings, self._jobs = window.settings, window.jobs
        self._aside = False
        self._reduced: object = None
        window.editor.changed.connect(self._follow)
        window.workspace.track_closing.connect(self._clear)
        window.timeline.add_row(self, below=_EMPTY.name)
        self._follow()

    @property
    def wanted(self) -> bool:
        return self._settings.get("form", True)

    def toggle(self) -> None:
        self._settings.set("form", not self.wanted)
        self._follow()

    def set_aside(self, aside: bool) -> None:
        """While the timeline's room is needed for other versions."""
        self._aside = aside
        self._follow()

    def tip_at(self, point: QPointF) -> list[str]:
        hit = self.hit_at(point)
        part = (
            [hit.segment.label, span_text(self.stage.editor.annotation, hit.segment.span)]
            if hit
            else ["Form"]
        )
        return [*part, "Worked out from the other lanes. To change it, change them."]

    def _clear(self) -> None:
        self._reduced = None
        self._take((_EMPTY, {}, ""))

    def _follow(self) -> None:
        annotation, scheme = self.stage.editor.annotation, self.stage.editor.scheme
        self.setVisible(self.wanted and not self._aside)
        if self.isHidden() or annotation is self._reduced:
            return
        self._reduced = annotation
        self._jobs.cancel("form")
        if any(lane.segments for lane in annotation.lanes):
            work = partial(_form, annotation, scheme)
            self._jobs.start(
                "form",
                "",
                lambda progress: work(),
                self._take,
                after_s=pause_after_edit_s(annotation.duration),
            )
        else:
            self._take((_EMPTY, {}, _WAITING))

    def _take(self, form: tuple[Lane, dict[str, str], str]) -> None:
        lane, colours, self.hint = form
        self.setAccessibleDescription(self.hint or " ".join(segment.label for segment in lane.segments))
        self.show_lane(lane, colours=colours)
