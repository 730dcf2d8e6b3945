"""What a project asks of the disk: whether it may write, when a file changed, and whose turn it is."""

import errno
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

PRIVATE = ".ritornello"
"""The project's folder for the program's own files."""

_LOCK_WAIT_S = 10


class Stamp(NamedTuple):
    """Differs whenever a file has been written or replaced."""

    modified_ns: int
    changed_ns: int
    size: int


def stamp(path: Path | os.DirEntry[str]) -> Stamp | None:
    try:
        status = path.stat()
    except OSError:
        return None
    return Stamp(status.st_mtime_ns, status.st_ctime_ns, status.st_size)


def entries(folder: Path) -> list[os.DirEntry[str]]:
    """What a folder holds, without hidden files. One that is missing or can't be listed holds nothing."""
    try:
        with os.scandir(folder) as listing:
            return [entry for entry in listing if not entry.name.startswith(".")]
    except OSError:
        return []


def is_writable(path: Path) -> bool:
    """Whether it may be written or made. Mode bits count even for root, who could ignore them."""
    existing = next(place for place in (path, *path.parents) if os.access(place, os.F_OK))
    return os.access(existing, os.W_OK) and bool(existing.stat().st_mode & 0o222)


def require_writable(*paths: Path) -> None:
    for path in paths:
        if not is_writable(path):
            raise PermissionError(errno.EACCES, os.strerror(errno.EACCES), str(path))


def plain_reason(error: OSError) -> str:
    if error.errno in (errno.ENOSPC, errno.EDQUOT):
        return "the disk is full"
    if error.errno in (errno.EACCES, errno.EPERM, errno.EROFS):
        return "the file or its folder is read-only"
    if error.errno == errno.ENOENT:
        return "the folder has been moved, or its drive unplugged"
    if isinstance(error, TimeoutError):
        return "another window is holding the project"
    return (error.strerror or str(error)).lower()


@contextmanager
def turn_to_write(project_folder: Path) -> Iterator[None]:
    """Keeps other windows and threads out. The system frees the lock if its holder is killed."""
    from filelock import FileLock  # Slow to import, and reading needs none

    require_writable(project_folder)
    private = project_folder / PRIVATE
    private.mkdir(exist_ok=True)
    with FileLock(private / "lock", timeout=_LOCK_WAIT_S).acquire(poll_interval=0.01):
        if not (ignore := private / ".gitignore").exists():
            ignore.write_text("lock\nversions/\n", "utf-8")
        yield
