"""Turns people's and tracks' names into file names that are safe and distinct on every disk."""

import hashlib
import os
import re
import unicodedata
from collections.abc import Container, Iterable
from pathlib import Path, PurePosixPath

from ritornello.errors import ProjectError
from ritornello.formats.assembly import unused_name
from ritornello.project.disk import entries

LONGEST_NAME_BYTES = 160  # Disks allow 255, and copies that are set aside add a date.

_UNSAFE = re.compile(
    r"""[<>:"/\\|?*\x00-\x1f\x7f\ud800-\udfff]
    | ^[.\ ] | [.\ ]\Z
    | ^(?=(?:con|prn|aux|nul|com[0-9]|lpt[0-9])\ *(?:\.|\Z)).  # Devices on Windows
    """,
    re.VERBOSE | re.IGNORECASE,
)


def folded(name: str) -> str:
    """Equal for names that a disk may take for the same: in another case, or with accents composed."""
    return unicodedata.normalize("NFC", unicodedata.normalize("NFD", name).casefold())


def is_safe(name: str) -> bool:
    return bool(name) and not _UNSAFE.search(name) and len(name.encode()) <= LONGEST_NAME_BYTES


def safe_stem(name: str) -> str:
    """As close to `name` as a file's name can be. Different names may give the same stem."""
    stem = unicodedata.normalize("NFC", name).encode(errors="replace")[: LONGEST_NAME_BYTES - 20]
    return _UNSAFE.sub("_", stem.decode(errors="ignore")) or "_"


class Taken:
    """Names in one folder, kept distinct even where the disk ignores case."""

    def __init__(self, names: Iterable[str] = ()) -> None:
        self._folded = set(map(folded, names))

    def __contains__(self, name: object) -> bool:
        return folded(str(name)) in self._folded

    def claim(self, name: str) -> str:
        name = unused_name(name, self)
        self._folded.add(folded(name))
        return name


def unused_folder(parent: Path, name: str) -> Path:
    """A place for a new folder, so that nothing which is there already is replaced."""
    return parent / unused_name(safe_stem(name), Taken(entry.name for entry in entries(parent)))


def fingerprint(text: str) -> str:
    return hashlib.sha256(os.fsencode(text)).hexdigest()[:8]


def track_id(audio: str, taken: Container[str]) -> str:
    """The audio's stem, or with a suffix that is the same for everyone if its folded form is taken."""
    stem = candidate = safe_stem(PurePosixPath(audio).stem)
    while folded(candidate) in taken:
        audio = fingerprint(audio)
        candidate = f"{stem}-{audio}"
    return candidate


def annotator_name(name: str) -> str:
    """The name without stray spaces, or an error that says why it can't be used."""
    name = unicodedata.normalize("NFC", " ".join(name.split()))
    if not name:
        raise ProjectError("An annotator needs a name.")
    if len(_escaped(name).encode()) > LONGEST_NAME_BYTES:
        raise ProjectError(f"The name {name[:20] + '…'!r} is too long for a folder. Please shorten it.")
    return name


def annotator_folder(name: str) -> str:
    """Unsafe characters are escaped as in a URL, so two names never share a folder and each reads back."""
    return _escaped(annotator_name(name))


def _escaped(name: str) -> str:
    def escape(match: re.Match[str]) -> str:
        return "".join(f"%{byte:02X}" for byte in match[0].encode(errors="surrogatepass"))

    return _UNSAFE.sub(escape, name.replace("%", "%25"))


def natural_order(name: str) -> list[str]:
    """A sort key that puts track 2 before track 10."""
    return [part.zfill(20) if part.isdecimal() else part for part in re.split(r"(\d+)", folded(name))]
