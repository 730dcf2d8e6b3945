"""An annotation scheme: its dimensions, their labels and what may overlap."""

from __future__ import annotations

import re
import tomllib
from collections import Counter
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property

from ritornello.errors import FormatError


class LaneKind(StrEnum):
    EXCLUSIVE = "exclusive"
    """One label at a time."""
    LAYERED = "layered"
    """Labels overlap each other, but never themselves or a label that they exclude."""
    POINTS = "points"
    """Instants, one at any time."""
    FREE = "free"
    """Another tool's segments, which may overlap in any way."""


@dataclass(frozen=True, slots=True)
class Label:
    name: str
    """As stored in files."""
    dimension: str
    title: str
    short: str
    """For blocks too narrow for the title."""
    key: str
    colour: str
    definition: str
    family: str = ""
    """Labels of one family differ only by an arbitrary number, so measures may renumber them."""
    anonymous: bool = False
    """Two segments with this label make no claim to be the same."""
    excludes: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class Dimension:
    name: str
    title: str
    kind: LaneKind
    labels: tuple[Label, ...]
    mandatory: bool = False
    """It should cover the whole track, so each segment runs until the next."""


@dataclass(frozen=True)
class Scheme:
    name: str
    dimensions: tuple[Dimension, ...]

    @cached_property
    def labels(self) -> dict[str, Label]:
        return {label.name: label for dimension in self.dimensions for label in dimension.labels}

    def dimension(self, name: str) -> Dimension | None:
        return next((dimension for dimension in self.dimensions if dimension.name == name), None)

    def label_in(self, lane: str, name: str) -> Label | None:
        """The scheme's label, unless the same text is only a free label in another lane."""
        label = self.labels.get(name)
        return label if label and label.dimension == lane else None

    @classmethod
    def from_toml(cls, text: str) -> Scheme:
        try:
            document = tomllib.loads(text)
            scheme = cls(str(document["name"]), tuple(map(_dimension, document["dimension"])))
        except KeyError as error:
            raise FormatError(f"The scheme lacks the field {error}.") from error
        except (ValueError, TypeError, AttributeError) as error:
            raise FormatError(f"The scheme can't be read: {error}") from error
        labels = [label for dimension in scheme.dimensions for label in dimension.labels]
        for what, names in (
            ("dimension", [dimension.name for dimension in scheme.dimensions]),
            ("label", [label.name for label in labels]),
            ("key", [label.key.upper() for label in labels if label.key]),
        ):
            if repeated := [name for name, count in Counter(names).items() if count > 1]:
                raise FormatError(f"The scheme uses the {what} {repeated[0]!r} twice.")
        return scheme


def _dimension(table: dict) -> Dimension:
    name = str(table["name"])
    labels = tuple(_label(entry, name) for entry in table["label"])
    kind = LaneKind(table.get("kind", "exclusive"))
    return Dimension(name, str(table.get("title", name)), kind, labels, bool(table.get("mandatory")))


def _label(table: dict, dimension: str) -> Label:
    name = str(table["name"])
    colour = table.get("colour", "#999999")
    if not re.fullmatch("#[0-9a-fA-F]{6}", colour):
        raise ValueError(f"the colour of {name} must look like #56B4E9")
    title = str(table.get("title", name))
    return Label(
        name=name,
        dimension=dimension,
        title=title,
        short=str(table.get("short", title)),
        key=str(table.get("key", "")),
        colour=colour,
        definition=str(table.get("definition", "")),
        family=str(table.get("family", "")),
        anonymous=bool(table.get("anonymous")),
        excludes=tuple(map(str, table.get("excludes", ()))),
    )
