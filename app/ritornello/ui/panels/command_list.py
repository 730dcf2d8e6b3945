"""Every command in a searchable list: to run one by name, or to give it another key."""

from __future__ import annotations

from PySide6.QtCore import QEvent, QObject, QPoint, Qt
from PySide6.QtGui import QKeyEvent, QKeySequence
from PySide6.QtWidgets import (
    QApplication,
    QDialog,
    QHBoxLayout,
    QHeaderView,
    QKeySequenceEdit,
    QLineEdit,
    QTreeWidget,
    QTreeWidgetItem,
    QVBoxLayout,
    QWidget,
)

from ritornello.ui import theme
from ritornello.ui.commands import Command, Commands
from ritornello.ui.widgets import ElidedLabel, button, named, plain_label

_LIST_KEYS = (Qt.Key.Key_Up, Qt.Key.Key_Down, Qt.Key.Key_PageUp, Qt.Key.Key_PageDown)
_NAME = Qt.ItemDataRole.UserRole


class CommandList(QDialog):
    def __init__(self, parent: QWidget, commands: Commands, title: str) -> None:
        super().__init__(parent)
        self._commands = commands
        self.setWindowTitle(title)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.resize(680, 460)
        self.field = named(QLineEdit(placeholderText="Type part of a command's name"), "Command")
        self.field.installEventFilter(self)
        self.list = QTreeWidget(columnCount=3)
        self.list.setHeaderHidden(True)
        self.list.setRootIsDecorated(False)
        self.list.setUniformRowHeights(True)
        self.list.setAccessibleName("Commands")
        self.list.setStyleSheet("QTreeView::item { padding: 3px 4px; }")
        self.list.header().setStretchLastSection(False)
        self.list.header().setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
        self.list.header().setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        self._column = QVBoxLayout(self)
        self._column.addWidget(self.field)
        self._column.addWidget(self.list)
        self.field.textChanged.connect(self.fill)

    @property
    def chosen(self) -> str:
        item = self.list.currentItem()
        return item.data(0, _NAME) if item else ""

    def is_usable(self, command: Command) -> bool:
        return True

    def fill(self) -> None:
        """Usable commands first, and of those, the ones whose titles start with what was typed."""
        typed = self.field.text().casefold().strip()
        found = [
            command
            for command in self._commands.in_menu_order()
            if all(word in f"{command.title} {command.place}".casefold() for word in typed.split())
        ]
        found.sort(key=lambda c: (not self.is_usable(c), not c.title.casefold().startswith(typed)))
        self.list.clear()
        for command in found:
            item = QTreeWidgetItem([command.title, command.place, self._commands.key_text(command.name)])
            item.setData(0, _NAME, command.name)
            item.setForeground(1, theme.colour(theme.current().muted))
            item.setTextAlignment(2, Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
            item.setDisabled(not self.is_usable(command))
            self.list.addTopLevelItem(item)
        if found and self.is_usable(found[0]):
            self.list.setCurrentIndex(self.list.model().index(0, 0))

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.KeyPress and isinstance(event, QKeyEvent):
            if event.key() in _LIST_KEYS:
                return QApplication.sendEvent(self.list, event)
            if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
                self.take_chosen()
                return True
        return False

    def take_chosen(self) -> None:
        """What Enter does."""


class CommandSearch(CommandList):
    def __init__(self, parent: QWidget, commands: Commands) -> None:
        super().__init__(parent, commands, "Find a command")
        self.setWindowFlags(Qt.WindowType.Popup)
        self.setObjectName("popup")
        self.move(parent.mapToGlobal(QPoint((parent.width() - self.width()) // 2, 60)))
        self.list.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.list.itemClicked.connect(self.take_chosen)
        self.fill()
        self.field.setFocus()

    def is_usable(self, command: Command) -> bool:
        return command.enabled is None or bool(command.enabled())

    def take_chosen(self) -> None:
        if name := self.chosen:
            self.accept()
            self._commands.run(name)


class KeyEditor(CommandList):
    def __init__(self, parent: QWidget, commands: Commands) -> None:
        super().__init__(parent, commands, "Change keys")
        self.key = named(QKeySequenceEdit(maximumSequenceLength=1), "New key")
        self.outcome = ElidedLabel(tone="muted")
        self.outcome.setText("Choose a command, press Enter, then press its new key.")
        row = QHBoxLayout()
        row.addWidget(plain_label("New key"))
        row.addWidget(self.key, 1)
        for title, run in (
            ("No key", lambda: self._assign(QKeySequence())),
            ("Reset all", self._reset),
            ("Close", self.accept),
        ):
            row.addWidget(choice := button(title, run))
            choice.setAutoDefault(False)
        self._column.addWidget(self.outcome)
        self._column.addLayout(row)
        self.list.itemActivated.connect(self.take_chosen)
        self.key.editingFinished.connect(self._take_key)
        self.fill()

    def take_chosen(self) -> None:
        self.key.setFocus()

    def _take_key(self) -> None:
        if not (key := self.key.keySequence()).isEmpty():
            self.key.clear()
            self._assign(key)
            self.field.setFocus()

    def _assign(self, key: QKeySequence) -> None:
        if (item := self.list.currentItem()) is None:
            return
        name, title, loser = self.chosen, item.text(0), self._commands.bound_to(key)
        self._commands.remap(name, key)
        taken = f" It was taken from “{loser.title}”." if loser and loser.name != name else ""
        self._tell(f"“{title}” now has {self._commands.key_text(name) or 'no key'}.{taken}")

    def _reset(self) -> None:
        self._commands.reset_keys()
        self._tell("Every command has its usual key again.")

    def _tell(self, text: str) -> None:
        self.outcome.setText(text)
        for row in range(self.list.topLevelItemCount()):
            if item := self.list.topLevelItem(row):
                item.setText(2, self._commands.key_text(item.data(0, _NAME)))
