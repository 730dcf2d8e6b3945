"""Suggestions ▸ Methods: choosing an embedding and a segmenter, and seeing several side by side."""

from __future__ import annotations

from functools import cache
from typing import TYPE_CHECKING

from ritornello.ui.commands import Command

if TYPE_CHECKING:
    from ritornello.ui.panels.methods.strip import MethodsStrip
    from ritornello.ui.window import Window


def install(window: Window) -> None:
    @cache
    def strip() -> MethodsStrip:
        from ritornello.ui.panels.methods.strip import MethodsStrip

        window.add_strip(made := MethodsStrip(window))
        return made

    def shown() -> bool:
        return bool(strip.cache_info().currsize) and strip().is_open

    window.commands.add(
        Command(
            "methods.show",
            "Compare methods",
            "Suggestions/methods",
            lambda: strip().set_open(not shown()),
            ("Ctrl+J",),
            lambda: window.analyst.may_suggest and window.workspace.track,
            checked=shown,
        ),
        Command(
            "methods.next",
            "Suggest with the next method",
            "Suggestions/methods",
            lambda: strip().rows.use_next(),
            ("Ctrl+Shift+J",),
            shown,
        ),
    )
