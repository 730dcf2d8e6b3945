"""Corpus measures, relations and reduction on cases small enough to count on paper."""

import pytest

from ritornello.measures.corpus import corpus_measures
from ritornello.measures.reduction import reduce_form
from ritornello.measures.relations import relations
from ritornello.measures.study import study_of
from ritornello.reports.corpus_sheets import corpus_report
from tests.measures.making import SCHEME, annotation, version

ONE = version("1 0 10, 1 10 20, 2? 20 30, PLead1 5 20, V1 15, V2 25", track="one")
TWO = version("1 0 10, 3 20 30, Trans 10 15", track="two")


def test_concision_and_universality():
    measures = corpus_measures([ONE, TWO, version("", track="untouched", duration_s=9)], SCHEME)
    # "one" is cut at 5, 10 and 20, and by markers at 15 and 25. The gap in "two" is no segment.
    assert measures.with_markers == pytest.approx((2, 7, 4 / 7, 7.5 / 7, 4.5, 4))
    assert measures.without_markers == pytest.approx((2, 5, 3 / 5, 5.5 / 5, 3.5, 3))
    uses = {use.label: (use.universality, use.uses, use.recognition_rate) for use in measures.labels}
    assert (uses["CSLoop1"], uses["CSLoop2"]) == ((1, 1.5, 1), (0.5, 1, 0))
    assert measures.recognition_rate == pytest.approx(8 / 9)


def test_a_track_weighs_the_same_however_many_annotate_it():
    again = version("1 0 10, 3 20 30, Trans 10 15", "bob", track="two")
    alone, doubled = (corpus_measures(versions, SCHEME) for versions in ([ONE, TWO], [ONE, TWO, again]))
    assert doubled.with_markers == pytest.approx(alone.with_markers)


def test_recognition_and_confusion_between_annotators():
    ann = version("1 0 10, 2 10 30, 1 30 35, IO 0 10, SMode 20 30")
    bob = version("3 0 10, 1 10 30, 1 30 35, Trans 0 10, ++ 5 9", "bob")
    study = study_of([ann, bob], SCHEME)
    assert list(study.overall_recognition.counts.values()) == [4, 4, 1, 1]
    assert study.overall_recognition.rate == 0.4
    assert study.confusion["loop"] == {
        ("CSLoop1", "CSLoop1"): 10,
        ("CSLoop2", "CSLoop2"): 20,
        ("CSLoop1", "CSLoop2"): 5,
    }
    assert study.confusion["role"] == {("IO", "Trans"): 10}


def test_relations():
    song = version("1 0 10, 1 10 20, 2 20 30, ++ 5 10, PLead1 10 25, Chorus1 10 20, Chorus2 20 30")
    found = relations([song], SCHEME)
    assert ("PLead1", "Chorus1", 1, pytest.approx(2 / 3)) in found.over
    assert ("++", "PLead1", 1, 1) in found.before
    assert (found.choruses, found.choruses_sharing_a_loop) == (2, 1)


def test_free_labels_relate_too():
    song = version("A 0 10, A 10 20, B 20 30, function:verse 0 10, function:chorus 10 20")
    assert relations([song], SCHEME).chorus_share == 1


def test_every_count_is_the_number_of_passages_behind_it():
    bob = version("2 0 20, 1 20 30, PLead2 5 20, Chorus1 20 30, V1 15", "bob", track="one")
    checked = 0
    for table, behind in corpus_report("corpus", [ONE, TWO, bob], SCHEME).sheets():
        for row, cells in enumerate(table.rows):
            for column, cell in enumerate(cells):
                passages = list(behind(row, column))
                if isinstance(cell, int) and not table.title.startswith("Concision"):
                    assert len(passages) == cell, (table.title, cells, column)
                    checked += 1
    assert checked > 50


@pytest.mark.parametrize(
    ("text", "form"),
    [
        ("3 0 8, 1 8 16, 3 16 24, 1 24 32, 2 32 40", "A B A B C"),
        ("1 0 8, 1 8 16, 2 16 20, 1 20 28, IO 0 8, Trans 16 20, IO 28 32", "intro A transition A outro"),
        ("1 0 8, 1 8 16, 1 16 24, 1 24 32, Chorus1 8 16, Chorus1 24 32", "A B A B"),
        ("1 0 8, 2 8 16, 1 16 24, 3 24 32, Chorus1 8 16, Chorus1 24 32", "A B A B"),
        ("2 0 8, 3 8 16, 1 16 24, 3 24 32, Chorus1 0 16, Chorus1 24 32", "A B C B"),
        ("CSLoopA 0 8, 1 8 16, CSLoopA 16 24, SMode 0 8, SMode 16 24", "A B A"),
        ("CSLoopA 0 8, CSLoopA 8 16, 1 16 24", "not reducible: no part returns"),
        ("1 0 8, Cplx 8 40, 1 40 48", "not reducible: 67% of it is too complex"),
        ("1 0 2, 2 2 40, 1 40 42", "not reducible: the parts that return fill only 10%"),
        ("1 0 8, 1 8 16, PLead1 0 64", "not reducible: only 25% of the track is labelled"),
        ("Intro 0 8, verse 8 16, chorus 16 24, verse 24 32, outro 32 40", "intro A B A outro"),
        ("CSLoopA 0 0.4, 1 0.4 8, 2 8 16, 1 16 24", "other A B A"),
        ("PLead1 0 8", "not reducible: no loops"),
    ],
)
def test_reduction(text, form):
    reduction = reduce_form(annotation(text), SCHEME)
    assert reduction.text == form if reduction.lane else reduction.text.startswith(form)
