"""The sound itself: a waveform tinted by loop, or a spectrogram."""

from __future__ import annotations

from functools import lru_cache

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QImage, QPainter

from ritornello.audio.peaks import Peaks
from ritornello.model.annotation import Lane
from ritornello.model.time import SECOND
from ritornello.ui import theme
from ritornello.ui.editor import Editor
from ritornello.ui.jobs import Jobs
from ritornello.ui.timeline.row import Row
from ritornello.ui.timeline.spectrogram import Spectrogram
from ritornello.ui.timeline.stage import Stage
from ritornello.ui.timeline.viewport import GUTTER
from ritornello.ui.workspace import Workspace

BODY_ALPHA = 0.85
_MOST_TINTS = 80  # Three shades of each must fit a table of 256.


def main_lane(editor: Editor) -> Lane:
    """The loops, or what stands for them in another scheme."""
    dimensions = editor.scheme.dimensions
    main = next((dimension for dimension in dimensions if dimension.mandatory), dimensions[0])
    return editor.shown.lane(main.name) or Lane(main.name, main.kind)


class Tints:
    """The colour of the loop at each time. Tint 0 is for where there is none."""

    def __init__(self, editor: Editor) -> None:
        self.lane = lane = main_lane(editor)
        labels = list(dict.fromkeys(segment.label for segment in lane.segments))[:_MOST_TINTS]
        self.colours = [theme.label_colour(editor.scheme, lane.name, label) for label in labels]
        numbers = {label: number for number, label in enumerate(labels, 1)}
        self._ends = np.array([segment.end for segment in lane.segments], np.int64)
        self._starts = np.array([*(segment.start for segment in lane.segments), np.inf])
        self._tints = np.array([*(numbers.get(segment.label, 0) for segment in lane.segments), 0], np.uint8)

    def at(self, times: np.ndarray) -> np.ndarray:
        following = np.searchsorted(self._ends, times, side="right")
        return self._tints[following] * (self._starts[following] <= times)


def paint_waveform(
    painter: QPainter, rect: QRectF, peaks: Peaks, offset: int, scale: float, tints: Tints
) -> None:
    """One column a device pixel."""
    ratio = painter.device().devicePixelRatioF()
    width, height = round(rect.width() * ratio), round(rect.height() * ratio)
    if min(width, height) < 1:
        return
    envelope = peaks.columns(round(offset * ratio), width, peaks.sound.rate / (scale * SECOND * ratio))
    gain = 0.46 * height / max(peaks.loudest, 0.02)
    low, high, body = envelope[0] * gain, envelope[1] * gain, np.sqrt(envelope[2]) * gain
    rows = (height // 2 - np.arange(height, dtype=np.int16))[:, None]

    def between(bottom: np.ndarray, top: np.ndarray) -> np.ndarray:
        first = np.rint(bottom).astype(np.int16)
        return (
            (rows - first).view(np.uint16) < np.maximum(np.rint(top) - first + 1, 0).astype(np.uint16)
        ).view(np.uint8)

    pixels = between(low, high) + between(np.maximum(-body, low), np.minimum(body, high))
    pixels += 3 * tints.at((offset + (np.arange(width) + 0.5) / ratio) / scale)
    image = QImage(pixels.data, width, height, width, QImage.Format.Format_Indexed8)
    canvas, names = theme.current().canvas, [theme.current().wave, *tints.colours]
    image.setColorTable([blend(name, alpha, canvas) for name in names for alpha in (0.0, 0.45, BODY_ALPHA)])
    picture = image.convertToFormat(QImage.Format.Format_RGB32)
    picture.setDevicePixelRatio(ratio)
    painter.drawImage(rect.topLeft(), picture)


@lru_cache(1024)
def blend(ink: str, alpha: float, canvas: str) -> int:
    over, under = (np.array(theme.colour(each).getRgb()) for each in (ink, canvas))
    red, green, blue, _ = np.rint(under + (over - under) * alpha).astype(int).tolist()
    return 0xFF000000 | red << 16 | green << 8 | blue


class SoundRow(Row):
    def __init__(self, stage: Stage, workspace: Workspace, jobs: Jobs) -> None:
        super().__init__(stage, "Waveform", 0)
        self.setMinimumHeight(84)
        self.setMaximumHeight(4000)
        self._workspace = workspace
        self._spectrogram = Spectrogram(jobs, self.invalidate)
        self.shows_spectrogram = False
        self._tints = Tints(stage.editor)
        self._message = ""
        workspace.track_opened.connect(lambda: self._say("Decoding…"))
        workspace.sound_failed.connect(lambda: self._say("No audio. You can still annotate."))
        workspace.sound_grew.connect(self.invalidate)

    def show_spectrogram(self, shown: bool) -> None:
        self.shows_spectrogram, self.title = shown, "Spectrogram" if shown else "Waveform"
        self.setAccessibleName(self.title)
        self.invalidate()

    def annotation_changed(self) -> None:
        super().annotation_changed()
        if main_lane(self.stage.editor) is not self._tints.lane:
            self._tints = Tints(self.stage.editor)
            self.invalidate()

    def cursor_at(self, point: QPointF) -> Qt.CursorShape:
        return Qt.CursorShape.IBeamCursor if point.x() >= GUTTER else Qt.CursorShape.ArrowCursor

    def paint_title(self, painter: QPainter) -> None:
        super().paint_title(painter)
        if self.shows_spectrogram:
            self._spectrogram.paint_scale(painter, self.height())

    def paint(self, painter: QPainter) -> None:
        peaks, colours = self._workspace.peaks, theme.current()
        rect = QRectF(GUTTER, 0, self.view.width, self.height() - 1)
        if peaks is None:
            painter.setPen(theme.colour(colours.muted))
            painter.drawText(rect, Qt.AlignmentFlag.AlignCenter, self._message)
        elif self.shows_spectrogram and self._workspace.sound:
            self._spectrogram.paint(painter, rect, peaks, self.view)
        else:
            paint_waveform(painter, rect, peaks, self.view.offset, self.view.scale, self._tints)
        for span in self.stage.editor.shown.grid.unsure:
            painter.fillRect(self.rect_of(span), theme.colour(colours.warning, 0.1))
        self.stage.paint_grid(painter)

    def _say(self, message: str) -> None:
        self._message = message
        self.invalidate()
