import os
import subprocess
import sys

import pytest

pytestmark = pytest.mark.skipif(not hasattr(os, "fork"), reason="It forks.")


@pytest.mark.parametrize(("mode", "kills"), [("while_writing", 200), ("at_a_persons_pace", 6)])
def test_a_killed_editor_leaves_a_valid_project_with_at_most_a_second_missing(
    project, pytestconfig, mode, kills
):
    command = [sys.executable, "-m", "tests.project.killing", project.folder, mode]
    run = subprocess.run(command, cwd=pytestconfig.rootpath, capture_output=True, text=True)
    assert (run.returncode, run.stderr) == (0, "")
    killed, edits_kept = map(int, run.stdout.split())
    assert killed == kills
    assert edits_kept > 20


def test_what_a_killed_writer_left_is_cleared_but_not_a_live_writers_file(project, track, open_saver):
    folder = project.annotator_folder("Ada")
    folder.mkdir(parents=True)
    for name in (".old.partial", ".live.partial"):
        (folder / name).write_text("{")
    os.utime(folder / ".old.partial", (0, 0))
    open_saver().close()
    assert [path.name for path in folder.iterdir()] == [".live.partial"]
