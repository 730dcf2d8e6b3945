"""The boundary network: it scores every loop that could start on every bar line.

Lines exchange what they know with their neighbours, with the lines a hypermetre away, and with the lines
where the same music returns. One definition serves numpy, for suggesting, and torch, for training.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping
from enum import IntEnum
from types import ModuleType
from typing import Any, NamedTuple

import numpy as np

from ritornello.analysis.suggestions.cues import LONGEST_BARS, Cues

Tensor = Any
"""An array of numpy or of torch."""
Weights = Mapping[str, Tensor]

LAYER_SHIFTS = ((-2, -1, 0, 1, 2), (-8, -4, 0, 4, 8), (-2, -1, 0, 1, 2))
MARGIN = 8
"""Blank lines that follow each track, so that no shift carries anything from its end to a start."""


class Style(IntEnum):
    """Corpora differ in what they call a phrase, so each has its own last layer."""

    BLOCKS = 0
    """IRISA's blocks, the nearest to a loop."""
    PHRASES = 1
    """POP909's melodic phrases."""
    SMALL_SECTIONS = 2
    """SALAMI's lower level."""
    LARGE_SECTIONS = 3


def loop_scores(by_style: np.ndarray) -> np.ndarray:
    """A loop is cut as a block is, and a little as a melodic phrase is."""
    return 0.7 * by_style[..., Style.BLOCKS] + 0.3 * by_style[..., Style.PHRASES]


class Hidden(NamedTuple):
    lines: Tensor
    """Lines by units."""
    spans: Tensor
    """Lines by lengths by units."""


class Head(NamedTuple):
    """A last layer: the weights of the hidden units, and a score for each length. A second axis is styles."""

    lines: Tensor
    spans: Tensor
    lengths: Tensor

    def scores(self, hidden: Hidden) -> Tensor:
        """Lines by lengths: `[i, n - 1]` is for the loop of n bars from line i."""
        return (hidden.lines @ self.lines)[:, None] + hidden.spans @ self.spans + self.lengths


def with_margin(cues: Cues) -> tuple[Cues, np.ndarray]:
    """The cues and their margin, and a column that is 1 on real lines."""
    padded: list[Tensor] = [np.pad(array, [(0, MARGIN)] + [(0, 0)] * (array.ndim - 1)) for array in cues]
    return Cues(*padded), np.pad(np.ones((len(cues.lines), 1), np.float32), ((0, MARGIN), (0, 0)))


def hidden_units(
    weights: Weights,
    cues: Cues,
    real: Tensor,
    *,
    library: ModuleType = np,
    dropout: Callable[[Tensor], Tensor] = lambda units: units,
) -> Hidden:
    def dense(name: str, inputs: Tensor) -> Tensor:
        return inputs @ weights[f"{name}.weight"] + weights[f"{name}.bias"]

    lines = dense("input", cues.lines).clip(min=0) * real
    for layer, shifts in enumerate(LAYER_SHIFTS):
        told = dropout(lines)
        repeats = (told[cues.links] * cues.link_weights[..., None]).sum(2).reshape(len(lines), -1)
        heard = library.concatenate([*(library.roll(told, shift, 0) for shift in shifts), repeats], 1)
        lines = (lines + dense(f"mix{layer}", dense(f"layer{layer}", heard).clip(min=0))) * real
    told = dropout(lines)
    ends = (library.arange(len(lines))[:, None] + library.arange(1, LONGEST_BARS + 1)) % len(lines)
    spans = dense("span", cues.spans) + dense("start", told)[:, None] + dense("end", told)[ends]
    return Hidden(told, (spans + weights["length"]).clip(min=0))
