"""Turns a sound into what is heard: looped, slowed or hurried at the same pitch, with clicks."""

from __future__ import annotations

from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from ritornello.audio.sound import Samples, Sound
from ritornello.model.time import SECOND, Span, Ticks

SLOWEST, FASTEST = 0.5, 1.5

_BLOCK_S = 0.024
_CLICK_S = 0.03
_DOWNBEAT_HZ, _BOUNDARY_HZ = 1320.0, 2090.0
_DUCKED = 0.6  # Leaves headroom for clicks over loud masters.


@dataclass(frozen=True, eq=False)
class Mix:
    """How to play. It may be swapped between any two blocks."""

    speed: float = 1.0
    volume: float = 1.0
    loop: Span | None = None
    downbeat_clicks: NDArray[np.int64] = field(default_factory=lambda: np.zeros(0, np.int64))
    boundary_clicks: NDArray[np.int64] = field(default_factory=lambda: np.zeros(0, np.int64))


class Mixer:
    """Changes speed by waveform-similarity overlap-add (Verhelst and Roelands, 1993)."""

    def __init__(self, sound: Sound, start: Ticks) -> None:
        self.sound = sound
        self.block_frames = max(round(_BLOCK_S * sound.rate), 16)
        self.frame = float(self._frame_at(start))
        """Where the next block starts in the sound."""
        self._continuation = round(self.frame)
        self._fade_in = np.sin(np.linspace(0, np.pi / 2, self.block_frames, dtype=np.float32))[:, None] ** 2
        self._click_s = np.arange(round(_CLICK_S * sound.rate)) / sound.rate
        self._ringing = np.zeros(self.block_frames + len(self._click_s), np.float32)

    @property
    def time(self) -> Ticks:
        return round(self.frame * SECOND / self.sound.rate)

    def next_block(self, mix: Mix) -> Samples:
        loop = None if mix.loop is None else range(*map(self._frame_at, mix.loop))
        start, size = round(self.frame), self.block_frames
        block = self._read(self._continuation, size, loop)
        if mix.speed != 1 or start != self._continuation:
            chosen = start if mix.speed == 1 else self._most_like(block, start, loop)
            block += self._fade_in * (self._read(chosen, size, loop) - block)
            self._continuation = chosen
        self._continuation = round(_advance(self._continuation, size, loop))
        before, self.frame = self.frame, _advance(self.frame, size * mix.speed, loop)
        if len(mix.downbeat_clicks) or len(mix.boundary_clicks):
            block = _DUCKED * block + self._clicks(mix, before, loop)[:, None]
        return block if mix.volume == 1 else block * np.float32(mix.volume)

    def _frame_at(self, time: Ticks) -> int:
        return round(time * self.sound.rate / SECOND)

    def _read(self, start: int, count: int, loop: range | None) -> Samples:
        if not loop or not start < loop.stop < start + count:
            return self.sound.read(start, start + count)
        rest = start + count - loop.stop
        again = self.sound.read(loop.start, min(loop.start + rest, loop.stop))
        return np.concatenate([self.sound.read(start, loop.stop), np.resize(again, (rest, again.shape[1]))])

    def _most_like(self, natural: Samples, start: int, loop: range | None) -> int:
        """The frame near `start` from which the sound best continues `natural`."""
        reach = self.block_frames // 2
        nearby = self._read(start - reach, self.block_frames + 2 * reach, loop).sum(1)
        energy = np.concatenate(([0], np.cumsum(nearby.astype(float) ** 2)))
        norms = np.sqrt(np.maximum(energy[self.block_frames :] - energy[: -self.block_frames], 1e-9))
        best = int(np.argmax(np.correlate(nearby, natural.sum(1)) / norms))
        return round(_advance(start - reach, best, loop))

    def _clicks(self, mix: Mix, start: float, loop: range | None) -> Samples:
        """The clicks of the block that starts at `start`, and the tails of earlier ones."""
        end = start + self.block_frames * mix.speed
        stretches = [(start, end, start)]
        if loop and start < loop.stop <= end:
            stretches = [(start, loop.stop, start), (loop.start, end - len(loop), start - len(loop))]
        for times, pitch_hz in ((mix.downbeat_clicks, _DOWNBEAT_HZ), (mix.boundary_clicks, _BOUNDARY_HZ)):
            for first, last, origin in stretches:
                bounds = np.rint((np.array([first, last]) - 0.5) * SECOND / self.sound.rate).astype(np.int64)
                for time in times[slice(*np.searchsorted(times, bounds))].tolist():
                    at = int(np.clip((self._frame_at(time) - origin) / mix.speed, 0, self.block_frames))
                    click = 0.4 * np.sin(2 * np.pi * pitch_hz * self._click_s) * np.exp(-self._click_s * 160)
                    self._ringing[at : at + len(click)] += click
        block = self._ringing[: self.block_frames]
        self._ringing = np.pad(self._ringing[self.block_frames :], (0, self.block_frames))
        return block


def _advance(frame: float, count: float, loop: range | None) -> float:
    if loop and frame < loop.stop <= frame + count:
        return loop.start + (frame + count - loop.stop) % len(loop)
    return frame + count
