"""Commands and gestures in an order that nobody planned, across every feature."""

import random
import shutil

import pytest
import soundfile
from PySide6.QtWidgets import QApplication

from ritornello.project.project import Project
from ritornello.ui.timeline.row import Row

# These leave the window, or take long.
_AVOIDED = ("file.quit", "help.", "view.full-screen", "view.light", "view.dark", "view.system", "habits.")


def act(person, rng):
    window, seconds = person.window, person.annotation.duration / 1e9
    rows = [row for row in window.findChildren(Row) if row.isVisible()]
    buttons = [
        title for notice in window.notices.shown.values() for title in notice.buttons if "…" not in title
    ]
    kind = rng.choice(["command"] * 6 + ["label", "click", "drag", "answer", "wait"])
    if kind == "click" and rows:
        person.click(rng.choice(rows), seconds=rng.uniform(0, seconds))
    elif kind == "drag" and rows:
        person.drag(rng.choice(rows), rng.uniform(0, seconds), rng.uniform(0, seconds), unit="seconds")
    elif kind == "answer" and len(buttons) == len(set(buttons)) > 0:
        person.answer(rng.choice(buttons))
    elif kind == "wait":
        person.qtbot.wait(30)
    else:
        names = [
            command.name
            for command in window.commands
            if command.name.startswith("label.") == (kind == "label")
            and not command.name.startswith(_AVOIDED)
            and "…" not in command.title
            and (command.enabled is None or command.enabled())
        ]
        if names:
            window.commands.run(rng.choice(names))
    QApplication.processEvents()


@pytest.mark.parametrize("seed", [4])
def test_nothing_breaks_what_is_shown_is_saved_and_other_peoples_files_never_change(launch, sample, seed):
    samples, rate = soundfile.read(sample / "first-light.ogg", 900_000)
    soundfile.write(sample / "opening.wav", samples, rate)
    shutil.copytree(sample / "annotations" / "example-b", sample / "annotations" / "Ada")
    theirs = {path: path.read_bytes() for path in sample.glob("annotations/example-*/*")}
    person, rng = launch(analyse=True).open(sample), random.Random(seed)
    workspace, commands = person.window.workspace, person.window.commands
    for step in range(400):
        if step % 50 == 25 and workspace.track and workspace.track.id == "first-light":
            person.press("Esc")
            commands.run("compare.choose")
            if menu := QApplication.activePopupWidget():
                rng.choice([action for action in menu.actions() if action.text()][:4]).trigger()
                menu.close()
        act(person, rng)
        if popup := QApplication.activePopupWidget():
            popup.close()
        if step % 20 == 0 and workspace.saver and person.window.editor.history.undo_title:
            workspace.saver.flush()
            saved = Project.load(sample).read(workspace.version_name, workspace.track)
            assert (saved.lanes, saved.grid) == (person.annotation.lanes, person.annotation.grid)
    assert {path: path.read_bytes() for path in theirs} == theirs
