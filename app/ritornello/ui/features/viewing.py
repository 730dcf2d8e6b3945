"""The View menu: zoom, scroll, spectrogram and theme."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject
from PySide6.QtGui import QGuiApplication, QKeySequence

from ritornello.model.time import Span
from ritornello.ui import theme
from ritornello.ui.commands import Command

if TYPE_CHECKING:
    from ritornello.ui.window import Window

_THEMES = {"system": "As the system", "light": "Light", "dark": "Dark"}


def install(window: Window) -> None:
    view, sound, settings, keys = (
        window.stage.viewport,
        window.timeline.sound,
        window.settings,
        QKeySequence.StandardKey,
    )

    def zoom(factor: float) -> None:
        seen, playhead = view.span, window.transport.position
        view.zoom(factor, playhead if seen.start <= playhead <= seen.end else sum(seen) // 2, glide=True)

    def show_all() -> None:
        view.show(Span(0, view.duration), glide=True)

    def show_selection() -> None:
        span = window.editor.selection.span
        margin = (span.end - span.start) // 8 if span else 0
        before = view.goal
        if span and margin:
            view.show(Span(span.start - margin, span.end + margin), glide=True)
        if view.goal == before:
            show_all()

    def scroll(pages: float) -> None:
        window.timeline.note_scrolling()
        view.scroll(pages * view.width, glide=True)

    def toggle_spectrogram() -> None:
        sound.show_spectrogram(not sound.shows_spectrogram)
        settings.set("spectrogram", sound.shows_spectrogram)

    def choose_theme(name: str) -> None:
        settings.set("theme", name)
        theme.apply(name)

    def is_theme(name: str) -> bool:
        return settings.get("theme", "system") == name

    def toggle_full_screen() -> None:
        window.showNormal() if window.isFullScreen() else window.showFullScreen()

    sound.show_spectrogram(settings.get("spectrogram", False))
    system_changed = QGuiApplication.styleHints().colorSchemeChanged.connect(
        lambda: theme.apply(settings.get("theme", "system"))
    )
    window.closing.connect(lambda: QObject.disconnect(system_changed))
    window.commands.add(
        Command(
            "view.zoom-in", "Zoom in", "View/zoom", partial(zoom, 1.6), (keys.ZoomIn, "Ctrl+="), repeats=True
        ),
        Command(
            "view.zoom-out", "Zoom out", "View/zoom", partial(zoom, 1 / 1.6), (keys.ZoomOut,), repeats=True
        ),
        Command("view.selection", "Zoom to selection, or out", "View/zoom", show_selection, ("Z",)),
        Command("view.all", "Show the whole track", "View/zoom", show_all, ("Ctrl+0", "Shift+Z")),
        Command("view.later", "Scroll later", "View/zoom", partial(scroll, 0.8), ("PgDown",), repeats=True),
        Command(
            "view.earlier", "Scroll earlier", "View/zoom", partial(scroll, -0.8), ("PgUp",), repeats=True
        ),
        Command(
            "view.spectrogram",
            "Spectrogram",
            "View/look",
            toggle_spectrogram,
            ("Shift+W",),
            checked=lambda: sound.shows_spectrogram,
        ),
        *(
            Command(
                f"view.{name}",
                title,
                "View/look/Theme",
                partial(choose_theme, name),
                checked=partial(is_theme, name),
            )
            for name, title in _THEMES.items()
        ),
        Command(
            "view.full-screen",
            "Full screen",
            "View/look",
            toggle_full_screen,
            (keys.FullScreen,),
            checked=window.isFullScreen,
        ),
    )
