"""A picture in plain SVG 1.1, which browsers, Inkscape and Qt all draw alike."""

from __future__ import annotations

from html import escape
from typing import Literal

from ritornello.reports.table import display_width, printable

INK = "#1F2430"
FAINT_INK = "#667085"
RULE = "#D9DDE5"
ACCENT = "#3B7DD8"

# The mean width of a letter in ems, a little generous, since the viewer chooses the font.
_LETTER_WIDTH = 0.58
_FONTS = "Helvetica, Arial, Liberation Sans, sans-serif"


def text_width(text: str, size: float) -> float:
    return display_width(text) * size * _LETTER_WIDTH


def shortened(text: str, size: float, room: float) -> str:
    """As much of the text as fits, or nothing."""
    if text_width(text, size) <= room:
        return text
    text = text[: int(room / (size * _LETTER_WIDTH))]
    while text and text_width(text + "…", size) > room:
        text = text[:-1]
    return text + "…" if len(text) > 1 else ""


class Drawing:
    def __init__(self, title: str, width: float, height: float = 0) -> None:
        self.title, self.width, self.height = title, width, height
        self._shapes: list[str] = []

    def rect(
        self,
        x: float,
        y: float,
        width: float,
        height: float,
        fill: str,
        *,
        radius: float = 0,
        opacity: float = 1,
        outline: str = "",
        tip: str = "",
    ) -> None:
        shape = f'<rect x="{x:.1f}" y="{y:.1f}" width="{width:.1f}" height="{height:.1f}" fill="{fill}"'
        shape += f' rx="{radius}"' if radius else ""
        shape += f' fill-opacity="{opacity:.2f}"' if opacity < 1 else ""
        shape += f' stroke="{outline}" stroke-dasharray="3 2"' if outline else ""
        self._shapes.append(f"{shape}><title>{_text(tip)}</title></rect>" if tip else f"{shape}/>")

    def line(self, x1: float, y1: float, x2: float, y2: float, colour: str = RULE) -> None:
        self._shapes.append(f'<path d="M{x1:.1f} {y1:.1f}L{x2:.1f} {y2:.1f}" stroke="{colour}"/>')

    def text(
        self,
        x: float,
        middle_y: float,
        text: str,
        *,
        size: float = 11,
        colour: str = INK,
        anchor: Literal["start", "middle", "end"] = "start",
        bold: bool = False,
    ) -> None:
        if text:
            weight = ' font-weight="bold"' if bold else ""
            self._shapes.append(
                f'<text x="{x:.1f}" y="{middle_y + 0.35 * size:.1f}" font-size="{size}" fill="{colour}" '
                f'text-anchor="{anchor}"{weight}>{_text(text)}</text>'
            )

    def inline(self) -> str:
        """For use inside a page."""
        return self._svg("")

    def to_svg(self) -> bytes:
        svg = self._svg(' xmlns="http://www.w3.org/2000/svg"')
        return f'<?xml version="1.0" encoding="UTF-8"?>\n{svg}\n'.encode()

    def _svg(self, namespace: str) -> str:
        width, height = round(self.width), round(self.height)
        return "\n".join(
            [
                f'<svg{namespace} role="img" width="{width}" height="{height}" '
                f'viewBox="0 0 {width} {height}" font-family="{_FONTS}">',
                f"<title>{_text(self.title)}</title>",
                f'<rect width="{width}" height="{height}" fill="#FFFFFF"/>',
                *self._shapes,
                "</svg>",
            ]
        )


def _text(text: str) -> str:
    return escape(printable(text))
