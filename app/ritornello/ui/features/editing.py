"""The Edit menu. Commands act on the selection or, with none, on the loop at the playhead."""

from __future__ import annotations

from typing import TYPE_CHECKING

from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QMenu

from ritornello.errors import RefusedEdit
from ritornello.model import edits, passages
from ritornello.model.annotation import Annotation
from ritornello.model.edits import Block
from ritornello.model.time import Span, Ticks
from ritornello.ui.commands import Command
from ritornello.ui.editor import Selected, Selection
from ritornello.ui.panels.inspector import Inspector
from ritornello.ui.panels.palette import LabelPalette
from ritornello.ui.timeline.row import Row
from ritornello.ui.timeline.waveform import main_lane
from ritornello.ui.widgets import plain_title

if TYPE_CHECKING:
    from ritornello.ui.window import Window

_CONTEXT_MENUS = {
    Selected.NOTHING: ("edit.split", "edit.paste"),
    Selected.PASSAGE: ("play.loop", "view.selection", "", "edit.copy", "edit.paste", "edit.delete"),
    Selected.BLOCKS: (
        "play.loop",
        "go.occurrence",
        "",
        "edit.split",
        "edit.merge",
        "edit.note",
        "edit.doubt",
        "",
        "edit.copy",
        "edit.paste",
        "edit.delete",
    ),
    Selected.SUGGESTION: (
        "review.accept",
        "review.reject",
        "review.accept-lane",
        "",
        "play.loop",
        "go.occurrence",
    ),
}


class Editing:
    def __init__(self, window: Window) -> None:
        self._window, self._editor, self._transport = window, window.editor, window.transport
        self.copied: tuple[Annotation, Span] | None = None

    def targets(self) -> tuple[Block, ...]:
        if self._editor.selection.suggested:
            raise RefusedEdit("Accept the suggestion first.")
        lane = main_lane(self._editor)
        here = (Block(lane.name, s) for s in lane.at(self._transport.position))
        if not (blocks := self._editor.selection.own_blocks or tuple(here)):
            raise RefusedEdit("Select a segment first.")
        return blocks

    def delete(self) -> None:
        editor, selection = self._editor, self._editor.selection
        if selection.suggested:
            self._window.commands.run("review.reject")
        elif selection.blocks:
            editor.commit("Delete", edits.remove(editor.annotation, selection.blocks))
        elif selection.span:
            editor.commit("Clear passage", edits.clear(editor.annotation, selection.span))

    def split(self) -> None:
        editor = self._editor
        annotation, time = editor.annotation, editor.snap(self._transport.position)
        for block in self.targets():
            annotation = edits.split(annotation, editor.scheme, block, time)
        editor.commit("Split", annotation, select=Selection())

    def merge(self) -> None:
        editor, blocks = self._editor, self.targets()
        if len(blocks) == 1:
            blocks += (edits.following(editor.annotation, editor.scheme, blocks[0]),)
        annotation, merged = edits.merge(editor.annotation, editor.scheme, blocks)
        editor.commit("Merge", annotation, select=Selection.of(merged) if editor.selection.span else None)

    def edge_to_playhead(self) -> None:
        editor, time = self._editor, self._editor.snap(self._transport.position)
        block = self.targets()[0]
        start, end = block.segment.span
        if start == end:
            annotation, moved = passages.move_block(editor.annotation, editor.scheme, block, time)
        else:
            side: edits.Side = "start" if time - start < end - time else "end"
            annotation, moved = edits.move_edge(editor.annotation, editor.scheme, block, side, time)
        editor.commit("Move edge", annotation, select=Selection.of(moved) if editor.selection.span else None)

    def toggle_doubt(self) -> None:
        blocks = self.targets()
        self._editor.change_blocks("Doubt", blocks, doubt=not all(block.segment.doubt for block in blocks))

    def copy(self) -> None:
        span = self._editor.selection.span or self.targets()[0].segment.span
        if span.end == span.start:
            raise RefusedEdit("Select a passage or a segment to copy.")
        self.copied = self._editor.annotation, span
        self._window.say("Copied, with every layer. Go to a bar and paste.")

    def cut(self) -> None:
        self.copy()
        assert self.copied
        self._editor.commit("Cut", edits.clear(*self.copied), select=Selection())

    def paste(self) -> None:
        assert self.copied
        editor, (source, span) = self._editor, self.copied
        chosen = editor.selection.span
        # The passage that was copied is often still selected, and is never where it should go.
        at = chosen.start if chosen and chosen != span else editor.snap(self._transport.position)
        annotation, covered = passages.paste(editor.annotation, editor.scheme, source, span, at)
        editor.commit("Paste", annotation, select=Selection.passage(covered))

    def deselect(self) -> None:
        if not self._window.timeline.cancel_gesture():
            self._editor.select(Selection())

    def show_menu(self, row: Row, time: Ticks, point: QPoint) -> None:
        window = self._window
        if not self._transport.playing:
            self._transport.seek(time)
        on_sound = (
            row in (window.timeline.ruler, window.timeline.sound)
            and self._editor.selection.kind is not Selected.PASSAGE
        )
        names = (
            ("bars.downbeat", "bars.add", "bars.remove", "", "edit.paste")
            if on_sound
            else _CONTEXT_MENUS[self._editor.selection.kind]
        )
        menu = QMenu(window)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        for name in names:
            menu.addAction(window.commands.action(name)) if name else menu.addSeparator()
        menu.popup(point)


