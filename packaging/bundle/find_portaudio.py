"""Runs as the bundle starts. sounddevice asks Linux for PortAudio, and Linux doesn't know of our copy."""

import ctypes.util
import sys
from pathlib import Path

_bundled = Path(sys._MEIPASS, "libportaudio.so.2")
_ask_the_system = ctypes.util.find_library


def _find_library(name: str) -> str | None:
    return str(_bundled) if name == "portaudio" else _ask_the_system(name)


if _bundled.exists():
    ctypes.util.find_library = _find_library
