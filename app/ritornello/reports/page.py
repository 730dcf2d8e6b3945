"""A report as one HTML file, with no script and nothing to fetch. All text is escaped here."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from html import escape

from ritornello import __version__
from ritornello.reports.drawing import Drawing
from ritornello.reports.table import Table, printable

_STYLE = """
body { font: 15px/1.5 system-ui, sans-serif; color: #1F2430; background: #fff;
  max-width: 1040px; margin: 2.5rem auto; padding: 0 1.5rem; }
h1 { font-size: 1.7rem; margin-bottom: .2rem; overflow-wrap: anywhere; }
h2 { font-size: 1.2rem; margin-top: 2.4rem; padding-bottom: .3rem; border-bottom: 1px solid #D9DDE5; }
.note, footer { color: #667085; font-size: .88rem; }
.scroll { overflow-x: auto; margin: 1.2rem 0 .3rem; }
table { border-collapse: collapse; font-size: .9rem; font-variant-numeric: tabular-nums; }
caption { text-align: left; font-weight: 600; padding-bottom: .3rem; white-space: nowrap; }
th, td { padding: .25rem .7rem; text-align: left; border-bottom: 1px solid #EAECF0; }
th { color: #667085; font-weight: 600; border-bottom-color: #98A2B3; }
th[title] { text-decoration: underline dotted; cursor: help; }
tbody tr:hover { background: #F5F7FA; }
.number { text-align: right; }
.figures { display: flex; flex-wrap: wrap; gap: 1.2rem 0; column-gap: 2.5rem; margin: 1.2rem 0;
  align-items: flex-start; }
svg { max-width: 100%; height: auto; }
summary { cursor: pointer; padding: .25rem 0; }
footer { margin-top: 3rem; }
@media print { svg, tr { break-inside: avoid; } }
"""


class Page:
    def __init__(self, title: str, subtitle: str = "") -> None:
        self._title = _text(title)
        self._parts = [f"<h1>{self._title}</h1>"]
        self.note(subtitle)

    def heading(self, text: str) -> None:
        self._parts.append(f"<h2>{_text(text)}</h2>")

    def note(self, text: str) -> None:
        if text:
            self._parts.append(f'<p class="note">{_text(text)}</p>')

    def bullets(self, lines: Iterable[str]) -> None:
        if items := "".join(f"<li>{_text(line)}</li>" for line in lines):
            self._parts.append(f"<ul>{items}</ul>")

    def figures(self, *drawings: Drawing) -> None:
        """Side by side, as far as they fit."""
        self._parts.append(f'<div class="figures">{"".join(d.inline() for d in drawings)}</div>')

    def table(self, table: Table) -> None:
        kinds = [' class="number"' if table.is_numeric(index) else "" for index in range(len(table.columns))]
        columns = list(zip(table.columns, kinds, strict=True))
        head = "".join(
            f'<th{kind} title="{_text(c.meaning)}">{_text(c.title)}</th>'
            if c.meaning
            else f"<th{kind}>{_text(c.title)}</th>"
            for c, kind in columns
        )
        rows = (
            "".join(f"<td{kind}>{_text(c.text(x))}</td>" for (c, kind), x in zip(columns, row, strict=True))
            for row in table.rows
        )
        body = "\n".join(f"<tr>{cells}</tr>" for cells in rows)
        self._parts.append(
            f'<div class="scroll"><table><caption>{_text(table.title)}</caption>'
            f"<thead><tr>{head}</tr></thead><tbody>\n{body}\n</tbody></table></div>"
        )
        self.note(table.note)

    @contextmanager
    def folded(self, summary: str, *, open: bool = False) -> Iterator[None]:
        """What is added inside shows when its summary is clicked."""
        self._parts.append(f"<details{' open' if open else ''}><summary>{_text(summary)}</summary>")
        yield
        self._parts.append("</details>")

    def to_html(self) -> bytes:
        body = "\n".join(self._parts)
        return (
            '<!DOCTYPE html>\n<html lang="en"><head><meta charset="utf-8">'
            '<meta name="viewport" content="width=device-width, initial-scale=1">'
            f"<title>{self._title}</title><style>{_STYLE}</style></head>\n<body>\n{body}\n"
            f"<footer>Made with Ritornello {__version__}.</footer>\n</body></html>\n"
        ).encode()


def _text(text: str) -> str:
    return escape(printable(text))
