"""The tunes that came closest, their performances, and the passages that one shares with the track."""

from __future__ import annotations

from typing import TYPE_CHECKING

from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QHBoxLayout,
    QHeaderView,
    QPushButton,
    QTreeWidget,
    QTreeWidgetItem,
    QVBoxLayout,
    QWidget,
)

from ritornello.analysis.tunes.matching import Match
from ritornello.analysis.tunes.ranking import shift_text
from ritornello.ui import theme
from ritornello.ui.icons import icon
from ritornello.ui.panels.tunes.match_row import MatchRow
from ritornello.ui.panels.tunes.panel import clock_span
from ritornello.ui.panels.tunes.recognition import Recognition
from ritornello.ui.widgets import button, named, plain_label, plain_tip

if TYPE_CHECKING:
    from ritornello.ui.window import Window

_PLACE = Qt.ItemDataRole.UserRole
_RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter


class Matches(QWidget):
    def __init__(self, window: Window, recognition: Recognition) -> None:
        super().__init__()
        self._window, self._recognition = window, recognition
        self._matches: list[Match] = []
        self.row: MatchRow | None = None
        self.tunes = _table("Closest tunes", "Tune", "Key", "Score")
        self.passages = _table("Matching passages", "Here", "There", "Key")
        self.passages.setRootIsDecorated(False)
        self.about = plain_label(tone="muted", wrap=True, scale=0.92)
        self.about.setMinimumWidth(60)
        self.name = self._button("tunes.name", "Use this tune's name")
        self.here, self.there = self._button("tunes.here", "Here"), self._button("tunes.there", "There")
        self.carry = self._button("tunes.carry", "Carry labels over")
        self.withdraw = self._button("tunes.withdraw", "Withdraw carried labels")
        sides = QHBoxLayout()
        for side in (self.here, self.there):
            side.setIcon(icon("play"))
            sides.addWidget(side)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(5)
        for widget, stretch in ((self.tunes, 5), (self.name, 0), (self.about, 0), (self.passages, 4)):
            layout.addWidget(widget, stretch)
        layout.addLayout(sides)
        layout.addWidget(self.carry)
        layout.addWidget(self.withdraw)
        self.tunes.currentItemChanged.connect(self._choose_match)
        self.passages.currentItemChanged.connect(self._choose_passage)
        self.passages.itemActivated.connect(
            lambda _, column: window.commands.run("tunes.there" if column == 1 else "tunes.here")
        )
        recognition.matched.connect(self._show_passages)
        recognition.changed.connect(self._show_choice)

    def show_answer(self) -> None:
        answer = self._recognition.answer
        self.tunes.clear()
        self._matches = []
        self.setVisible(answer is not None)
        for candidate in answer.candidates if answer else ():
            tune = self._item(candidate.tune, "", candidate.score, plain_tip(candidate.tune))
            tune.setFont(0, theme.font(bold=True))
            self.tunes.addTopLevelItem(tune)
            for match in candidate.matches:
                track, labels = (
                    match.reference.track,
                    f"✎ Labelled by {match.annotator}" * bool(match.annotation),
                )
                tip = plain_tip(
                    track.name, track.performer, f"The open track is {shift_text(match.shift)}", labels
                )
                name = "✎ " * bool(match.annotation) + (track.performer or track.name)
                tune.addChild(self._item(name, _signed(match.shift), match.score, tip))
                self._matches.append(match)
        if (first := self.tunes.topLevelItem(0)) and (closest := first.child(0)):
            first.setExpanded(True)
            self.tunes.setCurrentItem(closest)
        if answer and answer.problems:
            self._window.notices.post(
                "track.tunes", "Left out: " + "\n".join(answer.problems), tone="warning"
            )

    def _item(self, name: str, key: str, score: float, tip: str) -> QTreeWidgetItem:
        """It stands for the next match to be listed, so a tune stands for its closest performance."""
        item = QTreeWidgetItem([name, key, f"{score:.0f}"])
        item.setData(0, _PLACE, len(self._matches))
        for column in range(3):
            item.setToolTip(column, tip)
        for column in (1, 2):
            item.setTextAlignment(column, _RIGHT)
        return item

    def _button(self, command: str, title: str) -> QPushButton:
        commands = self._window.commands
        result, action = button(title, lambda: commands.run(command)), commands.action(command)
        result.setAccessibleName(action.iconText())
        result.setToolTip(action.toolTip())
        result.setEnabled(action.isEnabled())
        action.enabledChanged.connect(result.setEnabled)
        return result

    def _choose_match(self, item: QTreeWidgetItem | None) -> None:
        if item and self._recognition.answer:
            self._recognition.choose(self._matches[item.data(0, _PLACE)])

    def _choose_passage(self, item: QTreeWidgetItem | None) -> None:
        if item and (passages := self._recognition.passages):
            self._recognition.choose_passage(passages[self.passages.indexOfTopLevelItem(item)])

    def _show_passages(self) -> None:
        recognition, timeline = self._recognition, self._window.timeline
        self.passages.clear()
        for passage in recognition.passages or ():
            item = QTreeWidgetItem(
                [clock_span(passage.here), clock_span(passage.there), _signed(passage.shift)]
            )
            item.setTextAlignment(2, _RIGHT)
            self.passages.addTopLevelItem(item)
        if recognition.match and self.row is None:
            self.row = MatchRow(self._window.stage, recognition)
            timeline.add_row(self.row, below="")
        elif self.row and not recognition.match:
            timeline.remove_row(self.row)
            self.row = None
        self._show_choice()

    def _show_choice(self) -> None:
        recognition = self._recognition
        match, passages = recognition.match, recognition.passages
        self.withdraw.setVisible(recognition.carrying)
        if (
            passages
            and recognition.passage
            and (item := self.passages.topLevelItem(passages.index(recognition.passage)))
        ):
            self.passages.setCurrentItem(item)
        if match:
            key = "No passage matches." if passages == [] else f"This track is {shift_text(match.shift)}."
            labels = f"Labels there by {match.annotator}." if match.annotation else "No labels there yet."
            self.about.setText(f"{key} {labels}")


def _table(name: str, *columns: str) -> QTreeWidget:
    table = named(QTreeWidget(), name)
    table.setIndentation(12)
    table.setUniformRowHeights(True)
    table.setMinimumHeight(60)
    table.setFont(theme.font(0.95))
    table.setHeaderLabels(columns)
    table.setAllColumnsShowFocus(True)
    table.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
    table.headerItem().setToolTip(columns.index("Key"), "Semitones by which the open track lies higher")
    for column in range(columns.index("Key"), len(columns)):
        table.headerItem().setTextAlignment(column, _RIGHT)
    header = table.header()
    header.setStretchLastSection(False)
    header.setMinimumSectionSize(24)
    header.setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
    header.setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
    return table


def _signed(shift: int) -> str:
    return f"{shift:+}".replace("-", "−") if shift else "0"
