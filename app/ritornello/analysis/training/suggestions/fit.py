"""Makes the files in `resources/suggestions` from the corpus."""

from __future__ import annotations

from pathlib import Path

import numpy as np
from safetensors.numpy import save

from ritornello.analysis.suggestions.model import STRUCTURE_FILE, Model
from ritornello.analysis.suggestions.voice import PROBE_FILE
from ritornello.analysis.training.suggestions.boundaries import Recipe, fit_network
from ritornello.analysis.training.suggestions.classifiers import Heard, with_classifiers
from ritornello.analysis.training.suggestions.corpus import FOLDS, Corpus
from ritornello.analysis.training.suggestions.examples import Example, all_examples, training_tracks
from ritornello.analysis.training.suggestions.voice import clips_of, fit_probe
from ritornello.files import write_atomically
from ritornello.progress import Progress, no_progress, part_of

NETWORKS_A_FOLD = 3


def fit_structure(corpus: Corpus, folder: Path, *, progress: Progress = no_progress) -> None:
    tracks = training_tracks(corpus)
    networks = fit_networks(
        all_examples(tracks, progress=part_of(progress, 0, 0.4)), part_of(progress, 0.4, 0.9)
    )
    with_classifiers(networks, [Heard.of(track, networks) for track in tracks]).save(folder / STRUCTURE_FILE)


def fit_networks(examples: list[Example], progress: Progress = no_progress) -> Model:
    members, count = {}, FOLDS * NETWORKS_A_FOLD
    for seed in range(count):
        number, fold = divmod(seed, FOLDS)
        seen = [example for example in examples if example.fold != fold]
        step = part_of(progress, seed / count, (seed + 1) / count)
        members[fold, f"network{number}"] = fit_network(seen, Recipe(), seed=seed, progress=step)
    return Model(members)


def fit_voice(corpus: Corpus, folder: Path) -> None:
    probe = fit_probe(list(clips_of(corpus)))
    write_atomically(folder / PROBE_FILE, save({name: np.ascontiguousarray(w) for name, w in probe.items()}))
