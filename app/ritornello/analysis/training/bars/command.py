"""Train the built-in bar tracker, on Debian. If it is stopped, run it again to carry on.

The first round learns from music whose bars are known. Each later one first labels the recordings, with
madmom and the round before, and then learns from everything. It uses a GPU if torch finds one.
"""

from __future__ import annotations

import argparse
import ctypes.util
import importlib.util
import shutil
import sys
from collections.abc import Iterable
from functools import partial
from operator import methodcaller
from pathlib import Path
from statistics import fmean
from typing import TYPE_CHECKING

from ritornello.analysis.parallel import Failure, default_jobs, run_each
from ritornello.errors import ModelError

if TYPE_CHECKING:
    from ritornello.analysis.training.bars.corpus import Job

ROUNDS = ((1750, 3e-3), (5000, 3e-3), (9000, 2.5e-3))
"""Steps and peak learning rate."""


def configure(parser: argparse.ArgumentParser) -> None:
    for option, meaning in (
        ("--corpus", "the folder that holds rwc_pop, rwc_other, pop909 and recorded_vocals"),
        ("--renders", "the folder that holds rwc_pop as rendered by the corpus's render.py"),
        ("--work", "a folder for downloads, examples and each round's weights (about 15 GB)"),
        ("--madmom-python", "a Python that has madmom 0.16.1"),
        ("--out", "where to write the weights, as safetensors"),
    ):
        parser.add_argument(option, type=Path, required=True, metavar="PATH", help=meaning)


def run(options: argparse.Namespace) -> int:
    from ritornello.analysis.training.bars import corpus, packages, renders, teacher

    folders = (options.corpus / "rwc_pop", options.renders / "rwc_pop")
    missing = [str(path) for path in (*folders, *renders.SOUNDFONTS) if not path.exists()]
    missing += [name for name in ("apt-get", "mma", str(options.madmom_python)) if not shutil.which(name)]
    missing += [f"lib{name}" for name in ("fluidsynth", "openmpt") if not ctypes.util.find_library(name)]
    missing += [] if importlib.util.find_spec("mido") else ["the Python package mido"]
    if missing:
        raise ModelError(f"Training the tracker needs {', '.join(missing)}.")

    work = options.work
    _say("Fetching music from Debian's packages")
    packages.fetch(work / "debian")
    teacher.export_weights(options.madmom_python, work / "madmom.npz")
    _make_missing(corpus.score_jobs(options.corpus, work), "scores")
    _make_missing(corpus.sound_jobs(options.corpus, options.renders, work), "examples")
    _make_missing(corpus.render_jobs(work), "renders")
    for number in range(len(ROUNDS)):
        if not _weights(work, number).exists():
            _train_round(work, number)
    shutil.copyfile(_weights(work, len(ROUNDS) - 1), options.out)
    return 0


def _weights(work: Path, number: int) -> Path:
    return work / f"round{number}.safetensors"


def _train_round(work: Path, number: int) -> None:
    from ritornello.analysis.training.bars import corpus, validation
    from ritornello.analysis.training.bars.fit import fit

    previous, weights = _weights(work, number - 1) if number else None, _weights(work, number)
    labels, (steps, rate) = work / f"labels{number}", ROUNDS[number]
    if previous:
        _make_missing(corpus.label_jobs(work, labels, previous), f"labels for round {number}")
    learned = partial(corpus.is_for_training, last_round=number == len(ROUNDS) - 1)
    _say(f"Round {number}: training")
    fit(
        corpus.load_examples(work, labels, learned),
        weights,
        steps=steps,
        rate=rate,
        start_from=previous,
        say=_say,
    )
    for kind, examples in corpus.load_examples(work, labels, lambda path: not learned(path)).items():
        if scores := [validation.score(each, weights) for each in examples if validation.is_scorable(each)]:
            _say(f"Downbeat F on {len(scores)} examples set aside from {kind}: {fmean(scores):.3f}")


def _make_missing(jobs: Iterable[Job], what: str) -> None:
    # Two files of a package may share a name. The first is used.
    missing = list({job.target: job for job in reversed(list(jobs)) if not job.target.exists()}.values())
    for done, (_, outcome) in enumerate(run_each(methodcaller("do"), missing, jobs=default_jobs())):
        if done % 200 == 0:
            _say(f"Making {what}: {done} of {len(missing)}")
        if isinstance(outcome, Failure):
            _say(f"Left out: {outcome.message}")


def _say(message: str) -> None:
    print(message, file=sys.stderr, flush=True)
