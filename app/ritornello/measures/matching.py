"""Which of the second version's labels stand for which of the first's.

Loop numbers, chorus numbers and an imported file's letters are arbitrary, so they are paired to share
the most time. Ties fall by where labels lie, never by their names or by which version came first, so
renumbering changes no score and swapping the versions only mirrors it.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import chain, count

from ritornello.measures.assignment import best_assignment
from ritornello.measures.boundaries import is_silence
from ritornello.measures.overlay import crossings, in_order
from ritornello.model.annotation import Segment
from ritornello.model.scheme import Scheme

_SYMBOL = re.compile(r"[^\W\d]{0,2}\d*['′’*]*")
_ARBITRARY = "\0arbitrary"


@dataclass(frozen=True)
class Vocabulary:
    """What the labels of one dimension mean, across all the versions that are compared."""

    families: Mapping[str, str]
    """Labels of one family may stand for each other."""
    anonymous: frozenset[str]
    spare: Mapping[str, Sequence[str]]
    """The scheme's names in each family, for labels that have no counterpart."""
    scheme_only: bool

    @classmethod
    def of(cls, scheme: Scheme, lanes: Sequence[Sequence[Segment]]) -> Vocabulary:
        used = [{segment.label for segment in lane} for lane in lanes if lane]
        ours = scheme.labels
        free = [labels - ours.keys() for labels in used]
        words = [{_word(label) for label in labels if not is_silence(label)} for labels in used]
        # Words such as "verse" mean what they say, unless another version has letters or other words.
        arbitrary = any(free) and (
            any(are_symbols(labels) for labels in free if labels) or not set.intersection(*words)
        )
        families = {}
        for name in chain(*used):
            label = ours.get(name)
            if label and (label.anonymous or not arbitrary):
                families[name] = label.family or name
            else:
                families[name] = _ARBITRARY if arbitrary and not is_silence(name) else _word(name)
        spare: dict[str, list[str]] = {}
        numbered = {ours[name].family for name in families if name in ours}
        for label in ours.values():
            if label.family in numbered and label.family and not label.anonymous:
                spare.setdefault(_ARBITRARY if arbitrary else label.family, []).append(label.name)
        anonymous = frozenset(name for name in families if name in ours and ours[name].anonymous)
        return cls(families, anonymous, spare, scheme_only=not any(free))

    def same(self, one: str, other: str) -> bool:
        """Whether two matched labels say the same about one moment."""
        return one == other or (
            one in self.anonymous and other in self.anonymous and self.families[one] == self.families[other]
        )


def _word(label: str) -> str:
    """“Verse 2” is a verse, with an arbitrary number."""
    return label.casefold().rstrip("0123456789 _'′’")


def are_symbols(labels: Iterable[str]) -> bool:
    """Whether labels are mostly letters and numbers, such as A, b' and 3, and not words."""
    votes = Counter(bool(_SYMBOL.fullmatch(label)) for label in labels if not is_silence(label))
    return votes[True] > votes[False]


def layout(segments: Sequence[Segment]) -> dict[str, list[tuple[int, int]]]:
    """Where each label lies, in an order that doesn't depend on its name."""
    spans: dict[str, list[tuple[int, int]]] = {}
    for segment in segments:
        spans.setdefault(segment.label, []).append((segment.start, segment.end))
    return dict(sorted(spans.items(), key=lambda item: item[1]))


def match_labels(
    first: Sequence[Segment], second: Sequence[Segment], vocabulary: Vocabulary, *, pair_the_rest: bool
) -> dict[str, str]:
    """The second's labels that have a counterpart, and that counterpart.

    With `pair_the_rest`, labels of one family are paired even if they share no time: two people who
    each mark one chorus have both marked "the chorus".
    """
    rows, columns = layout(first), layout(second)
    if list(rows.values()) > list(columns.values()):
        mirrored = match_labels(second, first, vocabulary, pair_the_rest=pair_the_rest)
        return {theirs: ours for ours, theirs in mirrored.items()}
    family = vocabulary.families
    ours, theirs = ([name for name in side if name not in vocabulary.anonymous] for side in (rows, columns))
    row_of, column_of = ({name: index for index, name in enumerate(side)} for side in (ours, theirs))
    weights: list[dict[int, int]] = [{} for _ in ours]
    for one, other, shared in crossings(first, second):
        if one.label in row_of and other.label in column_of and family[one.label] == family[other.label]:
            row, column = weights[row_of[one.label]], column_of[other.label]
            # Between labels that cover the same time, a tick for each shared edge decides.
            row[column] = row.get(column, 0) + shared + (one.start == other.start) + (one.end == other.end)
    matches = {theirs[column]: ours[row] for row, column in best_assignment(weights).items()}
    taken = set(matches.values())
    waiting: dict[str, list[str]] = {}
    for name in reversed(ours):
        if name not in taken:
            waiting.setdefault(family[name], []).append(name)
    for name in theirs:
        literal = family[name] != _ARBITRARY and family[name] not in vocabulary.spare
        if name not in matches and (pair_the_rest or literal) and waiting.get(family[name]):
            matches[name] = waiting[family[name]].pop()
    return matches


def renaming(
    first: Sequence[Segment], second: Sequence[Segment], vocabulary: Vocabulary, matches: Mapping[str, str]
) -> dict[str, str]:
    """A name in the first's terms for every label of the second. No two of them get the same name."""
    names = dict(matches)
    given, in_first = set(names.values()), {segment.label for segment in first}
    for label in layout(second):
        if label in names:
            continue
        family = vocabulary.families[label]
        spare = vocabulary.spare.get(family, ())
        if label in vocabulary.anonymous or (family != _ARBITRARY and not spare):
            choices: Iterator[str] = _primed(label)
        else:
            own = [label] if label in spare or not spare else []
            unused = [name for name in (*own, *spare) if name not in in_first]
            primed = (name for name in _primed(label) if name not in in_first)
            choices = chain(unused, spare if family != _ARBITRARY else (), primed)
        names[label] = next(name for name in choices if name not in given)
        given.add(names[label])
    return names


def one_numbering(
    rows: Sequence[Sequence[Segment]], vocabulary: Vocabulary, *, pair_the_rest: bool
) -> list[dict[str, str]]:
    """Names that all versions share, for each one's labels. Each version is matched to all before it."""
    families = dict(vocabulary.families)
    pooled = replace(vocabulary, families=families)
    earlier: list[Segment] = []
    numberings = []
    for row in rows:
        names = match_labels(earlier, row, pooled, pair_the_rest=pair_the_rest)
        taken = {segment.label for segment in earlier} - vocabulary.anonymous
        for label in layout(row):
            if label not in names:
                family = vocabulary.families[label]
                free = (n for n in _primed(label) if n not in taken and families.get(n, family) == family)
                names[label] = next(free)
                taken |= {names[label]} - vocabulary.anonymous
                families[names[label]] = family
        earlier = in_order([*earlier, *(Segment(s.start, s.end, names[s.label]) for s in row)])
        numberings.append(names)
    return numberings


def _primed(label: str) -> Iterator[str]:
    return (label + "′" * primes for primes in count())
