"""Train the shipped suggestion models again. Missing renders are made, with fluidsynth, and kept."""

from __future__ import annotations

import argparse
import importlib.util
import shutil
import sys
from pathlib import Path

from ritornello.errors import ModelError


def configure(parser: argparse.ArgumentParser) -> None:
    for option, meaning in (
        ("--corpus", "the folder that holds rwc_pop, rwc_other, pop909, recorded_vocals and recorded_bars"),
        ("--renders", "a folder for renders and features (about 2 GB)"),
        ("--out", "the folder to write the weights to"),
    ):
        parser.add_argument(option, type=Path, required=True, metavar="PATH", help=meaning)
    parser.add_argument("--only", choices=("structure", "voice"), help="train just one of the two")


def run(options: argparse.Namespace) -> int:
    if not (shutil.which("fluidsynth") and importlib.util.find_spec("mido")):
        raise ModelError("Training the suggestions needs fluidsynth, and the Python package mido.")

    from ritornello.analysis.training.suggestions.corpus import Corpus
    from ritornello.analysis.training.suggestions.fit import fit_structure, fit_voice

    options.out.mkdir(parents=True, exist_ok=True)
    for name, fit in (("voice", fit_voice), ("structure", fit_structure)):
        if options.only in (None, name):
            fit(
                Corpus(options.corpus, options.renders),
                options.out,
                lambda step: print(step, file=sys.stderr),
            )
    return 0
