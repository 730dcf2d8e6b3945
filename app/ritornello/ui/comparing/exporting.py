"""Figures and reports of what the timeline shows."""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QBuffer, QUrl
from PySide6.QtGui import QDesktopServices, QImage, QPainter
from PySide6.QtSvg import QSvgRenderer
from PySide6.QtWidgets import QFileDialog, QWidget

from ritornello.errors import FormatError, RefusedEdit
from ritornello.measures.lanes import filled_lanes
from ritornello.measures.study import Study
from ritornello.measures.versions import Version
from ritornello.model.time import Span
from ritornello.progress import Progress
from ritornello.project.names import safe_stem
from ritornello.reports.agreement_report import agreement_page
from ritornello.reports.drawing import Drawing
from ritornello.reports.files import write_report
from ritornello.reports.timeline import PRINT_WIDTH, track_figure
from ritornello.ui.comparing.side_by_side import SideBySide

if TYPE_CHECKING:
    from ritornello.ui.window import Window

FIGURES = {".svg": "SVG drawing", ".png": "PNG image"}
REPORTS = {".html": "Web page"}
_PNG_SCALE = 4
_PNG_DOTS_A_METRE = round(_PNG_SCALE * 96 / 0.0254)


def ask_where(
    window: Window, parent: QWidget, title: str, name: str, kinds: Mapping[str, str]
) -> Path | None:
    """A name with another ending gets the chosen kind's too, so a slip can't replace an annotation."""
    folder = Path(window.settings.get("reports-folder", "") or Path.home())
    filters = {f"{kind} (*{suffix})": suffix for suffix, kind in kinds.items()}
    proposal = folder / f"{safe_stem(name)}{next(iter(kinds))}"
    chosen, kind = QFileDialog.getSaveFileName(parent, title, str(proposal), ";;".join(filters))
    if not chosen:
        return None
    path = Path(chosen)
    if path.suffix.lower() not in kinds:
        path = path.with_name(path.name + filters.get(kind, next(iter(kinds))))
        if path.exists():
            raise FormatError(f"{path} exists. To replace it, choose it by its whole name.")
    window.settings.set("reports-folder", str(path.parent))
    return path


def announce(window: Window, path: Path) -> None:
    buttons = {"Open it": lambda: QDesktopServices.openUrl(QUrl.fromLocalFile(path))}
    window.notices.post("project.written", f"Wrote {path}.", buttons=buttons)


def export_figure(window: Window, versions: SideBySide) -> None:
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
    if path := ask_where(window, window, "Export a figure", title, FIGURES):

        def write(progress: Progress) -> None:
            figure = track_figure(title, shown, comparisons, scheme, width=PRINT_WIDTH, span=span)
            write_report(path, _png(figure) if path.suffix.lower() == ".png" else figure.to_svg())

        window.jobs.start(f"figure {path}", "Drawing", write, lambda _: announce(window, path))


def export_report(window: Window, versions: SideBySide) -> None:
    assert versions.view
    study, scheme = Study([versions.view.agreement], versions.trim), window.editor.scheme
    if path := ask_where(window, window, "Write a report", study.tracks[0].track, REPORTS):

        def write(progress: Progress) -> None:
            write_report(path, agreement_page(study, scheme).to_html())

        window.jobs.start(f"report {path}", "Writing the report", write, lambda _: announce(window, path))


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
