"""The menu of what can be put side by side."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from itertools import combinations
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QMenu

from ritornello.ui.comparing.side_by_side import SideBySide
from ritornello.ui.comparing.view import From, Source
from ritornello.ui.widgets import plain_title

if TYPE_CHECKING:
    from ritornello.ui.window import Window

_MOST_PAIRED = 4
"""With more versions, each has a submenu of its pairs."""


def fill(menu: QMenu, window: Window, versions: SideBySide) -> None:
    """The likeliest choice comes first: the person against a colleague, or else the first two colleagues."""
    for submenu in menu.findChildren(QMenu):
        submenu.deleteLater()
    menu.clear()
    people, me = versions.people(), versions.me
    rest = [source for source in (*people, *versions.others()) if source != me]

    def name(source: Source) -> str:
        return f"the lane “{source.name}”" if source.kind is From.LANE else source.name

    def offer(menu: QMenu, title: str, sources: Sequence[Source]) -> None:
        action = menu.addAction(plain_title(title), partial(window.attempt, partial(versions.show, sources)))
        action.setCheckable(True)
        action.setChecked(set(sources) == set(versions.sources))

    def offer_mine() -> None:
        for source in rest:
            offer(menu, f"Mine and {name(source)}", [me, source])
        menu.addSeparator()

    if me in people:
        offer_mine()
    if len(people) > 2:
        offer(menu, f"All {len(people)} people", people)
    if len(rest) <= _MOST_PAIRED:
        for pair in combinations(rest, 2):
            offer(menu, " and ".join(map(name, pair)), pair)
    else:
        for one in rest:
            submenu = menu.addMenu(plain_title(f"{name(one)} and"))
            for other in (other for other in rest if other != one):
                offer(submenu, name(other), [one, other])
    menu.addSeparator()
    if me not in people:
        offer_mine()
    if rest:
        alone = menu.addMenu("One alone")
        for source in rest:
            offer(alone, name(source), [source])
    menu.addAction(window.commands.action("compare.file"))
