"""The segmenters by name, with the settings that a person can give and those that the paper searches."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import fields
from typing import Any

from ritornello.analysis.segmenters.cbm import Cbm
from ritornello.analysis.segmenters.foote import Foote
from ritornello.analysis.segmenters.lsd import Lsd
from ritornello.analysis.segmenters.similarity import MEASURES
from ritornello.errors import RitornelloError

Segmenter = Cbm | Foote | Lsd

SEGMENTERS: dict[str, type[Segmenter]] = {"cbm": Cbm, "foote": Foote, "lsd": Lsd}

SEARCHED: dict[str, tuple[Segmenter, ...]] = {
    "cbm": tuple(Cbm(measure=measure, bands=bands) for measure in MEASURES for bands in (7, None)),
    "foote": tuple(
        Foote(measure=measure, kernel_bars=kernel, median_bars=median)
        for measure in MEASURES
        for kernel in (8, 12, 16)
        for median in (8, 12, 16)
    ),
    "lsd": tuple(Lsd(clusters=clusters) for clusters in (4, 6, 8, 9, 10, 11, 12, 13, 14, 16)),
}


def _bar_count(text: str) -> int:
    if not 2 <= int(text) <= 128:
        raise ValueError(text)
    return int(text)


def _weight(text: str) -> float:
    if not 0 <= float(text) < math.inf:
        raise ValueError(text)
    return float(text)


_COUNT = (_bar_count, "a whole number from 2 to 128")
_SETTINGS: dict[str, tuple[Callable[[str], Any], str]] = {
    "measure": (lambda text: MEASURES[MEASURES.index(text)], "rbf or cosine"),
    "bands": (lambda text: None if text == "full" else _bar_count(text), f"full or {_COUNT[1]}"),
    "penalty": (_weight, "a number from 0 up"),
    "kernel_bars": _COUNT,
    "median_bars": _COUNT,
    "clusters": _COUNT,
}


def segmenter_named(text: str) -> Segmenter:
    """`cbm`, or with settings, `cbm:measure=cosine,bands=full`."""
    name, _, given = (part.strip() for part in text.lower().partition(":"))
    if name not in SEGMENTERS:
        raise RitornelloError(f"There is no segmenter called {name!r}. Choose from {', '.join(SEGMENTERS)}.")
    known = [field.name for field in fields(SEGMENTERS[name])]
    settings = {}
    for pair in filter(None, given.split(",")):
        key, _, value = (part.strip() for part in pair.partition("="))
        if key not in known:
            raise RitornelloError(f"{name} has no setting {key!r}. It has {', '.join(known)}.")
        parse, expected = _SETTINGS[key]
        try:
            settings[key] = parse(value)
        except ValueError as error:
            raise RitornelloError(f"{name}: {key} must be {expected}, not {value!r}.") from error
    return SEGMENTERS[name](**settings)
