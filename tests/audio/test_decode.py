import random
from contextlib import suppress

import numpy as np
import pytest
import soundfile

from ritornello.audio.decode import decode
from ritornello.audio.peaks import Peaks
from ritornello.audio.sound import Sound
from ritornello.errors import AudioError
from tests.audio.making import bursts, encode, onsets_s


def heard(path):
    sound = decode(path)
    return onsets_s(sound.read_mono(0, sound.frames), sound.rate)


@pytest.mark.parametrize(
    ("name", "codec", "rate", "channels"),
    [
        ("a.wav", "pcm_s16le", 8_000, 1),
        ("a.wav", "pcm_f32le", 192_000, 2),
        ("a.wav", "pcm_s24le", 48_000, 6),
        ("a.flac", "flac", 96_000, 2),
        ("a.aiff", "pcm_s16be", 44_100, 2),
        ("a.mp3", "libmp3lame", 44_100, 2),
        ("a.opus", "libopus", 48_000, 2),
        ("a.m4a", "aac", 44_100, 2),
        ("a.m4a", "alac", 22_050, 1),
        ("film.mp4", "aac", 48_000, 2),
        ("film.mkv", "libopus", 48_000, 6),
    ],
)
def test_every_kind_of_file_has_the_same_time_axis(tmp_path, name, codec, rate, channels):
    path = encode(tmp_path / name, bursts(rate, channels=channels), rate, codec, picture="film" in name)
    assert heard(path) == pytest.approx([0.5, 1.5, 2.5], abs=0.003)


@pytest.mark.parametrize(("suffix", "channels"), [("ogg", 2), ("wav", 3), ("wav", 10), ("flac", 8)])
def test_any_number_of_channels_is_heard(tmp_path, suffix, channels):
    soundfile.write(tmp_path / f"a.{suffix}", bursts(44_100, channels=channels), 44_100)
    assert heard(tmp_path / f"a.{suffix}") == pytest.approx([0.5, 1.5, 2.5], abs=0.003)


@pytest.mark.parametrize("name", ["wrong suffix.mp3", "Éa 曲: #1?.wav", "concat:a.wav", "-i.wav"])
def test_a_name_is_only_a_name(tmp_path, name):
    soundfile.write(tmp_path / name, bursts(8000), 8000, format="WAV")
    assert len(heard(tmp_path / name)) == 3


def test_tags_in_an_old_code_page_do_not_stop_a_file_from_opening(tmp_path):
    with soundfile.SoundFile(tmp_path / "a.wav", "w", 8000, 1) as file:
        file.title = "CafX"
        file.write(bursts(8000))
    (tmp_path / "a.wav").write_bytes((tmp_path / "a.wav").read_bytes().replace(b"CafX", b"Caf\xe9"))
    assert len(heard(tmp_path / "a.wav")) == 3


def test_a_float_file_louder_than_full_scale_does_not_wrap_round(tmp_path):
    soundfile.write(tmp_path / "a.wav", np.full(800, 1.5), 8000, "FLOAT")
    assert decode(tmp_path / "a.wav").read_mono(0, 800).min() > 0.99


@pytest.mark.parametrize(("name", "codec"), [("a.wav", "pcm_s16le"), ("a.mp3", "libmp3lame")])
def test_a_truncated_file_gives_what_it_has(tmp_path, name, codec):
    path = encode(tmp_path / name, bursts(44_100), 44_100, codec)
    path.write_bytes(path.read_bytes()[: path.stat().st_size * 2 // 3])
    assert heard(path) == pytest.approx([0.5, 1.5], abs=0.003)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "empty"),
        (b"Verse, chorus, verse\n" * 50, "isn't audio"),
        (b"RIFF\x24\0\0\0WAVEfmt ", "isn't audio"),
        (b"#EXTM3U\n#EXT-X-TARGETDURATION:3\n#EXTINF:3,\nother.wav\n#EXT-X-ENDLIST\n", "isn't audio"),
    ],
)
def test_what_is_not_audio_is_refused_by_name_and_cause(tmp_path, content, cause):
    (tmp_path / "song.wav").write_bytes(content)
    with pytest.raises(AudioError, match=f"song.wav.*{cause}"):
        decode(tmp_path / "song.wav")


@pytest.mark.parametrize(
    ("name", "codec"),
    [
        ("a.wav", "pcm_s16le"),
        ("a.flac", "flac"),
        ("a.mp3", "libmp3lame"),
        ("a.m4a", "aac"),
        ("a.opus", "libopus"),
    ],
)
def test_damage_ends_in_sound_or_a_clear_error(tmp_path, name, codec):
    path = encode(tmp_path / name, bursts(16_000, seconds=1), 16_000, codec)
    clean, rng, decoded = path.read_bytes(), random.Random(name), 0
    for _ in range(30):
        damaged = bytearray(clean)
        for _ in range(3):
            damaged[rng.randrange(rng.choice([60, len(clean)]))] = rng.randrange(256)
        path.write_bytes(damaged)
        with suppress(AudioError):
            decoded += decode(path).frames > 0
    assert decoded


@pytest.mark.parametrize("frames_each", [3, 256, 1024, 16_384])
def test_peaks_hold_each_columns_extremes_at_any_zoom(frames_each):
    sound = Sound.from_array(np.random.default_rng(0).normal(0, 0.1, 200_000), 8000)
    peaks = Peaks(sound)
    peaks.catch_up()
    low, high, _ = peaks.columns(2, 10, frames_each)
    columns = sound.read_mono(2 * frames_each, 12 * frames_each).reshape(10, -1)
    assert (low <= columns.min(1)).all() and (high >= columns.max(1)).all()
    assert frames_each < 256 or np.array_equal(high, columns.max(1))
