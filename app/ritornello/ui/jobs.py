"""Long work on worker threads: with progress, cancellable, and with stale results dropped."""

from __future__ import annotations

import threading
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial
from typing import Any

from PySide6.QtCore import QObject, Qt, Signal

from ritornello.errors import Cancelled, RitornelloError
from ritornello.model.time import SECOND, Ticks
from ritornello.ui.workers import Workers

_SONG_LENGTH = 10 * 60 * SECOND


def pause_after_edit_s(duration: Ticks) -> float:
    """Work on a long track takes long and can't be stopped midway, so it waits for a longer pause."""
    return 0.1 * max(duration / _SONG_LENGTH, 1)


def keys_meant_by(key: str, keys: Iterable[str]) -> list[str]:
    """A key that ends in a full stop stands for every key that starts with it."""
    return [each for each in keys if each == key or (key.endswith(".") and each.startswith(key))]


@dataclass(eq=False)
class Job:
    key: str
    title: str
    wait_s: float = 0.0
    fraction: float = 0.0
    cancelled: bool = False

    def progress(self, fraction: float) -> None:
        if self.cancelled:
            raise Cancelled
        self.fraction = fraction


class Jobs(QObject):
    changed = Signal()
    failed = Signal(Job, RitornelloError)
    """For a job with no `on_error` of its own."""
    _posted = Signal(object)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.running: dict[str, Job] = {}
        self._workers = Workers()
        self._closed = False
        self._posted.connect(self._deliver, Qt.ConnectionType.QueuedConnection)

    def start(
        self,
        key: str,
        title: str,
        work: Callable[..., Any],
        on_done: Callable[[Any], object],
        *,
        on_error: Callable[[RitornelloError], object] | None = None,
        process: bool = False,
        after_s: float = 0.0,
    ) -> None:
        """Run `work(progress=...)` in place of any job with this key. Callbacks run on the window's thread.

        A job with no title isn't shown. With `process`, the thread hands the work to a worker process.
        Work that follows every edit waits `after_s`, lest it compete with the paint or with the next key.
        """
        if self._closed:
            return
        self.cancel(key)
        job = self.running[key] = Job(key, title, after_s)
        work = partial(self._workers.run, work) if process else work
        on_error = on_error or partial(self.failed.emit, job)
        threading.Thread(
            target=self._work, args=(job, work, on_done, on_error), name=key, daemon=True
        ).start()
        self.changed.emit()

    def cancel(self, key: str) -> None:
        for each in keys_meant_by(key, self.running):
            self.running.pop(each).cancelled = True
            self.changed.emit()

    def post(self, call: Callable[[], object]) -> None:
        """From any thread: run `call` on the window's."""
        if not self._closed:
            self._posted.emit(call)

    def close(self) -> None:
        self._closed = True
        for key in list(self.running):
            self.cancel(key)
        self._workers.close()

    def _deliver(self, call: Callable[[], object]) -> None:
        if not self._closed:
            call()

    def _work(self, job: Job, work: Callable[..., Any], on_done: Callable, on_error: Callable) -> None:
        try:
            time.sleep(job.wait_s)
            job.progress(0.0)
            outcome = partial(on_done, work(progress=job.progress))
        except Cancelled:
            outcome = partial(self.changed.emit)
        except RitornelloError as error:
            outcome = partial(on_error, error)
        except Exception as error:  # noqa: BLE001 - raised again on the window's thread, which logs and shows it
            outcome = partial(_raise, error)
        self.post(partial(self._finish, job, outcome))

    def _finish(self, job: Job, outcome: Callable[[], object]) -> None:
        if not job.cancelled:
            del self.running[job.key]
            try:
                outcome()
            finally:
                self.changed.emit()


def _raise(error: Exception) -> None:
    raise error
