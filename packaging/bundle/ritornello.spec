# PyInstaller's recipe for the self-contained bundle, dist/ritornello. See docs/installing.md.
import os
import shutil
import sys
from pathlib import Path

from PyInstaller.utils.hooks import collect_data_files, collect_submodules

HERE = Path(SPECPATH)
ROOT = HERE.parents[1]
sys.path.insert(0, str(HERE))

import licences
from ritornello import __version__

# The system's own must be used: these load its sound plug-ins, graphics drivers and font settings.
LEFT_TO_THE_SYSTEM = ("libasound.so", "libstdc++.so", "libgcc_s.so", "libfontconfig.so", "libfreetype.so")
LEFT_TO_THE_SYSTEM += ("libgbm.so", "libmvec.so")
# Qt's theme for GNOME would bring all of GTK, and torch ships its own tests.
UNWANTED = ("libqgtk3", "torch/bin/test_", "torch/test/", "torch/include/")
UNWANTED += ("libgtk-3", "libgdk", "libatk", "libatspi", "libcairo", "libpango", "libepoxy", "libpixman")
# Libraries that others would use if they were there.
NEVER_IMPORTED = ["tkinter", "pytest", "_pytest", "hypothesis", "mypy", "IPython", "matplotlib"]
NEVER_IMPORTED += ["jams", "librosa", "llvmlite", "mir_eval", "numba", "pandas", "readline"]


def icon():
    """Windows and macOS each want their own format, which Qt writes."""
    suffix = {"win32": ".ico", "darwin": ".icns"}.get(sys.platform)
    if suffix is None:
        return None
    from PySide6.QtGui import QImage

    path = str(Path(workpath, "icon").with_suffix(suffix))
    QImage(str(ROOT / "resources" / "icon.svg")).save(path)
    return path


def wanted(entries):
    return [
        entry
        for entry in entries
        if not entry[0].startswith(LEFT_TO_THE_SYSTEM)
        and not any(part in entry[0].replace(os.sep, "/") for part in UNWANTED)
    ]


found = Analysis(
    [str(ROOT / "app" / "ritornello" / "__main__.py")],
    pathex=[str(ROOT / "app")],
    # Commands, formats and the window's features are imported by name.
    hiddenimports=collect_submodules("ritornello", on_error="raise"),
    datas=[
        *((str(ROOT / name), f"ritornello/_data/{name}") for name in ("resources", "sample_projects")),
        *collect_data_files("kernels"),  # transformers imports it, and it reads a table as it loads.
    ],
    excludes=NEVER_IMPORTED,
    runtime_hooks=[str(HERE / "find_portaudio.py")],
)
binaries, datas = wanted(found.binaries), wanted(found.datas)
program = EXE(
    PYZ(found.pure),
    found.scripts,
    exclude_binaries=True,
    name="ritornello",
    icon=icon(),
    console=sys.platform != "darwin",
    hide_console="hide-early" if sys.platform == "win32" else None,
)
bundle = COLLECT(program, binaries, datas, name="ritornello")

folder = Path(bundle.name)
licences.write(folder / "licences", [entry[1] for entry in (*found.pure, *binaries, *datas)])
if sys.platform == "linux":
    for file in (HERE / "ritornello.desktop", HERE / "add-to-menu.sh"):
        shutil.copy(file, folder)
    shutil.copy(ROOT / "resources" / "icon.svg", folder / "ritornello.svg")
if sys.platform == "darwin":
    BUNDLE(bundle, name="Ritornello.app", icon=icon(), version=__version__)
