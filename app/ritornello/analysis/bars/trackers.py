"""The trackers, behind one interface: each listens to a sound once, and gives evidence for the decoder."""

from __future__ import annotations

from ritornello.analysis.bars import built_in
from ritornello.analysis.bars.evidence import Evidence
from ritornello.analysis.models.store import ModelStore
from ritornello.audio.sound import Sound
from ritornello.errors import ModelError
from ritornello.files import content_hash
from ritornello.progress import Progress, no_progress
from ritornello.project.cache import Arrays, Cache

BUILT_IN = "built-in"
BEAT_THIS = "beat-this"
TRACKERS = (BUILT_IN, BEAT_THIS)

_VERSION = 2


def default_tracker() -> str:
    """Beat This! once its weights are in the model store."""
    return BEAT_THIS if ModelStore.default().has(BEAT_THIS) else BUILT_IN


def listen(
    sound: Sound, *, tracker: str | None = None, cache: Cache, progress: Progress = no_progress
) -> Evidence:
    """The slow step of finding bars. It is cached by the sound's content and the tracker's weights."""
    tracker = tracker or default_tracker()
    if tracker not in TRACKERS:
        raise ModelError(f"There is no tracker named {tracker!r}. Choose from: {', '.join(TRACKERS)}.")
    store = ModelStore.default()

    def hear() -> Arrays:
        if tracker == BUILT_IN:
            return vars(built_in.hear(sound, built_in.WEIGHTS, progress))
        from ritornello.analysis.bars import beat_this  # It imports torch.

        return vars(beat_this.hear(sound, store.path(BEAT_THIS) / "final0.ckpt", progress))

    weights = content_hash(built_in.WEIGHTS) if tracker == BUILT_IN else store.identity(BEAT_THIS)
    evidence = Evidence(**cache.arrays((sound.content_hash, "bars", _VERSION, weights), hear))
    progress(1.0)
    return evidence
