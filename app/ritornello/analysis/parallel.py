"""Runs tracks in parallel, so that one that fails, or even kills its process, costs only itself."""

from __future__ import annotations

import multiprocessing
import os
import signal
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ProcessPoolExecutor, wait
from concurrent.futures.process import BrokenProcessPool
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol, TypeVar

from ritornello.errors import RitornelloError

_MOST_JOBS_BY_DEFAULT = 8


class HasAudio(Protocol):
    @property
    def audio(self) -> Path: ...


Track = TypeVar("Track", bound=HasAudio)
Result = TypeVar("Result")


@dataclass(frozen=True)
class Failure:
    message: str
    """Names the file and the cause."""


def default_jobs() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(cores or 1, _MOST_JOBS_BY_DEFAULT)


def run_each(
    work: Callable[[Track], Result], tracks: Sequence[Track], *, jobs: int
) -> Iterator[tuple[Track, Result | Failure]]:
    """In the order in which they finish. With several jobs, `work` must be picklable."""
    if min(jobs, len(tracks)) <= 1:
        yield from ((track, _attempt(work, track)) for track in tracks)
        return
    waiting = list(reversed(tracks))
    # A pool for each process, since a pool fails all of its work when any of its processes dies.
    idle = [_pool() for _ in range(min(jobs, len(tracks)))]
    busy: dict[Future[Result | Failure], tuple[Track, ProcessPoolExecutor]] = {}
    try:
        while waiting or busy:
            while waiting and idle:
                track, pool = waiting.pop(), idle.pop()
                busy[pool.submit(_attempt, work, track)] = track, pool
            for future in wait(busy, return_when=FIRST_COMPLETED).done:
                track, pool = busy.pop(future)
                try:
                    outcome = future.result()
                except BrokenProcessPool:
                    outcome = Failure(f"{track.audio}: its process died, perhaps for lack of memory.")
                    pool = _pool()
                idle.append(pool)
                yield track, outcome
    finally:
        for pool in (*idle, *(pool for _, pool in busy.values())):
            pool.shutdown(wait=not busy, cancel_futures=True)


def _pool() -> ProcessPoolExecutor:
    return ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), _become_a_worker)


def _become_a_worker() -> None:
    import numpy  # noqa: F401 - its threads can be limited only once it is loaded
    from threadpoolctl import threadpool_limits

    signal.signal(signal.SIGINT, signal.SIG_DFL)  # Ctrl+C ends it without a traceback.
    os.environ["OMP_NUM_THREADS"] = "1"  # For torch, which is loaded later if at all.
    threadpool_limits(1)


def _attempt(work: Callable[[Track], Result], track: Track) -> Result | Failure:
    try:
        return work(track)
    except OSError as error:
        return Failure(f"{error.filename or track.audio}: {error.strerror or error}.")
    except MemoryError:
        return Failure(f"{track.audio}: there isn't enough memory for it.")
    except RitornelloError as error:
        return Failure(str(error) if str(track.audio) in str(error) else f"{track.audio}: {error}")
