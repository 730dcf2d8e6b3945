"""Find the bars of audio files and suggest labels in every lane. Each file's draft is written to
DIR/<stem>.jams. A second run skips the drafts that are up to date, and a bad file doesn't stop the others."""

from __future__ import annotations

import argparse
from functools import partial
from pathlib import Path

from ritornello.cli.meter import Meter
from ritornello.errors import RitornelloError
from ritornello.progress import no_progress


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("audio", nargs="+", type=Path, metavar="AUDIO", help="a file, or a folder to search")
    add("--out", type=Path, required=True, metavar="DIR", help="where the drafts go")
    bars = parser.add_mutually_exclusive_group().add_argument
    bars("--beats", type=Path, metavar="DIR", help="take the bars from DIR/<stem>.beats")
    bars("--tracker", choices=("built-in", "beat-this"), help="by default beat-this, if it is installed")
    add("--embedding", metavar="NAME", help="barwise-tf, a model, a plug-in or a folder")
    add("--segmenter", metavar="NAME", help="cbm, foote or lsd, in place of the learned suggestions")
    add("--jobs", type=int, metavar="N", help="files at once (default: one a core, up to 8)")
    add("--no-cache", action="store_true", help="compute everything afresh, and keep nothing but the drafts")


def run(options: argparse.Namespace) -> int:
    from ritornello.analysis.drafts import Drafter, orders_for
    from ritornello.analysis.embeddings.registry import is_light
    from ritornello.analysis.parallel import Failure, default_jobs, run_each
    from ritornello.project.cache import Cache

    if options.jobs is not None and options.jobs < 1:
        raise RitornelloError("--jobs must be at least 1.")
    if options.beats and not options.beats.is_dir():
        raise RitornelloError(f"{options.beats}: --beats takes a folder, and this isn't one.")
    cache = Cache(None) if options.no_cache else Cache.default()
    drafter = Drafter(cache, options.beats, options.tracker, options.embedding, options.segmenter)
    method = drafter.method()
    orders, failures = orders_for(options.audio, options.out)
    options.out.mkdir(parents=True, exist_ok=True)
    jobs = min(options.jobs or (default_jobs() if is_light(options.embedding) else 1), len(orders))
    done = written = reused = 0
    with Meter("Analysing") as meter:

        def progress(fraction: float) -> None:
            meter((done + fraction) / len(orders))

        for failure in failures:
            meter.say(f"ritornello analyze: {failure.message}")
        write = partial(drafter.write, method=method, progress=no_progress if jobs > 1 else progress)
        for _, outcome in run_each(write, orders, jobs=jobs):
            done += 1
            if isinstance(outcome, Failure):
                failures.append(outcome)
                meter.say(f"ritornello analyze: {outcome.message}")
            else:
                reused += outcome.reused
                written += not outcome.reused
                for remark in outcome.remarks:
                    meter.say(remark)
            progress(0)
    counts = {"written": written, "up to date": reused, "failed": len(failures)}
    print(f"Drafts in {options.out}: " + ", ".join(f"{n} {state}" for state, n in counts.items() if n) + ".")
    return 1 if failures else 0
