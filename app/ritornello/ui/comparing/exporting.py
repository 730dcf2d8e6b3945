"""Figures and reports of what the timeline shows."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QBuffer, QUrl
from PySide6.QtGui import QDesktopServices, QImage, QPainter
from PySide6.QtSvg import QSvgRenderer

from ritornello.errors import FormatError, RefusedEdit
from ritornello.measures.lanes import filled_lanes
from ritornello.measures.study import Study
from ritornello.measures.versions import Version
from ritornello.model.time import Span
from ritornello.project.names import safe_stem
from ritornello.reports.agreement_report import agreement_page
from ritornello.reports.drawing import Drawing
from ritornello.reports.files import write_report
from ritornello.reports.timeline import PRINT_WIDTH, track_figure
from ritornello.ui.comparing.side_by_side import SideBySide
from ritornello.ui.panels.files.choosers import choose_new_file

if TYPE_CHECKING:
    from ritornello.ui.window import Window

_PNG_SCALE = 4
_PNG_DOTS_A_METRE = round(_PNG_SCALE * 96 / 0.0254)


def ask_where(
    window: Window, title: str, name: str, endings: Sequence[str], then: Callable[[Path], object]
) -> None:
    """It offers the first ending. Insisting on one of them keeps a slip from replacing an annotation."""

    def check(path: Path) -> None:
        if path.suffix.lower() not in endings:
            raise FormatError(f"{path}: the name must end in {' or '.join(endings)}.")
        then(path)

    window.raise_()
    choose_new_file(window, title, safe_stem(name) + endings[0], check)


def announce(window: Window, path: Path) -> None:
    buttons = {"Open it": lambda: QDesktopServices.openUrl(QUrl.fromLocalFile(path))}
    window.notices.post("project.written", f"Wrote {path}.", buttons=buttons)


def export_figure(window: Window, versions: SideBySide, ending: str) -> None:
    """Of the stretch that is in sight. While settling, the consensus goes under its two originals."""
    workspace, view, in_sight = window.workspace, versions.view, window.stage.viewport.goal
    assert workspace.track
    title, scheme = workspace.track.name, window.editor.scheme
    own = Version(title, "Consensus" if versions.settling else workspace.version_name, workspace.annotation)
    shown = [*view.versions, *[own] * versions.settling] if view else [own]
    comparisons = view.agreement.comparisons if view and not versions.settling else []
    if not any(filled_lanes(version.annotation) for version in shown):
        raise RefusedEdit("Nothing is labelled yet, so there is nothing to draw.")
    span: Span | None = in_sight if in_sight.end - in_sight.start < window.stage.viewport.duration else None

    def write(path: Path) -> None:
        figure = track_figure(title, shown, comparisons, scheme, width=PRINT_WIDTH, span=span)
        write_report(path, _png(figure) if path.suffix.lower() == ".png" else figure.to_svg())

    endings = sorted((".svg", ".png"), key=lambda each: each != ending)
    ask_where(window, "Export a figure", title, endings, partial(write_in_background, window, write))


def export_report(window: Window, versions: SideBySide) -> None:
    assert versions.view
    study, scheme = Study([versions.view.agreement], versions.trim), window.editor.scheme

    def write(path: Path) -> None:
        write_report(path, agreement_page(study, scheme).to_html())

    ask_where(
        window,
        "Write a report",
        study.tracks[0].track,
        [".html"],
        partial(write_in_background, window, write),
    )


def write_in_background(window: Window, write: Callable[[Path], None], path: Path) -> None:
    window.jobs.start(
        f"write {path}", "Writing", lambda progress: write(path), lambda _: announce(window, path)
    )


def _png(figure: Drawing) -> bytes:
    renderer = QSvgRenderer(figure.to_svg())
    image = QImage(renderer.defaultSize() * _PNG_SCALE, QImage.Format.Format_RGB32)
    with QPainter(image) as painter:
        renderer.render(painter)
    image.setDotsPerMeterX(_PNG_DOTS_A_METRE)
    image.setDotsPerMeterY(_PNG_DOTS_A_METRE)
    buffer = QBuffer()
    image.save(buffer, "PNG")  # type: ignore[call-overload]
    return bytes(buffer.data().data())
