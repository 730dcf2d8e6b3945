"""Steps that the tests of comparing and of campaigns share."""

from dataclasses import replace

from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QHelpEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QToolTip

from ritornello.formats import jams
from ritornello.project.adding import add_audio
from ritornello.project.project import Project
from ritornello.ui.comparing.band_row import BandRow
from ritornello.ui.comparing.scores import ScoresPanel
from ritornello.ui.comparing.strip import ComparisonStrip
from tests.measures.making import annotation, bars
from tests.project.studio import record
from tests.workflows.driver import LEFT

ANN = "1 0 2, 2 2 6, 1 6 8, Chorus1 2 6"
BOB = "2 0 3, 1 3 6, CSLoopA 6 8, Chorus2 3 6, SMode 0 2"


def campaign_in(folder, **tracks):
    """Tracks of eight one-second bars of noise, each with {annotator: labels}."""
    files = [record(folder / f"{name}.wav", seed=seed) for seed, name in enumerate(tracks)]
    project = add_audio(Project.create(folder), files).project
    for name, people in tracks.items():
        for person, text in people.items():
            deliver(project, name, person, text)
    return project


def deliver(project, name, person, text, **fields):
    """Write someone's file, as git would."""
    track = project.track(name)
    made = replace(annotation(text, 8, annotator=person, **fields), grid=bars(8, 1.0))
    path = project.annotation_path(person, track)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(jams.to_bytes(replace(made, audio_hash=track.content_hash)))
    return path


def choices(person):
    person.press("Ctrl+L")
    menu = QApplication.activePopupWidget()
    titles = [action.text() for action in menu.actions() if action.text()]
    menu.close()
    person.activate()
    return titles


def side_by_side(person, title):
    """Two actions: the key, and a click."""
    person.press("Ctrl+L")
    menu = QApplication.activePopupWidget()
    [action] = [action for action in menu.actions() if action.text() == title]
    QTest.mouseClick(menu, LEFT, pos=menu.actionGeometry(action).center())
    person.settle()
    if QApplication.activeModalWidget() is None:
        person.activate()


def bands(person):
    QApplication.processEvents()
    return {row.band.lane: row for row in person.window.findChildren(BandRow) if not row.isHidden()}


def on_show(person):
    return list(dict.fromkeys(line.owner for row in bands(person).values() for line in row.lines))


def strip(person):
    return person.window.findChild(ComparisonStrip)


def scores(person):
    return person.window.findChild(ScoresPanel)


def tip(widget, point):
    QApplication.sendEvent(widget, QHelpEvent(QEvent.Type.ToolTip, point, widget.mapToGlobal(point)))
    return QToolTip.text()


def click_cell(view, row, column, *, double=False):
    index = view.model().index(row, column)
    view.scrollTo(index)
    place = view.visualRect(index).center()
    QTest.mouseClick(view.viewport(), LEFT, Qt.KeyboardModifier.NoModifier, place)
    if double:
        QTest.mouseDClick(view.viewport(), LEFT, Qt.KeyboardModifier.NoModifier, place)


def cells(view):
    model = view.model()
    columns = [column for column in range(model.columnCount()) if not view.isColumnHidden(column)]
    return [[model.index(row, column).data() for column in columns] for row in range(model.rowCount())]
