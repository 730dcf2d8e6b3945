"""Suggestions ▸ Models: pretrained models are downloaded, added and removed here, and only when asked for."""

from __future__ import annotations

from functools import cache
from typing import TYPE_CHECKING

from ritornello.ui.commands import Command

if TYPE_CHECKING:
    from ritornello.ui.panels.models import ModelsPanel
    from ritornello.ui.window import Window


def install(window: Window) -> None:
    @cache
    def panel() -> ModelsPanel:
        from ritornello.ui.panels.models import ModelsPanel

        return ModelsPanel(window)

    window.commands.add(
        Command("models.show", "Models…", "Suggestions/methods", lambda: panel().present(), ("Ctrl+Alt+M",))
    )
