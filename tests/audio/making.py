"""Real audio files of every kind, made on the spot."""

import av
import numpy as np
import soundfile


def bursts(rate, *, seconds=3.0, at=(0.5, 1.5, 2.5), channels=1):
    """Frames by channels: a 440 Hz burst of 0.2 s at each time, and silence between."""
    times = np.arange(round(seconds * rate)) / rate
    on = np.any([(times >= start) & (times < start + 0.2) for start in at], axis=0)
    return np.repeat((0.5 * on * np.sin(2 * np.pi * 440 * times))[:, None], channels, axis=1).astype(
        "float32"
    )


def onsets_s(samples, rate):
    loud = np.flatnonzero(np.abs(samples) > 0.15)
    return (loud[np.diff(loud, prepend=-rate) > rate // 10] / rate).tolist()


def encode(path, samples, rate, codec, *, picture=False):
    if path.suffix == ".mp3":
        soundfile.write(path, samples, rate)
        return path
    layout = {1: "mono", 2: "stereo", 6: "5.1"}[samples.shape[1]]
    with av.open(str(path), "w") as container:
        video = container.add_stream("mpeg4", rate=5, width=32, height=32) if picture else None
        stream = container.add_stream(codec, rate=rate, layout=layout)
        for _ in range(15 if video else 0):
            container.mux(video.encode(av.VideoFrame(32, 32, "yuv420p")))
        frame = av.AudioFrame.from_ndarray(np.ascontiguousarray(samples.T), "fltp", layout)
        frame.rate, frame.pts = rate, 0
        container.mux([*stream.encode(frame), *stream.encode(None), *(video.encode(None) if video else ())])
    return path
