"""MATPAC++ (Quelennec et al.): the last layer's five frequency bands side by side, averaged over time."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from ritornello.analysis.embeddings.pretrained import Pretrained, refuse_misfits
from ritornello.analysis.models.weights import read_checkpoint
from ritornello.analysis.spectrogram import Frames, mel_filters
from ritornello.audio.sound import Samples

_RATE, _SIZE, _HOP, _BANDS = 16_000, 400, 160, 80
_MEAN, _DEVIATION = -7.056, 4.193
_NOT_THE_ENCODER = ("log_mel.", "head.")  # Their spectrogram's constants, and a classifier.


class Matpac(Pretrained):
    rate = _RATE
    batch_size = 8

    def load(self) -> Any:
        import torch

        from ritornello.analysis.embeddings.matpac_network import SIZED_BY, MatpacEncoder

        checkpoint = read_checkpoint(self.weights)
        tensors = {
            name: tensor.float()
            for name, tensor in checkpoint.items()
            if torch.is_tensor(tensor) and not name.startswith(_NOT_THE_ENCODER)
        }
        refuse_misfits(self.weights, "they lack", [] if SIZED_BY in tensors else [SIZED_BY])
        with torch.device("meta"):
            network = MatpacEncoder.sized_for(tensors)
        expected = network.state_dict()
        refuse_misfits(self.weights, "they lack", list(expected.keys() - tensors.keys()))
        refuse_misfits(self.weights, "it has no place for", list(tensors.keys() - expected.keys()))
        misshapen = [name for name in expected if expected[name].shape != tensors[name].shape]
        refuse_misfits(self.weights, "wrong shape of", misshapen)
        network.load_state_dict(tensors, assign=True)
        return network

    def pool(self, network: Any, clips: Samples) -> Any:
        import torch

        return network(torch.from_numpy(log_mel(clips)).to(network.cls_token.device)).mean(dim=1)


def log_mel(clips: Samples) -> Frames:
    """Clips by bands by frames, not centred, and scaled as in training."""
    frames = sliding_window_view(clips, _SIZE, axis=1)[:, ::_HOP] * np.hanning(_SIZE + 1)[:-1]
    filters = mel_filters(rate=_RATE, size=_SIZE, bands=_BANDS, low_hz=50, high_hz=8000, equal_area=True)
    power = np.square(np.abs(np.fft.rfft(frames))) @ filters
    scaled = (np.log(power + np.finfo(np.float32).eps) - _MEAN) / _DEVIATION
    return scaled.astype(np.float32).swapaxes(1, 2)
