import pytest

from ritornello.analysis.tunes.titles import merged_titles, tune_in_tag


@pytest.mark.parametrize(
    "usual, variant",
    [
        ("Body and Soul", "BODY & SOUL (Remastered 2001)"),
        ("'Round Midnight", "Round About Midnight - Live"),
        ("Stompin' at the Savoy", "Stomping At The Savoy [Take 2]"),
        ("The Man I Love", "Man I Love, The"),
        ("Take the 'A' Train", "Take The “A” Train - Live At The Hall, Berkeley, CA"),
        ("I Got It Bad", "I Got It Bad (And That Ain't Good)"),
        ("Estaté", "Estate"),
    ],
)
def test_spellings_join_the_commonest(usual, variant):
    assert merged_titles([variant, usual, usual]) == {variant: usual, usual: usual}


@pytest.mark.parametrize(
    "titles",
    [
        ("Blue Monk", "Blue Moon"),
        ("Prelude in C", "Prelude in C#"),
        ("Suite", "Suite (Part 2)"),
        ("Blues", "Blues (For Al)", "Blues (For Jo)"),
        ("Take 5", "Take 6"),
        ("枯葉", "朝日"),
        ("???", "!!!"),
    ],
)
def test_other_tunes_stay_apart(titles):
    assert merged_titles(titles) == {title: title for title in titles}


def test_a_placeholder_tag_names_no_tune():
    assert [tune_in_tag(tag) for tag in ("Track 03", "Untitled", "", "Live and Let Live")] == [
        *[""] * 3,
        "Live and Let Live",
    ]
