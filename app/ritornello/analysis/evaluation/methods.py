"""What is compared: every chosen embedding with every chosen segmenter, and two yardsticks."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from ritornello.analysis.embeddings.registry import BASELINE, embedder_named
from ritornello.analysis.segmenters.registry import SEARCHED, Segmenter, segmenter_named

SUGGESTIONS = "suggestions"
EVERY_EIGHT = "every 8 bars"
CEILING = "ceiling of the grid"


class Candidate(NamedTuple):
    """One way to get boundaries: a method at one setting."""

    embedding: str
    segmenter: Segmenter | str

    @property
    def settings(self) -> str:
        return "" if isinstance(self.segmenter, str) else self.segmenter.settings


@dataclass(frozen=True)
class Method:
    """A row of the results. With several candidates, the search chooses among them."""

    embedding: str
    segmenter: str
    candidates: tuple[Candidate, ...]

    @property
    def is_yardstick(self) -> bool:
        return self.segmenter in (EVERY_EIGHT, CEILING)


def methods_of(embeddings: Sequence[str], segmenters: Sequence[str], *, search: bool) -> list[Method]:
    """A segmenter that is given with settings keeps them, even in a search."""
    methods = []
    for embedding in (embedder_named(name).name for name in embeddings):
        for text in segmenters:
            if text.lower() == SUGGESTIONS:
                methods.append(Method(embedding, SUGGESTIONS, (Candidate(embedding, SUGGESTIONS),)))
                continue
            segmenter = segmenter_named(text)
            settings = SEARCHED[segmenter.name] if search and ":" not in text else (segmenter,)
            methods.append(
                Method(embedding, segmenter.name, tuple(Candidate(embedding, s) for s in settings))
            )
    yardsticks = [Method("", name, (Candidate(BASELINE, name),)) for name in (EVERY_EIGHT, CEILING)]
    return [*dict.fromkeys(methods), *yardsticks]
