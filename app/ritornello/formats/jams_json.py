"""Gets fields out of a JAMS file's JSON, which may hold anything anywhere."""

from __future__ import annotations

import json
from collections.abc import Iterator, Mapping
from typing import Any, TypeVar

from ritornello.errors import FormatError
from ritornello.formats import limits
from ritornello.formats.problems import BadRow, quoted
from ritornello.formats.source import Source
from ritornello.formats.times import checked_ticks

Json = dict[str, Any]
T = TypeVar("T")


def parsed(source: Source) -> Json:
    content = source.content
    brackets = content.count(b"{") + content.count(b"[")
    limits.check(brackets, limits.CONTAINERS, "JSON objects and lists")
    limits.check(content.count(b","), limits.VALUES, "JSON values")
    try:
        document = json.loads(content if content.isascii() and b"\0" not in content else source.text)
    except RecursionError as error:
        raise FormatError(f"its JSON is nested more than {limits.DEPTH} deep, which is the limit.") from error
    except json.JSONDecodeError as error:
        raise FormatError(f"its JSON is damaged or cut short at line {error.lineno}: {error.msg}.") from error
    except ValueError as error:
        raise FormatError("its JSON holds a number that is too long.") from error
    if not isinstance(document, dict) or not document.keys() & {"annotations", "sections", "file_metadata"}:
        raise FormatError("it is JSON, but not JAMS: it has no annotations.")
    level: list[Any] = [document]
    for _ in range(limits.DEPTH):
        brackets -= len(level)
        if not (
            brackets and level
        ):  # Nothing is left to nest, which spares a walk through every observation.
            return document
        members = (item.values() if type(item) is dict else item for item in level)
        level = [item for group in members for item in group if type(item) in (dict, list)]
    if level:
        raise FormatError(f"its JSON is nested more than {limits.DEPTH} deep, which is the limit.")
    return document


def field(table: Mapping[str, Any], key: str, kind: type[T]) -> T:
    """A field of this type, or an empty one where it is absent or null."""
    value = table.get(key)
    if value is None:
        return kind()
    if not isinstance(value, kind):
        raise FormatError(f"it is damaged: {quoted(key)} can't be {quoted(value)}.")
    return value


def tables(table: Json, key: str) -> list[Json]:
    return [field({key: item}, key, dict) for item in field(table, key, list)]


def pairs_in(table: Json, key: str) -> list[list[Any]]:
    pairs = field(table, key, list)
    if not all(isinstance(pair, list) and len(pair) == 2 for pair in pairs):
        raise BadRow(f"{quoted(key)} must hold pairs")
    return pairs


def filled(**fields: Any) -> Json:
    return {key: value for key, value in fields.items() if value}


def without(table: Mapping[str, Any], *keys: str) -> Json:
    return {key: value for key, value in table.items() if key not in keys}


def real(value: object) -> float | None:
    if isinstance(value, int | float) and not isinstance(value, bool) and abs(value) < 1e300:
        return float(value)
    return None


def observations_in(entry: Json) -> list[Any]:
    data = entry.get("data")
    if isinstance(data, dict):
        columns = {key: field(data, key, list) for key in data}
        if len({len(column) for column in columns.values()}) > 1:
            raise BadRow("the columns of an annotation's data differ in length")
        limits.check(max(map(len, columns.values()), default=0), limits.ROWS, "observations in a lane")
        return [dict(zip(columns, values, strict=True)) for values in zip(*columns.values(), strict=True)]
    limits.check(len(field(entry, "data", list)), limits.ROWS, "observations in a lane")
    return field(entry, "data", list)


def timed(source: Source, entry: Json, number: int) -> Iterator[tuple[str, int, Json]]:
    """Each observation that has a time, with its place in the file."""
    for index, observation in enumerate(observations_in(entry), 1):
        place = f"annotation {number}, observation {index}"
        try:
            if not isinstance(observation, dict):
                raise BadRow(f"{quoted(observation)} isn't an observation")
            time = checked_ticks(observation.get("time"))
        except BadRow as error:
            source.skip(None, f"{place}: {error}")
        else:
            yield place, time, observation
