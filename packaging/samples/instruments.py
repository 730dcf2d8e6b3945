"""A small band in numpy. Each instrument turns a MIDI pitch and a length into mono samples."""

from collections.abc import Callable
from functools import cache

import numpy as np
from scipy import signal

RATE = 44_100

Instrument = Callable[[int, float], np.ndarray]


def _time(seconds: float) -> np.ndarray:
    return np.arange(round(seconds * RATE)) / RATE


def _hertz(pitch: float) -> float:
    return 440 * 2 ** ((pitch - 69) / 12)


def _gate(time: np.ndarray, attack_s: float, held_s: float) -> np.ndarray:
    """Rises, holds, and fades to nothing in the time that is left."""
    fading = np.clip((time[-1] - time) / (time[-1] - held_s), 0, 1)
    return np.sin(np.minimum(time / attack_s, 1) * np.pi / 2) * fading**2


def _phase(time: np.ndarray, pitch: float, *, vibrato: float = 0.0, scoop: float = 0.0) -> np.ndarray:
    """Vibrato sets in late and a note starts from below, both in semitones, as a player's would."""
    wobble = vibrato * np.sin(2 * np.pi * 5.4 * time) * np.clip((time - 0.18) / 0.3, 0, 1)
    bend = 2 ** ((wobble - scoop * np.exp(-time / 0.03)) / 12)
    return 2 * np.pi * np.cumsum(_hertz(pitch) * bend) / RATE


def _noise(seconds: float, low_hz: float, high_hz: float) -> np.ndarray:
    white = np.random.default_rng(round(low_hz)).standard_normal(round(seconds * RATE))
    band = signal.sosfilt(signal.butter(2, (low_hz, high_hz), "bandpass", fs=RATE, output="sos"), white)
    return band / band.std()


@cache
def bass(pitch: int, held_s: float) -> np.ndarray:
    time = _time(held_s + 0.04)
    phase = _phase(time, pitch)
    tone = sum(np.sin(n * phase) / n**1.3 * np.exp(-time * (0.7 + 0.9 * n)) for n in range(1, 10))
    return tone * _gate(time, 0.005, held_s)


@cache
def electric_piano(pitch: int, held_s: float) -> np.ndarray:
    time = _time(held_s + 0.2)
    phase = _phase(time, pitch)
    body = np.sin(phase + (0.3 + 1.4 * np.exp(-time * 3)) * np.sin(phase))
    tine = 0.12 * np.sin(7 * phase) * np.exp(-time * 22)
    return (body + tine) * np.exp(-time * 1.1) * _gate(time, 0.003, held_s)


@cache
def guitar(pitch: int, held_s: float) -> np.ndarray:
    time = _time(held_s + 0.15)
    phase = _phase(time, pitch)
    plucked = (
        np.sin(n * np.pi * 0.22) / n * np.sin(n * phase) * np.exp(-time * (2 + n)) for n in range(1, 16)
    )
    return sum(plucked) * _gate(time, 0.002, held_s)


@cache
def strings(pitch: int, held_s: float) -> np.ndarray:
    time = _time(held_s + 0.35)
    players = [_phase(time, pitch + detune) + place for place, detune in enumerate((-0.08, 0.01, 0.07))]
    tone = sum(np.sin(n * phase) / n * np.exp(-n / 5) for phase in players for n in range(1, 10))
    return tone / 2 * _gate(time, 0.2, held_s)


@cache
def reed(pitch: int, held_s: float) -> np.ndarray:
    """The tune's own voice: harmonics under fixed resonances, like a soft saxophone."""
    time = _time(held_s + 0.07)
    phase, harmonics = _phase(time, pitch, vibrato=0.22, scoop=0.5), np.arange(1, 13)
    resonances = ((600, 350, 1.0), (1300, 400, 0.6), (2800, 600, 0.35))
    hertz = harmonics * _hertz(pitch)
    weights = sum(gain / (1 + ((hertz - centre) / width) ** 2) for centre, width, gain in resonances)
    weights = weights / harmonics**0.8
    tone = sum(weight * np.sin(n * phase) for n, weight in zip(harmonics, weights, strict=True))
    return tone / np.linalg.norm(weights) * (0.8 + 0.2 * np.exp(-time * 5)) * _gate(time, 0.025, held_s)


@cache
def flute(pitch: int, held_s: float) -> np.ndarray:
    time = _time(held_s + 0.1)
    phase = _phase(time, pitch, vibrato=0.14)
    breath = _noise(held_s + 0.1, 1500, 5000) * (0.008 + 0.04 * np.exp(-time * 25))
    tone = np.sin(phase) + 0.28 * np.sin(2 * phase) + 0.09 * np.sin(3 * phase)
    return (tone + breath) * _gate(time, 0.05, held_s)


@cache
def bell(pitch: int, held_s: float) -> np.ndarray:
    time = _time(held_s + 0.8)
    phase = _phase(time, pitch)
    modes = ((1, 1.0, 3), (3, 0.2, 8), (4.02, 0.15, 12))
    tone = sum(gain * np.sin(ratio * phase) * np.exp(-time * decay) for ratio, gain, decay in modes)
    return tone * _gate(time, 0.002, held_s)


@cache
def lead_guitar(pitch: int, held_s: float) -> np.ndarray:
    time = _time(held_s + 0.06)
    phase = _phase(time, pitch, vibrato=0.35, scoop=1.0 if held_s > 0.5 else 0.0)
    driven = np.tanh(3 * (np.sin(phase) + 0.5 * np.sin(2 * phase + 1)) * np.exp(-time * 1.2))
    speaker = signal.butter(2, (120, 3500), "bandpass", fs=RATE, output="sos")
    return signal.sosfilt(speaker, driven * _gate(time, 0.004, held_s))


@cache
def drum(name: str) -> np.ndarray:
    seconds = 2.5 if name == "crash" else 0.45
    time = _time(seconds)

    def skin(hertz: float, drop: float, decay: float) -> np.ndarray:
        return np.sin(2 * np.pi * np.cumsum(hertz + drop * np.exp(-time * 35)) / RATE) * np.exp(-time * decay)

    def hiss(low_hz: float, high_hz: float, decay: float) -> np.ndarray:
        return _noise(seconds, low_hz, high_hz) * np.exp(-time * decay)

    sounds = {
        "kick": skin(50, 110, 12) + 0.06 * hiss(1000, 5000, 200),
        "snare": 0.45 * skin(185, 60, 26) + 0.24 * hiss(900, 8000, 20),
        "tom": 0.6 * skin(110, 70, 11),
        "hat": 0.06 * hiss(6500, 14000, 60),
        "open": 0.05 * hiss(6000, 14000, 13),
        "crash": 0.08 * hiss(3500, 13000, 2.2),
    }
    return sounds[name] * _gate(time, 0.001, seconds - 0.05)


def in_a_room(stereo: np.ndarray) -> np.ndarray:
    """The reverberation alone: decaying noise, different for each ear."""
    time = _time(1.8)
    ears = [_noise(1.8, low_hz, 4500) * np.exp(-time * 4) * (time > 0.02) for low_hz in (250, 251)]
    response = np.stack([ear / np.linalg.norm(ear) for ear in ears], axis=1)
    return signal.oaconvolve(stereo, response, axes=0)[: len(stereo)]
