"""Each segment's audio as a WAV file. Cuts are exact to the sample, so neighbours join without a gap."""

from pathlib import Path

import numpy as np

from ritornello.audio.sound import FULL_SCALE, Sound
from ritornello.errors import AudioError
from ritornello.files import written_aside
from ritornello.formats.writing import in_time_order
from ritornello.model.annotation import Annotation, Segment
from ritornello.model.grid import Grid
from ritornello.model.time import MILLISECOND, SECOND
from ritornello.progress import Progress, no_progress
from ritornello.project.names import safe_stem

_BLOCK_FRAMES = 1 << 18
_LARGEST_WAV_BYTES = (1 << 32) - 1024
_ROUNDING = 10 * MILLISECOND


def write_excerpts(
    annotation: Annotation, sound: Sound, folder: Path, *, name: str, progress: Progress = no_progress
) -> list[Path]:
    """Named like `song 03 loop CSLoop2 bars 9-16.wav`. Markers and labels past the end give none."""
    import soundfile

    def frame(time: int) -> int:
        return min(round(time * sound.rate / SECOND), sound.frames)

    blocks = [(lane, s) for lane, s in in_time_order(annotation) if frame(s.start) < frame(s.end)]
    if not blocks:
        raise AudioError(f"{folder}: no segment lies within the audio, so there are no excerpts to write.")
    paths = []
    for number, (lane, segment) in enumerate(blocks, 1):
        words = (name[:24], f"{number:0{max(len(str(len(blocks))), 2)}}", lane.name[:16], segment.label[:24])
        stem = " ".join(filter(None, (*words, _bars(annotation.grid, segment))))
        path = folder / f"{safe_stem(stem)}.wav"
        start, end = frame(segment.start), frame(segment.end)
        kind = "WAV" if (end - start) * sound.channels * 2 < _LARGEST_WAV_BYTES else "RF64"
        try:
            folder.mkdir(parents=True, exist_ok=True)
            with (
                written_aside(path, durable=False) as aside,
                soundfile.SoundFile(aside, "w", sound.rate, sound.channels, "PCM_16", format=kind) as file,
            ):
                for first in range(start, end, _BLOCK_FRAMES):
                    progress((number - 1 + (first - start) / (end - start)) / len(blocks))
                    samples = sound.read(first, min(first + _BLOCK_FRAMES, end))
                    file.write((samples * FULL_SCALE).astype(np.int16))
        except OSError as error:
            raise AudioError(f"{path} can't be written: {error.strerror}.") from error
        except soundfile.LibsndfileError as error:
            raise AudioError(f"{path} can't be written. The disk may be full or read-only.") from error
        paths.append(path)
    return paths


def _bars(grid: Grid, segment: Segment) -> str:
    if not len(grid.downbeats):
        return ""
    first = grid.bar_at(segment.start + _ROUNDING)
    last = max(grid.bar_at(segment.end - _ROUNDING), first)
    return f"bar {first}" if first == last else f"bars {first}-{last}"
