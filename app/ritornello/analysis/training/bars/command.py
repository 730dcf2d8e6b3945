"""Train the built-in bar tracker, on Debian. If it is stopped, run it again to carry on.

The first round learns from music whose bars are known. Each later one first labels the recordings, with
madmom and the round before, and then learns from everything.
"""

from __future__ import annotations

import argparse
import importlib.util
import shutil
import sys
from pathlib import Path

from ritornello.errors import AudioError, ModelError

ROUNDS = ((1500, 4e-3), (2500, 4e-3), (7900, 3e-3))
"""Steps and peak learning rate."""
_SOUNDFONTS = (
    *["sf2/FluidR3_GM.sf2"] * 4,
    *["sf2/TimGM6mb.sf2"] * 3,
    "sf3/MuseScore_General_Lite.sf3",
)


def configure(parser: argparse.ArgumentParser) -> None:
    for option, meaning in (
        ("--corpus", "the folder that holds rwc_pop, rwc_other, pop909 and recorded_vocals"),
        ("--renders", "the folder that holds rwc_pop as rendered by the corpus's render.py"),
        ("--work", "a folder for downloads, examples and each round's weights (about 6 GB)"),
        ("--madmom-python", "a Python that has madmom 0.16.1"),
        ("--out", "where to write the weights, as safetensors"),
    ):
        parser.add_argument(option, type=Path, required=True, metavar="PATH", help=meaning)


def run(options: argparse.Namespace) -> int:
    soundfonts = [Path("/usr/share/sounds", name) for name in _SOUNDFONTS]
    folders = (options.corpus / "rwc_pop", options.renders / "rwc_pop")
    missing = [str(path) for path in (*folders, *soundfonts) if not path.exists()]
    missing += [
        name for name in ("apt-get", "fluidsynth", str(options.madmom_python)) if not shutil.which(name)
    ]
    missing += [] if importlib.util.find_spec("mido") else ["the Python package mido"]
    if missing:
        raise ModelError(f"Training the tracker needs {', '.join(dict.fromkeys(missing))}.")

    from ritornello.analysis.training.bars import corpus
    from ritornello.analysis.training.bars.teacher import Teacher

    _say("Fetching music from Debian's packages")
    corpus.fetch_packages(options.work / "debian")
    teacher = Teacher(options.madmom_python, options.work)
    jobs = list(corpus.missing_examples(options.corpus, options.renders, options.work, teacher, soundfonts))
    for done, job in enumerate(jobs):
        if done % 50 == 0:
            _say(f"Making examples: {done} of {len(jobs)}")
        try:
            job()
        except AudioError as error:
            _say(f"Left out: {error}")
    for number in range(len(ROUNDS)):
        weights = train_round(options.work, number)
    _say_scores(options.work, weights)
    shutil.copyfile(weights, options.out)
    return 0


def train_round(work: Path, number: int) -> Path:
    from ritornello.analysis.bars.built_in import load_network
    from ritornello.analysis.training.bars import corpus
    from ritornello.analysis.training.bars.fit import fit
    from ritornello.analysis.training.bars.labels import label_recording

    previous, weights = (work / f"round{n}.safetensors" for n in (number - 1, number))
    if weights.exists():
        return weights
    labels = work / f"labels{number}"
    if number and not labels.exists():
        _say(f"Round {number}: labelling the recordings")
        unfinished = labels.with_suffix(".unfinished")
        for example in corpus.recorded_examples(work):
            label_recording(example, unfinished / example.name, load_network(previous))
        unfinished.rename(labels)
    steps, rate = ROUNDS[number]
    unfinished = work / "unfinished.safetensors"
    examples = corpus.load_examples(work, labels, validation=False)
    fit(examples, unfinished, steps=steps, rate=rate, start_from=previous if number else None, say=_say)
    return unfinished.rename(weights)


def _say_scores(work: Path, weights: Path) -> None:
    from ritornello.analysis.bars.built_in import load_network
    from ritornello.analysis.training.bars import corpus, validation

    labels = work / f"labels{len(ROUNDS) - 1}"
    for kind, examples in corpus.load_examples(work, labels, validation=True).items():
        if scorable := list(filter(validation.is_scorable, examples)):
            score = validation.mean_downbeat_f(scorable, load_network(weights))
            _say(f"Downbeat F on {len(scorable)} examples set aside from {kind}: {score:.3f}")


def _say(message: str) -> None:
    print(message, file=sys.stderr, flush=True)
