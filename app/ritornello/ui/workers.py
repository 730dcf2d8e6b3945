"""Worker processes, for work that would hold the interpreter's lock against paint and sound.

A worker imports this module to start, so it must not import Qt.
"""

from __future__ import annotations

import multiprocessing
import os
import signal
import threading
import time
import traceback
from collections.abc import Callable
from multiprocessing.connection import Connection
from multiprocessing.synchronize import Event
from typing import Any

from ritornello.errors import Cancelled, RitornelloError
from ritornello.progress import Progress

_POLL_S = 0.05
_PATIENCE_S = 3.0
"""How long a cancelled worker gets to notice before it is killed."""
_WARM_WAIT_S = 0.3


class WorkerFault(Exception):
    """An unexpected error in a worker, with its traceback as text."""


class _Worker:
    def __init__(self) -> None:
        context = multiprocessing.get_context("spawn")
        self.pipe, theirs = context.Pipe()
        self.cancelled = context.Event()
        self.process = context.Process(target=_serve, args=(theirs, self.cancelled), daemon=True)
        self.process.start()
        theirs.close()


class Workers:
    """Starts a process for each piece of work that runs at once, and keeps one warm."""

    def __init__(self) -> None:
        self._busy: set[_Worker] = set()
        self._idle: _Worker | None = None
        self._closed = False
        self._changed = threading.Condition()

    def run(self, work: Callable[..., Any], progress: Progress) -> Any:
        """Blocks until `work(progress=...)` is done. It must be picklable, like a `partial` of a function."""
        worker, reusable = self._take(), False
        try:
            worker.cancelled.clear()
            worker.pipe.send(work)
            kind, value = self._outcome(worker, progress)
            reusable = True
        except (EOFError, OSError) as error:
            raise RitornelloError(
                "The worker stopped unexpectedly; it may have run out of memory."
            ) from error
        finally:
            self._give_back(worker, reusable=reusable)
        if kind == "raised":
            raise value
        return value

    def close(self) -> None:
        with self._changed:
            self._closed = True
            for worker in filter(None, (*self._busy, self._idle)):
                worker.process.kill()

    def _outcome(self, worker: _Worker, progress: Progress) -> tuple[str, Any]:
        fraction, deadline = 0.0, float("inf")
        while time.monotonic() < deadline:
            if worker.pipe.poll(_POLL_S):
                kind, value = worker.pipe.recv()
                if kind != "progress":
                    return kind, value
                fraction = value
            try:
                progress(fraction)
            except Cancelled:
                worker.cancelled.set()
                deadline = min(deadline, time.monotonic() + _PATIENCE_S)
        raise Cancelled

    def _take(self) -> _Worker:
        with self._changed:
            # Work that this replaces is often just stopping, and its worker has its imports done.
            self._changed.wait_for(lambda: self._idle or not self._busy, _WARM_WAIT_S)
            if self._closed:
                raise Cancelled
            worker = self._idle if self._idle and self._idle.process.is_alive() else _Worker()
            self._idle = None
            self._busy.add(worker)
            return worker

    def _give_back(self, worker: _Worker, *, reusable: bool) -> None:
        with self._changed:
            self._busy.discard(worker)
            if reusable and self._idle is None:
                self._idle = worker
            else:
                worker.process.kill()
            self._changed.notify_all()


def _serve(pipe: Connection, cancelled: Event) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    spare_cores = max((os.cpu_count() or 2) - 1, 1)  # One is the window's.
    os.environ.setdefault("OMP_NUM_THREADS", str(spare_cores))
    if hasattr(os, "nice"):
        os.nice(5)
    told = 0.0

    def progress(fraction: float) -> None:
        nonlocal told
        if cancelled.is_set():
            raise Cancelled
        if time.monotonic() - told > _POLL_S:
            told = time.monotonic()
            pipe.send(("progress", fraction))

    while True:
        try:
            outcome = "returned", pipe.recv()(progress=progress)
        except (RitornelloError, Cancelled) as error:
            outcome = "raised", error
        except Exception:  # noqa: BLE001 - the window logs it and shows it
            outcome = "raised", WorkerFault(traceback.format_exc())
        try:
            pipe.send(outcome)
        except OSError:
            return  # The window has gone.
