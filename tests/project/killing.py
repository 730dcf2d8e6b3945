"""Kills editors at random moments and checks what they leave: `python -m tests.project.killing FOLDER MODE`.

It is a process of its own because forking, which makes each start quick, is safe only without threads.
"""

import multiprocessing
import random
import sys
import time
from dataclasses import replace
from pathlib import Path

import filelock  # noqa: F401 - imported once here, not in each editor

from ritornello.project import autosave
from ritornello.project.project import Project
from ritornello.project.store import Store
from tests.project.studio import labelled

PROCESSES = multiprocessing.get_context("fork")


def after_edit(annotation, number):
    """Each edit counts itself, so a file shows how far it got."""
    edited = labelled(annotation, f"CSLoop{number % 5 + 1}", number % 7, number % 7 + 1)
    return replace(edited, seconds_spent=float(number))


def edit_forever(folder, person, pause_s, report):
    project = Project.load(folder)
    saver = autosave.Autosaver(project, person, project.tracks[0])
    annotation = saver.loaded.annotation
    while True:
        number = int(annotation.seconds_spent) + 1
        saver.save(annotation := after_edit(annotation, number))
        report.send((number, time.monotonic()))
        if number % 5 == 0:
            project.update_track(project.tracks[0], tune=str(number))
        time.sleep(pause_s)


class Editor:
    def __init__(self, folder, person, pause_s):
        self.folder, self.person = folder, person
        self.before = self.reopened()
        self.reports, report = PROCESSES.Pipe(duplex=False)
        self.process = PROCESSES.Process(target=edit_forever, args=(folder, person, pause_s, report))
        self.process.start()
        report.close()
        self.edits = [self.reports.recv()]

    def reopened(self):
        project = Project.load(self.folder)
        loaded = Store(project, self.person, project.tracks[0]).load()
        assert (project.problems, loaded.notice) == ((), ""), loaded.notice
        return loaded.annotation

    def kill(self):
        self.process.kill()
        self.killed = time.monotonic()

    def check(self):
        """Returns how many edits were kept."""
        self.process.join()
        with self.reports:
            try:
                while True:
                    self.edits.append(self.reports.recv())
            except EOFError:
                pass
        found, expected = self.reopened(), self.before
        for number in range(int(expected.seconds_spent) + 1, int(found.seconds_spent) + 1):
            expected = after_edit(expected, number)
        assert found == expected, "The file isn't a state that the editor was ever in."
        lost = [when for number, when in self.edits if number > found.seconds_spent]
        assert not lost or self.killed - lost[0] < 1, f"{self.killed - lost[0]:.2f} s of work was lost."
        return int(found.seconds_spent - self.before.seconds_spent)


def while_writing(folder, chance):
    """200 kills of one person's editor, which writes without a pause so that kills land inside writes."""
    autosave.PAUSE_S = 0
    for _ in range(200):
        editor = Editor(folder, "Ada", pause_s=0.002)
        time.sleep(chance.uniform(0, 0.025))
        editor.kill()
        yield editor.check()


def at_a_persons_pace(folder, chance):
    """Editors with the real timing, which live long enough for a lost second to show."""
    editors = [Editor(folder, f"person {number}", pause_s=0.1) for number in range(6)]
    time.sleep(1.2)
    for editor in editors:
        time.sleep(chance.uniform(0, 0.2))
        editor.kill()
    return [editor.check() for editor in editors]


if __name__ == "__main__":
    try:
        kept = list(globals()[sys.argv[2]](Path(sys.argv[1]), random.Random(6)))
    finally:
        for child in PROCESSES.active_children():
            child.kill()
    print(len(kept), sum(kept))
