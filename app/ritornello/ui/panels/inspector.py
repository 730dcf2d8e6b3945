"""What is selected, with its note, its doubt flag and, in a lane of free labels, its text."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from PySide6.QtCore import QEvent, QObject, QSize, Qt
from PySide6.QtGui import QKeyEvent, QTextCursor
from PySide6.QtWidgets import QCheckBox, QHBoxLayout, QLineEdit, QPlainTextEdit, QVBoxLayout, QWidget

from ritornello.ui import theme
from ritornello.ui.editor import Selected
from ritornello.ui.timeline.lane_row import provenance, span_text
from ritornello.ui.widgets import ElidedLabel, named, plain_label, tool_button

if TYPE_CHECKING:
    from ritornello.ui.window import Window


class Inspector(QWidget):
    def __init__(self, window: Window) -> None:
        super().__init__()
        self._window, self._editor = window, window.editor
        self._typing = self._showing = False
        self.heading, self.place = ElidedLabel(), ElidedLabel(tone="muted")
        self.heading.setFont(theme.font(1.05, bold=True))
        self.place.setFont(theme.font(0.92))
        self._advice = plain_label(tone="muted", wrap=True, scale=0.92)
        self._advice.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.text = named(QLineEdit(placeholderText="Label"), "Label")
        self.note = named(QPlainTextEdit(placeholderText="Note", tabChangesFocus=True), "Note")
        self.note.setMinimumHeight(30)
        self.doubt = QCheckBox("Doubt")
        self.doubt.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self._tools = QWidget()
        tools = QHBoxLayout(self._tools)
        tools.setContentsMargins(0, 0, 0, 0)
        tools.setSpacing(0)
        tools.addWidget(self.doubt, 1)
        for name in ("edit.split", "edit.merge", "edit.delete"):
            tools.addWidget(tool_button(window.commands.action(name)))
        layout = QVBoxLayout(self)
        layout.setContentsMargins(10, 0, 8, 6)
        layout.setSpacing(3)
        for widget in (self.heading, self.place, self._advice, self.text, self.note, self._tools):
            layout.addWidget(widget, int(widget in (self.note, self._advice)))
        self.note.textChanged.connect(lambda: self._change("Note", note=self.note.toPlainText()))
        self.text.textEdited.connect(lambda text: self._change("Rename", label=text))
        self.doubt.clicked.connect(lambda: window.commands.run("edit.doubt"))
        for field in (self.note, self.text):
            field.installEventFilter(self)
        self._editor.selection_changed.connect(self._show)
        self._editor.changed.connect(self._show)
        self._show()

    def sizeHint(self) -> QSize:
        return QSize(256, 120)

    def minimumSizeHint(self) -> QSize:
        """The same whatever is selected, so that selecting never moves the panels."""
        return QSize(230, 112)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.FocusOut:
            self._typing = False
        elif event.type() == QEvent.Type.KeyPress and isinstance(event, QKeyEvent):
            shifted = event.modifiers() & Qt.KeyboardModifier.ShiftModifier
            if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Escape) and not shifted:
                self._window.timeline.setFocus()
                return True
        return False

    def _change(self, title: str, **changes: Any) -> None:
        """Each keystroke is saved, and one spell of typing is one undo step."""
        if not self._showing and (blocks := self._editor.selection.own_blocks):
            join, self._typing = self._typing, True
            self._window.attempt(lambda: self._editor.change_blocks(title, blocks[:1], join=join, **changes))

    def _show(self) -> None:
        selection, scheme = self._editor.selection, self._editor.scheme
        only = selection.blocks[0] if len(selection.blocks) == 1 else None
        label = only and scheme.label_in(only.lane, only.segment.label)
        own = only is not None and selection.kind is not Selected.SUGGESTION
        if only:
            self.heading.setText(
                f"{label.title if label else only.lane} · {provenance(only.segment).lower()}"
            )
        else:
            self.heading.setText(f"{len(selection.blocks)} segments" if selection.blocks else "Passage")
        self.place.setText(span_text(self._editor.annotation, selection.span) if selection.span else "")
        self._advice.setText(self._editor.locked or self._advice_for(selection.kind))
        for widget, shown in (
            (self.heading, selection.span),
            (self.place, selection.span),
            (self._advice, not own),
            (self.text, own and not label),
            (self.note, own),
            (self._tools, selection.own_blocks),
        ):
            widget.setVisible(bool(shown))
        self.doubt.setChecked(all(block.segment.doubt for block in selection.blocks))
        if only and own:
            self._showing = True
            if self.note.toPlainText() != only.segment.note:
                self.note.setPlainText(only.segment.note)
                self.note.moveCursor(QTextCursor.MoveOperation.End)
            if self.text.text() != only.segment.label:
                self.text.setText(only.segment.label)
            self._showing = False

    def _advice_for(self, kind: Selected) -> str:
        return {
            Selected.NOTHING: "A label's key starts that label at the playhead. Drag to select bars.",
            Selected.PASSAGE: "Press a label's key to label it.",
            Selected.BLOCKS: "Press a label's key to label them all.",
            Selected.SUGGESTION: "Accept it, reject it, or press a label's key to correct it.",
        }[kind]
