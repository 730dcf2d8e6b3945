"""Made-up songs, so that the network meets more grooves and chord changes than it could learn by heart.

The program MMA (Bob van der Poel) plays the accompaniment, from its library of styles. Tunes and riffs are
drawn at random.
"""

from __future__ import annotations

import re
import subprocess
import tempfile
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from ritornello.analysis.training.bars.examples import seed_of
from ritornello.analysis.training.bars.scores import (
    DRUM_CHANNEL,
    PROGRAM,
    Score,
    is_counted_as_heard,
    read_midi,
)

_LIBRARY = Path("/usr/share/mma/lib")
_UNUSED = "metronome|none|count|intro|ending|(blues|bald|rock)(34|68)"
_TEMPOS = {
    "slow|ballad|bald|lullaby|hymn|ambient|serenade|128|trip": (56, 92),
    "68": (52, 120),
    "fast|quick|polka|bebop|punk|thr|jive|twist|vienese|charleston|bluegrass|ska|dnb": (150, 210),
    "16|funk|hip|r.?b|soul|fus|reggae": (72, 122),
    "house|techno|trance|rave|dance|disco": (116, 148),
    "rock|hrk|mtl|metal|8beat|beat8|swing|band": (92, 196),
    "": (76, 164),
}
"""Beats a minute, by the style's name."""
_LENGTH_S = 64
_NAMES = ("C", "Db", "D", "Eb", "E", "F", "Gb", "G", "Ab", "A", "Bb", "B")
_SCALE = np.array([0, 2, 4, 5, 7, 9, 11])
_QUALITIES = (("", "m", "m", "", "", "m", "dim"), ("M7", "m7", "m7", "M7", "7", "m7", "m7b5"))
_DEGREE_CHANCES = (0.24, 0.12, 0.09, 0.19, 0.17, 0.18, 0.01)
_CRASH = 49


@dataclass(frozen=True)
class _Part:
    programs: tuple[int, ...]
    lowest: int
    voicings: tuple[tuple[int, ...], ...]
    """Steps of the scale above the chord's root, struck together."""
    busy: tuple[float, float]


_BASS = _Part((32, 33, 34, 35, 36, 38, 39), 28, ((0,), (0,), (0,), (0,), (4,), (7,), (6,)), (0.2, 0.9))
_CHORDS = _Part((0, 4, 16, 25, 27, 50, 61, 62, 81, 90), 50, ((0, 2, 4), (2, 4, 7)), (0.05, 0.7))
_RIFF = _Part((29, 30, 30, 28, 81, 87), 38, ((0, 4), (0, 4), (0,), (0, 4, 7), (2, 6), (-1, 3)), (0.3, 1.1))
_ARPEGGIO = _Part((0, 5, 11, 24, 25, 27, 46, 80, 81), 54, ((0,), (2,), (4,), (7,), (9,)), (0.7, 1.3))
_TUNE = _Part((22, 40, 52, 53, 54, 65, 71, 73, 73, 85), 60, ((0,), (1,), (2,), (2,), (4,), (5,)), (0.2, 0.6))


@dataclass(frozen=True)
class _Section:
    bars: int
    chords: np.ndarray
    """Rows of the beat on which a chord starts, and its degree in the scale."""


def styles() -> list[Path]:
    return [path for path in sorted(_LIBRARY.glob("*/*.mma")) if not re.match(_UNUSED, path.stem)]


def make_song(style: Path, target: Path) -> None:
    rng = np.random.default_rng(seed_of(target.stem))
    text = style.read_text("latin-1")
    grooves = re.findall(r"(?im)^\s*defgroove\s+(\S+)", text)
    grooves = [name for name in grooves if not re.search("(?i)intro|end|fill", name)]
    if not grooves:
        return
    quarters = int(next(iter(re.findall(r"(?im)^\s*time\s+(\d)", text)), 4))
    metre = 2 if quarters == 6 else quarters
    tempos = next(span for words, span in _TEMPOS.items() if re.search(words, style.stem.lower()))
    bpm, key = int(np.exp(rng.uniform(*np.log(tempos)))), int(rng.integers(12))
    choices = [_section(metre, bpm, rng) for _ in range(3)]
    sections: list[_Section] = []
    while (beats := metre * sum(section.bars for section in sections)) < _LENGTH_S * bpm / 60:
        sections.append(choices[rng.integers(3)])
    lines = [f"Use {style}", f"Tempo {bpm * quarters // metre}"]
    for section in sections:
        lines += [f"Groove {rng.choice(grooves)}", *_chord_chart(section, metre, quarters, key, rng)]
    if not (midi := _accompanied(lines)):
        return
    grid = np.column_stack((np.arange(beats) * 60 / bpm, 1 + np.arange(beats) % metre)).astype(float)
    score = replace(read_midi(midi), beats=grid)
    drums_only = np.isin(score.notes[:, 2], score.drum_channels).all()
    parts = [_BASS, *rng.choice([_CHORDS, _RIFF, _ARPEGGIO], 2)] if drums_only else []  # type: ignore[arg-type]
    parts += [_TUNE] * (rng.random() < 0.8)
    places = np.interp(score.notes[:, 0], grid[:, 0], np.arange(beats)) % 1
    swung = np.sum(np.abs(places - 2 / 3) < 0.05) > np.sum(np.abs(places - 0.5) < 0.05)
    steps = 3 if swung else 4 if bpm < rng.uniform(90, 170) else 2
    score = score.joined(_improvised(parts, sections, metre, steps, bpm, key, rng))
    if is_counted_as_heard(score):
        score.save(target)


