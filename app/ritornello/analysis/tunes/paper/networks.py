"""The trained methods: probes, the contrastive projection and the Harmonic CNN. Importing this loads torch.

The paper gives no sizes, so these are ours. Each trains once to choose its number of epochs on a validation
split, then afresh on all its examples.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import torch
from torch import Tensor, nn

from ritornello.analysis.tunes.method import Example, Method, Prediction, Predictor, count_tunes
from ritornello.analysis.tunes.paper.neighbours import OnEmbedding, retrieval, standardiser, validation_split
from ritornello.analysis.tunes.paper.windows import FRAMES_A_SECOND, WindowEmbedding, Windowing, band_energies
from ritornello.analysis.tunes.pitches import Floats
from ritornello.audio.sound import Sound
from ritornello.progress import Progress, part_of
from ritornello.project.cache import Cache

CONTRASTIVE_WEIGHT = 0.2
"""The paper's λ."""

_CONTRASTIVE_TEMPERATURE = 0.1
_HIDDEN, _PROJECTED = 256, 128
_BATCH = 128
_HARMONICS = (0, 12, 19, 24, 28, 31)
"""Semitones above the fundamental."""
_FUNDAMENTALS = 60


class Probe(OnEmbedding):
    """`linear`, `mlp`, or `supcon`: retrieval in a projection trained beside an MLP head."""

    def __init__(self, name: str, embedding: WindowEmbedding, *, epochs: int | None) -> None:
        super().__init__(embedding)
        self.name = name
        self._epochs = epochs or 20

    def fit(self, examples: Sequence[Example], *, progress: Progress) -> Predictor:
        standardise = standardiser(examples)
        size, tunes = examples[0].features.shape[1], count_tunes(examples)
        builders: dict[str, Callable[[], nn.Sequential]] = {
            "linear": lambda: nn.Sequential(nn.Identity(), nn.Linear(size, tunes)),
            "mlp": lambda: nn.Sequential(nn.Identity(), _mlp(size, tunes)),
            "supcon": lambda: nn.Sequential(_Projection(size), _mlp(_PROJECTED, tunes)),
        }
        weight = CONTRASTIVE_WEIGHT if self.name == "supcon" else 0.0
        network = _Recipe(builders[self.name], standardise, self._epochs, weight).fit(examples, progress)
        if self.name == "supcon":
            return retrieval(examples, lambda features: _run(network[0], standardise(features)).numpy())
        return lambda features: _classified(network, standardise(features))


class HarmonicCnn(Method[Floats]):
    """After Won, Chun, Nieto and Serra (2020), but small, and with its harmonic filters fixed."""

    name = "harmonic-cnn"

    def __init__(self, windowing: Windowing, *, epochs: int | None) -> None:
        self._windowing = windowing
        self._epochs = epochs or 10

    def features(self, sound: Sound, *, cache: Cache, progress: Progress) -> Floats:
        return np.log(band_energies(sound, cache=cache, progress=progress).semitones + 1e-2)

    def fit(self, examples: Sequence[Example], *, progress: Progress) -> Predictor:
        def build() -> nn.Sequential:
            body: list[nn.Module] = [_HarmonicStack(), nn.BatchNorm2d(len(_HARMONICS))]
            for narrow, wide in pairwise((len(_HARMONICS), 16, 32, 64, 64)):
                body += [nn.Conv2d(narrow, wide, 3, stride=2, padding=1), nn.BatchNorm2d(wide), nn.ReLU()]
            body += [nn.AdaptiveMaxPool2d((1, 4)), nn.Flatten()]
            return nn.Sequential(nn.Sequential(*body), _mlp(64 * 4, count_tunes(examples)))

        network = _Recipe(build, self._windows, self._epochs).fit(examples, progress)
        return lambda features: _classified(network, self._windows(features))

    def _windows(self, frames: Floats) -> Floats:
        missing = max(round(self._windowing.length_s * FRAMES_A_SECOND) - len(frames), 0)
        return np.stack(self._windowing.cut(np.pad(frames, ((0, missing), (0, 0)), "wrap"), FRAMES_A_SECOND))


