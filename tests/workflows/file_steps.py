"""Steps that the tests of saving, import and export share."""

from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QFileDialog, QLineEdit

from tests.project.studio import record


def dialog_of(person, kind):
    """Wait for it to open."""
    person.until(lambda: isinstance(QApplication.activeModalWidget(), kind))
    dialog = QApplication.activeModalWidget()
    dialog.activateWindow()
    person.until(dialog.isActiveWindow)
    return dialog


def press_in(person, widget, key=Qt.Key.Key_Return):
    """A key that closes the dialog."""
    QTest.keyClick(widget, key)
    QApplication.processEvents()
    if QApplication.activeModalWidget() is None:
        person.activate()


def pick(person, path):
    """Answer the file chooser."""
    field = dialog_of(person, QFileDialog).findChild(QLineEdit, "fileNameEdit")
    field.setText(str(path))
    press_in(person, field)


def told(person, words):
    person.until(lambda: words in person.notices)


def with_song(person, folder, name="song.wav"):
    """Open eight seconds of noise, which has no bars."""
    return person.open(record(folder / name))


def label(person, key, start_s, end_s):
    person.drag("sound", start_s, end_s, unit="seconds")
    person.press(key, "Esc")


def labels(annotation):
    """To the nearest half second, as the mouse isn't exact."""
    return [
        (round(s.start / 5e8) / 2, round(s.end / 5e8) / 2, s.label)
        for lane in annotation.lanes
        for s in lane.segments
    ]


def on_disk(person, annotator="Ada"):
    workspace = person.window.workspace
    annotation = workspace.project.read(annotator, workspace.track)
    return labels(annotation) if annotation else []


def saved(person):
    person.until(lambda: on_disk(person) == labels(person.annotation))
    person.window.workspace.saver.flush()
    return person.window.workspace.saver.path
