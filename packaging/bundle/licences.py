"""Gathers the licences of everything that went into the bundle, from the packages that it came from."""

import re
import shutil
import subprocess
import sys
import sysconfig
from collections.abc import Iterable
from importlib import metadata
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
_NOTICE = re.compile(r"(?i)^(licen[cs]e|copying|notice|authors|third.?party)")
_COMMON_TEXTS = Path("/usr/share/common-licenses")

_INTRODUCTION = """\
# What this bundle holds

Ritornello is under the MIT licence. Each sample's README and each model's card gives its own credit and
licence; they are under `_internal/ritornello/_data`. The rest is other people's work, unchanged, with its
notices in the folder of its name. `common/` has the full texts that those notices refer to.

Qt, FFmpeg, libsndfile and libsoxr are under the LGPL. They are separate files under `_internal`, which you
may replace. PyAV's FFmpeg comes with the x264 and x265 encoders, which are under the GPL, version 2 or later.
Ritornello never calls them, but whoever passes this bundle on must meet those licences' terms, which
include offering the source.

| Part | Version | Licence | Source |
|---|---|---|---|
"""


def write(folder: Path, bundled: Iterable[str]) -> None:
    files = {Path(file).resolve() for file in bundled if file and file != "-"}
    _copy([ROOT / "LICENSE"], folder / "ritornello")
    _copy([Path(sysconfig.get_path("stdlib"), "LICENSE.txt")], folder / "python")
    _copy(_COMMON_TEXTS.glob("*"), folder / "common")
    rows = [("python", sys.version.split()[0], "PSF-2.0", "https://www.python.org")]
    rows += _distributions(folder, files) + _system_packages(folder, files)
    table = "".join(f"| {' | '.join(row)} |\n" for row in sorted(set(rows), key=lambda row: row[0].lower()))
    (folder / "README.md").write_text(_INTRODUCTION + table, "utf-8")


def _copy(files: Iterable[Path], folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for file in filter(Path.is_file, files):
        shutil.copyfile(file, folder / file.name)


def _distributions(folder: Path, bundled: set[Path]) -> list[tuple[str, ...]]:
    rows = []
    for found in metadata.distributions():
        site = Path(str(found.locate_file(""))).resolve()
        files = [file for file in found.files or () if ".." not in file.parts]
        code = (file for file in files if not file.parts[0].endswith(".dist-info"))
        if found.name == "ritornello" or not any(site / file in bundled for file in code):
            continue
        for file in files:
            if any(map(_NOTICE.match, file.parts)) and file.suffix not in (".py", ".pyc"):
                _copy([site / file], folder.joinpath(found.name, *file.parts[1:-1]))
        about = found.metadata
        (folder / found.name).mkdir(exist_ok=True)
        (folder / found.name / "METADATA").write_text(found.read_text("METADATA") or "", "utf-8")
        address = about.get("Home-page") or about.get("Project-URL", "").rpartition(" ")[2]
        rows.append((found.name, found.version, _licence_name(about), address))
    return rows


def _licence_name(about: metadata.PackageMetadata) -> str:
    stated = about.get("License-Expression") or about.get("License", "")
    if stated and len(stated) < 120 and "\n" not in stated:
        return stated
    classifiers = [line for line in about.get_all("Classifier", []) if line.startswith("License")]
    return ", ".join(line.rpartition(" :: ")[2] for line in classifiers) or "see its folder"


def _system_packages(folder: Path, bundled: set[Path]) -> list[tuple[str, ...]]:
    """Linux's own libraries. Only Debian's and Ubuntu's packages can be asked for their notices."""
    names = {file.name for file in bundled if file.parts[1:3] in (("usr", "lib"), ("usr", "lib64"))}
    if not names:
        return []
    if not shutil.which("dpkg-query"):
        raise SystemExit("Build on Debian or Ubuntu, so that the system libraries' licences can be gathered.")

    def ask(*arguments: str) -> list[str]:
        return subprocess.run(["dpkg-query", *arguments], capture_output=True, text=True).stdout.splitlines()

    packages = {line.partition(":")[0] for line in ask("-S", *(f"*/lib/*{name}" for name in names))}
    rows = []
    for line in ask("-W", "-f", r"${Package} ${Version} ${source:Package}\n", *packages):
        package, version, source = line.split()
        _copy([Path("/usr/share/doc", package, "copyright")], folder / package)
        rows.append((package, version, "see its folder", f"the system's source package {source}"))
    return rows
