"""Uses an installed Ritornello as a newcomer would, away from the checkout: the window, samples and commands.

    xvfb-run -a python packaging/check_install.py VENV_OR_BUNDLE

It needs an X display and xdotool, and nothing of Python's but the standard library.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

_PATIENCE_S = 180
_SAMPLES = sorted(path.name for path in (Path(__file__).resolve().parents[1] / "sample_projects").iterdir())


def require(condition: object, complaint: str) -> None:
    if not condition:
        sys.exit(f"check_install: {complaint}")


def output_of(*command: object) -> str:
    result = subprocess.run(list(map(str, command)), capture_output=True, text=True, timeout=_PATIENCE_S)
    require(result.returncode == 0, f"{' '.join(map(str, command))} failed:\n{result.stderr}")
    return result.stdout


def rows_in(path: Path, namespace: str) -> int:
    annotations = json.loads(path.read_bytes())["annotations"] if path.exists() else []
    return sum(len(each["data"]) for each in annotations if each["namespace"] == namespace)


def check_window(program: Path, sample: Path, home: Path) -> None:
    """A key reaches the disk, and a worker process finds the bars."""
    track = json.loads((sample / "ritornello.jsonl").read_text("utf-8").splitlines()[1])["id"]
    saved = home / "data" / "samples" / sample.name / "annotations" / "Newcomer" / f"{track}.jams"
    window = subprocess.Popen([program, sample])

    def wait_for(what: str, condition: Callable[[], object]) -> None:
        deadline = time.monotonic() + _PATIENCE_S
        while not condition():
            require(window.poll() is None, f"{sample.name}: the window ended before {what}.")
            require(time.monotonic() < deadline, f"{sample.name}: {what} never happened.")
            time.sleep(0.5)

    def press_a_label() -> bool:
        search = ["xdotool", "search", "--onlyvisible", "--name", "Newcomer"]
        subprocess.run([*search, "windowfocus", "--sync", "key", "1"], capture_output=True)
        return saved.exists()

    try:
        wait_for("saving a label", press_a_label)
        wait_for("finding bars", lambda: rows_in(saved, "beat") > 50)
        window.terminate()
        require(window.wait(_PATIENCE_S) == 0, f"{sample.name}: the window didn't close cleanly.")
    finally:
        window.kill()
    require(rows_in(saved, "segment_open") > 0, f"{sample.name}: the label wasn't kept.")
    log = home / "log" / "ritornello.log"
    require(not log.exists(), f"{sample.name}: {log.exists() and log.read_text('utf-8')}")


def check_commands(program: Path, sample: Path, work: Path) -> None:
    [audio] = [path for path in sample.iterdir() if path.suffix in (".ogg", ".opus")]
    output_of(program, "analyze", audio, "--out", work, "--no-cache")
    draft = work / f"{audio.stem}.jams"
    require(rows_in(draft, "beat") > 50 and rows_in(draft, "segment_open") > 2, f"{draft} is nearly empty.")
    for suffix in (".TextGrid", ".eaf", ".csv"):
        output_of(program, "convert", draft, draft.with_suffix(suffix))
        scores = json.loads(output_of(program, "compare", draft, draft.with_suffix(suffix), "--json"))
        require(scores["dimensions"]["loop"]["boundary_f_0.5"] == 1, f"{suffix} didn't keep the loops.")


def main(installed: Path) -> None:
    [program] = [
        path for path in (installed / "bin" / "ritornello", installed / "ritornello") if path.is_file()
    ]
    samples = next(installed.rglob("ritornello/_data/sample_projects"), None)
    require(samples, f"{installed} has no samples.")
    with tempfile.TemporaryDirectory() as folder:
        home = Path(folder)
        os.chdir(home)
        os.environ.update(RITORNELLO_HOME=folder, QT_QPA_PLATFORM="xcb", PYTHONPATH="")
        (home / "config").mkdir()
        (home / "config" / "settings.ini").write_text('[General]\nannotator=\\"Newcomer\\"\n', "utf-8")
        print(output_of(program, "--version"), end="", flush=True)
        for name in _SAMPLES:
            check_window(program, samples / name, home)
            print(f"{name}: the window opened, saved a label and found the bars", flush=True)
        check_commands(program, samples / _SAMPLES[0], home / "drafts")
        print("analyze, convert and compare ran")


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve())
