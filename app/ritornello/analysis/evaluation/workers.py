"""Runs tracks in parallel, so that one that fails, or even kills its process, costs only itself."""

from __future__ import annotations

import multiprocessing
import os
import signal
from collections.abc import Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ProcessPoolExecutor, wait
from concurrent.futures.process import BrokenProcessPool

from ritornello.analysis.evaluation.corpus import CorpusTrack
from ritornello.analysis.evaluation.estimates import Estimates, Estimator
from ritornello.errors import RitornelloError
from ritornello.measures.boundaries import extent
from ritornello.model.time import SECOND, clock_text

_OVERHANG = 15 * SECOND  # A reference that is longer by more than this was made for other audio.

Outcome = Estimates | str
"""A track's estimates, or why there are none."""


def estimate_all(
    estimator: Estimator, tracks: Sequence[CorpusTrack], *, jobs: int
) -> Iterator[tuple[CorpusTrack, Outcome]]:
    """In the order in which they finish."""
    if min(jobs, len(tracks)) <= 1:
        yield from ((track, _attempt(estimator, track)) for track in tracks)
        return
    waiting = list(reversed(tracks))
    # A pool for each process, since a pool fails all of its work when any of its processes dies.
    idle = [_pool() for _ in range(min(jobs, len(tracks)))]
    busy: dict[Future[Outcome], tuple[CorpusTrack, ProcessPoolExecutor]] = {}
    try:
        while waiting or busy:
            while waiting and idle:
                track, pool = waiting.pop(), idle.pop()
                busy[pool.submit(_attempt, estimator, track)] = track, pool
            for future in wait(busy, return_when=FIRST_COMPLETED).done:
                track, pool = busy.pop(future)
                try:
                    outcome = future.result()
                except BrokenProcessPool:
                    outcome, pool = f"{track.audio}: its process died, perhaps for lack of memory.", _pool()
                idle.append(pool)
                yield track, outcome
    finally:
        for pool in (*idle, *(pool for _, pool in busy.values())):
            pool.shutdown(wait=not busy, cancel_futures=True)


def _pool() -> ProcessPoolExecutor:
    return ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), _become_a_worker)


def _become_a_worker() -> None:
    from threadpoolctl import threadpool_limits

    signal.signal(signal.SIGINT, signal.SIG_DFL)  # Ctrl+C ends it without a traceback.
    os.environ["OMP_NUM_THREADS"] = "1"  # For torch, which is loaded later if at all.
    threadpool_limits(1)


def _attempt(estimator: Estimator, track: CorpusTrack) -> Outcome:
    try:
        estimates = estimator(track.audio, track.grid)
    except OSError as error:
        return f"{error.filename or track.audio}: {error.strerror}."
    except MemoryError:
        return f"{track.audio}: there isn't enough memory for it."
    except RitornelloError as error:
        return str(error) if str(error).startswith(str(track.audio)) else f"{track.audio}: {error}"
    for reference in track.references:
        if (end := extent(reference.segments).end) > estimates.duration + _OVERHANG:
            times = (
                f"it runs to {clock_text(end)}, but {track.audio} ends at {clock_text(estimates.duration)}"
            )
            return f"{reference.source}: {times}."
    return estimates
