import numpy as np
import pytest

from ritornello.audio.mixer import Mix, Mixer
from ritornello.audio.sound import Sound
from ritornello.model.time import SECOND, Span
from tests.audio.making import bursts, onsets_s

RATE = 22_050
NOISE = Sound.from_array(np.random.default_rng(1).normal(0, 0.1, (3 * RATE, 2)), RATE)


def played(sound, mix, seconds, start=0):
    mixer = Mixer(sound, start)
    blocks = [mixer.next_block(mix) for _ in range(round(seconds * RATE) // mixer.block_frames + 1)]
    return np.concatenate(blocks)[: round(seconds * RATE)]


def test_at_true_speed_the_sound_is_untouched():
    assert np.array_equal(played(NOISE, Mix(), 1, start=SECOND), NOISE.read(RATE, 2 * RATE))


@pytest.mark.parametrize("frames", [7, 441, RATE // 2])
def test_a_loop_has_no_gap(frames):
    loop = Span(SECOND, SECOND + frames * SECOND // RATE)
    expected = np.resize(NOISE.read(RATE, RATE + frames), (2 * RATE, 2))
    assert np.array_equal(played(NOISE, Mix(loop=loop), 2, start=SECOND), expected)


@pytest.mark.parametrize("speed", [0.5, 0.8, 1.5])
def test_another_speed_keeps_the_pitch_and_scales_the_time(speed):
    heard = played(Sound.from_array(bursts(RATE), RATE), Mix(speed=speed), 3 / speed)[:, 0]
    assert np.abs(np.fft.rfft(heard)).argmax() * RATE / len(heard) == pytest.approx(440, abs=2)
    assert onsets_s(heard, RATE) == pytest.approx(np.array([0.5, 1.5, 2.5]) / speed, abs=0.05)


@pytest.mark.parametrize("speed", [1.0, 0.5])
def test_clicks_sound_on_their_times_in_every_pass_of_a_loop(speed):
    mix = Mix(speed=speed, loop=Span(0, SECOND), downbeat_clicks=np.array([0, SECOND // 4, SECOND]))
    heard = played(Sound.from_array(np.zeros(2 * RATE), RATE), mix, 1.9 / speed)[:, 0]
    assert onsets_s(heard, RATE) == pytest.approx(np.array([0, 0.25, 1, 1.25]) / speed, abs=0.001)
