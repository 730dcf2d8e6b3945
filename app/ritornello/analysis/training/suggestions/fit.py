"""Makes the files in `resources/suggestions` from the corpus."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path

import numpy as np
from safetensors.numpy import save

from ritornello.analysis.suggestions.model import STRUCTURE_FILE, Model
from ritornello.analysis.suggestions.voice import PROBE_FILE
from ritornello.analysis.training.suggestions.boundaries import Recipe, fit_network
from ritornello.analysis.training.suggestions.classifiers import Heard, with_classifiers
from ritornello.analysis.training.suggestions.corpus import FOLDS, Corpus
from ritornello.analysis.training.suggestions.examples import all_examples, training_tracks
from ritornello.analysis.training.suggestions.voice import clips_of, fit_probe
from ritornello.files import write_atomically


def fit_structure(corpus: Corpus, folder: Path, say: Callable[[str], None]) -> None:
    say("Rendering and reading the corpus")
    tracks = training_tracks(corpus)
    examples, members = all_examples(tracks), {}
    for fold in range(FOLDS):
        say(f"Fitting network {fold + 1} of {FOLDS}")
        seen = [example for example in examples if example.fold != fold]
        members[fold, "network"] = fit_network(seen, Recipe(), seed=fold)
    say("Fitting the classifiers")
    networks = Model(members)
    with_classifiers(networks, [Heard.of(track, networks) for track in tracks]).save(folder / STRUCTURE_FILE)


def fit_voice(corpus: Corpus, folder: Path, say: Callable[[str], None]) -> None:
    say("Encoding the recordings")
    clips = list(clips_of(corpus))
    say("Fitting the voice probe")
    probe = {name: np.ascontiguousarray(tensor) for name, tensor in fit_probe(clips).items()}
    write_atomically(folder / PROBE_FILE, save(probe))
