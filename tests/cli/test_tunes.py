import json
import shutil

import numpy as np
import pytest
import soundfile

from ritornello.analysis.tunes import library as libraries
from ritornello.model.time import SECOND
from ritornello.project.project import Project
from tests.analysis.tunes.standards import RATE, TITLES, play, write_index


@pytest.fixture(scope="module")
def recordings(tmp_path_factory):
    return write_index(tmp_path_factory.mktemp("recordings"), tunes=3, performers=4).parent


@pytest.fixture
def folder(recordings, tmp_path):
    return shutil.copytree(recordings, tmp_path / "recordings")


@pytest.fixture
def library(cli, folder, tmp_path):
    assert cli("tunes", "add", tmp_path / "library", "--index", folder / "index.csv")[:2] == (
        0,
        "The library holds 12 performances of 3 tunes.\n",
    )
    return tmp_path / "library"


def identify(cli, library, *files):
    return json.loads(cli("tunes", "identify", library, *files, "--json").out)


def listed(library):
    return [(track.id, track.tune, track.performer) for track in Project.load(library).tracks]


def test_a_tune_is_recognised_in_another_key_tempo_and_tuning(cli, library, tmp_path):
    files = [
        play(tmp_path / "slow.flac", 1, key=3, bar_s=2.2, form="xABCABC", take=7),
        play(tmp_path / "sharp.wav", 2, key=-4.6, bar_s=1.0, form="ABCABC", take=8, silence_s=5),
        play(tmp_path / "absent.wav", 9, form="ABCABC"),
    ]
    slow, sharp, absent = answers = identify(cli, library, *files)
    assert [answer["file"] for answer in answers] == list(map(str, files))
    assert [answer["confident"] for answer in answers] == [True, True, False]
    assert [answer["ranking"][0]["tune"] for answer in (slow, sharp)] == [TITLES[1], TITLES[2]]
    closest = slow["ranking"][0]
    assert closest["shift"] == 3 + int(closest["track"][-1])
    scores = [each["score"] for each in absent["ranking"]]
    assert len(scores) == 3 and scores == sorted(scores, reverse=True)
    text = cli("tunes", "identify", library, files[0], files[2]).out
    assert (
        f"slow.flac: {TITLES[1]}\n" in text
        and "absent.wav: not sure\n" in text
        and "semitones higher" in text
    )


def test_a_library_of_one_performance_is_sure_only_of_its_tune(cli, folder, tmp_path):
    (folder / "one.csv").write_text("file,tune\naudio/0-0.wav,Only")
    cli("tunes", "add", tmp_path / "one", "--index", folder / "one.csv")
    answers = identify(cli, tmp_path / "one", *(folder / f"audio/{tune}-2.wav" for tune in range(3)))
    assert [answer["confident"] for answer in answers] == [True, False, False]


def test_two_titles_for_one_tune_are_not_told_apart(cli, library, folder, tmp_path):
    play(folder / "contrafact.wav", 0, key=2, take=5)
    (folder / "more.csv").write_text("file,tune\ncontrafact.wav,Contrafact")
    cli("tunes", "add", library, "--index", folder / "more.csv")
    [answer] = identify(cli, library, play(tmp_path / "query.wav", 0, take=6))
    assert {each["tune"] for each in answer["ranking"][:2]} == {TITLES[0], "Contrafact"}
    assert not answer["confident"]


def test_bad_audio_is_named_and_the_rest_is_answered(cli, library, folder, tmp_path):
    (tmp_path / "text.wav").write_text("no sound")
    soundfile.write(tmp_path / "silent.wav", np.zeros(20 * RATE), RATE)
    soundfile.write(tmp_path / "blip.wav", np.ones(100) / 2, RATE)
    bad = [tmp_path / name for name in ("text.wav", "silent.wav", "blip.wav", "gone.wav")]
    status, out, err = cli("tunes", "identify", library, *bad, folder / "audio/1-1.wav", "--json")
    *refused, answer = json.loads(out)
    assert status == 1 and answer["ranking"][0]["tune"] == TITLES[1]
    assert [(each["confident"], each["ranking"]) for each in refused] == [(False, [])] * 4
    assert all(str(path) in err for path in bad) and err.count("at least 5 seconds") == 2


def test_a_recording_past_the_limit_is_refused(cli, library, tmp_path, monkeypatch):
    monkeypatch.setattr(libraries, "LONGEST", 60 * SECOND)
    status, _, err = cli("tunes", "identify", library, play(tmp_path / "long.wav", 0, form="ABCABC"))
    assert status == 1 and "long.wav: a tune is recognised from at most" in err


def test_the_library_answers_while_its_audio_is_away_and_says_what_it_never_heard(cli, library, folder, home):
    query = shutil.move(folder / "audio/2-0.wav", folder / "query.wav")
    assert cli("tunes", "identify", library, query).err.count("Left out") == 0
    shutil.rmtree(home)
    status, out, err = cli("tunes", "identify", library, play(query, 2, take=9))
    assert status == 0 and TITLES[2] in out.splitlines()[0] and "2-0.wav" in err


