"""Embeddings from a pretrained network in a folder. Nothing in the folder is run, and nothing is fetched."""

from __future__ import annotations

import threading
from abc import abstractmethod
from pathlib import Path
from typing import Any

from ritornello.analysis.embeddings.clips import ClipEmbedder
from ritornello.analysis.embeddings.embedder import Vectors
from ritornello.analysis.models.weights import device
from ritornello.audio.sound import Samples
from ritornello.errors import ModelError

_VERSION = 1

_loading = threading.Lock()
_latest: dict[
    tuple[type, str], Any
] = {}  # One network stays loaded between tracks; each takes 300 MB or more.


class Pretrained(ClipEmbedder):
    def __init__(self, name: str, weights: Path, identity: str) -> None:
        self.name = name
        self.weights = weights
        self.identity = f"{_VERSION} {identity}"

    @abstractmethod
    def load(self) -> Any:
        """The torch module, with every one of its weights taken from the file."""

    @abstractmethod
    def pool(self, network: Any, clips: Samples) -> Any:
        """A tensor with a row for each clip."""

    def embed_clips(self, clips: Samples) -> Vectors:
        import torch

        key = (type(self), self.identity)
        with _loading:
            if key not in _latest:
                _latest.clear()
                _latest[key] = self.load().eval().to(device())
            network = _latest[key]
        try:
            with torch.inference_mode():
                return self.pool(network, clips).float().cpu().numpy()
        except torch.OutOfMemoryError as error:
            raise ModelError(f"{self.name}: the GPU has too little free memory.") from error


def refuse_misfits(weights: Path, fault: str, names: list[str]) -> None:
    if names:
        more = f" and {len(names) - 1} more" if len(names) > 1 else ""
        raise ModelError(f"{weights}: the weights don't fit the network: {fault} {min(names)}{more}.")
