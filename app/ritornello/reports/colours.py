"""Colours for labels that the scheme doesn't know."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from itertools import chain, cycle

from ritornello.measures.boundaries import is_silence
from ritornello.model.annotation import Lane
from ritornello.model.scheme import Scheme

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


def form_colours(form: Lane) -> dict[str, str]:
    """Letters have colours, and what isn't constitutive of the form is grey."""
    palette = cycle(_PALETTE)
    names = dict.fromkeys(segment.label for segment in form.segments)
    return {name: next(palette) if name[0].isupper() else _NEUTRAL for name in names}