def contrastive_loss(projected: Tensor, tunes: Tensor, performances: Tensor) -> Tensor:
    """Supervised contrastive loss, whose positives are windows of the tune's other performances."""
    logits = (projected @ projected.T / _CONTRASTIVE_TEMPERATURE).fill_diagonal_(-1e4)
    positives = (tunes[:, None] == tunes) & (performances[:, None] != performances)
    losses = -(logits.log_softmax(1) * positives).sum(1) / positives.sum(1).clamp(min=1)
    return losses.sum() / positives.any(1).sum().clamp(min=1)


@dataclass(frozen=True)
class _Recipe:
    build: Callable[[], nn.Sequential]
    """A body and a head."""
    inputs: Callable[[Floats], Floats]
    epochs: int
    contrastive_weight: float = 0.0

    def fit(self, examples: Sequence[Example], progress: Progress) -> nn.Sequential:
        fitting, validation = validation_split(examples)
        epochs = self.epochs
        if validation:
            right = [
                sum(
                    (_classified(net, self.inputs(e.features)).window_tunes == e.tune).mean()
                    for e in validation
                )
                for net in self._after_each_epoch(fitting, epochs, part_of(progress, 0, 0.5))
            ]
            epochs = int(np.argmax(right)) + 1
        return list(self._after_each_epoch(examples, epochs, part_of(progress, 0.5, 1)))[-1]

    def _after_each_epoch(
        self, examples: Sequence[Example], epochs: int, progress: Progress
    ) -> Iterator[nn.Sequential]:
        windows = [self.inputs(example.features) for example in examples]
        inputs = torch.from_numpy(np.concatenate(windows))
        performances = torch.repeat_interleave(torch.tensor([len(each) for each in windows]))
        tunes = torch.tensor([example.tune for example in examples])[performances]
        torch.manual_seed(0)
        body, head = network = self.build()
        optimiser = torch.optim.AdamW(network.parameters(), lr=2e-3, weight_decay=0.01)
        for epoch in range(epochs):
            network.train()
            for batch in torch.randperm(len(inputs)).tensor_split(len(inputs) // _BATCH + 1):
                progress(epoch / epochs)
                hidden = body(inputs[batch])
                loss = nn.functional.cross_entropy(head(hidden), tunes[batch])
                if self.contrastive_weight:
                    loss += self.contrastive_weight * contrastive_loss(
                        hidden, tunes[batch], performances[batch]
                    )
                optimiser.zero_grad()
                loss.backward()
                optimiser.step()
            yield network.eval()


class _Projection(nn.Module):
    def __init__(self, size: int) -> None:
        super().__init__()
        self.layers = _mlp(size, _PROJECTED)

    def forward(self, vectors: Tensor) -> Tensor:
        return nn.functional.normalize(self.layers(vectors))


class _HarmonicStack(nn.Module):
    """From frames by semitones to harmonics by frames by fundamentals."""

    def forward(self, windows: Tensor) -> Tensor:
        stack = torch.stack([windows[..., above : above + _FUNDAMENTALS] for above in _HARMONICS], dim=3)
        return stack.permute(0, 3, 1, 2)


def _mlp(inputs: int, outputs: int) -> nn.Module:
    return nn.Sequential(nn.Linear(inputs, _HIDDEN), nn.ReLU(), nn.Dropout(0.2), nn.Linear(_HIDDEN, outputs))


def _run(network: nn.Module, inputs: Floats) -> Tensor:
    with torch.no_grad():
        return torch.cat([network(batch) for batch in torch.from_numpy(inputs).split(_BATCH)])


def _classified(network: nn.Module, inputs: Floats) -> Prediction:
    chances = _run(network, inputs).softmax(1).numpy()
    return Prediction(chances.mean(axis=0), chances.argmax(axis=1))
