"""One key a label. With a selection the key labels it; with none it taps along at the playhead."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

from ritornello.model import edits, review
from ritornello.model.annotation import Segment
from ritornello.model.scheme import Label, LaneKind, Scheme
from ritornello.model.time import Span
from ritornello.ui.commands import Command
from ritornello.ui.editor import Selected, Selection

if TYPE_CHECKING:
    from ritornello.ui.window import Window

# On many keyboards + needs Shift, and shares its key with =.
_EASIER_KEYS = {"+": ("=",)}


class Labelling:
    def __init__(self, window: Window) -> None:
        self._window, self._editor = window, window.editor
        self._scheme: Scheme | None = None
        self._running: dict[str, Segment] = {}
        """By label, the layers that a tap started and no tap has ended."""

    def match_scheme(self) -> None:
        commands, scheme = self._window.commands, self._editor.scheme
        self._running = {}
        if scheme == self._scheme:
            return
        for name in self._scheme.labels if self._scheme else ():
            commands.remove(f"label.{name}")
        self._scheme = scheme
        for label in scheme.labels.values():
            keys = (label.key, *_EASIER_KEYS.get(label.key, ()))
            run = partial(self.press, label)
            commands.add(
                Command(
                    f"label.{label.name}",
                    label.title,
                    f"Label/{label.dimension}",
                    run,
                    keys,
                    lambda: not self._editor.locked,
                )
            )
        commands.bind_all()

    def press(self, label: Label) -> None:
        editor, selection = self._editor, self._editor.selection
        dimension = editor.scheme.dimension(label.dimension)
        is_marker = bool(dimension and dimension.kind is LaneKind.POINTS)
        same_lane = [block for block in selection.blocks if block.lane == label.dimension]
        if selection.suggested and (same_lane or not is_marker):
            self._window.review.accept(review.relabelled(editor.scheme, selection.suggested, label))
        elif selection.kind is Selected.BLOCKS and same_lane:
            editor.labelled.emit(editor.change_blocks(label.title, same_lane, label=label.name)[0])
        elif (
            selection.span is None
            or selection.span.start == selection.span.end
            or (is_marker and selection.kind is not Selected.PASSAGE)
        ):
            self._tap(label, is_marker=is_marker)
        else:
            self._label(
                label,
                [b.segment.span for b in selection.blocks]
                if selection.kind is Selected.BLOCKS
                else [selection.span],
            )

    def _label(self, label: Label, spans: list[Span]) -> None:
        """The selection stays, so that further keys put more layers on it."""
        editor, annotation = self._editor, self._editor.annotation
        for span in spans:
            annotation, block = edits.label_span(annotation, editor.scheme, label, span)
        passage = editor.selection.kind is Selected.PASSAGE
        editor.commit(
            label.title,
            annotation,
            select=Selection(Selected.PASSAGE, spans[0], (block,)) if passage else None,
        )
        editor.labelled.emit(block)

    def _tap(self, label: Label, *, is_marker: bool) -> None:
        editor, time = self._editor, self._editor.snap(self._window.transport.position)
        running = self._running.pop(label.name, None)
        annotation, started = edits.tap(editor.annotation, editor.scheme, label, time, running=running)
        editor.commit(label.title, annotation)
        dimension = editor.scheme.dimension(label.dimension)
        if started and not is_marker and not (dimension and dimension.mandatory):
            self._running[label.name] = started
            key = self._window.commands.key_text(f"label.{label.name}") or "it"
            self._window.say(f"{label.title} runs until you press {key} again.")
        elif running and not started:
            self._window.say(f"{label.title} ended.")


def install(window: Window) -> None:
    labelling = Labelling(window)
    labelling.match_scheme()
    window.workspace.track_opened.connect(lambda: labelling.match_scheme())