def test_replaced_audio_is_heard_again(cli, library, folder, tmp_path):
    play(folder / "audio/0-0.wav", 7, form="ABCA")
    [answer] = identify(cli, library, play(tmp_path / "query.wav", 7, take=3))
    assert (
        answer["ranking"][0]["track"] == "0-0"
        and answer["ranking"][0]["score"] > 2 * answer["ranking"][1]["score"]
    )


@pytest.mark.parametrize(
    "text, encoding",
    [
        ("file,tune,performer\naudio/1-0.wav,Café Noir,Zoë\n", "utf-8-sig"),
        (
            "My tunes\r\n\r\nPerformer;Year;Tune;File\r\nZoë;1959; Café  Noir ;audio\\1-0.wav\r\n;;;\r\n",
            "cp1252",
        ),
        ('File\tTune\tPerformer\n"{folder}/audio/1-0.wav"\tCafé Noir\tZoë\n' * 2, "utf-16"),
    ],
)
def test_an_index_is_read_as_people_save_it(cli, folder, tmp_path, text, encoding):
    (folder / "saved.csv").write_bytes(text.format(folder=folder).encode(encoding))
    assert cli("tunes", "add", tmp_path / "new", "--index", folder / "saved.csv").status == 0
    assert listed(tmp_path / "new") == [("1-0", "Café Noir", "Zoë")]


@pytest.mark.parametrize(
    "text, cause",
    [
        ("file,title\naudio/0-0.wav,A", "columns: tune"),
        ("file,tune\n", "lists no files"),
        ("file,tune,performer\naudio/0-0.wav,I Hear You, Lou,Al", "line 2"),
        ("file,tune\ngone.wav,A", "line 2: gone.wav wasn't found"),
        ("file,tune\naudio/0-0.wav,One\naudio/0-0.wav,Two", "lines 2 and 3"),
    ],
)
def test_a_useless_index_makes_no_library(cli, folder, tmp_path, text, cause):
    (folder / "bad.csv").write_text(text)
    status, _, err = cli("tunes", "add", tmp_path / "new", "--index", folder / "bad.csv")
    assert status == 1 and "bad.csv" in err and cause in err and not (tmp_path / "new").exists()


def test_adding_again_corrects_tunes_merges_spellings_and_names_bad_rows(cli, library, folder):
    before = listed(library)
    rows = "audio/0-0.wav,THE CAFE NOIR (Live),\naudio/0-1.wav,,Nobody\ngone.wav,Lost,\nindex.csv,Text,"
    (folder / "more.csv").write_text(f"file,tune,performer\n{rows}")
    status, out, err = cli("tunes", "add", library, "--index", folder / "more.csv", "--json")
    assert status == 1 and "line 3: it names no tune" in err and "line 4" in err and "index.csv" in err
    assert json.loads(out)["tunes"] == 3
    assert listed(library) == [("0-0", "THE CAFE NOIR (Live)", "Player 0"), *before[1:]]


def test_identify_needs_a_library_with_tunes(cli, folder, tmp_path):
    assert "isn't a project" in cli("tunes", "identify", tmp_path, folder / "audio/0-0.wav").err
    Project.create(tmp_path / "empty")
    assert "no track has a tune" in cli("tunes", "identify", tmp_path / "empty", folder / "audio/0-0.wav").err


def test_every_method_runs_on_the_same_folds(cli, library):
    status, out, _ = cli("tunes", "evaluate", library, "--method", "all", "--epochs", 1, "--json")
    results = {each["method"]: each for each in json.loads(out)["methods"]}
    assert status == 0 and list(results) == ["alignment", "knn", "linear", "mlp", "supcon", "harmonic-cnn"]
    [folds] = {tuple((t["track"], t["fold"]) for t in each["trials"]) for each in results.values()}
    assert sorted(folds) == [(f"{tune}-{take}", take) for tune in range(3) for take in range(4)]
    alignment = results["alignment"]
    assert (alignment["top_1"], alignment["confident_right"], alignment["confident_when_absent"]) == (1, 1, 0)
    assert alignment["window_accuracy"] > 0.8
    assert results["knn"]["same_performer"] == 0 and results["linear"]["same_performer"] is None


def test_evaluate_takes_other_windows_embeddings_and_excerpts(cli, library):
    options = "--method", "knn", "--embedding", "barwise-tf", "--embedding", "mel-statistics", "--window", 20
    status, out, _ = cli("tunes", "evaluate", library, *options, "--middle", 40)
    assert status == 0 and "3 tunes, 12 performances, 4 folds, from the middle 40%" in out
    assert "barwise-tf" in out and "mel-statistics" in out and "Windows of 20 s, every 10 s" in out
    assert cli("tunes", "evaluate", library, "--window", "nan").status == 2
    assert "needs a --method" in cli("tunes", "evaluate", library, "--embedding", "barwise-tf").err
