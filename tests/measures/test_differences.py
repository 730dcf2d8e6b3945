from itertools import permutations

import pytest

from ritornello.measures.agreement import compare
from ritornello.measures.consensus import Agenda, Side, start_consensus, take
from ritornello.model import edits
from ritornello.model.annotation import Segment
from ritornello.model.time import SECOND
from ritornello.reports.wording import describe
from tests.measures.making import SCHEME, bars, rows, version


def compared(one, other):
    return compare(version(one, grid=bars(64)), version(other, "bob"), SCHEME)


@pytest.mark.parametrize(
    ("one", "other", "kind", "sentence"),
    [
        ("1 0 64, IO 0 8", "1 0 64", "missing", "Only ann has Intro / outro here."),
        ("1 0 64", "1 0 64, V1 8", "extra", "Only bob has V1 similar here."),
        ("1 0 16, 2 16 64", "2 0 20, 1 20 64", "moved", "bob puts this boundary later, by 2 bars."),
        (
            "1 0 64, SMode 8 32",
            "1 0 64, SMode 6 32",
            "moved",
            "bob puts the start of Solo earlier, by 1 bar.",
        ),
        ("1 0 64, SMode 8 32", "1 0 64, SMode 8 33", "moved", "bob puts the end of Solo later, by 0.5 bars."),
        ("1 0 64, V2 8", "1 0 64, V2 10", "moved", "bob puts V2 different later, by 1 bar."),
        (
            "1 0 64, IO 8 16",
            "1 0 64, Trans 8 16",
            "other label",
            "ann has Intro / outro; bob has Transition.",
        ),
        ("1 0 8, 2 8 48, 1 48 64", "1 0 8, 2 8 48, 3 48 64", "other label", "ann has CSLoop 1; bob has"),
        ("1 0 64", "4 0 32, 4 32 64", "split", "bob splits this more finely: CSLoop 4, CSLoop 4, where"),
    ],
)
def test_each_kind_of_difference(one, other, kind, sentence):
    comparison = compared(one, other)
    (difference,) = comparison.differences
    assert difference.kind == kind
    assert describe(comparison, difference).startswith(sentence)


def test_leads_that_cover_the_same_time_are_matched_by_their_edges():
    text = "1 0 64, OLead2 4 6, OLead2 6 34, OLead1 4 34"
    assert compared(text, text).differences == []


def test_edges_within_half_a_second_are_no_difference():
    assert compared("1 0 16, 2 16 64, V1 8", "1 0.2 16.4, 2 16.4 64, V1 8.3").differences == []


def test_consensus_starts_from_what_both_say_and_takes_either_side():
    comparison = compared("1 0 16, 2 16 32, 1 32 64, Chorus1 16 32", "2 0 18, 3 18 32, 2 32 64, SMode 40 50")
    consensus = start_consensus(comparison, "consensus")
    assert rows(consensus, "loop") == [(0, 16, "CSLoop1"), (18, 32, "CSLoop2"), (32, 64, "CSLoop1")]
    assert consensus.segments("role") == consensus.segments("instrument") == ()
    moved, chorus, solo = comparison.differences
    consensus = take(consensus, comparison, moved, Side.SECOND)
    consensus = take(consensus, comparison, chorus, Side.FIRST)
    assert rows(consensus, "loop")[:2] == [(0, 18, "CSLoop1"), (18, 32, "CSLoop2")]
    assert rows(consensus, "role") == [(16, 32, "Chorus1")]
    assert Agenda(comparison).unsettled(consensus) == [solo]
    assert Agenda(comparison).unsettled(take(consensus, comparison, solo, Side.FIRST)) == []


def test_an_edit_settles_a_difference_too():
    comparison = compared("1 0 64, SMode 8 16", "1 0 64")
    block = edits.Block("instrument", Segment(8 * SECOND, 12 * SECOND, "SMode"))
    assert Agenda(comparison).unsettled(edits.place(start_consensus(comparison, ""), SCHEME, block)) == []


@pytest.mark.parametrize("side", Side)
def test_the_order_of_settling_changes_nothing(side):
    comparison = compared("Cplx 0 32, Cplx 32 80", "1 0 16, 4 16 50, 2 50 80")
    for order in permutations(comparison.differences):
        consensus = start_consensus(comparison, "consensus")
        for difference in order:
            consensus = take(consensus, comparison, difference, side)
        assert [row[0] for row in rows(consensus, "loop")] == ([0, 32], [0, 16, 50])[side.value]


def test_a_moved_edge_beside_another_label_leaves_no_fragment():
    comparison = compared("1 0 16, 2 16 32, 2 32 64", "1 0 18, 3 18 32, 2 32 64")
    choices = list(zip(comparison.differences, (Side.FIRST, Side.SECOND), strict=True))
    for order in (choices, choices[::-1]):
        consensus = start_consensus(comparison, "consensus")
        for difference, side in order:
            consensus = take(consensus, comparison, difference, side)
        assert rows(consensus, "loop") == [(0, 16, "CSLoop1"), (16, 32, "CSLoop3"), (32, 64, "CSLoop2")]
