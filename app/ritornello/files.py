"""Safe writing, content hashes and the user's own folders."""

import hashlib
import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Literal

import platformdirs


@contextmanager
def written_aside(path: Path, *, durable: bool = True) -> Iterator[Path]:
    """Yield a temporary path that replaces `path` only if the block succeeds."""
    aside = path.with_name(f".{secrets.token_hex(6)}.partial")
    try:
        yield aside
        if durable:
            with aside.open("rb+") as file:
                os.fsync(file.fileno())
        aside.replace(path)
    finally:
        aside.unlink(missing_ok=True)


def write_atomically(path: Path, content: bytes) -> None:
    """After a crash or a full disk, `path` holds either its old content or all of the new."""
    with written_aside(path) as aside:
        aside.write_bytes(content)


def content_hash(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def user_folder(kind: Literal["cache", "config", "data", "log"]) -> Path:
    """The platform's folder of this kind, or one under RITORNELLO_HOME if that is set."""
    if home := os.environ.get("RITORNELLO_HOME"):
        return Path(home) / kind
    return getattr(platformdirs.PlatformDirs("ritornello", appauthor=False), f"user_{kind}_path")
