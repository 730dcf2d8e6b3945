"""The methods that the protocol can run, by name."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from ritornello.analysis.tunes.alignment import chained_scores
from ritornello.analysis.tunes.chroma import Profile
from ritornello.analysis.tunes.method import Example, Method, Prediction, Predictor, count_tunes
from ritornello.analysis.tunes.paper.neighbours import NearestWindows
from ritornello.analysis.tunes.paper.windows import WindowEmbedding, Windowing
from ritornello.analysis.tunes.profiles import profile_of_sound
from ritornello.analysis.tunes.ranking import COSTS, Ranking, rank
from ritornello.audio.sound import Sound
from ritornello.progress import Progress
from ritornello.project.cache import Cache

DEFAULT = "alignment"
ON_EMBEDDINGS = ("knn", "linear", "mlp", "supcon")
METHODS = (DEFAULT, *ON_EMBEDDINGS, "harmonic-cnn")


class Alignment(Method[Profile]):
    """What `identify` and the window use. For its window accuracy, each window is aligned by itself."""

    name = DEFAULT

    def __init__(self, windowing: Windowing) -> None:
        self._windowing = windowing

    def features(self, sound: Sound, *, cache: Cache, progress: Progress) -> Profile:
        return profile_of_sound(sound, cache=cache, progress=progress)

    def fit(self, examples: Sequence[Example], *, progress: Progress) -> Predictor:
        references = [example.features.halved for example in examples]
        tunes = np.array([example.tune for example in examples])

        def predict(features: Profile) -> Prediction:
            ranking, scores = _ranking(features, examples), np.zeros(count_tunes(examples), np.float32)
            scores[[each.tune for each in ranking.tunes]] = [each.score for each in ranking.tunes]
            windows = (features.within(span).halved for span in self._windowing.spans(features.length))
            nearest = np.array([chained_scores(w, references, COSTS).max(axis=1).argmax() for w in windows])
            return Prediction(scores, tunes[nearest], nearest, ranking.confident)

        return predict

    def is_confident(self, features: Profile, examples: Sequence[Example]) -> bool:
        return _ranking(features, examples).confident


def _ranking(features: Profile, examples: Sequence[Example]) -> Ranking[int]:
    return rank(features, [example.features for example in examples], [example.tune for example in examples])


def methods_named(
    names: Sequence[str], embeddings: Sequence[str], windowing: Windowing, *, epochs: int | None = None
) -> list[Method]:
    """Each method that takes an embedding comes once for each."""
    methods: list[Method] = []
    for name in dict.fromkeys(names):
        if name == DEFAULT:
            methods.append(Alignment(windowing))
        elif name == "knn":
            methods += [NearestWindows(WindowEmbedding(each, windowing)) for each in embeddings]
        else:
            from ritornello.analysis.tunes.paper.networks import HarmonicCnn, Probe  # Loads torch.

            if name in ON_EMBEDDINGS:
                methods += [
                    Probe(name, WindowEmbedding(each, windowing), epochs=epochs) for each in embeddings
                ]
            else:
                methods.append(HarmonicCnn(windowing, epochs=epochs))
    return methods
