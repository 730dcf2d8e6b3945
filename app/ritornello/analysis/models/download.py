"""Fetches one file over HTTP, carrying on from wherever an earlier attempt stopped."""

from __future__ import annotations

import re
from pathlib import Path

import requests

from ritornello import __version__
from ritornello.errors import ModelError
from ritornello.files import content_hash
from ritornello.progress import Progress, no_progress

TIMEOUT_S = 30.0
LARGEST_BYTES = 16 << 30

_FRUITLESS_ATTEMPTS = 2
_BLOCK_BYTES = 1 << 16


class NotPublished(ModelError):
    """The server has no such file."""


def download(address: str, target: Path, *, sha256: str = "", progress: Progress = no_progress) -> None:
    """`target` appears only when whole. Without `sha256`, the hash that the hub announces is checked."""
    part = target.with_name(f"{target.name}.part")
    furthest, fruitless = _size(part), 0
    while True:
        try:
            announced = _carry_on(address, part, progress)
            break
        except requests.RequestException as error:
            fruitless = 0 if _size(part) > furthest else fruitless + 1
            furthest = max(furthest, _size(part))
            if fruitless >= _FRUITLESS_ATTEMPTS:
                kept = " Trying again carries on from where this stopped." if _size(part) else ""
                raise ModelError(f"{address}: {_cause(error)}.{kept}") from error
    _version_note(part).unlink(missing_ok=True)
    if (expected := sha256 or announced) and content_hash(part) != expected:
        part.unlink()
        raise ModelError(f"{address}: the file doesn't have the published SHA-256 hash, so it was deleted.")
    part.replace(target)


def _carry_on(address: str, part: Path, progress: Progress) -> str:
    """Add the rest of the file to `part`, and return the hash that the server announced, if any."""
    note = _version_note(part)
    # One byte is fetched again, so that a part which is already whole still makes a valid request.
    held = max(_size(part) - 1, 0) if note.exists() else 0
    headers = {"User-Agent": f"ritornello/{__version__}", "Accept-Encoding": "identity"}
    if held:
        headers["Range"] = f"bytes={held}-"
    with requests.get(address, headers=headers, stream=True, timeout=TIMEOUT_S) as response:
        if held and response.status_code == 416:
            note.unlink()
            return _carry_on(address, part, progress)
        _check_status(address, response)
        length = response.headers.get("Content-Length", "")
        held = held if response.status_code == 206 else 0
        total = held + int(length) if length.isdecimal() else 0
        version = f"{total} {response.headers.get('ETag') or response.headers.get('Last-Modified')}".encode()
        if held and version != note.read_bytes():  # The file has been replaced since.
            note.unlink()
            return _carry_on(address, part, progress)
        with part.open("ab") as file:
            file.truncate(held)
            note.write_bytes(version)
            for block in response.iter_content(_BLOCK_BYTES):
                held += file.write(block)
                if max(held, total) > LARGEST_BYTES:
                    raise ModelError(f"{address}: a model may take at most {LARGEST_BYTES >> 30} GiB.")
                progress(min(held / total, 1.0) if total else 0.0)
        return _announced_hash(response)


def _check_status(address: str, response: requests.Response) -> None:
    answer = f"{address}: the server answered {response.status_code} {response.reason}"
    if response.status_code == 404:
        raise NotPublished(f"{answer}.")
    if response.status_code in (401, 403):
        raise ModelError(f"{answer}. The name may be wrong, or the model may need a log-in.")
    if response.status_code not in (200, 206):
        raise ModelError(f"{answer}.")


def _announced_hash(response: requests.Response) -> str:
    """The hub gives the SHA-256 of a large file as it redirects to it."""
    for step in (*response.history, response):
        if found := re.fullmatch(r'"?([0-9a-f]{64})"?', step.headers.get("X-Linked-ETag", "")):
            return found[1]
    return ""


def _cause(error: requests.RequestException) -> str:
    if isinstance(error, requests.Timeout) or "timed out" in str(error):
        return f"the server sent nothing for {TIMEOUT_S:g} s"
    if isinstance(error, requests.exceptions.SSLError):
        return "the server's certificate couldn't be verified"
    if isinstance(error, requests.exceptions.ChunkedEncodingError):
        return "the connection broke off"
    if isinstance(error, requests.ConnectionError):
        return "the server can't be reached"
    return str(error).rstrip(".")


def _version_note(part: Path) -> Path:
    return part.with_suffix(".version")


def _size(path: Path) -> int:
    return path.stat().st_size if path.exists() else 0
