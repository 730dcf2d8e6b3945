"""Commands are declared once, as data, and feed menus, keys, buttons, the search and the key sheet."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass

from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QMainWindow, QMenu, QWidget

from ritornello.errors import RitornelloError
from ritornello.ui.icons import icon
from ritornello.ui.settings import Settings
from ritornello.ui.widgets import plain_tip, plain_title

MENUS = ("&File", "&Edit", "&Label", "&Play", "&Bars", "&Suggestions", "&Compare", "&Tunes", "&View", "&Help")

# Lists and forms need these too, so they act only while the timeline has the focus.
_SHARED_KEYS = {
    getattr(Qt.Key, f"Key_{name}")
    for name in "Left Right Up Down Home End PageUp PageDown Return Enter Escape Delete Backspace".split()  # noqa: SIM905
}

Key = str | QKeySequence.StandardKey


@dataclass(frozen=True)
class Command:
    name: str
    """Like `edit.split`. Remapped keys are stored under it."""
    title: str
    menu: str
    """`Menu/group`, or `Menu/group/Submenu`. Separators divide groups."""
    run: Callable[[], object]
    keys: tuple[Key, ...] = ()
    enabled: Callable[[], object] | None = None
    checked: Callable[[], object] | None = None
    icon: str = ""
    short: str = ""
    """For buttons, where the title is too long."""
    repeats: bool = False
    """Whether holding the key runs it again."""
    role: QAction.MenuRole = QAction.MenuRole.NoRole

    @property
    def place(self) -> str:
        """Where a person finds it: `Bars ▸ Metre from here on`."""
        menu, _, *submenu = self.menu.split("/")
        return " ▸ ".join([menu, *submenu])


class Commands(QObject):
    refused = Signal(RitornelloError)
    keys_changed = Signal()
    ran = Signal(str)

    def __init__(self, window: QMainWindow, timeline: QWidget, settings: Settings) -> None:
        super().__init__(window)
        self._window, self._timeline, self._settings = window, timeline, settings
        self._commands: dict[str, Command] = {}
        self._actions: dict[str, QAction] = {}
        self._disabled: set[str] = set()
        self._remapped: dict[str, list[str]] = settings.get("keys", {})
        self._menus = {title.replace("&", ""): window.menuBar().addMenu(title) for title in MENUS}
        self._group_ends: dict[tuple[str, str], QAction] = {}
        self._submenus: dict[str, QMenu] = {}
        for menu in self._menus.values():
            menu.menuAction().setVisible(False)
            menu.aboutToShow.connect(self.refresh)

    def __iter__(self) -> Iterator[Command]:
        return iter(self._commands.values())

    def in_menu_order(self) -> list[Command]:
        return sorted(self, key=lambda command: list(self._menus).index(command.menu.partition("/")[0]))

    def action(self, name: str) -> QAction:
        return self._actions[name]

    def add(self, *commands: Command) -> None:
        for command in commands:
            action = QAction(plain_title(command.title), self)
            action.setIconText(plain_title(command.short or command.title))
            action.setCheckable(command.checked is not None)
            action.setAutoRepeat(command.repeats)
            action.setMenuRole(command.role)
            action.setIconVisibleInMenu(False)
            action.setShortcutVisibleInContextMenu(True)
            if command.icon:
                action.setIcon(icon(command.icon))
            action.triggered.connect(lambda _=False, name=command.name: self.run(name))
            self._commands[command.name], self._actions[command.name] = command, action
            self._timeline.addAction(action)
            self._put_in_menu(command.menu, action)
            self._bind(command)

    def remove(self, name: str) -> None:
        action = self._actions.pop(name)
        del self._commands[name]
        self._disabled.discard(name)
        action.setShortcuts([])
        action.setVisible(False)
        action.deleteLater()

    def submenu(self, path: str) -> QMenu:
        """The submenu at `Menu/group/Title`, for lists that are filled when it opens."""
        if path not in self._submenus:
            parent, _, title = path.rpartition("/")
            self._submenus[path] = QMenu(plain_title(title), self._window)
            self._put_in_menu(parent, self._submenus[path].menuAction())
        return self._submenus[path]

    def run(self, name: str) -> None:
        command = self._commands[name]
        if (command.enabled is None or command.enabled()) and self.attempt(command.run):
            self.ran.emit(name)

    def attempt(self, run: Callable[[], object]) -> bool:
        """Run something for the person. If it is refused, they are told why."""
        try:
            run()
        except RitornelloError as error:
            self.refused.emit(error)
            return False
        finally:
            self.refresh()
        return True

    def refresh(self) -> None:
        for name, command in self._commands.items():
            if command.enabled and bool(command.enabled()) == (name in self._disabled):
                self._disabled ^= {name}
                self._actions[name].setEnabled(name not in self._disabled)
            if command.checked:
                self._actions[name].setChecked(bool(command.checked()))

    def keys_of(self, name: str) -> list[QKeySequence]:
        if name in self._remapped:
            return [QKeySequence(key) for key in self._remapped[name]]
        taken = {key for keys in self._remapped.values() for key in keys}
        defaults = (
            sequence
            for key in self._commands[name].keys
            for sequence in ([QKeySequence(key)] if isinstance(key, str) else QKeySequence.keyBindings(key))
        )
        return [key for key in dict.fromkeys(defaults) if not key.isEmpty() and key.toString() not in taken]

    def key_text(self, name: str) -> str:
        keys = self._actions[name].shortcuts()
        return keys[0].toString(QKeySequence.SequenceFormat.NativeText) if keys else ""

    def bound_to(self, key: QKeySequence) -> Command | None:
        return next((self._commands[name] for name, a in self._actions.items() if key in a.shortcuts()), None)

    def remap(self, name: str, key: QKeySequence) -> None:
        """Give a command one key, taking it from any other. An empty key leaves it with none."""
        text = key.toString()
        self._remapped = {other: [k for k in keys if k != text] for other, keys in self._remapped.items()}
        self._remapped[name] = [text] if text else []
        self._keys_were_remapped()

    def reset_keys(self) -> None:
        self._remapped = {}
        self._keys_were_remapped()

    def _keys_were_remapped(self) -> None:
        self._settings.set("keys", self._remapped)
        self.bind_all()

    def bind_all(self) -> None:
        """A label's key wins over a command's, since a study's scheme may use any letter."""
        claimed: set[str] = set()
        for command in sorted(self, key=lambda command: not command.name.startswith("label.")):
            self._bind(command, claimed)
        self.keys_changed.emit()

    def _bind(self, command: Command, claimed: set[str] | None = None) -> None:
        action, keys = self._actions[command.name], self.keys_of(command.name)
        if claimed is not None:
            keys = [key for key in keys if key.toString() not in claimed]
            claimed.update(key.toString() for key in keys)
        action.setShortcuts(keys)
        shared = any(key[0].key() in _SHARED_KEYS for key in keys)  # type: ignore[index]
        context = Qt.ShortcutContext
        action.setShortcutContext(context.WidgetWithChildrenShortcut if shared else context.WindowShortcut)
        action.setToolTip(plain_tip(command.title, self.key_text(command.name)))

    def _put_in_menu(self, path: str, action: QAction) -> None:
        title, group, *submenu = path.split("/")
        if submenu:
            self.submenu(path).addAction(action)
            return
        menu = self._menus[title]
        if (title, group) not in self._group_ends:
            # The group called "last" stays at the foot of its menu.
            self._group_ends[title, group] = menu.insertSeparator(self._first_of_last(title))
            menu.menuAction().setVisible(True)
        menu.insertAction(self._group_ends[title, group], action)

    def _first_of_last(self, title: str) -> QAction:
        actions = self._menus[title].actions()
        ends = [index for index, action in enumerate(actions[:-1]) if action.isSeparator()]
        has_last = (title, "last") in self._group_ends
        return actions[ends[-1] + 1 if ends else 0] if has_last else QAction(self)
