import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from ritornello.analysis.spectrogram import magnitude_blocks


@given(st.integers(0, 3000), st.lists(st.integers(0, 3000), max_size=4), st.sampled_from([7, 32, 64, 100]))
def test_any_cutting_into_blocks_gives_the_centred_transform(length, cuts, hop):
    samples = np.random.default_rng(0).normal(size=length).astype(np.float32)
    padded, window = np.pad(samples, 32), np.hanning(65)[:-1]
    expected = [np.abs(np.fft.rfft(padded[at : at + 64] * window)) for at in range(0, length + 1, hop)]
    found = np.concatenate(list(magnitude_blocks(np.split(samples, sorted(cuts)), size=64, hop=hop)))
    np.testing.assert_allclose(found, expected, atol=1e-4)