def _section(metre: int, bpm: int, rng: np.random.Generator) -> _Section:
    """Slow songs change chord within the bar more often. A change may come half a beat early."""
    half = metre / 2 if metre % 2 == 0 else metre
    odds = np.array([(95 / bpm) ** 3, 1.5, 0.4 * (bpm / 120) ** 2, 0.1 * bpm / 120])
    usual = rng.choice([half, metre, 2 * metre, 4 * metre], p=odds / odds.sum())
    starts = np.arange(0, 4 * metre, usual)
    starts = starts[(starts % metre == 0) | (rng.random(len(starts)) < 0.7)]
    if rng.random() < 0.25:
        starts = np.unique([*starts, 4 * metre - half])
    if metre == 4 and rng.random() < 0.3:
        starts = starts - 0.5 * (
            (starts > 0) & (starts % (2 * usual) == usual) | (starts == rng.choice([8, -1]))
        )
    phrase = np.column_stack((starts, rng.choice(7, len(starts), p=_DEGREE_CHANCES)))
    if rng.random() < 0.4:
        return _Section(4, phrase)
    answer = phrase + np.array([4 * metre, 0])
    answer[-1, 1] = rng.integers(6)
    return _Section(8, np.vstack((phrase, answer)))


def _chord_chart(
    section: _Section, metre: int, quarters: int, key: int, rng: np.random.Generator
) -> list[str]:
    qualities = _QUALITIES[rng.random() < 0.35]
    starts, degrees = section.chords[:, 0], section.chords[:, 1].astype(int)
    names = [_NAMES[(key + _SCALE[degree]) % 12] + qualities[degree] for degree in degrees]
    bars = []
    for first in range(0, section.bars * metre, metre):
        changes = np.flatnonzero((starts > first) & (starts < first + metre))
        later = (f"{names[n]}@{1 + (starts[n] - first) * quarters / metre:g}" for n in changes)
        bars.append(" ".join((names[np.searchsorted(starts, first, "right") - 1], *later)))
    return bars


def _accompanied(lines: list[str]) -> bytes:
    """Nothing, if MMA refuses the style."""
    with tempfile.TemporaryDirectory() as folder:
        chart = Path(folder, "song.mma")
        chart.write_text("\n".join(["RndSeed 1", *lines, ""]))
        refused = subprocess.run(["mma", "-w", chart], capture_output=True, check=False).returncode
        return b"" if refused else chart.with_suffix(".mid").read_bytes()


def _improvised(
    parts: list[_Part],
    sections: list[_Section],
    metre: int,
    steps: int,
    bpm: int,
    key: int,
    rng: np.random.Generator,
) -> Score:
    """Each part repeats a figure through a section, on `steps` to a beat. A cymbal may open the section."""
    notes: list[tuple[float, ...]] = []
    first = 0
    for section in sections:
        length = section.bars * metre
        if rng.random() < 0.4:
            notes.append((first, first + 1, DRUM_CHANNEL, _CRASH, 100))
        for channel, part in enumerate(parts):
            if rng.random() < 0.2:
                continue
            cycle = metre * int(rng.choice([2, 4] if part is _TUNE else [1, 1, 2]))
            for start, end, voicing, velocity in _figure(part, cycle, metre, steps, rng):
                for at in range(0, length, cycle):
                    chord = np.searchsorted(section.chords[:, 0], max(at + start, 0), "right") - 1
                    degrees = int(section.chords[chord, 1]) + np.array(voicing)
                    root = key + _SCALE[int(section.chords[chord, 1])]
                    pitches = key + _SCALE[degrees % 7] + 12 * (degrees // 7 - (root - part.lowest) // 12)
                    notes += [(first + at + start, first + at + end, channel, p, velocity) for p in pitches]
        first += length
    rows = np.reshape(notes, (-1, 5)) * (60 / bpm, 60 / bpm, 1, 1, 1)
    programs = [(0, channel, PROGRAM, rng.choice(part.programs)) for channel, part in enumerate(parts)]
    return Score(
        rows[rows[:, 0] >= 0], np.reshape(programs, (-1, 4)), np.array([DRUM_CHANNEL]), np.zeros((0, 2))
    )


def _figure(
    part: _Part, cycle: int, metre: int, steps: int, rng: np.random.Generator
) -> list[tuple[float, float, tuple[int, ...], float]]:
    """Notes in beats. They favour strong places, as far as the figure isn't syncopated."""
    places = np.arange(cycle * steps) / steps
    strength = np.sum([places % span == 0 for span in (0.5, 1, metre)], axis=0) + 0.7 * (places % 1 > 0.6)
    chances = rng.uniform(*part.busy) * (0.6 + rng.uniform(0, 0.5) * strength)
    struck = rng.random(len(places)) < chances
    if part is _TUNE:
        struck &= places < cycle * rng.uniform(0.55, 0.9)
    else:
        struck[0] |= rng.random() < 0.85
    starts = places[struck] - (rng.choice([0, 0, 1, -1]) if part is _TUNE else 0)
    ends = starts + np.diff(starts, append=starts[:1] + cycle) * rng.uniform(0.5, 1)
    voicings = rng.integers(len(part.voicings), size=len(starts)) * (starts > 0)
    velocities = 80 + rng.uniform(0, 7) * strength[struck] + rng.normal(0, 6, len(starts))
    return list(zip(starts, ends, (part.voicings[n] for n in voicings), velocities, strict=True))
