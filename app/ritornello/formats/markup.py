"""XML as a small tree that knows its lines, read within the limits and with no entities."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from xml.etree.ElementTree import ParseError

from defusedxml.ElementTree import DefusedXMLParser

from ritornello.errors import FormatError
from ritornello.formats import limits
from ritornello.formats.source import Source


@dataclass(slots=True)
class Element:
    tag: str
    attributes: dict[str, str]
    line: int
    children: list[Element] = field(default_factory=list)
    pieces: list[str] = field(default_factory=list)

    @property
    def text(self) -> str:
        return "".join(self.pieces)

    def get(self, name: str) -> str:
        return self.attributes.get(name, "")

    def all(self, *tags: str) -> Iterator[Element]:
        """Descendants with one of these tags, without looking inside those."""
        for child in self.children:
            if child.tag in tags:
                yield child
            else:
                yield from child.all(*tags)


class _Builder:
    def __init__(self) -> None:
        self.open = [Element("", {}, 0)]
        self.parser = DefusedXMLParser(target=self)
        self.parser.parser.StartDoctypeDeclHandler = self._doctype

    def _doctype(self, name: str, system_id: str, public_id: str, has_declarations: bool) -> None:
        # Default attributes multiply a small file just as entities do, so refuse every declaration.
        if has_declarations:
            raise FormatError("its XML declares entities or defaults of its own, which are never expanded.")

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        limits.check(len(self.open), limits.DEPTH, "levels of nested XML")
        element = Element(tag, attributes, self.parser.parser.CurrentLineNumber)
        self.open[-1].children.append(element)
        self.open.append(element)

    def data(self, text: str) -> None:
        if self.open[-1].pieces or not text.isspace():
            self.open[-1].pieces.append(text)

    def end(self, tag: str) -> None:
        self.open.pop()


def has_root(source: Source, tag: str) -> bool:
    opening = source.text[:8192].lstrip()
    return opening.startswith("<") and re.search(rf"<{tag}[\s>/]", opening) is not None


def parse(source: Source) -> Element:
    text = source.text
    limits.check(text.count("<"), limits.TAGS, "XML tags")
    limits.check(text.count("="), limits.ATTRIBUTES, "XML attributes")
    builder = _Builder()
    stripped = text.lstrip()
    try:
        builder.parser.feed(stripped)
        builder.parser.close()
    except (ParseError, ValueError) as error:
        raise FormatError(f"its XML is damaged or cut short: {error}.") from error
    return builder.open[0]
