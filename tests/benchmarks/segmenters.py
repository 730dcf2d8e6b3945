"""CBM and barwise TF against `as-seg`, their authors' package, on RWC-Pop's annotated bars.

python -m tests.benchmarks.segmenters speed --corpus PATH --renders PATH
python -m tests.benchmarks.segmenters scores --corpus PATH --renders PATH [--tracks 15]
python -m tests.benchmarks.segmenters references --corpus PATH --out FOLDER

The last writes the corpus's blocks as .lab files, for `ritornello evaluate`. The peer needs:
pip install --no-deps as-seg base_audio tensorly
"""

import argparse
import json
import time
import timeit
import warnings
from functools import partial
from pathlib import Path

import numpy as np

from ritornello.analysis.embeddings.barwise_tf import BarwiseTf
from ritornello.analysis.embeddings.embedder import bar_spans, embed
from ritornello.analysis.evaluation.scoring import TRIMS, F, scores_against
from ritornello.analysis.segmenters.cbm import Cbm
from ritornello.analysis.segmenters.registry import SEARCHED
from ritornello.analysis.segmenters.similarity import SelfSimilarity
from ritornello.audio.decode import decode
from ritornello.measures.boundaries import segments_from
from ritornello.model.grid import Grid
from ritornello.model.time import SECOND
from tests.analysis.segmenters import as_seg_peer

THEIR_RATE, THEIR_HOP = 44_100, 32


def songs(options):
    for path in sorted((options.corpus / "rwc_pop").glob("*.json"))[: options.tracks]:
        yield json.loads(path.read_bytes())


def audio_of(song, options):
    return options.renders / "rwc_pop" / f"{song['id']}.flac"


def barwise(song, options):
    sound = decode(audio_of(song, options))
    spans = bar_spans(Grid.from_seconds(*np.transpose(song["beats"])), sound.duration)
    return spans, embed(BarwiseTf(), sound, spans)


def best_ms(work, repeat):
    return 1000 * min(timeit.repeat(work, number=1, repeat=repeat))


def speed(options):
    bars = np.concatenate([barwise(song, options)[1] for song in list(songs(options))[:20]])
    print("bars  CBM ms  as-seg ms  ratio  same  with similarity ms")
    for count in (15, 120, 400, 1200, 1800):
        vectors, cbm = bars[:count], Cbm()
        matrix = SelfSimilarity(vectors).matrix()
        ours, theirs = (
            partial(cbm.boundaries_of_matrix, matrix),
            partial(as_seg_peer.cbm_boundaries, matrix, cbm),
        )
        ours_ms, theirs_ms = best_ms(ours, 30), best_ms(theirs, 5)
        whole_ms = best_ms(lambda: cbm.boundaries(SelfSimilarity(vectors)), 5)  # noqa: B023
        same = ours().tolist() == theirs()
        times = f"{ours_ms:7.2f} {theirs_ms:10.1f} {theirs_ms / ours_ms:6.0f}"
        print(f"{count:4} {times} {same!s:>5} {whole_ms:12.1f}")


def their_boundaries(audio, spans):
    """Their whole chain, from the file."""
    import librosa

    features = as_seg_peer.module("signal_to_spectrogram", "base_audio").FeatureObject
    signal, _ = librosa.load(audio, sr=THEIR_RATE)
    log_mel = features(THEIR_RATE, "log_mel", THEIR_HOP).get_spectrogram(signal)
    bars = np.maximum(np.array(spans) / SECOND, 1e-9)  # They drop a bar that starts at exactly 0.
    vectors = as_seg_peer.module("barwise_input").barwise_TF_matrix(log_mel, bars, THEIR_HOP / THEIR_RATE, 96)
    estimator = as_seg_peer.module("CBM_algorithm").CBMEstimator("rbf", penalty_weight=0, bands_number=7)
    return np.unique(np.rint(np.array(estimator.predict_in_seconds(vectors, bars)) * SECOND).astype(np.int64))


def scores(options):
    results, seconds, agreements = {"ours": [], "as-seg": []}, {"ours": [], "as-seg": []}, []
    for song in songs(options):
        began = time.process_time()
        spans, vectors = barwise(song, options)
        similarity = SelfSimilarity(vectors)
        ours = np.unique(spans)[Cbm().boundaries(similarity)]
        between = time.process_time()
        theirs = their_boundaries(audio_of(song, options), spans)
        seconds["ours"].append(between - began)
        seconds["as-seg"].append(time.process_time() - between)
        for name, times in (("ours", ours), ("as-seg", theirs)):
            results[name].append(
                scores_against(segments_from(song["references"]["irisa_blocks"]), times)[..., F]
            )
        for cbm in (*SEARCHED["cbm"], Cbm(penalty=1)):
            expected = as_seg_peer.cbm_boundaries(similarity.matrix(cbm.measure), cbm)
            agreements.append(cbm.boundaries(similarity).tolist() == expected)
        print(song["id"], "same boundaries" if np.array_equal(ours, theirs) else "different", flush=True)
    print(f"CBM gives as-seg's segments on {sum(agreements)} of {len(agreements)} matrices and settings")
    for name, rows in results.items():
        means = zip(TRIMS, np.mean(rows, axis=0), strict=True)
        figures = "  ".join(f"{trim} {strict:.3f} / {loose:.3f}" for trim, (strict, loose) in means)
        print(f"{name:7} {figures}  median {np.median(seconds[name]):.2f} s of CPU a song")


def references(options):
    options.out.mkdir(parents=True, exist_ok=True)
    for song in songs(options):
        lines = (f"{start}\t{end}\t{label}\n" for start, end, label in song["references"]["irisa_blocks"])
        (options.out / f"{song['id']}.lab").write_text("".join(lines))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("what", nargs="?", default="speed", choices=["speed", "scores", "references"])
    parser.add_argument("--corpus", type=Path, required=True)
    parser.add_argument("--renders", type=Path)
    parser.add_argument("--out", type=Path)
    parser.add_argument("--tracks", type=int, help="only the first so many")
    arguments = parser.parse_args()
    warnings.simplefilter("ignore")  # The peer uses calls that SciPy deprecates.
    {"speed": speed, "scores": scores, "references": references}[arguments.what](arguments)
