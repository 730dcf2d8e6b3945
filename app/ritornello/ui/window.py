"""The main window. It lays the parts out and hands them to the features, which give them their commands."""

from __future__ import annotations

import importlib
from collections.abc import Callable, Sequence
from pathlib import Path

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent, QKeyEvent
from PySide6.QtWidgets import (
    QDockWidget,
    QMainWindow,
    QMessageBox,
    QStackedWidget,
    QTabWidget,
    QToolBar,
    QVBoxLayout,
    QWidget,
)

from ritornello.errors import RefusedEdit, RitornelloError
from ritornello.ui import features, theme
from ritornello.ui.analyst import Analyst
from ritornello.ui.commands import Command, Commands
from ritornello.ui.editor import Editor
from ritornello.ui.jobs import Jobs
from ritornello.ui.keyboards import digit_under
from ritornello.ui.notices import Notices
from ritornello.ui.review import Review
from ritornello.ui.settings import Settings
from ritornello.ui.timeline.stage import Stage
from ritornello.ui.timeline.timeline import Timeline
from ritornello.ui.timeline.viewport import Viewport
from ritornello.ui.transport import Transport
from ritornello.ui.widgets import PanelTitle
from ritornello.ui.workspace import Workspace


class Window(QMainWindow):
    said = Signal(str, str)
    closing = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.settings = Settings()
        theme.apply(self.settings.get("theme", "system"))
        self.jobs = Jobs(self)
        self.editor = Editor(self)
        self.workspace = Workspace(self, self.editor, self.jobs, self.settings)
        self.transport = Transport(self, self.workspace, self.editor, self.jobs)
        self.analyst = Analyst(self, self.workspace, self.editor, self.jobs, self.settings)
        self.stage = Stage(Viewport(self), self.editor, self.transport, self.attempt)
        self.timeline = Timeline(self.stage, self.workspace, self.jobs)
        self.commands = Commands(self, self.timeline, self.settings)
        self.review = Review(self, self.editor, self.analyst, self.transport)
        self.notices = Notices()
        self.openers: list[Callable[[Sequence[Path]], bool]] = []
        """Each may claim paths that are opened or dropped, by returning True."""
        self.panels: dict[str, QDockWidget] = {}
        self._lay_out()
        self._connect()
        for name in features.NAMES:
            importlib.import_module(f"{features.__name__}.{name}").install(self)
        self.commands.bind_all()
        self._show_workspace()

    def say(self, text: str, *, tone: str = "") -> None:
        """A passing remark in the status line."""
        self.said.emit(text, tone)

    def attempt(self, run: Callable[[], object]) -> None:
        """Run something for the person. A `RitornelloError` is shown to them."""
        self.commands.attempt(run)

    def open(self, paths: Sequence[Path]) -> bool:
        """Returns whether they were opened as audio or as a project."""
        self.notices.dismiss("error")
        before = self.workspace.saver
        if paths:
            self.attempt(lambda: self._open(paths))
        return self.workspace.saver not in (None, before)

    def _open(self, paths: Sequence[Path]) -> None:
        if not any(claim(paths) for claim in self.openers):
            self.workspace.open(paths)

    def add_panel(
        self,
        name: str,
        title: str,
        widget: QWidget,
        *,
        area: str = "right",
        behind: str = "",
        shown: bool = True,
    ) -> QDockWidget:
        """`area` is `left`, `right` or `bottom`. `behind` names a panel to share tabs with."""
        dock = self.panels[name] = QDockWidget(title, self)
        dock.setObjectName(name)
        dock.setWidget(widget)
        dock.setTitleBarWidget(PanelTitle(dock))
        dock.visibilityChanged.connect(self._match_panel_titles)
        dock.setFeatures(
            QDockWidget.DockWidgetFeature.DockWidgetMovable | QDockWidget.DockWidgetFeature.DockWidgetClosable
        )
        widget.setAccessibleName(title)
        self.addDockWidget(getattr(Qt.DockWidgetArea, f"{area.capitalize()}DockWidgetArea"), dock)
        if behind:
            self.tabifyDockWidget(self.panels[behind], dock)
            self.panels[behind].raise_()
        dock.setVisible(shown)

        def toggle() -> None:
            dock.setVisible(dock.isHidden())
            dock.raise_()

        self.commands.add(
            Command(f"panel.{name}", title, "View/panels/Panels", toggle, checked=lambda: not dock.isHidden())
        )
        return dock

    def show_panel(self, name: str) -> None:
        self.panels[name].show()
        self.panels[name].raise_()

    def add_strip(self, widget: QWidget) -> None:
        """A bar of controls under the timeline, above any that are there."""
        widget.setObjectName("bar")
        widget.setAttribute(Qt.WidgetAttribute.WA_StyledBackground)
        self._track_column.insertWidget(1, widget)

    def set_foot(self, widget: QWidget) -> None:
        """The bar along the whole foot of the window."""
        self._foot.addWidget(widget)

    def set_welcome(self, widget: QWidget) -> None:
        """What is shown while no track is open."""
        self._welcome = widget
        self._pages.addWidget(widget)

    def _lay_out(self) -> None:
        self.resize(1440, 860)
        self.setAcceptDrops(True)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.PreventContextMenu)
        self.setTabPosition(Qt.DockWidgetArea.AllDockWidgetAreas, QTabWidget.TabPosition.North)
        self._track_page, centre, self._pages = QWidget(), QWidget(), QStackedWidget()
        self._track_column, column = QVBoxLayout(self._track_page), QVBoxLayout(centre)
        for layout in (self._track_column, column):
            layout.setContentsMargins(0, 0, 0, 0)
            layout.setSpacing(0)
        self._track_column.addWidget(self.timeline, 1)
        self._pages.addWidget(self._track_page)
        column.addWidget(self._pages, 1)
        column.insertWidget(0, self.notices)
        self.setCentralWidget(centre)
        self._foot = QToolBar("Transport", movable=False)
        self._foot.setObjectName("transport")
        self.addToolBar(Qt.ToolBarArea.BottomToolBarArea, self._foot)

    def _connect(self) -> None:
        workspace, commands = self.workspace, self.commands
        commands.refused.connect(self._show_error)
        commands.ran.connect(workspace.note_action)
        self.notices.answered.connect(self.attempt)
        self.jobs.failed.connect(lambda job, error: self.notices.post(job.key, str(error), tone="danger"))
        workspace.remarked.connect(lambda text: self.notices.post("project.remark", text))
        workspace.track_closing.connect(lambda: self.notices.dismiss("track."))
        workspace.project_opened.connect(lambda: self.notices.dismiss("project."))
        workspace.track_opened.connect(self._show_workspace)
        for signal in (
            self.editor.changed,
            self.editor.selection_changed,
            self.transport.changed,
            self.analyst.suggestions_changed,
            self.analyst.analysis_changed,
            workspace.project_changed,
            workspace.sound_ready,
        ):
            signal.connect(commands.refresh)

    def _match_panel_titles(self) -> None:
        """A panel that has a tab needs no title as well."""
        for dock in self.panels.values():
            tabbed = any(not other.isHidden() for other in self.tabifiedDockWidgets(dock))
            if isinstance(title := dock.titleBarWidget(), PanelTitle):
                title.collapse(tabbed)

    def _show_error(self, error: RitornelloError) -> None:
        if isinstance(error, RefusedEdit):
            self.say(str(error), tone="warning")
        else:
            self.notices.post("error", str(error), tone="danger")

    def _show_workspace(self) -> None:
        project, track = self.workspace.project, self.workspace.track
        self._pages.setCurrentWidget(self._track_page if track else self._welcome)
        self._foot.setVisible(track is not None)
        names = [track.name, project.name, self.workspace.version_name] if project and track else []
        self.setWindowTitle(" – ".join([*names, "Ritornello"]).replace("[*]", "[*][*]"))
        if track:
            self.timeline.setFocus()
        self.commands.refresh()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if (digit := digit_under(event)) and (command := self.commands.bound_to(digit)):
            self.commands.run(command.name)
        elif event.key() == Qt.Key.Key_Escape:
            self.timeline.setFocus()
        else:
            super().keyPressEvent(event)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if any(url.isLocalFile() for url in event.mimeData().urls()):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        event.acceptProposedAction()
        paths = [Path(url.toLocalFile()) for url in event.mimeData().urls() if url.isLocalFile()]
        self.jobs.post(lambda: self.open(paths))  # Lets the file manager go before any question is asked.

    def closeEvent(self, event: QCloseEvent) -> None:
        try:
            self.workspace.close_track()
        except RitornelloError as error:
            buttons = QMessageBox.StandardButton
            question = QMessageBox(
                QMessageBox.Icon.Warning, "Ritornello", str(error), buttons.Discard | buttons.Cancel, self
            )
            question.setTextFormat(Qt.TextFormat.PlainText)
            question.setDefaultButton(buttons.Cancel)
            if question.exec() != buttons.Discard:
                event.ignore()
                return
            self.workspace.abandon_track()
        self.closing.emit()
        self.transport.close()
        self.jobs.close()
        self.settings.flush()
        event.accept()
