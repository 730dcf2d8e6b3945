"""Decodes every kind of file with FFmpeg, so that picture, sound and analysis share one time axis."""

from __future__ import annotations

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import av
import numpy as np
from av.container import InputContainer
from numpy.typing import NDArray

from ritornello.audio.sound import Sound
from ritornello.errors import AudioError
from ritornello.model.time import LONGEST_TRACK, SECOND, Ticks
from ritornello.progress import Progress, no_progress

HIGHEST_RATE = 48_000
BLOCK_FRAMES = 1 << 17

# Playlists and other demuxers that open further files or addresses are left out on purpose.
_DEMUXERS = "wav,w64,aiff,caf,au,flac,mp3,aac,ogg,mov,matroska,avi,asf,flv,mpeg,mpegts,wv,ape,ac3,mpc,mpc8"


@dataclass(frozen=True, slots=True)
class AudioInfo:
    """What a file's header says. Rate and channels are those of the decoded sound."""

    rate: int
    channels: int
    duration: Ticks
    """An estimate, or 0 if the header has none. Only decoding gives the exact length."""
    title: str
    artist: str


@contextmanager
def _opened(path: Path) -> Iterator[InputContainer]:
    try:
        if path.stat().st_size == 0:
            raise AudioError(f"{path}: the file is empty.")
        options = {"protocol_whitelist": "file", "format_whitelist": _DEMUXERS}
        container = av.open(f"file:{path}", options=options)
    except (FileNotFoundError, PermissionError, IsADirectoryError) as error:
        raise AudioError(f"{path}: {error.strerror}.") from error
    except av.FFmpegError as error:
        raise AudioError(f"{path}: this isn't audio in a known format, or its header is damaged.") from error
    with container:
        if not container.streams.audio or not getattr(container.streams.audio[0].codec_context, "rate", 0):
            raise AudioError(f"{path}: the file holds no sound.")
        yield container


def _too_long(path: Path) -> AudioError:
    return AudioError(f"{path}: tracks may last at most {LONGEST_TRACK // (3600 * SECOND)} hours.")


def probe(path: Path) -> AudioInfo:
    with _opened(path) as container:
        stream = container.streams.audio[0]
        tags = {key.lower(): value for key, value in (container.metadata | stream.metadata).items()}
        duration = max(container.duration or 0, 0) * SECOND // av.time_base
        if duration > LONGEST_TRACK:
            raise _too_long(path)
        codec = stream.codec_context
        rate, channels = min(codec.rate, HIGHEST_RATE), min(max(codec.channels, 1), 2)
        return AudioInfo(rate, channels, duration, tags.get("title", ""), tags.get("artist", ""))


def decode_blocks(path: Path, info: AudioInfo) -> Iterator[NDArray[np.int16]]:
    """Frames by channels. A truncated file gives what it has; one with no sound at all is an error."""
    pending: list[NDArray[np.int16]] = []
    waiting = total = 0
    with _opened(path) as container, suppress(av.FFmpegError):  # A damaged file gives what it has.
        for samples in _converted(_frames(container, info), info):
            pending.append(samples)
            waiting += len(samples)
            total += len(samples)
            if total * SECOND > LONGEST_TRACK * info.rate:
                raise _too_long(path)
            if waiting >= BLOCK_FRAMES:
                yield np.concatenate(pending)
                pending, waiting = [], 0
    if not total:
        raise AudioError(f"{path}: no sound could be decoded; the file is damaged or holds none.")
    if pending:
        yield np.concatenate(pending)


def _frames(container: InputContainer, info: AudioInfo) -> Iterator[av.AudioFrame | int]:
    """Decoded frames, and a count of silent frames for each damaged packet, so later sound keeps its time."""
    stream = container.streams.audio[0]
    lost = 0
    for packet in container.demux(stream):
        try:
            frames = stream.decode(packet)
        except av.FFmpegError:
            lost += round((packet.duration or 0) * (packet.time_base or 0) * info.rate)
            continue
        if frames and lost:
            yield min(lost, 60 * info.rate)
            lost = 0
        yield from frames


def _converted(frames: Iterator[av.AudioFrame | int], info: AudioInfo) -> Iterator[NDArray[np.int16]]:
    """Resample, starting afresh wherever joined files change rate or layout."""

    def convert(frame: av.AudioFrame | None) -> Iterator[NDArray[np.int16]]:
        for block in resampler.resample(frame) if resampler else ():
            samples = np.frombuffer(block.planes[0], np.int16, block.samples * info.channels)
            yield samples.reshape(-1, info.channels)

    resampler, source = None, None
    for frame in frames:
        if isinstance(frame, int):
            yield np.zeros((frame, info.channels), np.int16)
            continue
        if (shape := (frame.format.name, frame.layout.name, frame.rate)) != source:
            yield from convert(None)
            layout = "mono" if info.channels == 1 else "stereo"
            resampler, source = av.AudioResampler("s16", layout, info.rate), shape
        frame.pts = None
        yield from convert(frame)
    yield from convert(None)


def decode(path: Path, *, progress: Progress = no_progress) -> Sound:
    """Decode into a temporary file. `Cache.sound` keeps the result instead."""
    info = probe(path)
    sound = Sound(tempfile.TemporaryFile(), info.rate, info.channels)  # noqa: SIM115 - the sound closes it
    sound.path = path
    for block in decode_blocks(path, info):
        sound.append(block)
        progress(min(sound.duration / max(info.duration, 1), 1.0))
    return sound
