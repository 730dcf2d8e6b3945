import os

import numpy as np
import pytest

from ritornello.audio import decode
from ritornello.errors import Cancelled
from ritornello.project.cache import Cache
from tests.project.studio import record

KEY = ("hash", "features", 1)
DAMAGE = {
    "emptied": lambda content: b"",
    "cut short": lambda content: content[: len(content) // 2],
    "zeroed": lambda content: bytes(len(content)),
    "byte flipped": lambda content: flipped(content, len(content) // 2),
}


def flipped(content, place):
    return content[:place] + bytes([content[place] ^ 0xFF]) + content[place + 1 :]


def samples(sound):
    return sound.read(0, sound.frames).tolist()


@pytest.fixture
def cache(tmp_path):
    return Cache(tmp_path / "cache")


def test_work_is_done_once_for_each_key(cache):
    assert cache.arrays(KEY, lambda: {"a": np.arange(3)})["a"].tolist() == [0, 1, 2]
    assert cache.arrays(KEY, pytest.fail)["a"].tolist() == [0, 1, 2]
    assert cache.load(("hash", "features", 2)) is None


def test_no_flipped_byte_gives_a_wrong_result_or_an_error(cache):
    cache.store(KEY, {"a": np.arange(3), "b": np.ones(2)})
    (path,) = cache.folder.iterdir()
    content = path.read_bytes()
    for place in range(len(content)):
        path.write_bytes(flipped(content, place))
        arrays = cache.load(KEY)
        assert arrays is None or {k: v.tolist() for k, v in arrays.items()} == {"a": [0, 1, 2], "b": [1, 1]}


@pytest.mark.parametrize("damage", DAMAGE)
@pytest.mark.parametrize("suffix", [".pcm", ".npz"])
def test_a_damaged_sound_is_decoded_again_and_then_kept(cache, tmp_path, monkeypatch, suffix, damage):
    audio = record(tmp_path / "song.wav", seconds=1)
    expected = samples(cache.sound(audio))
    (path,) = cache.folder.glob(f"*{suffix}")
    path.write_bytes(DAMAGE[damage](path.read_bytes()))
    assert samples(cache.sound(audio)) == expected
    monkeypatch.setattr(decode, "decode_blocks", pytest.fail)
    assert samples(cache.sound(audio)) == expected


def test_a_cancelled_decoding_is_not_taken_for_the_whole(cache, tmp_path):
    audio = record(tmp_path / "song.wav", seconds=40)

    def cancel(fraction):
        raise Cancelled

    with pytest.raises(Cancelled):
        cache.sound(audio, progress=cancel)
    assert cache.sound(audio).duration_s == 40


def test_changed_audio_is_not_served_from_the_cache(cache, tmp_path):
    first = samples(cache.sound(record(tmp_path / "song.wav", seed=1, seconds=1)))
    assert samples(cache.sound(record(tmp_path / "song.wav", seed=2, seconds=1))) != first


def test_the_least_recently_used_go_when_it_is_full(tmp_path):
    cache = Cache(tmp_path, limit_bytes=35_000)
    for number in range(10):
        cache.store(("hash", number), {"a": np.zeros(10_000, np.uint8)})
        assert cache.load(("hash", 0))
        for path in tmp_path.iterdir():  # An hour passes.
            os.utime(path, (path.stat().st_mtime - 3600,) * 2)
    assert sum(path.stat().st_size for path in tmp_path.iterdir()) <= cache.limit_bytes
    assert [number for number in range(10) if cache.load(("hash", number))] == [0, 8, 9]


def test_it_works_with_nowhere_to_write(tmp_path):
    (tmp_path / "a file").touch()
    cache = Cache(tmp_path / "a file" / "cache")
    assert cache.sound(record(tmp_path / "song.wav", seconds=1)).duration_s == 1
    assert cache.arrays(KEY, lambda: {"a": np.ones(1)})["a"] == 1
