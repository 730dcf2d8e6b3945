"""Songs whose sections differ plainly, with bars of one second."""

import numpy as np
import soundfile

RATE = 8000


def write_song(path, edges=(0, 8, 16, 24, 32), seed=0):
    """Also writes its beats beside it, as `<stem>.beats`."""
    random = np.random.default_rng(seed)
    times = np.arange(edges[-1] * RATE) / RATE
    pitches_hz = np.repeat(
        random.permutation([220, 330, 520, 790, 1200, 1900])[: len(edges) - 1], np.diff(edges)
    )
    tone = np.sin(2 * np.pi * np.repeat(pitches_hz, RATE) * times) * np.exp(-6 * (times % 0.5))
    path.parent.mkdir(parents=True, exist_ok=True)
    soundfile.write(path, 0.5 * tone + 0.001 * random.normal(size=len(times)), RATE)
    beats = "".join(f"{beat / 4}\t{beat % 4 + 1}\n" for beat in range(4 * edges[-1]))
    path.with_suffix(".beats").write_text(beats)
    return path
