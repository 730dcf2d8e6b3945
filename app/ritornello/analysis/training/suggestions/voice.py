"""Fits the probe that hears singing. Each artist weighs the same, however many songs they have."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from ritornello.analysis.models.store import ModelStore
from ritornello.analysis.suggestions.barwise import Floats
from ritornello.analysis.suggestions.model import Tensors
from ritornello.analysis.suggestions.voice import FRAME, MODEL_NAME, encoder_states, probe_scores
from ritornello.analysis.suggestions.whisper import RATE, WINDOW_S
from ritornello.analysis.training.suggestions.corpus import Corpus, Track
from ritornello.analysis.training.suggestions.examples import share_covered
from ritornello.audio.sound import Sound
from ritornello.model.time import SECOND
from ritornello.project.cache import Arrays, Cache

_SPEEDS = (0.84, 1.26)
"""Three semitones down and four up, for other voices."""
_ALTERED_S = 90
_KERNEL_FRAMES = 11
_INNER_FOLDS = 3
_INVERSE_PENALTY = 0.02


class Clip(NamedTuple):
    track: Track
    artist: str
    """For instrumental music, its set."""
    speed: float
    states: Floats
    sung: Floats
    """The share of each frame."""


def clips_of(corpus: Corpus) -> Iterator[Clip]:
    """Songs as they are, and sped up or slowed with other music mixed in; then music with no singer."""
    modules = [track for track in corpus.tracks("recorded_bars") if track.name.startswith("mod_")]
    for index, song in enumerate(corpus.tracks("recorded_vocals")):
        yield _clip(song, song.facts["artist"])
        for speed in _SPEEDS:
            yield _clip(song, song.facts["artist"], speed=speed, backing=modules[index % len(modules)])
    for track in modules:
        yield _clip(track, track.set)
    for track in corpus.tracks("rwc_pop")[::3] + corpus.tracks("pop909")[::20]:
        yield _clip(track, track.set)


def _clip(track: Track, artist: str, *, speed: float = 1.0, backing: Track | None = None) -> Clip:
    song = track.set == "recorded_vocals"

    def compute() -> Arrays:
        sound = track.sound()
        if backing:
            samples = sound.mono(round(RATE / speed), 0, min(_ALTERED_S * speed, sound.duration_s))
            other = np.resize(backing.sound().mono(RATE), len(samples))
            sound = Sound.from_array(0.6 * (samples + 0.4 * other * samples.std() / other.std()), RATE)
        elif not song:
            sound = Sound.from_array(sound.mono(RATE, WINDOW_S, 2 * WINDOW_S), RATE)
        states = np.concatenate(list(encoder_states(sound, ModelStore.default().path(MODEL_NAME))))
        return {"states": states.astype(np.float16)}

    states = Cache(track.renders / "features").arrays((track.name, "voice", speed), compute)["states"]
    times_s = np.arange(len(states) + 1) * FRAME / SECOND * speed
    sung = share_covered(times_s, track.lead_s if song else np.zeros((0, 2)))
    return Clip(track, artist, speed, states.astype(np.float32), sung)


def fit_probe(clips: Sequence[Clip]) -> Tensors:
    """The smoothing kernel is fitted on scores for unseen artists, so that its chances hold for new ones."""
    from sklearn.linear_model import LogisticRegression

    artists = sorted({clip.artist for clip in clips})
    windows, heard = [], []
    for fold in range(_INNER_FOLDS):
        unseen = artists[fold::_INNER_FOLDS]
        probe = _linear_probe([clip for clip in clips if clip.artist not in unseen])
        for clip in (clip for clip in clips if clip.artist in unseen and clip.speed == 1):
            scores = np.pad(probe_scores(probe, clip.states), _KERNEL_FRAMES // 2, "edge")
            windows.append(np.lib.stride_tricks.sliding_window_view(scores, _KERNEL_FRAMES))
            heard.append(clip)
    smoothing = LogisticRegression(C=0.01).fit(np.concatenate(windows), *_truth_and_weights(heard))
    kernel, offset = smoothing.coef_[0, ::-1], smoothing.intercept_
    return {**_linear_probe(clips), "kernel": kernel.astype(np.float32), "offset": offset.astype(np.float32)}


def _linear_probe(clips: Sequence[Clip]) -> Tensors:
    from sklearn.linear_model import LogisticRegression

    states = np.concatenate([clip.states for clip in clips])[::2]
    sung, weights = (each[::2] for each in _truth_and_weights(clips))
    mean, spread = states.mean(axis=0), states.std(axis=0) + 1e-3
    fitted = LogisticRegression(C=_INVERSE_PENALTY, max_iter=60, tol=2e-3).fit(
        (states - mean) / spread, sung, weights
    )
    weight = (fitted.coef_[0] / spread).astype(np.float32)
    return {"weight": weight, "bias": (fitted.intercept_ - mean @ weight).astype(np.float32)}


def _truth_and_weights(clips: Sequence[Clip]) -> tuple[np.ndarray, np.ndarray]:
    frames: Counter[str] = Counter()
    for clip in clips:
        frames[clip.artist] += len(clip.sung)
    weights = np.concatenate([np.full(len(clip.sung), frames[clip.artist] ** -1.0) for clip in clips])
    return np.concatenate([clip.sung for clip in clips]) > 0.5, weights / weights.mean()
