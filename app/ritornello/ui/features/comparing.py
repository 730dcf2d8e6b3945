"""The Compare menu. All but the commands, the form and the watch for arrivals is made at first use."""

from __future__ import annotations

from collections.abc import Callable
from functools import cached_property, partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QFrame, QScrollArea

from ritornello.ui.arrivals import Arrivals
from ritornello.ui.commands import Command
from ritornello.ui.form_row import FormRow
from ritornello.ui.timeline.viewport import GUTTER
from ritornello.ui.widgets import plain_label

if TYPE_CHECKING:
    from ritornello.ui.campaign.campaign_window import CampaignWindow
    from ritornello.ui.comparing.parts import Parts
    from ritornello.ui.window import Window


class Comparing:
    def __init__(self, window: Window) -> None:
        self._window, self._workspace = window, window.workspace
        self.arrivals = Arrivals(window, window.workspace, window.jobs)
        self.menu = window.commands.submenu("Compare/show/Side by side")
        self.scores_area = QScrollArea(widgetResizable=True)
        self.scores_area.setFrameShape(QFrame.Shape.NoFrame)
        self.scores_area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.scores_area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.scores_area.setWidget(
            plain_label("Put two versions side by side to score them.", tone="muted", wrap=True)
        )

    @cached_property
    def parts(self) -> Parts:
        from ritornello.ui.comparing.parts import Parts

        return Parts(self._window, self.arrivals, self.scores_area)

    @cached_property
    def campaign(self) -> CampaignWindow:
        from ritornello.ui.campaign.campaign_window import CampaignWindow

        return CampaignWindow(self._window, self.parts)

    def when(self, test: Callable[[Parts], object]) -> Callable[[], object]:
        """A command's condition, which is false without making the parts."""
        return lambda: "parts" in vars(self) and test(self.parts)

    def fill_menu(self) -> None:
        from ritornello.ui.comparing import chooser

        if self._workspace.track:
            chooser.fill(self.menu, self._window, self.parts.versions)
        else:
            self.menu.clear()
            self.menu.addAction("Open a track first").setEnabled(False)

    def choose(self) -> None:
        self.menu.popup(self._window.timeline.mapToGlobal(QPoint(GUTTER + 20, 90)))
        self.menu.setActiveAction(next(action for action in self.menu.actions() if action.text()))

    def choose_file(self) -> None:
        from ritornello.ui.comparing.chooser import ask_for_file

        ask_for_file(self._window, self.parts.versions)

    def take(self, index: int) -> None:
        from ritornello.measures.consensus import Side

        self.parts.settling.take(Side(index))

    def export_figure(self, ending: str) -> None:
        from ritornello.ui.comparing.exporting import export_figure

        export_figure(self._window, self.parts.versions, ending)

    def export_report(self) -> None:
        from ritornello.ui.comparing.exporting import export_report

        export_report(self._window, self.parts.versions)

    def toggle_blind_study(self) -> None:
        project = self._workspace.project
        assert project
        self._workspace.set_project(project.configure(suggestions=not project.suggestions))
        self._window.say(
            "Blind study: no one in this project gets suggestions."
            if project.suggestions
            else "Suggestions are on again."
        )

    def close(self) -> None:
        self.arrivals.stop()
        self._window.panels["scores"].hide()
        if "campaign" in vars(self):
            self.campaign.close()


def install(window: Window) -> None:
    comparing, workspace, form = Comparing(window), window.workspace, FormRow(window)
    comparing.menu.aboutToShow.connect(lambda: comparing.fill_menu())
    window.closing.connect(lambda: comparing.close())
    window.add_panel("scores", "Scores", comparing.scores_area, behind="labels", shown=False)
    paired = comparing.when(lambda parts: parts.settling.comparison)
    settling = comparing.when(lambda parts: parts.settling.comparison and parts.versions.settling)

    def command(
        name: str,
        title: str,
        group: str,
        run: Callable[[], object],
        enabled: Callable[[], object],
        *keys: str,
        short: str = "",
        icon: str = "",
    ) -> Command:
        return Command(
            f"compare.{name}", title, f"Compare/{group}", run, keys, enabled, short=short, icon=icon
        )

    def has_track() -> object:
        return workspace.track

    def has_project() -> object:
        return workspace.project

    window.commands.add(
        command("choose", "Choose versions to compare…", "show", comparing.choose, has_track, "Ctrl+L"),
        command("file", "Compare with a file…", "show", comparing.choose_file, has_track),
        command(
            "stop",
            "Stop comparing",
            "show",
            lambda: comparing.parts.versions.stop(),
            comparing.when(lambda parts: parts.versions.sources),
            "Ctrl+W",
            short="Close",
            icon="close",
        ),
        command(
            "next",
            "Next difference",
            "step",
            lambda: comparing.parts.settling.step(1),
            paired,
            "]",
            "F6",
            short="Next",
        ),
        command(
            "previous",
            "Previous difference",
            "step",
            lambda: comparing.parts.settling.step(-1),
            paired,
            "[",
            "Shift+F6",
            short="Previous",
        ),
        command(
            "settle",
            "Settle into a consensus",
            "settle",
            lambda: comparing.parts.settling.settle(),
            lambda: paired() and not settling(),
            "Ctrl+M",
            short="Settle",
        ),
        command(
            "first", "Take the first's side", "settle", lambda: comparing.take(0), settling, "F7", "{", "<"
        ),
        command(
            "second", "Take the second's side", "settle", lambda: comparing.take(1), settling, "F8", "}", ">"
        ),
        command(
            "keep",
            "Keep the consensus as it is here",
            "settle",
            lambda: comparing.parts.settling.keep(),
            settling,
            "Shift+F8",
            short="Keep as is",
        ),
        command(
            "campaign",
            "Campaign…",
            "project",
            lambda: comparing.campaign.show_page(0),
            has_project,
            "Ctrl+Shift+L",
        ),
        command(
            "measures",
            "Corpus measures…",
            "project",
            lambda: comparing.campaign.show_page(1),
            has_project,
            "Ctrl+Shift+M",
        ),
        Command(
            "compare.blind",
            "Blind study: no suggestions",
            "Compare/project",
            comparing.toggle_blind_study,
            enabled=has_project,
            checked=lambda: workspace.project and not workspace.project.suggestions,
        ),
        *(
            command(
                kind,
                f"Export a figure as {kind.upper()}…",
                "export",
                partial(comparing.export_figure, f".{kind}"),
                has_track,
            )
            for kind in ("svg", "png")
        ),
        command(
            "report",
            "Write a report on this comparison…",
            "export",
            comparing.export_report,
            comparing.when(lambda parts: parts.versions.view and len(parts.versions.sources) > 1),
        ),
        Command("view.form", "Form lane", "View/look", form.toggle, checked=lambda: form.wanted),
    )
