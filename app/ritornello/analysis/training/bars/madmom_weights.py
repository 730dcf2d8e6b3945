"""Writes half of madmom's downbeat networks, and its filter banks, to the file named as argument.

It runs in madmom's own Python, which needn't have Ritornello.
"""

import sys
from typing import Any

import numpy as np


def export(path: str) -> None:
    from madmom.audio.filters import LogarithmicFilterbank
    from madmom.audio.stft import fft_frequencies
    from madmom.ml.nn import NeuralNetwork
    from madmom.models import DOWNBEATS_BLSTM

    arrays = {}
    for size, bands in ((1024, 3), (2048, 6), (4096, 12)):
        bins_hz = fft_frequencies(size // 2, 44100)
        arrays[f"filters{size}"] = LogarithmicFilterbank(bins_hz, num_bands=bands, fmin=30, fmax=17000)
    networks = [NeuralNetwork.load(file).layers for file in DOWNBEATS_BLSTM[::2]]
    for depth in range(3):
        ways = [getattr(layers[depth], way) for way in ("fwd_layer", "bwd_layer") for layers in networks]
        gates = [[way.input_gate, way.forget_gate, way.cell, way.output_gate] for way in ways]
        for name in ("weights", "recurrent_weights", "bias"):
            arrays[f"{name}{depth}"] = [[getattr(gate, name) for gate in four] for four in gates]
        arrays[f"peepholes{depth}"] = [[four[n].peephole_weights for n in (0, 1, 3)] for four in gates]
    arrays["weights"] = [layers[3].weights for layers in networks]
    arrays["bias"] = [layers[3].bias for layers in networks]
    singles: dict[str, Any] = {name: np.array(array, np.float32) for name, array in arrays.items()}
    np.savez(path, **singles)


if __name__ == "__main__":
    export(sys.argv[1])
