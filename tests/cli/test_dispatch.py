import os
import subprocess
import sys

import pytest

from ritornello.cli.dispatch import COMMANDS


@pytest.mark.parametrize("command", COMMANDS)
def test_every_command_has_help(cli, command):
    assert command in cli("--help").out
    outcome = cli(command, "--help")
    assert outcome.status == 0 and f"ritornello {command}" in outcome.out


def test_a_mistyped_command_opens_no_window(cli):
    outcome = cli("analyse", "song.mp3", "--out", "drafts")
    assert outcome.status == 1 and "Did you mean analyze?" in outcome.err


@pytest.mark.parametrize(
    ("code", "unwanted"),
    [
        ("import ritornello.__main__, ritornello.cli.dispatch", {"numpy"}),
        ("import ritornello.analysis.drafts", {"PySide6", "scipy", "torch", "librosa", "jams", "sklearn"}),
        (
            "from ritornello.ui.application import *; application = make_application(); Window().close()",
            {"pyqtgraph", "scipy", "torch", "librosa", "jams", "mir_eval", "av", "sounddevice", "requests"},
        ),
    ],
    ids=["help", "analyze", "window"],
)
def test_slow_libraries_are_not_loaded_on_the_way_in(code, unwanted):
    loaded = subprocess.check_output(
        [sys.executable, "-c", f"{code}; import sys; print(*sys.modules)"], text=True
    )
    assert not unwanted & set(loaded.split())


def test_a_label_that_the_output_cannot_encode_is_escaped(tmp_path):
    (tmp_path / "song.lab").write_text("0 10 サビ\n", "utf-8")
    command = [sys.executable, "-m", "ritornello", "stats", tmp_path]
    assert rb"\u30b5" in subprocess.check_output(command, env=os.environ | {"PYTHONIOENCODING": "cp1252"})
