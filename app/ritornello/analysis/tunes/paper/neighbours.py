"""Nearest windows by cosine similarity, voting with weights softmax(similarity / temperature)."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from itertools import product

import numpy as np

from ritornello.analysis.tunes.method import Example, Method, Prediction, Predictor, count_tunes
from ritornello.analysis.tunes.paper.windows import WindowEmbedding
from ritornello.analysis.tunes.pitches import Floats
from ritornello.audio.sound import Sound
from ritornello.progress import Progress
from ritornello.project.cache import Cache

_SETTINGS = tuple(product((20, 5, 50), (0.1, 0.02)))
"""Neighbours and temperature. Validation chooses, and the first wins a tie."""


class OnEmbedding(Method[Floats]):
    def __init__(self, embedding: WindowEmbedding) -> None:
        self.embedding = embedding.name
        self._windows = embedding

    def features(self, sound: Sound, *, cache: Cache, progress: Progress) -> Floats:
        return self._windows.vectors(sound, cache=cache, progress=progress)


class NearestWindows(OnEmbedding):
    name = "knn"

    def fit(self, examples: Sequence[Example], *, progress: Progress) -> Predictor:
        return retrieval(examples, standardiser(examples))


def standardiser(examples: Sequence[Example]) -> Callable[[Floats], Floats]:
    """To zero mean and unit variance over the examples' windows."""
    vectors = np.concatenate([example.features for example in examples])
    mean, deviation = vectors.mean(axis=0), vectors.std(axis=0) + 1e-6
    return lambda features: (features - mean) / deviation


def validation_split(examples: Sequence[Example]) -> tuple[list[Example], list[Example]]:
    """Those to fit on, and one random performance of each tune that has another, to validate on."""
    random = np.random.default_rng(0)
    by_tune = [[e for e in examples if e.tune == tune] for tune in range(count_tunes(examples))]
    reserved = [group[random.integers(len(group))] for group in by_tune if len(group) > 1]
    return [example for example in examples if example not in reserved], reserved


def retrieval(examples: Sequence[Example], project: Callable[[Floats], Floats]) -> Predictor:
    """Choose the settings on a validation split, then retrieve from all the examples."""
    projected = [Example(_unit(project(example.features)), example.tune) for example in examples]
    fitting, validation = validation_split(projected)
    index, right = _Index(fitting), np.zeros(len(_SETTINGS))
    for example in validation:
        votes = index.votes(example.features, _SETTINGS)
        right += [(vote.window_tunes == example.tune).mean() for vote in votes]
    index, chosen = _Index(projected), _SETTINGS[right.argmax()]
    return lambda features: index.votes(_unit(project(features)), [chosen])[0]


class _Index:
    def __init__(self, examples: Sequence[Example]) -> None:
        self._vectors = np.concatenate([example.features for example in examples])
        self._owners = np.repeat(np.arange(len(examples)), [len(example.features) for example in examples])
        self._tunes = np.array([example.tune for example in examples])[self._owners]

    def votes(self, vectors: Floats, settings: Sequence[tuple[int, float]]) -> list[Prediction]:
        similarities = vectors @ self._vectors.T
        order = np.argsort(-similarities, axis=1)
        predictions = []
        for count, temperature in settings:
            nearest = order[:, :count]
            weights = np.exp(
                (np.take_along_axis(similarities, nearest, axis=1) - 1) / temperature, dtype=float
            )
            votes = np.zeros((len(vectors), self._tunes.max() + 1), np.float32)
            rows = np.arange(len(vectors))[:, None]
            np.add.at(votes, (rows, self._tunes[nearest]), weights / weights.sum(axis=1, keepdims=True))
            predictions.append(
                Prediction(votes.mean(axis=0), votes.argmax(axis=1), self._owners[order[:, 0]])
            )
        return predictions


def _unit(vectors: Floats) -> Floats:
    return vectors / (np.linalg.norm(vectors, axis=1, keepdims=True) + 1e-9)
