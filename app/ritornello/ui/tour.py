"""A one-minute tour of the sample. Each step waits for the person to do what it says."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from ritornello.resources import SAMPLE_PROJECTS

if TYPE_CHECKING:
    from ritornello.ui.window import Window

_NOTICE = "project.tour"
# What to say, and the commands that move on. A command in braces stands for its key.
_STEPS = (
    ("The outlined blocks are suggestions, and none is yours yet. Press {play.play} to listen.", ("play.",)),
    ("Press {review.next} to go to a suggestion and hear the bars around its edge.", ("review.next",)),
    (
        "Press {review.accept} to accept it, {review.reject} to reject it, or a label's key to correct it.",
        ("review.accept", "review.reject", "label."),
    ),
    ("Press {review.accept-all} to accept all the rest. {edit.undo} undoes anything.", ("review.accept-",)),
    (
        "Drag across some bars of the waveform, then press {label.SMode} to mark a solo. "
        "With nothing selected, a label's key starts it at the playhead.",
        ("label.",),
    ),
    (
        "Are two phrases the same? While a loop that returns is playing, press {go.occurrence} to jump to "
        "the same bar of its next occurrence.",
        ("go.occurrence",),
    ),
    (
        "If bar lines are ever wrong, press {bars.downbeat} on a downbeat. Every edit is saved at once. "
        "{help.keys} shows all the keys, and {help.search} finds any command.",
        (),
    ),
)


class Tour:
    def __init__(self, window: Window) -> None:
        self._window = window
        self._step = 0
        window.commands.ran.connect(lambda name: self._note(name))

    def start(self) -> None:
        window = self._window
        if window.open([SAMPLE_PROJECTS / "first-light"]):
            if not window.analyst.automatic:
                window.analyst.start()
            self._show(0)

    def _note(self, command: str) -> None:
        if _NOTICE in self._window.notices.shown and command.startswith(_STEPS[self._step][1]):
            self._show(self._step + 1)

    def _show(self, step: int) -> None:
        self._step, commands = step, self._window.commands
        text = re.sub(
            r"\{(.+?)\}",
            lambda name: commands.key_text(name[1]) or f"“{commands.action(name[1]).iconText()}”",
            _STEPS[step][0],
        )
        last = step + 1 == len(_STEPS)
        buttons = {"Finish": lambda: None} if last else {"Skip": lambda: self._show(step + 1)}
        self._window.notices.post(_NOTICE, f"{step + 1} of {len(_STEPS)}. {text}", buttons=buttons)
