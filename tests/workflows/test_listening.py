"""Playback goes through PortAudio and ALSA for real: into a file, or to a private PulseAudio in real time."""

import shutil
import sys
import time

import numpy as np
import pytest
import soundfile

from ritornello.model.time import SECOND
from tests.workflows.speakers import pulse_server

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="captures sound through ALSA")
RATE = 48_000
NOISE = np.random.default_rng(0).integers(-9000, 9000, (3 * RATE, 2)).astype(np.int16)


@pytest.fixture
def listener(launch, tmp_path):
    soundfile.write(tmp_path / "noise.wav", NOISE, RATE)
    return launch().open(tmp_path / "noise.wav")


@pytest.fixture
def pulse(speakers):
    if not shutil.which("pulseaudio"):
        pytest.skip("needs pulseaudio")
    with pulse_server(speakers) as server:
        yield server


def test_what_reaches_the_device_is_the_file_from_the_playhead_on(listener, speakers, tmp_path):
    capture = tmp_path / "heard.raw"
    speakers.write_text(f'pcm.!default {{ type file file "{capture}" format raw slave.pcm {{ type null }} }}')
    listener.press("Right", "Space")
    listener.until(lambda: not listener.window.transport.playing)
    listener.quit()
    heard = np.fromfile(capture, np.float32, 2 * 3 * RATE).reshape(-1, 2)
    heard = heard[np.flatnonzero(heard.any(1))[0] :]
    assert np.array_equal(heard[: 2 * RATE] * 32768, NOISE[RATE:])
    assert not heard[2 * RATE :].any()


def test_the_playhead_is_never_ahead_of_the_sound_and_a_tap_lands_on_it(listener, pulse):
    transport, started = listener.window.transport, time.monotonic()
    listener.drag("sound", 0, 3, unit="seconds")
    listener.press("L", "Esc")

    def well_under_way():
        assert transport.position <= (time.monotonic() - started + 0.05) * SECOND
        return SECOND // 2 < transport.position < 2 * SECOND

    listener.until(well_under_way)
    before = transport.position
    listener.press("1")
    assert before - SECOND // 20 <= listener.annotation.segments("loop")[0].start
    assert transport.playing


def test_an_unplugged_device_leaves_editing_working(listener, pulse):
    listener.press("Ctrl+A", "L")
    listener.until(lambda: listener.window.transport.position)
    pulse.kill()
    listener.until(lambda: "You can go on annotating" in listener.notices)
    listener.press("2")
    assert not listener.window.transport.playing and listener.annotation.segments("loop")


def test_with_no_device_the_person_is_told_and_the_playhead_still_moves(listener):
    listener.press("Space")
    listener.until(lambda: "No sound device" in listener.notices)
    listener.press("Right", "Right")
    assert listener.window.transport.position == 2 * SECOND


def test_speed_stays_between_half_and_one_and_a_half(listener):
    speeds = []
    for key in (",", "."):
        listener.press(*[key] * 12)
        speeds.append(listener.window.transport.mix.speed)
    assert speeds == [0.5, 1.5]
