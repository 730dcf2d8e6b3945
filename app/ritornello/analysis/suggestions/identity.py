"""Decides which loops are the same phrase, by aligning them, and gives them their numbers."""

from __future__ import annotations

from collections import defaultdict
from itertools import count
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ritornello.analysis.suggestions.analysis import Findings
from ritornello.analysis.suggestions.barwise import Floats
from ritornello.analysis.suggestions.likeness import running_totals
from ritornello.analysis.suggestions.loops import Loop, loop_lines

NUMBERED = tuple(f"CSLoop{number}" for number in range(1, 6))
ANONYMOUS = ("CSLoopA", "CSLoopB")

_SAME = 0.55
_UNDECIDED = 0.3
_CALIBRATION = 1.6  # Groups are made of the likeliest pairs, so their mean chance flatters them.
_SHORTEST_NUMBERED_BARS = 3  # Unless it returns: a pickup or a tail shouldn't use up a number.
_SLIPS = np.array([0, 1, -1, 2, -2, 4, -4])


class Pairs(NamedTuple):
    """Pairs of loops near enough to be compared, as indices."""

    earlier: NDArray[np.int64]
    later: NDArray[np.int64]


class Kinship(NamedTuple):
    pairs: Pairs
    same: Floats
    """For each pair, the chance that it is one phrase."""


class Identity(NamedTuple):
    label: str
    chance: float
    """That it belongs with the others of its label or, if it has none, with no other loop."""


def pairs_within_reach(findings: Findings, loops: list[Loop]) -> Pairs:
    firsts, _ = loop_lines(loops)
    indices = np.arange(len(loops))
    partners = np.searchsorted(firsts, firsts + findings.reach, "right") - indices - 1
    earlier = indices.repeat(partners)
    return Pairs(earlier, earlier + 1 + np.arange(len(earlier)) - (partners.cumsum() - partners)[earlier])


def pair_cues(findings: Findings, loops: list[Loop], pairs: Pairs) -> Floats:
    firsts, bars = loop_lines(loops)
    earlier, later = pairs
    start, end = firsts[earlier][:, None], (firsts + bars)[earlier][:, None]
    other_start, other_end = firsts[later][:, None], (firsts + bars)[later][:, None]
    shorter, longer = np.minimum(bars[earlier], bars[later]), np.maximum(bars[earlier], bars[later])

    # Line up their starts, give or take a few bars, or their ends.
    lags = np.concatenate((other_start - start + _SLIPS, other_end - end), axis=1)
    first = np.maximum(start, other_start - lags)
    aligned = findings.stripe(first, np.minimum(end, other_end - lags) - first, lags) / shorter[:, None, None]
    best = aligned[np.arange(len(lags)), aligned[..., :3].sum(axis=2).argmax(axis=1)]
    opening_bars = np.minimum(shorter, 3)
    opening = findings.stripe(start[:, 0], opening_bars, lags[:, 0]) / opening_bars[:, None]

    # A pair counts for more if neither loop has a better match.
    covered = best[:, :3] * np.sqrt(shorter / longer)[:, None]
    closest = np.zeros((len(loops), 3))
    for side in pairs:
        np.maximum.at(closest, side, covered)
    qualities = loop_qualities(findings, loops)
    melody = qualities[:, 1]
    apart = np.abs(qualities[earlier] - qualities[later])
    cues = [
        best,
        aligned[:, 0, :3],
        aligned[:, -1, :3],
        opening[:, :3],
        covered - np.maximum(closest[earlier], closest[later]),
        covered - np.minimum(closest[earlier], closest[later]),
        np.log(shorter),
        np.log(longer / shorter),
        later - earlier == 1,
        np.minimum(melody[earlier], melody[later]),
        (earlier == 0) | (later == len(loops) - 1),
        apart[:, :2],
        apart[:, -2:],
    ]
    return np.column_stack(cues).astype(np.float32)


def loop_qualities(findings: Findings, loops: list[Loop]) -> Floats:
    firsts, bars = loop_lines(loops)
    firsts = np.minimum(firsts, findings.bars - bars)
    totals = running_totals(findings.qualities)
    return (totals[firsts + bars] - totals[firsts]) / bars.astype(np.float32)[:, None]


def kinship_of(findings: Findings, loops: list[Loop]) -> Kinship:
    pairs = pairs_within_reach(findings, loops)
    return Kinship(pairs, findings.classifiers.chances("same", pair_cues(findings, loops, pairs))[:, 1])


def identities(loops: list[Loop], kinship: Kinship) -> list[Identity]:
    """The person's numbers spread to their repeats. Others go by first appearance."""
    same: list[dict[int, float]] = [{} for _ in loops]
    for earlier, later, chance in zip(
        *(each.tolist() for each in (*kinship.pairs, kinship.same)), strict=True
    ):
        same[earlier][later] = same[later][earlier] = chance
    own = [loop.own.label if loop.own and loop.own.label in NUMBERED else None for loop in loops]
    groups = _groups(loops, kinship, same, own)

    def rival(group: list[int]) -> float:
        return max(same[group[0]].values(), default=0.0)

    def deserves_number(group: list[int]) -> bool:
        loop = loops[group[0]]
        settled = rival(group) < _UNDECIDED and loop.last - loop.first >= _SHORTEST_NUMBERED_BARS
        return any(loops[index].own is None for index in group) and (len(group) > 1 or settled)

    def claim(group: list[int]) -> tuple[bool, int]:
        return len(group) > 1, sum(loops[i].last - loops[i].first for i in group) if len(group) > 1 else 0

    numbers = {group[0]: own[index] for group in groups for index in group if own[index]}
    free = [label for label in NUMBERED if label not in own]
    wanting = [group for group in groups if group[0] not in numbers and deserves_number(group)]
    chosen = sorted(sorted(wanting, key=claim, reverse=True)[: len(free)])
    numbers |= {group[0]: label for group, label in zip(chosen, free, strict=False)}

    found: dict[int, Identity] = {}
    turns = count()
    for group in groups:
        label = numbers.get(group[0]) or ANONYMOUS[next(turns) % 2]
        members = set(group)
        for index in group:
            fellows = [chance for other, chance in same[index].items() if other in members]
            chance = (max(fellows) + sum(fellows) / len(fellows)) / 2 if fellows else 1 - rival([index])
            found[index] = Identity(label, chance**_CALIBRATION)
    return [found[index] for index in range(len(loops))]


def _groups(
    loops: list[Loop], kinship: Kinship, same: list[dict[int, float]], own: list[str | None]
) -> list[list[int]]:
    """Join the likeliest pairs first, where their groups agree on average and the person doesn't object."""
    by_label: dict[str | int, list[int]] = defaultdict(list)
    group_of = [by_label[label or index] for index, label in enumerate(own)]
    for index, group in enumerate(group_of):
        group.append(index)
    bars = loop_lines(loops)[1].tolist()
    refused = set()
    for pair in np.argsort(-kinship.same, kind="stable")[: np.count_nonzero(kinship.same > _SAME)]:
        one, other = (group_of[side[pair]] for side in kinship.pairs)
        attempt = (one[0], len(one), other[0], len(other))
        if one is other or attempt in refused:
            continue
        small, large = sorted((one, other), key=len)
        votes = [
            (chance - _SAME) * bars[a] * bars[b]
            for a in small
            for b, chance in same[a].items()
            if group_of[b] is large
        ]
        if sum(votes) < 0 or (any(own[index] for index in small) and any(own[index] for index in large)):
            refused.add(attempt)
            continue
        large += small
        for index in small:
            group_of[index] = large
    return sorted({group[0]: sorted(group) for group in group_of}.values())
