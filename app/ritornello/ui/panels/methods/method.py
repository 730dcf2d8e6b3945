"""An embedding and a segmenter together."""

from __future__ import annotations

from pathlib import Path
from typing import NamedTuple

from ritornello.analysis.embeddings.registry import BASELINE
from ritornello.analysis.models.catalogue import CATALOGUE
from ritornello.analysis.segmenters.registry import SEGMENTERS

SEGMENTER_TITLES: dict[str | None, str] = {None: "Learned"} | {n: s.title for n, s in SEGMENTERS.items()}

_EMBEDDING_TITLES = {BASELINE: "Barwise TF"} | {model.name: model.title for model in CATALOGUE}


def embedding_title(embedding: str | None) -> str:
    """A path is known by its last part."""
    name = embedding or BASELINE
    return _EMBEDDING_TITLES.get(name) or Path(name).name


class Method(NamedTuple):
    """As the analyst takes them: None is the built-in embedding, or the learned model."""

    embedding: str | None
    segmenter: str | None

    @property
    def hears(self) -> str:
        """The learned model has cues of its own, to which a chosen embedding is added."""
        return embedding_title(self.embedding) if self.embedding or self.segmenter else "Built-in cues"

    @property
    def title(self) -> str:
        return f"{SEGMENTER_TITLES[self.segmenter]} on {self.hears}"
