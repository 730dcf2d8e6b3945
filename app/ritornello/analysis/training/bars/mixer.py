"""Mixes, transposes, filters and compresses a batch of excerpts as spectrograms, on the training device."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from ritornello.analysis.bars.features import ATTACK_BANDS, OCTAVES, STRIDE, Inputs, Views, inputs_of
from ritornello.analysis.training.bars.examples import Example

_KNOTS = 9
"""A filter has a gain at each octave."""


class Mixer:
    def __init__(self, examples: Sequence[Example], device: torch.device) -> None:
        lengths = np.array([example.pitch.shape[1] for example in examples for _ in example.pitch])
        self._device = device
        self._lengths, self._firsts = (
            torch.tensor(n, device=device) for n in (lengths, lengths.cumsum() - lengths)
        )
        self._attack, self._pitch = (
            torch.cat([torch.from_numpy(getattr(each, view)).flatten(0, 1).to(device) for each in examples])
            for view in Views._fields
        )
        band_octaves = np.interp(range(ATTACK_BANDS), [0, 2, 4, 9, 19, 32, 45, 63], range(1, _KNOTS))
        self._curves = [
            torch.tensor(np.maximum(1 - np.abs(np.arange(_KNOTS)[:, None] - at), 0), device=device).float()
            for at in (band_octaves, np.arange(12 * OCTAVES) / 12)
        ]

    def inputs(self, stems: Tensor, frames: Tensor, gains: Tensor) -> Inputs:
        """The arguments are those of an `Excerpt`, stacked."""
        firsts, lengths = self._firsts[stems][..., None], self._lengths[stems][..., None]
        filters = self._normal(*stems.shape, 1, _KNOTS) * 0.25 + self._normal(len(stems), 1, 1, _KNOTS) * 0.4
        for ends in (slice(2), slice(-1, None)):
            filters[..., ends] -= self._sometimes(0.08, 1, 5, len(stems))[..., None]
        mixes = []
        for store, step, curves in zip((self._attack, self._pitch), (1, STRIDE), self._curves, strict=True):
            layers = _read(
                store, frames[..., ::step] / step, firsts * STRIDE // step, lengths * STRIDE // step
            )
            mixes.append(
                (layers * gains[..., ::step, None] * (filters @ curves).exp()).square().sum(1).sqrt()
            )
        return inputs_of(self._produced(*self._transposed(*mixes)), torch)

    def _transposed(self, attack: Tensor, pitch: Tensor) -> tuple[Tensor, Tensor]:
        count = len(attack)
        semitones = self._sometimes(1, -5.5, 5.5, count).round() + self._sometimes(0.3, -0.4, 0.4, count)
        bands, notes = (torch.arange(view.shape[-1], device=self._device) for view in (attack, pitch))
        moved = bands - (bands / 16).clamp(max=1) * semitones * self._sometimes(1, 0.2, 1, count)
        return attack @ _picking(moved, bands), pitch @ _picking(notes - semitones, notes)

    def _produced(self, attack: Tensor, pitch: Tensor) -> Views:
        """Compressed, and with noise."""
        count, level = len(attack), attack.mean((1, 2), keepdim=True) + 1e-6
        loudness = attack.mean(2)[:, None] / level + 0.1
        quick, slow = (
            functional.avg_pool1d(loudness, 2 * n + 1, 1, n, count_include_pad=False) for n in (2, 9)
        )
        envelope = torch.lerp(quick, slow, self._sometimes(1, 0, 1, count)).swapaxes(1, 2)
        squeeze = envelope ** -self._sometimes(0.4, 0.2, 0.8, count)
        noise = level * self._sometimes(0.3, 0.1, 0.55, count) ** 2
        grain = self._sometimes(0.5, 0, 0.25, count)
        views = [
            torch.hypot(view * squeeze[:, ::step], noise / step**0.5) * (grain * torch.randn_like(view)).exp()
            for view, step in ((attack, 1), (pitch, STRIDE))
        ]
        return Views(*views)

    def _normal(self, *shape: int) -> Tensor:
        return torch.randn(shape, device=self._device)

    def _sometimes(self, chance: float, low: float, high: float, count: int) -> Tensor:
        """For each excerpt, by `chance` a value from `low` to `high`, and otherwise 0."""
        luck, share = torch.rand((2, count, 1, 1), device=self._device)
        return (luck < chance) * (low + (high - low) * share)


def _read(store: Tensor, frames: Tensor, firsts: Tensor, lengths: Tensor) -> Tensor:
    below = frames.floor()

    def part(at: Tensor, share: Tensor) -> Tensor:
        inside = (at >= 0) & (at < lengths)
        return store[firsts + at * inside] * (share * inside)[..., None]

    return part(below.long(), 1 - frames + below) + part(below.long() + 1, frames - below)


def _picking(sources: Tensor, bands: Tensor) -> Tensor:
    """Matrices that fill each band from its source, which may lie between two."""
    return (1 - (sources.clamp(0, len(bands) - 1) - bands[:, None]).abs()).clamp(min=0)
