"""Learning a project's habits from the Suggestions menu, as `ritornello train` does."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

from ritornello.analysis.suggestions import habits
from ritornello.ui.commands import Command

if TYPE_CHECKING:
    from ritornello.analysis.training.habits import Refit
    from ritornello.project.project import Project
    from ritornello.ui.window import Window

_KEY = "project.habits"
_REASONS_SHOWN = 2


class Learning:
    def __init__(self, window: Window) -> None:
        self._window, self._workspace = window, window.workspace

    @property
    def _project(self) -> Project:
        assert self._workspace.project
        return self._workspace.project

    def learn(self) -> None:
        from ritornello.analysis.training.habits import learn_habits

        if saver := self._workspace.saver:
            saver.flush()  # It learns from the files, and the open track may just have been marked done.
        self._window.notices.dismiss(_KEY)
        work = partial(learn_habits, self._project, cache=self._workspace.cache)
        self._window.jobs.start(_KEY, "Learning habits", work, self._report, process=True)

    def forget(self) -> None:
        habits.forget(self._project.folder)
        self._changed("The project uses the shipped model again.")

    def in_use(self) -> bool:
        project = self._workspace.project
        return project is not None and (project.folder / habits.FILE_NAME).exists()

    def _report(self, refit: Refit) -> None:
        buttons = {"Use in this project": partial(self._adopt, refit)} if refit.better else {}
        self._window.notices.post(_KEY, _summary(refit), buttons=buttons)

    def _adopt(self, refit: Refit) -> None:
        habits.adopt(self._project.folder, refit.habits)
        self._changed("Suggestions in this project now follow its habits.")

    def _changed(self, remark: str) -> None:
        self._window.analyst.refresh()
        self._window.say(remark)


def _summary(refit: Refit) -> str:
    gains = [track.refitted - track.shipped for track in refit.tracks]
    verdict = (
        "Suggestions would be better with this project's habits."
        if refit.better
        else "Learning this project's habits isn't clearly better, so nothing has changed."
    )
    scores = (
        f"Boundary F at 0.5 s goes from {refit.shipped:.2f} to {refit.refitted:.2f} on {len(gains)} finished "
        f"tracks ({sum(gain > 0 for gain in gains)} better, {sum(gain < 0 for gain in gains)} worse), "
        "each scored by a model that didn't see it."
    )
    reasons = [f"Left out {reason}" for reason in refit.left_out[:_REASONS_SHOWN]]
    if (more := len(refit.left_out) - _REASONS_SHOWN) > 0:
        reasons.append(f"… and {more} more.")
    return "\n".join([verdict, scores, *reasons])


def install(window: Window) -> None:
    learning = Learning(window)
    window.commands.add(
        Command(
            "habits.learn",
            "Learn this project's habits",
            "Suggestions/habits",
            learning.learn,
            enabled=lambda: window.analyst.may_suggest,
        ),
        Command(
            "habits.forget",
            "Forget this project's habits",
            "Suggestions/habits",
            learning.forget,
            enabled=learning.in_use,
        ),
    )
