"""Suggestions in the window: in their lanes, in the Suggestions menu and in the strip under the timeline."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from ritornello.analysis.suggestions.draft import repeats_of
from ritornello.analysis.suggestions.voice import voice_installed
from ritornello.model import review
from ritornello.model.edits import Block
from ritornello.ui.commands import Command
from ritornello.ui.panels.review_strip import ReviewStrip
from ritornello.ui.panels.similarity import SimilarityPanel
from ritornello.ui.timeline.waveform import main_lane
from ritornello.words import counted

if TYPE_CHECKING:
    from ritornello.ui.window import Window

_GRAIN_STEP = 0.25
_VOICE_LANE = "instrument"
_VOICE_HINT = "To have singing suggested here, get the voice model: Suggestions ▸ Models"


class Reviewing:
    def __init__(self, window: Window) -> None:
        self._window, self._editor, self._analyst = window, window.editor, window.analyst
        self.offered: list[Block] = []

    def show_suggestions(self) -> None:
        analyst = self._analyst
        for name, row in self._window.timeline.lanes.items():
            row.set_suggestions([block.segment for block in analyst.pending if block.lane == name])
            hint = (
                _VOICE_HINT
                if name == _VOICE_LANE and analyst.bars and analyst.may_suggest and not voice_installed()
                else ""
            )
            if hint != row.hint:
                row.hint = hint
                row.invalidate()

    def accept_lane(self) -> None:
        chosen = self._editor.selection.blocks
        lane = chosen[0].lane if chosen else main_lane(self._editor).name
        self.accept_where("Accept lane", lambda block: block.lane == lane)

    def accept_above(self, percent: int) -> None:
        """Confidences are compared as they are shown, in whole percent."""
        self.accept_where(
            "Accept suggestions", lambda block: round(100 * (block.segment.confidence or 0)) >= percent
        )

    def accept_where(self, title: str, wanted: Callable[[Block], bool]) -> None:
        count = self._window.review.accept_where(title, wanted)
        self._window.say(f"Accepted {counted(count, 'suggestion')}.")

    def forget_rejections(self) -> None:
        self._editor.commit("Forget rejections", replace(self._editor.annotation, rejected=()))

    def offer_to_repeats(self, block: Block) -> None:
        """A loop's own label reaches its repeats through the solver. This offers them what lies over it."""
        editor, analyst, loops = self._editor, self._analyst, main_lane(self._editor)
        label = editor.scheme.label_in(block.lane, block.segment.label)
        if label is None or not analyst.may_suggest:
            return
        known = [*loops.segments, *(b.segment for b in analyst.pending if b.lane == loops.name)]
        loop = next(
            (s for s in known if s.start <= block.segment.start < s.end and block.segment.end <= s.end), None
        )
        if loop is None:
            return
        named = not editor.scheme.labels.get(loop.label, label).anonymous
        repeats = sorted(s.span for s in known if named and s.label == loop.label and s != loop)
        if analyst.bars and (block.lane == loops.name or not repeats):
            repeats = repeats_of(analyst.bars, loop.span)
        self.offered = review.offers(editor.annotation, editor.scheme, block, loop.span, repeats)
        if count := len(self.offered):
            key = self._window.commands.key_text("review.repeats")
            returns = f"{count} repeats" if count > 1 else "repeat"
            self._window.say(f"This loop returns. {key} gives {label.title} to its {returns} too.")

    def accept_offered(self) -> None:
        editor = self._editor
        editor.commit("Label the repeats", review.accept(editor.annotation, editor.scheme, self.offered))
        self._window.say("The repeats are labelled.")

    def withdraw_offer(self) -> None:
        self.offered = []

    def toggle_order(self) -> None:
        self._window.review.least_sure_first = not self._window.review.least_sure_first

    def toggle_automatic(self) -> None:
        self._window.settings.set("analyse", not self._analyst.automatic)


def install(window: Window) -> None:
    reviewing, analyst, editor = Reviewing(window), window.analyst, window.editor
    for signal in (analyst.suggestions_changed, analyst.analysis_changed, window.timeline.lanes_changed):
        signal.connect(lambda: reviewing.show_suggestions())
    editor.changed.connect(lambda: reviewing.withdraw_offer())
    editor.labelled.connect(lambda block: reviewing.offer_to_repeats(block))
    window.review.moved_on.connect(
        lambda block: window.timeline.reveal_row(window.timeline.lanes[block.lane])
    )

    def command(
        name: str, title: str, menu: str, run: Callable[[], object], *keys: str, short: str = ""
    ) -> Command:
        return Command(
            f"review.{name}", title, f"Suggestions/{menu}", run, keys, lambda: analyst.pending, short=short
        )

    def regrain(by: float) -> None:
        analyst.set_granularity(analyst.granularity + by)

    window.commands.add(
        command("next", "Next suggestion", "step", partial(window.review.step, 1), "R", short="Next"),
        command("previous", "Previous suggestion", "step", partial(window.review.step, -1), "Shift+R"),
        Command(
            "review.order",
            "Least sure first",
            "Suggestions/step",
            reviewing.toggle_order,
            checked=lambda: window.review.least_sure_first,
        ),
        command("accept", "Accept", "answer", window.review.accept, "Return", "Enter"),
        command("reject", "Reject", "answer", window.review.reject, "Shift+X"),
        command(
            "accept-lane",
            "Accept the whole lane",
            "answer",
            reviewing.accept_lane,
            "Shift+Return",
            "Shift+Enter",
        ),
        command(
            "accept-all",
            "Accept all",
            "answer",
            partial(reviewing.accept_above, 0),
            "Ctrl+Return",
            "Ctrl+Enter",
        ),
        *(
            command(
                f"accept-{percent}",
                f"At least {percent}% sure",
                "answer/Accept all that are",
                partial(reviewing.accept_above, percent),
            )
            for percent in (95, 90, 80, 70, 60, 50)
        ),
        Command(
            "review.repeats",
            "Same label for the repeats",
            "Suggestions/answer",
            reviewing.accept_offered,
            ("Shift+J",),
            lambda: reviewing.offered,
            short="Same for repeats",
        ),
        Command(
            "review.forget",
            "Forget rejections",
            "Suggestions/answer",
            reviewing.forget_rejections,
            enabled=lambda: editor.annotation.rejected,
        ),
        Command(
            "review.finer",
            "Finer loops",
            "Suggestions/grain",
            partial(regrain, _GRAIN_STEP),
            ("Alt+Up",),
            lambda: analyst.bars,
        ),
        Command(
            "review.coarser",
            "Coarser loops",
            "Suggestions/grain",
            partial(regrain, -_GRAIN_STEP),
            ("Alt+Down",),
            lambda: analyst.bars,
        ),
        Command(
            "review.analyse",
            "Analyse this track",
            "Suggestions/last",
            analyst.start,
            ("F5",),
            lambda: window.workspace.track,
        ),
        Command(
            "review.automatic",
            "Analyse tracks as they open",
            "Suggestions/last",
            reviewing.toggle_automatic,
            checked=lambda: analyst.automatic,
        ),
    )
    window.add_strip(ReviewStrip(window))
    window.add_panel("similarity", "Similarity", SimilarityPanel(window))
