"""Counts the actions that turn an empty track into a reference's loops, through the editor's own edits.

python -m tests.benchmarks.effort --corpus PATH --renders PATH

A key press, a click and a drag are one action each, and listening is free. The replayed person lets right
suggestions stand, mends the first wrong one, sees the rest suggested again, and at last accepts them all.
A result must have the reference's inner edges and, where it has identities, its groups under any numbers.
"""

import argparse
from collections import Counter
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

import numpy as np

from ritornello.analysis.suggestions.analysis import nearest_lines
from ritornello.analysis.suggestions.draft import suggest
from ritornello.analysis.suggestions.identity import ANONYMOUS, NUMBERED
from ritornello.analysis.training.suggestions.corpus import Corpus
from ritornello.analysis.training.suggestions.labels import NEVER_RETURNS
from ritornello.measures.boundaries import without_outer_silence
from ritornello.model import edits, review
from ritornello.model.annotation import Annotation, Origin, Segment
from ritornello.model.edits import Block
from ritornello.resources import default_scheme
from tests.benchmarks.suggestions import analysis_of

SCHEME = default_scheme()
ANY = "any label"


def target_of(reference, lines, *, identities):
    """The reference on bar lines. The five phrases that return most get numbers; the others claim nothing."""
    reference = without_outer_silence(reference)
    starts = [0, *nearest_lines(lines, [segment.start for segment in reference[1:]]), len(lines) - 1]
    loops = [
        Segment(int(lines[first]), int(lines[last]), segment.label if identities else ANY)
        for segment, (first, last) in zip(reference, pairwise(starts), strict=True)
        if last > first
    ]
    uses = Counter(loop.label for loop in loops if loop.label not in NEVER_RETURNS)
    returning = [name for name, count in uses.most_common(len(NUMBERED)) if count > 1]
    numbers = dict(zip(returning, NUMBERED, strict=False)) | {ANY: ANY}
    return [replace(loop, label=numbers.get(loop.label, ANONYMOUS[0])) for loop in loops]


def first_fault(target, loops, meanings):
    """The index of the first wrong loop, and the label that it needs.

    `meanings` has the phrase of each number that the person has used, and they never go back on one.
    """
    meanings = dict(meanings)
    for index, (goal, loop) in enumerate(zip(target, loops, strict=False)):
        label = right_label(target, index, loop.label, meanings)
        if (loop.span, loop.label) != (goal.span, label):
            return index, label
        if label in NUMBERED:
            meanings[label] = phrase_of(target, index)
    return None


def phrase_of(target, index):
    return target[index].label if target[index].label in NUMBERED else index


def right_label(target, index, shown, meanings):
    """The label on show if that will do. A phrase that never returns may have a number that is to spare."""
    numbers, wanted = {phrase: number for number, phrase in meanings.items()}, target[index].label
    if wanted == ANY:
        return shown
    if phrase_of(target, index) in numbers:
        return numbers[phrase_of(target, index)]
    free = [label for label in NUMBERED if label not in meanings]
    if wanted in NUMBERED:
        return shown if shown in free else free[0]
    still_needed = {goal.label for goal in target if goal.label in NUMBERED}.difference(numbers)
    return shown if (shown in free and len(free) > len(still_needed)) or shown in ANONYMOUS else wanted


def by_hand(blank, target):
    """A label's key at each loop as the track plays, and a drag to end the last where the sound does."""
    annotation, actions = blank, Counter()
    for goal in target:
        label = SCHEME.labels[ANONYMOUS[0] if goal.label == ANY else goal.label]
        annotation, last = edits.tap(annotation, SCHEME, label, goal.start)
        actions["key"] += 1
    if last.end != target[-1].end:
        annotation, _ = edits.move_edge(annotation, SCHEME, Block("loop", last), "end", target[-1].end)
        actions["drag"] += 1
    return annotation, actions


def from_suggestions(blank, target, analysis):
    annotation, actions, meanings = blank, Counter(), {}
    while True:
        draft = suggest(analysis, annotation)
        pending = [block for block in review.pending(annotation, SCHEME, draft) if block.lane == "loop"]
        loops = sorted([*annotation.segments("loop"), *(b.segment for b in pending)], key=lambda s: s.span)
        if (fault := first_fault(target, loops, meanings)) is None:
            actions["key"] += bool(pending)
            return review.accept(annotation, SCHEME, pending) if pending else annotation, actions
        index, label = fault
        block = Block("loop", loops[index])
        if block.segment.origin is Origin.SUGGESTED:
            annotation = review.accept(annotation, SCHEME, [block])
            block = Block("loop", replace(block.segment, origin=Origin.ACCEPTED))
        if block.segment.span != target[index].span:
            side = "end" if block.segment.start == target[index].start else "start"
            annotation, block = edits.move_edge(annotation, SCHEME, block, side, getattr(target[index], side))
            actions["drag"] += 1
        else:
            actions["click"] += 1
        if block.segment.label != label:
            annotation = edits.substitute(annotation, SCHEME, block, replace(block.segment, label=label))
            actions["key"] += 1
        if label in NUMBERED:
            meanings[label] = phrase_of(target, index)


def replay(title, tracks, reference, *, identities):
    totals, loops = {"by hand": Counter(), "from suggestions": Counter()}, 0
    for track in tracks:
        analysis = analysis_of(track)
        blank = replace(Annotation.blank(SCHEME, analysis.duration), grid=analysis.grid)
        target = target_of(track.reference(reference), analysis.findings.edges, identities=identities)
        results = by_hand(blank, target), from_suggestions(blank, target, analysis)
        for total, (annotation, actions) in zip(totals.values(), results, strict=True):
            made = list(annotation.segments("loop"))
            assert len(made) == len(target) and first_fault(target, made, {}) is None
            total += actions
        loops += len(target)
    print(f"{title}: {len(tracks)} tracks, {loops} loops. Actions a loop:")
    for name, total in totals.items():
        kinds = ", ".join(f"{kind} {count / loops:.2f}" for kind, count in sorted(total.items()))
        print(f"  {name:17}{np.sum([*total.values()]) / loops:.2f}  ({kinds})")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--corpus", type=Path, required=True)
    parser.add_argument("--renders", type=Path, required=True)
    arguments = parser.parse_args()
    corpus = Corpus(arguments.corpus, arguments.renders)
    replay("RWC-Pop, IRISA's blocks, edges only", corpus.tracks("rwc_pop"), "irisa_blocks", identities=False)
    for labelling in ("annotator1", "annotator2"):
        replay(
            f"POP909, {labelling}, edges and identities", corpus.tracks("pop909"), labelling, identities=True
        )
