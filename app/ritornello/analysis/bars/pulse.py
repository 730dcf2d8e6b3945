"""Finds the beats. Times and periods here are in frames.

One metrical level is chosen for the whole piece: the tempo that the tracker names, or else the one that its
beats suggest. A first path may take any tempo, and shows whether there is an exact one. A second path then
leans towards both, so it holds its course through breaks and syncopation, yet follows a real change.
"""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from ritornello.analysis.bars.evidence import FPS, PERIODS, TEMPO_FRAMES, Evidence, moving_mean, runs_of
from ritornello.analysis.bars.steadiness import exact_beats, straightened

Floats = NDArray[np.float64]

_PERIODS = np.arange(12, 86)  # 250 to 35 beats a minute
_SLOWEST_CHOICE = FPS * 60 / 50  # Slower beats are followed, but are more likely half bars.
_USUAL_PERIOD = FPS * 60 / 110
_SHORTEST_PIECE = 90 * FPS
_LONGEST_PIECE = 8 * 60 * FPS
_FLOOR = 0.03
_STIFFNESS = 40.0
_ROUNDING_COST = 0.1
_EXACT_BONUS = 1.2
_WEAK_RATIO = 0.85
_LEVEL_PRIOR = 0.15
_FAINTEST_BEAT = 0.08
_CLEAR_BEAT = 0.3
_AT_THE_START = 1.5
_LONGEST_REST = 20 * FPS


def find_beats(evidence: Evidence, *, period: float | None = None) -> Floats:
    """Frames with fractions. `period` overrules the choice of tempo."""
    beats = np.zeros(0)
    for piece in _pieces(evidence.beat):
        heard = next(iter(likely_periods(evidence, piece)), None)
        found = piece.start + _beats_of_piece(evidence.beat[piece].astype(np.float64), period or heard)
        beats = np.concatenate((beats, found[found > (beats[-1] + _PERIODS[0] if len(beats) else -1)]))
    return beats


