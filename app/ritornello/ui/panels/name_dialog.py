"""Asks who is annotating."""

from PySide6.QtWidgets import QDialog, QDialogButtonBox, QLineEdit, QVBoxLayout, QWidget

from ritornello.errors import RitornelloError
from ritornello.project.names import annotator_name
from ritornello.ui.widgets import named, plain_label


class NameDialog(QDialog):
    def __init__(self, parent: QWidget, name: str) -> None:
        super().__init__(parent)
        self.name = ""
        self.setWindowTitle("Ritornello")
        self.setMinimumWidth(380)
        self.field = named(QLineEdit(name, placeholderText="Your name"), "Your name")
        self.field.selectAll()
        self._fault = plain_label(tone="danger", wrap=True)
        buttons = QDialogButtonBox(
            QDialogButtonBox.StandardButton.Ok | QDialogButtonBox.StandardButton.Cancel
        )
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(20, 18, 20, 16)
        layout.addWidget(plain_label("Who is annotating?", scale=1.3, bold=True))
        layout.addWidget(
            plain_label("Your work is kept under this name, apart from everyone else's.", tone="muted")
        )
        for widget in (self.field, self._fault, buttons):
            layout.addWidget(widget)

    def accept(self) -> None:
        try:
            self.name = annotator_name(self.field.text())
        except RitornelloError as error:
            self._fault.setText(str(error))
        else:
            super().accept()


def ask_name(parent: QWidget, name: str) -> str:
    """Empty if they decline."""
    dialog = NameDialog(parent, name)
    dialog.exec()
    return dialog.name
