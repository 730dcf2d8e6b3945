import numpy as np
import pytest
from PySide6.QtCore import QPoint
from PySide6.QtTest import QTest

from ritornello.model.annotation import Origin
from ritornello.project.project import Project
from ritornello.ui.panels.methods.row import MethodRow
from ritornello.ui.panels.methods.strip import MethodsStrip
from tests.workflows import file_steps
from tests.workflows.driver import LEFT


def rows(person):
    return {row.title: row for row in person.window.findChildren(MethodRow) if not row.isHidden()}


def pick(person, button, title):
    menu = getattr(person.window.findChild(MethodsStrip), button).menu()
    menu.popup(QPoint())
    [action] = [action for action in menu.actions() if action.text() == title]
    QTest.mouseClick(menu, LEFT, pos=menu.actionGeometry(action).center())
    person.activate()
    person.settle()


def suggested_loops(person):
    return [block.segment.span for block in person.window.analyst.pending if block.lane == "loop"]


def spans(row):
    return [loop.span for loop in row.draft.segments("loop")]


@pytest.fixture
def comparing(person):
    person.press("F5")
    person.settle()
    person.press("Ctrl+J")
    person.settle()
    return person


def test_loops_are_accepted_from_any_row_and_rows_are_scored_against_them(comparing):
    person, shown = comparing, rows(comparing)
    cbm, foote = shown["CBM on Barwise TF"], shown["Foote on Barwise TF"]
    assert len(shown) == 4
    assert cbm.score is None
    assert person.annotation.segments("loop") == ()

    person.click(cbm, bar=2.5)
    person.press("Return")
    [first] = person.annotation.segments("loop")
    assert (first.span, first.origin) == (spans(cbm)[0], Origin.ACCEPTED)
    assert (cbm.score.f, cbm.judged) == (1, {first.end: True})
    assert foote.score.f == 0

    # Foote's first loop is longer. Only what is left of it is taken, under the key's label.
    person.click(foote, bar=2.5)
    person.press("3")
    assert [(loop.label, *loop.span) for loop in person.annotation.segments("loop")] == [
        (first.label, *first.span),
        ("CSLoop3", first.end, spans(foote)[0].end),
    ]
    before = person.annotation
    person.click(foote, bar=2.5)
    assert "Your own loop is there" in person.remark
    assert person.annotation == before

    person.press("Ctrl+Shift+J")
    person.settle()
    assert cbm.in_use
    assert suggested_loops(person)[-3:] == spans(cbm)[-3:]
    assert suggested_loops(person)[0].start == spans(foote)[0].end

    person.press("Ctrl+J")
    person.settle()
    assert rows(person) == {}
    assert all(block.segment.confidence for block in person.window.analyst.pending)


def test_a_chosen_embedding_decides_the_boundaries_and_a_bad_one_is_named(comparing, tmp_path):
    person, good, empty = comparing, tmp_path / "blocks & more", tmp_path / "empty"
    good.mkdir()
    empty.mkdir()
    times_s = person.annotation.grid.downbeats[::6] / 1e9
    np.savez(good / "first-light.npz", embeddings=np.eye(len(times_s)), times=times_s)
    pick(person, "segmenter", "CBM")
    pick(person, "embedding", "From a folder…")
    file_steps.pick(person, good)
    person.settle()
    assert [span.start for span in suggested_loops(person)][:6] == [person.bar(n) for n in range(1, 37, 6)]
    assert spans(rows(person)["CBM on blocks & more"]) == suggested_loops(person)

    pick(person, "others", "LSD on Barwise TF")
    assert "LSD on Barwise TF" not in rows(person)

    pick(person, "embedding", "From a folder…")
    file_steps.pick(person, empty)
    person.settle()
    assert str(empty) in rows(person)["CBM on empty"].hint
    assert suggested_loops(person) == []


def test_a_blind_study_shows_no_method(person, sample):
    person.press("Ctrl+J")
    person.until(lambda: rows(person))
    person.window.workspace.set_project(Project.load(sample).configure(suggestions=False))
    person.press("Ctrl+J")
    assert rows(person) == {}
    assert not person.window.commands.action("habits.learn").isEnabled()
