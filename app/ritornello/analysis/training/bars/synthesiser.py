"""FluidSynth as a library: one pass gives several stems, and each channel may have its own soundfont."""

from __future__ import annotations

import ctypes
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from ritornello.analysis.bars.features import RATE
from ritornello.analysis.training.bars.scores import BEND, PROGRAM
from ritornello.audio.sound import Samples

LIBRARY = "libfluidsynth.so.3"
STEMS = 4
NOTE = 256
"""Added to a pitch, as the number of an event. Its value is the velocity, or 0 to end the note."""
DRUM_BANK = 128
_BLOCK = 64


class Synthesiser:
    """Channel `n` sounds in stem `n % STEMS`."""

    def __init__(self, soundfonts: Sequence[Path]) -> None:
        self._fluid = fluid = ctypes.CDLL(LIBRARY)
        fluid.new_fluid_settings.restype = fluid.new_fluid_synth.restype = ctypes.c_void_p
        for level in (1, 2):  # A missing preset is expected, and is handled in `_choose`.
            fluid.fluid_set_log_function(level, None, None)
        settings = ctypes.c_void_p(fluid.new_fluid_settings())
        fluid.fluid_settings_setnum(settings, b"synth.sample-rate", ctypes.c_double(RATE))
        for name, value in {
            "audio-channels": STEMS,
            "audio-groups": STEMS,
            "midi-channels": 256,
            "polyphony": 80,
            "reverb.active": 0,
            "chorus.active": 0,
            "lock-memory": 0,
        }.items():
            fluid.fluid_settings_setint(settings, f"synth.{name}".encode(), value)
        self._synth = ctypes.c_void_p(fluid.new_fluid_synth(settings))
        self._fonts = [fluid.fluid_synth_sfload(self._synth, bytes(path), 0) for path in soundfonts]

    def play(self, events: np.ndarray, sounds: dict[int, tuple[int, int]], seconds: float) -> Samples:
        """Stems by samples. `events` are rows of time, channel, number and value.

        `sounds` holds each channel's soundfont and bank.
        """
        fluid, synth = self._fluid, self._synth
        fluid.fluid_synth_system_reset(synth)
        for channel, sound in sounds.items():
            self._choose(channel, *sound, 0)
        stems = np.zeros((STEMS, int(seconds * RATE) // _BLOCK * _BLOCK), np.float32)
        # Left and right are added into one buffer.
        buffers = np.repeat([stem.ctypes.data for stem in stems], 2)
        rows = events[np.argsort(events[:, 0], kind="stable")]
        rows[:, 0] = np.clip(rows[:, 0] * RATE // _BLOCK * _BLOCK, 0, stems.shape[1])
        done = 0
        for due, channel, number, value in [*rows.astype(int).tolist(), (stems.shape[1], 0, NOTE, 0)]:
            if due > done:
                into = buffers + stems.itemsize * done
                fluid.fluid_synth_process(synth, due - done, 0, None, len(into), into.ctypes)
                done = due
            if number >= NOTE:
                fluid.fluid_synth_noteon(synth, channel, number - NOTE, value)
            elif number == BEND:
                fluid.fluid_synth_pitch_bend(synth, channel, value)
            elif number != PROGRAM:
                fluid.fluid_synth_cc(synth, channel, number, value)
            elif channel in sounds:
                self._choose(channel, *sounds[channel], value)
        return stems

    def _choose(self, channel: int, font: int, bank: int, program: int) -> None:
        """Few soundfonts have every drum kit, and one that is only a kit keeps it as its first instrument."""
        for preset in ((bank, program), (bank, 0), (0, 0)):
            if not self._fluid.fluid_synth_program_select(self._synth, channel, self._fonts[font], *preset):
                return
