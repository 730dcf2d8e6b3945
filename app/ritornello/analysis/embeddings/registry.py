"""Finds an embedding by the name that a person gives."""

from __future__ import annotations

from ritornello.analysis.embeddings.barwise_tf import BarwiseTf
from ritornello.analysis.embeddings.embedder import Embedder
from ritornello.errors import ModelError

BASELINE = BarwiseTf.name


def embedder_named(name: str) -> Embedder:
    if name == BASELINE:
        return BarwiseTf()
    raise ModelError(f"There is no embedding called {name!r}.")
