"""Draws a spectrogram from tiles that a worker makes. Tiles of other zooms stand in meanwhile."""

from __future__ import annotations

import math
from collections.abc import Callable
from functools import cache, partial
from typing import NamedTuple

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QImage, QPainter

from ritornello.audio import spectrum
from ritornello.audio.peaks import Peaks
from ritornello.model.time import SECOND
from ritornello.progress import Progress
from ritornello.ui import theme
from ritornello.ui.heat import heat_colours
from ritornello.ui.jobs import Jobs
from ritornello.ui.timeline.viewport import GUTTER, Viewport

_MOST_TILES = 160
_FINEST_HOP = 64


class Tile(NamedTuple):
    hop_frames: int
    number: int


@cache
def _colour_table() -> list[int]:
    return [0xFF000000 | red << 16 | green << 8 | blue for red, green, blue in heat_colours().tolist()]


class Spectrogram:
    def __init__(self, jobs: Jobs, on_tile: Callable[[], None]) -> None:
        self._jobs, self._on_tile = jobs, on_tile
        self._peaks: Peaks | None = None
        self._tiles: dict[Tile, QImage] = {}

    def paint(self, painter: QPainter, rect: QRectF, peaks: Peaks, view: Viewport) -> None:
        if peaks is not self._peaks:
            self._peaks, self._tiles = peaks, {}
        frame_px = view.scale * SECOND / peaks.sound.rate
        hop = max(2 ** round(math.log2(1 / frame_px)), _FINEST_HOP)

        def covering(hop_frames: int) -> list[Tile]:
            tile_px = hop_frames * spectrum.TILE_COLUMNS * frame_px
            numbers = range(int(view.offset // tile_px), int((view.offset + view.width) // tile_px) + 1)
            return [Tile(hop_frames, number) for number in numbers]

        missing = [tile for tile in covering(hop) if tile not in self._tiles]
        painter.fillRect(rect, _colour_table()[0])
        for hop_frames in (hop * 8, hop * 4, hop * 2, hop // 2, hop) if missing else (hop,):
            for tile in filter(self._tiles.__contains__, covering(hop_frames)):
                image = self._tiles[tile] = self._tiles.pop(tile)
                width = hop_frames * spectrum.TILE_COLUMNS * frame_px
                left, right = (
                    round(GUTTER - view.offset + n * width) for n in (tile.number, tile.number + 1)
                )
                painter.drawImage(QRectF(left, 0, right - left, rect.height()), image)
        if missing and "track.spectrogram" not in self._jobs.running:
            self._jobs.start("track.spectrogram", "", partial(_images, peaks, missing[:3]), self._keep)

    def paint_scale(self, painter: QPainter, height: int) -> None:
        painter.setFont(theme.font(0.8))
        painter.setPen(theme.colour(theme.current().muted))
        octaves = math.log2(spectrum.HIGHEST_HZ / spectrum.LOWEST_HZ)
        for hertz, text in ((100, "100 Hz"), (400, "400 Hz"), (1600, "1.6 kHz"), (6400, "6.4 kHz")):
            y = height * (1 - math.log2(hertz / spectrum.LOWEST_HZ) / octaves)
            if y > 40:
                painter.drawText(QRectF(0, y - 8, GUTTER - 6, 16), Qt.AlignmentFlag.AlignRight, text)

    def _keep(self, tiles: dict[Tile, QImage]) -> None:
        self._tiles = dict(list((self._tiles | tiles).items())[-_MOST_TILES:])
        self._on_tile()


def _images(peaks: Peaks, tiles: list[Tile], *, progress: Progress) -> dict[Tile, QImage]:
    images = {}
    for tile in tiles:
        progress(0.0)
        levels = spectrum.tile(peaks.sound, *tile, loudest=peaks.loudest)
        height, width = levels.shape
        image = QImage(levels.data, width, height, width, QImage.Format.Format_Indexed8)
        image.setColorTable(_colour_table())
        images[tile] = image.convertToFormat(QImage.Format.Format_RGB32)
    return images