def install(window: Window) -> None:
    editing, editor, keys = Editing(window), window.editor, QKeySequence.StandardKey

    def editable() -> bool:
        return not editor.locked

    def write_note() -> None:
        if not editor.selection.own_blocks:
            editor.select(Selection.of(*editing.targets()))
        window.show_panel("inspector")
        inspector.note.setFocus()

    def name_steps() -> None:
        for name, title in (("undo", editor.history.undo_title), ("redo", editor.history.redo_title)):
            window.commands.action(f"edit.{name}").setText(
                plain_title(f"{name.capitalize()} {title or ''}".strip())
            )

    def select_all() -> None:
        editor.select(Selection.passage(Span(0, editor.annotation.duration)))

    window.commands.add(
        Command(
            "edit.undo",
            "Undo",
            "Edit/history",
            editor.undo,
            (keys.Undo,),
            lambda: editor.history.undo_title,
            repeats=True,
        ),
        Command(
            "edit.redo",
            "Redo",
            "Edit/history",
            editor.redo,
            (keys.Redo, "Ctrl+Shift+Z"),
            lambda: editor.history.redo_title,
            repeats=True,
        ),
        Command("edit.cut", "Cut passage", "Edit/clipboard", editing.cut, (keys.Cut,), editable),
        Command(
            "edit.copy",
            "Copy passage",
            "Edit/clipboard",
            editing.copy,
            (keys.Copy,),
            lambda: window.workspace.track,
        ),
        Command(
            "edit.paste",
            "Paste passage",
            "Edit/clipboard",
            editing.paste,
            (keys.Paste,),
            lambda: editable() and editing.copied,
        ),
        Command(
            "edit.delete",
            "Delete",
            "Edit/clipboard",
            editing.delete,
            ("Del", "Backspace"),
            lambda: editor.selection.span,
        ),
        Command(
            "edit.split",
            "Split at the playhead",
            "Edit/segment",
            editing.split,
            ("Y",),
            editable,
            short="Split",
        ),
        Command(
            "edit.merge",
            "Merge with the next",
            "Edit/segment",
            editing.merge,
            ("M",),
            editable,
            short="Merge",
        ),
        Command(
            "edit.edge",
            "Move an edge to the playhead",
            "Edit/segment",
            editing.edge_to_playhead,
            ("E",),
            editable,
        ),
        Command("edit.note", "Write a note", "Edit/segment", write_note, ("N",), editable),
        Command("edit.doubt", "Flag as doubtful", "Edit/segment", editing.toggle_doubt, ("Q", "?"), editable),
        Command(
            "edit.select-all",
            "Select the whole track",
            "Edit/select",
            select_all,
            (keys.SelectAll,),
            lambda: window.workspace.track,
        ),
        Command("edit.deselect", "Select nothing", "Edit/select", editing.deselect, ("Esc",)),
    )
    inspector = Inspector(window)
    window.add_panel("labels", "Labels", LabelPalette(window))
    window.add_panel("inspector", "Selection", inspector)
    editor.changed.connect(name_steps)
    window.timeline.menu_wanted.connect(lambda row, time, point: editing.show_menu(row, time, point))
