"""Sets Ritornello up in .venv, then opens it or runs its tests. It needs only Python 3.11 or newer.

python packaging/bootstrap.py run [ARGUMENTS FOR RITORNELLO]
python packaging/bootstrap.py test [ARGUMENTS FOR PYTEST]
"""

from __future__ import annotations

import ctypes
import hashlib
import importlib.util
import os
import shlex
import shutil
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple, NoReturn

ROOT = Path(__file__).resolve().parents[1]
VENV = ROOT / ".venv"
PYTHON = VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
CONSTRAINTS = ROOT / "packaging" / "constraints.txt"


class Packages(NamedTuple):
    apt: str
    dnf: str
    pacman: str


INSTALLERS = {
    "apt": ["apt-get", "install", "-y", "--no-install-recommends"],
    "dnf": ["dnf", "install", "-y"],
    "pacman": ["pacman", "-S", "--needed", "--noconfirm"],
}

# What Qt's and PortAudio's wheels expect of Linux. On macOS and Windows they bring everything.
LIBRARIES = {
    "libportaudio.so.2": Packages("libportaudio2", "portaudio", "portaudio"),
    "libEGL.so.1": Packages("libegl1", "libglvnd-egl", "libglvnd"),
    "libGL.so.1": Packages("libgl1", "libglvnd-glx", "libglvnd"),
    "libglib-2.0.so.0": Packages("libglib2.0-0", "glib2", "glib2"),
    "libdbus-1.so.3": Packages("libdbus-1-3", "dbus-libs", "dbus"),
    "libfontconfig.so.1": Packages("libfontconfig1", "fontconfig", "fontconfig"),
    "libX11-xcb.so.1": Packages("libx11-xcb1", "libX11-xcb", "libx11"),
    "libxkbcommon-x11.so.0": Packages("libxkbcommon-x11-0", "libxkbcommon-x11", "libxkbcommon-x11"),
    "libxcb-cursor.so.0": Packages("libxcb-cursor0", "xcb-util-cursor", "xcb-util-cursor"),
    "libxcb-icccm.so.4": Packages("libxcb-icccm4", "xcb-util-wm", "xcb-util-wm"),
    "libxcb-keysyms.so.1": Packages("libxcb-keysyms1", "xcb-util-keysyms", "xcb-util-keysyms"),
    "libxcb-randr.so.0": Packages("libxcb-randr0", "libxcb", "libxcb"),
    "libxcb-shape.so.0": Packages("libxcb-shape0", "libxcb", "libxcb"),
    "libxcb-sync.so.1": Packages("libxcb-sync1", "libxcb", "libxcb"),
    "libxcb-xfixes.so.0": Packages("libxcb-xfixes0", "libxcb", "libxcb"),
}


def say(message: str) -> None:
    print(f"bootstrap: {message}", file=sys.stderr, flush=True)


def succeeds(command: list[str], **environment: str) -> bool:
    """Its output goes to stderr, since stdout belongs to the command that follows the set-up."""
    return subprocess.call(command, cwd=ROOT, stdout=sys.stderr, env=os.environ | environment) == 0


def can_load(library: str) -> bool:
    try:
        ctypes.CDLL(library)
    except OSError:
        return False
    return True


def provide_system_libraries() -> None:
    """Install them if that takes no password. Otherwise say how, and go on: much works without them."""
    missing = [library for library in LIBRARIES if not can_load(library)]
    manager = next((name for name, command in INSTALLERS.items() if shutil.which(command[0])), None)
    if manager is None:
        if missing:
            say(f"Please install the packages that provide {', '.join(missing)}.")
        return
    packages = {getattr(LIBRARIES[library], manager) for library in missing}
    if manager == "apt" and not PYTHON.exists() and not importlib.util.find_spec("ensurepip"):
        packages.add(f"python3.{sys.version_info.minor}-venv")
    if not packages:
        return
    install = [*INSTALLERS[manager], *sorted(packages)]
    prefix = [] if os.geteuid() == 0 else ["sudo", "-n"]
    if not prefix or (shutil.which("sudo") and succeeds([*prefix, "true"])):
        say(f"Installing {', '.join(sorted(packages))}.")
        if manager == "apt":
            succeeds([*prefix, "apt-get", "update", "-qq"])
        if succeeds([*prefix, *install], DEBIAN_FRONTEND="noninteractive"):
            return
    say(f"The window or its sound needs system packages:\n\n    sudo {shlex.join(install)}\n")


def provide_environment(*, for_tests: bool) -> None:
    """A stamp of what was installed makes the second run instant."""
    recipe = (ROOT / "pyproject.toml").read_bytes() + CONSTRAINTS.read_bytes() + os.fsencode(ROOT)
    digest, stamp = hashlib.sha256(recipe).hexdigest(), VENV / "installed.txt"
    wanted = f"{digest} dev" if for_tests else digest
    if PYTHON.exists() and stamp.exists() and stamp.read_text("ascii").startswith(wanted):
        return
    if not (PYTHON.exists() and PYTHON.with_name(f"pip{PYTHON.suffix}").exists()):
        say(f"Making {VENV}.")
        if not succeeds([sys.executable, "-m", "venv", "--clear", str(VENV)]):
            sys.exit(f"bootstrap: {VENV} couldn't be made. The cause is above.")
    say("Installing Ritornello and its libraries. The first time takes a few minutes.")
    pip = [str(PYTHON), "-m", "pip", "install", "--disable-pip-version-check"]
    if not succeeds([*pip, "--constraint", str(CONSTRAINTS), "--editable", ".[dev]" if for_tests else "."]):
        sys.exit("bootstrap: pip failed. The cause is above; run this again to go on from there.")
    stamp.write_text(wanted, "ascii")


def hand_over(command: list[str]) -> NoReturn:
    if os.name == "nt":  # Its exec returns to the shell at once, without the exit status.
        sys.exit(subprocess.call(command))
    os.execv(command[0], command)


def main(arguments: list[str]) -> NoReturn:
    action, *rest = arguments or [""]
    if action not in ("run", "test"):
        print(__doc__, file=sys.stderr)
        sys.exit(0 if action in ("-h", "--help") else 2)
    if sys.version_info < (3, 11):  # noqa: UP036 - this is what finds out
        sys.exit(f"bootstrap: Ritornello needs Python 3.11 or newer, and this is {sys.version.split()[0]}.")
    if sys.platform == "linux":
        provide_system_libraries()
    provide_environment(for_tests=action == "test")
    if action == "test":
        os.chdir(ROOT)
    hand_over([str(PYTHON), "-P", "-m", "pytest" if action == "test" else "ritornello", *rest])


if __name__ == "__main__":
    main(sys.argv[1:])
