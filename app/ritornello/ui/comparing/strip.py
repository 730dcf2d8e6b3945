"""The bar under the timeline while versions are side by side."""

from __future__ import annotations

from typing import TYPE_CHECKING

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QHBoxLayout, QToolButton, QVBoxLayout, QWidget

from ritornello.measures.lanes import lane_title
from ritornello.reports.wording import describe
from ritornello.ui.comparing.settling import Settling
from ritornello.ui.comparing.side_by_side import SideBySide
from ritornello.ui.comparing.view import DRAFT
from ritornello.ui.widgets import ElidedLabel, plain_tip, plain_title, tool_button
from ritornello.words import counted

if TYPE_CHECKING:
    from ritornello.ui.window import Window

_LONGEST_NAME_PX = 84


class ComparisonStrip(QWidget):
    def __init__(self, window: Window, versions: SideBySide, settling: Settling) -> None:
        super().__init__()
        self._window, self._versions, self._settling = window, versions, settling
        self.sentence, self.count = ElidedLabel(), ElidedLabel(tone="muted")
        self.sentence.setAccessibleName("Difference")
        self._chooser = QToolButton()
        self._chooser.setAccessibleName("Versions")
        self._chooser.setToolTip("Choose other versions")
        self._chooser.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
        self._chooser.setMenu(window.commands.submenu("Compare/show/Side by side"))
        names = ("previous", "next", "settle", "first", "second", "keep", "stop")
        self.buttons = {name: tool_button(window.commands.action(f"compare.{name}")) for name in names}
        self._done = tool_button(window.commands.action("track.done"), text=True)
        self.buttons["stop"].setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        column, controls = QVBoxLayout(self), QHBoxLayout()
        column.setContentsMargins(10, 5, 6, 3)
        column.setSpacing(2)
        controls.setSpacing(4)
        column.addWidget(self.sentence)
        column.addLayout(controls)
        controls.addWidget(self._chooser)
        controls.addWidget(self.count, 1)
        for widget in (*list(self.buttons.values())[:-1], self._done, self.buttons["stop"]):
            controls.addWidget(widget)
        settling.changed.connect(self._show)
        window.jobs.changed.connect(self._show_sentence)
        self.hide()

    def _show(self) -> None:
        versions, settling = self._versions, self._settling
        pair, metrics = len(versions.sources) == 2, self.fontMetrics()
        names = [
            plain_title(metrics.elidedText(source.name, Qt.TextElideMode.ElideMiddle, _LONGEST_NAME_PX))
            for source in versions.sources
        ]
        self._chooser.setText(f"{' and '.join(names) if len(names) < 3 else f'{len(names)} versions'} ▾")
        self._chooser.setVisible(not versions.settling)
        for side, name in zip(("first", "second"), names, strict=False):
            key = self._window.commands.key_text(f"compare.{side}")
            self._window.commands.action(f"compare.{side}").setIconText(
                f"Take {name}" + f" ({key})" * bool(key)
            )
        for name, shown in (
            *((name, pair) for name in ("previous", "next")),
            *((name, versions.settling) for name in ("first", "second", "keep")),
            ("settle", pair and not versions.settling),
        ):
            self.buttons[name].setVisible(shown)
        self._done.setVisible(not versions.only_looking)
        total, left = len(settling.differences), len(settling.waiting)
        if settling.comparison is None:
            self.count.setText("")
        elif versions.settling:
            self.count.setText(f"Consensus: {total - left:,} of {total:,} settled")
        else:
            self.count.setText(counted(total, "difference"))
        self._show_sentence()
        self.setVisible(bool(versions.sources))  # Last, lest its spare buttons push the panels aside.
        self._window.commands.refresh()

    def _show_sentence(self) -> None:
        if self._versions.sources and (text := self._sentence()) != self.sentence.text():
            self.sentence.setText(text)
            self.sentence.setToolTip(plain_tip(text))

    def _sentence(self) -> str:
        versions, settling, key = self._versions, self._settling, self._window.commands.key_text
        comparison, current = settling.comparison, settling.current
        if versions.view is None:
            analyst = self._window.analyst
            if DRAFT in versions.sources and analyst.bars is None:
                return (
                    "Waiting for the analysis…"
                    if analyst.busy
                    else "There is no draft until the track is analysed."
                )
            return "Comparing…"
        if comparison is None:
            if len(versions.sources) == 1:
                return f"{versions.sources[0].name}'s version. It is only shown, and can't be changed here."
            return "Colours are matched across all. To hear and settle differences, choose two."
        if current:
            lane, number = (
                lane_title(current.lane, comparison.scheme),
                comparison.differences.index(current) + 1,
            )
            return f"{number} of {len(comparison.differences)} · {lane}: {describe(comparison, current)}"
        if not comparison.pairs:
            return " ".join(comparison.left_out)
        if not comparison.differences:
            return "The two agree wherever both have labelled."
        if not versions.settling:
            return f"{key('compare.next')} plays the next difference; {key('compare.previous')} goes back."
        if settling.waiting:
            return f"{key('compare.next')} goes to the next difference. Take a side there, or edit."
        return "Every difference is settled. Mark the consensus as done."
