"""The menu of what can be put side by side."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from itertools import combinations
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QMenu

from ritornello.formats import catalogue
from ritornello.ui.comparing.side_by_side import SideBySide
from ritornello.ui.comparing.view import From, Source
from ritornello.ui.panels.files.choosers import choose_file
from ritornello.ui.widgets import plain_title

if TYPE_CHECKING:
    from ritornello.ui.window import Window

_MOST_PAIRED = 4
"""So many versions have their pairs listed. Each of the others has a submenu."""


def ask_for_file(window: Window, versions: SideBySide) -> None:
    kinds = f"Annotations ({' '.join(f'*{suffix}' for suffix in sorted(catalogue.SUFFIXES))})"
    choose_file(window, "Compare with a file", kinds, versions.show_file)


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
    colleagues = [source for source in people if source != me]
    paired = next((group for group in (rest, colleagues) if len(group) <= _MOST_PAIRED), [])
    for pair in combinations(paired, 2):
        offer(menu, " and ".join(map(name, pair)), pair)
    for one in (source for source in rest if source not in paired):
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
