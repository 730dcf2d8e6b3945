"""The music that training makes for itself must sound where its labels say."""

import ctypes.util
import io
import json
import shutil
from pathlib import Path

import mido
import numpy as np
import pytest
import torch

from ritornello.analysis.bars.evidence import FPS
from ritornello.analysis.bars.features import ATTACK_BANDS, RATE
from ritornello.analysis.training.bars import renders, scores, songs
from ritornello.analysis.training.bars.examples import Example, save_example
from ritornello.analysis.training.bars.excerpts import Excerpts
from ritornello.analysis.training.bars.mixer import Mixer
from ritornello.analysis.training.bars.scores import Score
from ritornello.analysis.training.bars.singer import sung
from ritornello.model.time import SECOND
from tests.analysis.bars.making import band, bars

SMALL_FONT = Path("/usr/share/sounds/sf2/TimGM6mb.sf2")
KICK, SNARE, HAT = 36, 38, 42


def midi_bytes(*, signature=(4, 4), bpm=120, snares=(1, 3), late=0):
    """Twenty bars of drums, with a chord on each downbeat. `snares` and `late` are in quarter notes."""
    length = signature[0] * 4 / signature[1]
    hits = [(0, 9, KICK), (0, 0, 60), (0, 0, 64), *((at, 9, SNARE) for at in snares)]
    hits += [(at, 9, HAT) for at in np.arange(0, length, 0.5)]
    track = [
        mido.MetaMessage("set_tempo", tempo=mido.bpm2tempo(bpm)),
        mido.MetaMessage("time_signature", numerator=signature[0], denominator=signature[1]),
    ]
    written = 0
    for bar in range(20):
        for at, channel, note in sorted(hits):
            tick = round((bar * length + at + late) * 480)
            track.append(
                mido.Message("note_on", channel=channel, note=note, velocity=100, time=tick - written)
            )
            written = tick
    mido.MidiFile(tracks=[mido.MidiTrack(track)]).save(file=(file := io.BytesIO()))
    return file.getvalue()


def written(tmp_path, content, offset=0):
    (tmp_path / "a.mid").write_bytes(content)
    scores.make_written_score(tmp_path / "a.mid", tmp_path / "a.npz", offset)
    return Score.load(tmp_path / "a.npz") if (tmp_path / "a.npz").exists() else None


@pytest.mark.parametrize(
    ("signature", "snares", "metre", "beat_s"), [((4, 4), (1, 3), 4, 0.5), ((6, 8), (1.5,), 2, 0.75)]
)
def test_a_midi_file_gives_its_written_beats(tmp_path, signature, snares, metre, beat_s):
    score = written(tmp_path, b"junk" + midi_bytes(signature=signature, snares=snares), offset=4)
    assert np.diff(score.beats[:, 0]) == pytest.approx(beat_s)
    assert score.beats[: 2 * metre, 1].tolist() == [*range(1, metre + 1)] * 2


@pytest.mark.parametrize(
    "content",
    [midi_bytes(snares=(2,)), midi_bytes(snares=(0.5, 1.5, 2.5, 3.5)), midi_bytes(late=0.25), b"MThd"],
    ids=["twice as fast", "half as fast", "off the beat", "damaged"],
)
def test_a_midi_file_whose_written_beats_mislead_is_left_out(tmp_path, content):
    assert written(tmp_path, content) is None


def test_annotated_beats_are_moved_onto_the_notes(tmp_path):
    (tmp_path / "a.mid").write_bytes(midi_bytes())
    beats = [(n / 2 + 0.04, 1 + n % 4) for n in range(80)]
    (tmp_path / "a.json").write_text(json.dumps({"sources": ["a.mid"], "beats": beats}))
    scores.make_annotated_score(tmp_path / "a.json", tmp_path / "a.npz")
    assert Score.load(tmp_path / "a.npz").beats[:, 0] == pytest.approx(np.arange(80) / 2, abs=0.001)


@pytest.mark.skipif(not shutil.which("mma"), reason="needs MMA")
@pytest.mark.parametrize(("style", "metre"), [("basicrock", 4), ("waltz", 3), ("68ballad", 2), ("mtl", 4)])
def test_a_made_up_song_fills_its_bars_and_strikes_its_downbeats(tmp_path, style, metre):
    songs.make_song(next(path for path in songs.styles() if path.stem == style), tmp_path / "a.npz")
    score = Score.load(tmp_path / "a.npz")
    downbeats_s, onsets_s = score.beats[score.beats[:, 1] == 1, 0], score.notes[:, 0]
    assert score.beats[:, 1].max() == metre
    assert onsets_s.max() == pytest.approx(score.beats[-1, 0], abs=1.5)
    assert np.mean(np.abs(onsets_s[:, None] - downbeats_s).min(0) < 0.02) > 0.9


@pytest.mark.skipif(
    not (ctypes.util.find_library("fluidsynth") and SMALL_FONT.exists()), reason="needs FluidSynth"
)
def test_a_render_has_its_drums_apart_and_on_the_beats(tmp_path, monkeypatch):
    monkeypatch.setattr(renders, "SOUNDFONTS", {SMALL_FONT: (1, 1)})
    written(tmp_path, midi_bytes())
    renders.make_render(tmp_path / "a.npz", tmp_path / "take.npz")
    example = Example.load(tmp_path / "take.npz")
    drums, bass, *rest = example.attack.astype(float).mean(2)
    beats = np.rint(example.times_s * FPS).astype(int)[4:60]
    assert np.all(drums[beats + 1] > 2 * drums[beats - 3])
    assert not bass.any()
    assert np.any(rest)


def test_the_singer_sings_the_notes_and_rests_between_them():
    notes = np.array([(1, 2, 0, 60, 90), (3, 4, 0, 67, 90)], float)
    voice = sung(notes, 5 * RATE, np.random.default_rng(0))
    first, rest, second = (voice[int(start * RATE) :][: RATE // 2] for start in (1.3, 2.25, 3.3))

    def period(tone):
        return 40 + np.argmax([tone[lag:] @ tone[:-lag] for lag in range(40, 250)])

    assert period(first) / period(second) == pytest.approx(1.5, rel=0.04)
    assert not rest.any()


def test_excerpts_are_struck_where_their_targets_say_even_with_other_drums(tmp_path, monkeypatch):
    monkeypatch.setattr("ritornello.analysis.training.bars.excerpts._scrambled", lambda rng: slice(None))
    examples = []
    for bpm, start_s in ((116, 1.0), (123, 0.3)):
        grid = bars([4] * 30, bpm=bpm, start_s=start_s)
        drums = band(grid, parts=1)
        stems = [drums, 0 * drums, 0 * drums, 0.1 * drums]
        save_example(tmp_path / "a.npz", stems, times_s=grid.times / SECOND, positions=grid.positions)
        examples.append(Example.load(tmp_path / "a.npz"))
    excerpts, rng = Excerpts({"songs": examples}), np.random.default_rng(0)
    torch.manual_seed(0)
    *mix, targets, _ = map(
        torch.tensor, map(np.stack, zip(*(excerpts.draw(rng) for _ in range(24)), strict=True))
    )
    rise = Mixer(examples, torch.device("cpu")).inputs(*mix).attack[..., ATTACK_BANDS:].mean(-1)
    lags = (
        torch.stack([(rise.roll(-lag, 1) * targets[..., 0]).sum(1) for lag in range(-10, 11)]).argmax(0) - 10
    )
    assert torch.any(mix[0][:, 0] + 1 != mix[0][:, 1])
    assert lags.abs().max() <= 1
