"""One lane of letters (A B A B C) from all the dimensions, after Peeters and Deruty.

They weigh the dimensions to decide which loops are constitutive of the form, and use the other labels
to decide which of those are equivalent. Their weights aren't published with the paper's text, so the
weights and rules here are ours.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field
from string import ascii_uppercase

from ritornello.measures.boundaries import STRICT_WINDOW, is_silence
from ritornello.measures.lanes import main_lane, tidy_segments
from ritornello.measures.overlay import crossings, in_order, total_length
from ritornello.model.annotation import Annotation, Lane, Segment
from ritornello.model.scheme import LaneKind, Scheme
from ritornello.model.time import SECOND, Ticks

FORM_LANE = "form"

LOOP_WEIGHT = 1.0
REPEAT_WEIGHT = 0.5
CONSTITUTIVE_FROM = 0.75
WEIGHTS = {
    "chorus": 1.0,
    "plead": 0.5,
    "SMode": 0.5,
    "olead": 0.25,
    "++": 0.25,
    "-": -0.25,
    "IO": -1.25,
    "Trans": -1.25,
}
"""By family or label. Each counts by the share of the loop that it covers."""

_ROLE_WORDS = {"intro": "IO", "outro": "IO", "transition": "Trans"}
"""Imported sections that say what they are."""
_COMPLEX = "Cplx"
_SHORTEST_PART = SECOND
_LONGEST_PICKUP = 4 * SECOND
_LEAST_LABELLED = 0.5
_LEAST_REPEATED = 0.25


@dataclass(frozen=True)
class Reduction:
    lane: Lane | None
    reason: str = ""
    """Why there is no lane."""
    source: str = ""
    """The name of the lane whose segments it is made of."""

    @property
    def text(self) -> str:
        if self.lane is None:
            return f"not reducible: {self.reason}"
        return " ".join(segment.label for segment in self.lane.segments)


@dataclass
class _Part:
    """A loop, or a gap between loops, with all that lies over it."""

    segment: Segment
    is_loop: bool
    shares: dict[str, float] = field(default_factory=dict)
    chorus: Segment | None = None

    def mostly(self, name: str) -> bool:
        return self.shares.get(name, 0.0) >= 0.5


def reduce_form(annotation: Annotation, scheme: Scheme) -> Reduction:
    lane = main_lane(annotation, scheme)
    if lane is None:
        return Reduction(None, "no loops are labelled")
    parts = _parts(annotation, scheme, lane)
    described = total_length(p.segment for p in parts if p.is_loop or p.mostly("IO") or p.mostly("Trans"))
    if described < _LEAST_LABELLED * annotation.duration:
        return Reduction(None, f"only {described / annotation.duration:.0%} of the track is labelled")
    too_complex = total_length(s for s in lane.segments if s.label == _COMPLEX)
    if 2 * too_complex > described:
        return Reduction(None, f"{too_complex / described:.0%} of it is too complex to describe")
    pickup_end = int(annotation.grid.downbeats[0]) if len(annotation.grid.downbeats) else 0
    identities = _identities(parts, scheme, min(pickup_end, _LONGEST_PICKUP))
    uses = Counter(identity for identity in identities if identity is not None)
    repeated = total_length(p.segment for p, i in zip(parts, identities, strict=True) if uses[i] > 1)
    if not repeated:
        return Reduction(None, "no part returns, whether by its loop, as a chorus or as a solo")
    if repeated < _LEAST_REPEATED * described:
        return Reduction(None, f"the parts that return fill only {repeated / described:.0%} of it")
    letters = {identity: _letter(index) for index, identity in enumerate(uses)}
    lettered = [index for index, identity in enumerate(identities) if identity is not None]
    form = []
    for index, (part, identity) in enumerate(zip(parts, identities, strict=True)):
        label = letters.get(identity) or _aside(part, index < lettered[0], index > lettered[-1])
        if label:
            form.append(Segment(part.segment.start, part.segment.end, label))
    return Reduction(Lane(FORM_LANE, LaneKind.EXCLUSIVE, tuple(form)), source=lane.name)


def _parts(annotation: Annotation, scheme: Scheme, lane: Lane) -> list[_Part]:
    gaps = [
        Segment(*gap, "") for gap in lane.gaps(annotation.duration) if gap.end - gap.start > STRICT_WINDOW
    ]
    loops = tidy_segments(lane)
    parts = {id(s): _Part(s, is_loop=True) for s in loops} | {id(s): _Part(s, is_loop=False) for s in gaps}
    for loop in loops:
        if role := _ROLE_WORDS.get(loop.label.casefold()):
            parts[id(loop)].shares[role] = 1.0
    row = in_order([*loops, *gaps])
    for other in annotation.lanes:
        for under, over, shared in crossings(row, other.segments if other is not lane else ()):
            if label := scheme.label_in(other.name, over.label):
                part, name = parts[id(under)], label.family or label.name
                part.shares[name] = min(1.0, part.shares.get(name, 0.0) + shared / under.length)
                if name == "chorus" and 2 * shared >= under.length:
                    part.chorus = over
    return [parts[id(segment)] for segment in row]


def _identities(parts: Sequence[_Part], scheme: Scheme, pickup_end: Ticks) -> list[Hashable | None]:
    """What makes constitutive parts equivalent. The others have None."""
    anonymous = {label.name for label in scheme.labels.values() if label.anonymous}
    numbered = [p for p in parts if p.is_loop and p.segment.label not in anonymous]
    uses = Counter(part.segment.label for part in numbered)
    choruses: dict[Segment, set[str]] = {}
    for part in numbered:
        if part.chorus:
            choruses.setdefault(part.chorus, set()).add(part.segment.label)
    halves = {loop for loops in choruses.values() if len(loops) > 1 for loop in loops}

    def identity(part: _Part) -> Hashable | None:
        loop = part.segment.label
        weight = LOOP_WEIGHT * (part.is_loop and loop != _COMPLEX and not is_silence(loop))
        weight += REPEAT_WEIGHT * (uses[loop] > 1 and not is_silence(loop))
        weight += sum(WEIGHTS.get(name, 0.0) * share for name, share in part.shares.items())
        if (
            weight < CONSTITUTIVE_FROM
            or part.segment.length < _SHORTEST_PART
            or part.segment.end <= pickup_end
        ):
            return None
        if part.chorus:
            return ("chorus", part.chorus.label, loop if loop in halves else None)
        if loop in uses:
            return ("loop", loop)
        return ("solo",) if part.mostly("SMode") else ("once", part.segment.start)

    return [identity(part) for part in parts]


def _aside(part: _Part, before_all: bool, after_all: bool) -> str | None:
    """The name of a part that isn't constitutive, or None where nothing is labelled."""
    if part.mostly("Trans"):
        return "transition"
    if part.mostly("IO") and (before_all or after_all):
        return "intro" if before_all else "outro"
    if is_silence(part.segment.label):
        return "silence"
    return "other" if part.is_loop or part.mostly("IO") else None


def _letter(index: int) -> str:
    rounds, place = divmod(index, len(ascii_uppercase))
    return ascii_uppercase[place] + (str(rounds + 1) if rounds else "")
