"""Colours for labels that the scheme doesn't know."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from itertools import chain, cycle

from ritornello.measures.boundaries import is_silence
from ritornello.model.annotation import Lane
from ritornello.model.scheme import Scheme
from ritornello.model.time import Ticks

_NEUTRAL = "#C4C9D2"
_PALETTE = (
    *("#56B4E9", "#E69F00", "#2FBF91", "#CC79A7", "#E8DC4A", "#B49CF0", "#EE8866", "#BBCC33"),
    *("#9CC7D9", "#D9C27A", "#AADFD9", "#F7C0CB", "#77AADD", "#C2B59B", "#D5C6F7", "#6FC7C0"),
)


def label_colours(names: Sequence[str], scheme: Scheme, fixed: Mapping[str, str]) -> dict[str, str]:
    """No two are alike until the palette runs out."""
    colours = {name: scheme.labels[name].colour for name in names if name in scheme.labels}
    colours |= {name: _NEUTRAL for name in names if is_silence(name)} | dict(fixed)
    taken = set(colours.values())
    spare = chain([colour for colour in _PALETTE if colour not in taken], cycle(_PALETTE))
    return {name: colours.get(name) or next(spare) for name in names}


def form_colours(form: Lane, loop_colours: Mapping[Ticks, str]) -> dict[str, str]:
    """A letter has the colour of the loop where it first starts. What isn't part of the form is grey."""
    return {
        part.label: loop_colours.get(part.start, _NEUTRAL) if part.label[0].isupper() else _NEUTRAL
        for part in reversed(form.segments)
    }
