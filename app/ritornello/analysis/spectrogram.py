"""Magnitude spectrograms in numpy, a block at a time, so that memory doesn't follow a track's length.

Frames are centred: frame `n` looks at the sound around sample `n * hop`, through a periodic Hann window,
and a sound of `N` samples has `1 + N // hop` frames. Arrays are float32, frames by bins.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from itertools import chain

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from ritornello.audio.sound import Samples, Sound
from ritornello.progress import Progress, no_progress

Frames = NDArray[np.float32]

_FRAMES_AT_ONCE = 128  # Few enough to stay in the processor's cache.


def magnitude_blocks(blocks: Iterable[Samples], *, size: int, hop: int) -> Iterator[Frames]:
    """Unscaled STFT magnitudes of consecutive blocks of samples, with silence beyond both ends."""
    # numpy transforms in single precision only when it also scales, so scale, and undo that in the window.
    window = (size * np.hanning(size + 1)[:-1]).astype(np.float32)
    held = np.zeros(size // 2, np.float32)
    first = 0
    for block in chain(blocks, [np.zeros(size - size // 2, np.float32)]):
        held = np.concatenate((held, block), dtype=np.float32)
        if len(held) < first + size:
            continue
        frames = sliding_window_view(held, size)[first::hop]
        for start in range(0, len(frames), _FRAMES_AT_ONCE):
            yield np.abs(np.fft.rfft(frames[start : start + _FRAMES_AT_ONCE] * window, norm="forward"))
        used = first + len(frames) * hop
        held, first = held[used:], max(used - len(held), 0)  # A hop may be longer than a frame.


def spectrogram(
    sound: Sound,
    reduce: Callable[[Frames], Frames],
    *,
    rate: int,
    size: int,
    hop: int,
    progress: Progress = no_progress,
) -> Frames:
    """A whole track's magnitudes, each block made small by `reduce`, such as `lambda m: m @ filters`."""
    expected = 1 + sound.duration_s * rate / hop
    parts, done = [], 0
    for magnitudes in magnitude_blocks(sound.mono_blocks(rate), size=size, hop=hop):
        parts.append(reduce(magnitudes))
        done += len(magnitudes)
        progress(min(done / expected, 1.0))
    return np.concatenate(parts)


def triangular_filters(corners_hz: NDArray[np.floating], *, rate: int, size: int) -> Frames:
    """Bins by bands. Band `n` rises from corner `n` to 1 at corner `n + 1`, and ends at corner `n + 2`."""
    bins_hz = np.fft.rfftfreq(size, 1 / rate)[:, None]
    low, centre, high = corners_hz[:-2], corners_hz[1:-1], corners_hz[2:]
    slopes = np.minimum((bins_hz - low) / (centre - low), (high - bins_hz) / (high - centre))
    return np.maximum(slopes, 0).astype(np.float32)


def mel_filters(
    *, rate: int, size: int, bands: int, low_hz: float, high_hz: float, equal_area: bool = False
) -> Frames:
    """Bins by bands, on Slaney's scale. `equal_area` is librosa's default normalisation."""
    hz_per_mel, log_step = 200 / 3, np.log(6.4) / 27
    ends_hz = np.array([low_hz, high_hz], float)
    ends = np.minimum(ends_hz, 1000) / hz_per_mel + np.log(np.maximum(ends_hz, 1000) / 1000) / log_step
    mels = np.linspace(ends[0], ends[1], bands + 2)
    corners_hz = np.minimum(mels, 15) * hz_per_mel * np.exp(log_step * np.maximum(mels - 15, 0))
    filters = triangular_filters(corners_hz, rate=rate, size=size)
    return (filters * 2 / (corners_hz[2:] - corners_hz[:-2])).astype(np.float32) if equal_area else filters