def likely_periods(evidence: Evidence, piece: slice) -> dict[float, float]:
    """The two tempos that the tracker hears most in a piece, with their shares. None, if it can't say."""
    tempo = evidence.tempo_in(piece)
    if not len(tempo):
        return {}
    # The clearer its beats, the more a passage counts.
    chances = evidence.beat[piece.start // TEMPO_FRAMES * TEMPO_FRAMES :][: len(tempo) * TEMPO_FRAMES]
    clarity = np.add.reduceat(np.square(chances), range(0, len(chances), TEMPO_FRAMES))
    votes = (clarity + 1e-6) @ tempo.astype(float) + 1e-12
    votes /= votes.sum()
    shares = {}
    for _ in range(2):
        distance = np.abs(np.arange(len(votes)) - np.convolve(votes, [0.5, 1, 1, 1, 0.5], "same").argmax())
        near = distance <= 2
        shares[float(np.exp(np.average(np.log(PERIODS[near]), weights=votes[near])))] = float(
            votes[near].sum()
        )
        votes[distance <= 4] = 1e-12
    return shares


def strength_at(chances: NDArray[np.floating], frames: Floats) -> Floats:
    """The highest chance within a frame of each."""
    return chances.take(np.rint(frames).astype(int)[:, None] + [-1, 0, 1], mode="clip").max(1).astype(float)


def _pieces(chances: NDArray[np.floating]) -> Iterator[slice]:
    """A concert is cut at its pauses, or else where the beat is faintest, so each song gets its own tempo."""
    start = 0
    while len(chances) > _LONGEST_PIECE and len(chances) - start > 2 * _SHORTEST_PIECE:
        presence = moving_mean(np.square(chances[start : start + _LONGEST_PIECE]), 2 * FPS)
        presence = presence[_SHORTEST_PIECE : -30 * FPS]
        faintest = presence.min() if len(chances) - start > _LONGEST_PIECE else 0
        if not (pauses := runs_of(presence <= max(faintest, np.median(presence) / 20))):
            break
        cut = start + _SHORTEST_PIECE + (pauses[0].start + pauses[0].stop) // 2
        yield slice(start, cut)
        start = cut
    yield slice(start, len(chances))


def _beats_of_piece(chances: Floats, period: float | None) -> Floats:
    if len(chances) < 2 * _PERIODS[0] or chances.max() < _CLEAR_BEAT:
        return np.zeros(0)
    salience = np.log((chances + _FLOOR) / (moving_mean(chances, FPS) + _FLOOR))
    free = _best_path(salience, 0.3 + 0.2 * np.square(np.log2(_PERIODS / _USUAL_PERIOD)))
    if len(free) < 4:
        return np.zeros(0)
    period = period or _chosen_period(chances, salience, free)
    exact = exact_beats(chances, free, period)
    if len(exact):
        salience += _EXACT_BONUS * np.exp(-np.square(_distance_to(exact, len(chances)) / 1.5))
    path = _best_path(salience, _costs_around(period))
    beats = straightened(chances, path)
    beats = beats[(beats > -2) & (beats < len(chances) - 1)]
    beats[beats < _AT_THE_START] = 0
    return beats[_audible(chances, beats)]


def _distance_to(beats: Floats, frames: int) -> Floats:
    period = beats[1] - beats[0]
    return np.abs((np.arange(frames) - beats[0] + period / 2) % period - period / 2)


def _best_path(salience: Floats, period_costs: Floats) -> Floats:
    """Viterbi over (frame of a beat, period that follows it), with a cost on changing the period.

    The cost is linear in the logarithm of the period, so the best predecessors are two running maxima.
    No beat depends on one less than the shortest period before it, so that many frames go in one step.
    """
    frames, block, longest, count = len(salience), _PERIODS[0], _PERIODS[-1], len(_PERIODS)
    ramp = _STIFFNESS * np.log(_PERIODS)
    leaving = np.zeros((longest + frames + block, count))
    sources = (longest + np.arange(block)[:, None] - _PERIODS) * count + np.arange(count)
    gains = np.pad(salience, (0, block))[:, None]
    for start in range(0, frames, block):
        arriving = leaving.take(sources + start * count) + gains[start : start + block] - period_costs
        # A period between two whole numbers of frames alternates between them.
        rounded = arriving - _ROUNDING_COST
        np.maximum(arriving[:, 1:], rounded[:, :-1], out=arriving[:, 1:])
        np.maximum(arriving[:, :-1], rounded[:, 1:], out=arriving[:, :-1])
        slowing = np.maximum.accumulate(arriving + ramp, axis=1) - ramp
        quickening = np.maximum.accumulate((arriving - ramp)[:, ::-1], axis=1)[:, ::-1] + ramp
        np.maximum(slowing, quickening, out=leaving[longest + start : longest + start + block])
    change = np.abs(ramp[:, None] - ramp)
    beside = np.pad(change, ((0, 0), (1, 1)), constant_values=np.inf)
    change = np.minimum(change, np.minimum(beside[:, 2:], beside[:, :-2]) + _ROUNDING_COST)
    before_end = np.arange(longest, 0, -1)[:, None]
    last = np.where(before_end <= _PERIODS, leaving[frames : frames + longest], -np.inf)
    row, state = divmod(int(last.argmax()), count)
    frame, path = frames - longest + row, []
    while frame >= 0:
        path.append(frame)
        state = int((leaving.take(sources[0] + frame * count) - period_costs - change[state]).argmax())
        frame -= _PERIODS[state]
    return np.array(path[::-1], float)


def _chosen_period(chances: Floats, salience: Floats, beats: Floats) -> float:
    """The commonest period, or its half, double or triple, by how strong the beats between would be."""
    strengths = strength_at(chances, beats)
    periods = moving_mean(np.diff(beats), 2)
    votes = np.minimum(strengths[1:], strengths[:-1]) ** 0.5 * periods + 1e-9
    options = np.geomspace(_PERIODS[0], _PERIODS[-1], 200)
    near = np.abs(np.log(options[:, None] / periods))
    commonest = (np.exp(-np.square(near / 0.05)) @ votes).argmax()
    agreeing = near[commonest] < 0.1
    period = float(np.average(periods[agreeing], weights=votes[agreeing]))
    # Judge over the whole piece, also where the first path ran at half or twice this tempo.
    level = _best_path(salience, _costs_around(period))
    level = level[_audible(chances, level)]
    areas = np.convolve(chances, np.ones(3), "same")  # A peak between two frames is lower, but as large.
    strengths = strength_at(areas, level)
    between = strength_at(areas, (level[1:] + level[:-1]) / 2).sum() / (strengths.sum() + 1e-9)
    scores = {period: 0.0, period / 2: np.log((between + 0.01) / _WEAK_RATIO)}
    for group in (2, 3):
        if windows := len(level) // 12:
            means = np.sort(strengths[: windows * 12].reshape(windows, -1, group).mean(1), axis=1)
            weak = np.median(means[:, -2] / (means[:, -1] + 1e-9))
            scores[period * group] = -np.log((weak + 0.01) / _WEAK_RATIO)
    possible = [option for option in scores if _PERIODS[0] <= option <= _SLOWEST_CHOICE] or [period]
    return max(
        possible, key=lambda option: scores[option] - _LEVEL_PRIOR * np.log2(option / _USUAL_PERIOD) ** 2
    )


def _costs_around(period: float) -> Floats:
    """Another tempo costs a little; another metrical level of the same tempo costs much."""
    octaves = np.abs(np.log2(_PERIODS / period))
    costs = np.interp(octaves, [0.08, 0.25, 0.7, 0.9], [0, 0.5, 0.8, 2.5])
    return costs * np.maximum(_PERIODS / period, 1)


def _audible(chances: Floats, beats: Floats) -> NDArray[np.bool_]:
    """Counts on through a break, but not into the silence at the ends nor through a long beatless stretch."""
    # A tracker that hears no beat gives every frame the same modest chance.
    strengths = strength_at(chances - moving_mean(chances, FPS // 2), beats)
    heard = (strengths > _FAINTEST_BEAT) & (moving_mean(strengths, 3) > _FAINTEST_BEAT)
    if np.sum(strengths > _CLEAR_BEAT) < max(4, np.sum(heard) / 20):
        return np.zeros(len(beats), bool)
    for rest in runs_of(~heard):
        if rest.start and rest.stop < len(beats) and beats[rest.stop] - beats[rest.start] < _LONGEST_REST:
            heard[rest] = True
    return heard
