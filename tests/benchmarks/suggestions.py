"""How right the suggestions are. Every track is judged by the committee's members that never saw it.

python -m tests.benchmarks.suggestions [TOPIC ...] --corpus PATH --renders PATH [--images FOLDER]

Missing renders are made with fluidsynth and mido. `voice` and `recordings` need: ritornello models get voice
"""

import argparse
from collections import defaultdict
from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np

from ritornello.analysis import pipeline
from ritornello.analysis.bars.trackers import BUILT_IN
from ritornello.analysis.suggestions.analysis import analyse_bars, nearest_lines
from ritornello.analysis.suggestions.draft import suggest
from ritornello.analysis.suggestions.identity import ANONYMOUS, NUMBERED, identities, kinship_of
from ritornello.analysis.suggestions.loops import loops_of
from ritornello.analysis.suggestions.markers import MARKERS, Cuts
from ritornello.analysis.suggestions.model import Model, shipped_model
from ritornello.analysis.suggestions.network import Style
from ritornello.analysis.suggestions.voice import FRAME, Voice, probe_scores, sung_chances
from ritornello.analysis.training.habits import Lesson, cross_validated
from ritornello.analysis.training.suggestions import labels
from ritornello.analysis.training.suggestions.corpus import FOLDS, Corpus
from ritornello.analysis.training.suggestions.examples import all_examples, share_covered, training_tracks
from ritornello.analysis.training.suggestions.voice import clips_of, fit_probe
from ritornello.files import content_hash
from ritornello.measures.boundaries import LOOSE_WINDOW, STRICT_WINDOW, Trim, boundary_score
from ritornello.measures.grouping import grouping_scores
from ritornello.model.annotation import Annotation, Segment
from ritornello.model.time import SECOND
from ritornello.project.cache import Cache

NO_CACHE = Cache(None)


def tracked_grid(track):
    """What the tracker hears is kept until its weights change."""
    sound = track.sound()
    sound.content_hash = content_hash(track.audio())
    return pipeline.tracked_grid(sound, tracker=BUILT_IN, cache=Cache(track.renders / "features"))


@cache
def analysis_of(track, *, tracked=False):
    grid = tracked_grid(track) if tracked else track.grid
    model = shipped_model() if track.set.startswith("recorded") else shipped_model().blind_to(track.fold)
    return analyse_bars(track.features(), grid, model=model)


def draft_of(analysis, **options):
    return suggest(analysis, Annotation(analysis.duration), **options)


def loops_in(analysis):
    return draft_of(analysis).segments("loop")


def plain_cbm(track, grid):
    """Its loops, which are kept beside the features since they take most of the time."""

    def compute():
        draft = pipeline.analyse(track.sound(), grid=grid, segmenter="cbm", cache=NO_CACHE)
        return {"spans": np.array([loop.span for loop in draft.segments("loop")], np.int64)}

    key = (track.name, track.take, "cbm", grid.downbeats.tolist())
    return [
        Segment(*span, "")
        for span in Cache(track.renders / "features").arrays(key, compute)["spans"].tolist()
    ]


def boundary_f(reference, loops):
    windows = (STRICT_WINDOW, LOOSE_WINDOW)
    return [boundary_score(reference, loops, window=window, trim=Trim.DOUBLE).f for window in windows]


def against_cbm(title, tracks, reference, analyse=analysis_of):
    scores = []
    for track in tracks:
        analysis = analyse(track)
        drafts = (loops_in(analysis), plain_cbm(track, analysis.grid))
        scores.append([f for draft in drafts for f in boundary_f(track.reference(reference), draft)])
    ours, loose, cbm, cbm_loose = np.mean(scores, axis=0)
    error = np.std(scores, axis=0)[0] / len(scores) ** 0.5
    figures = f"{ours:.3f} ± {error:.3f} / {loose:.3f}   plain CBM {cbm:.3f} / {cbm_loose:.3f}"
    print(f"  {title:46}{len(tracks):4} tracks   {figures}", flush=True)


def boundaries(corpus, options):
    """Double-trimmed F at 0.5 s, with its standard error, and at 3 s."""
    songs = corpus.tracks("rwc_pop")
    against_cbm("RWC-Pop, annotated bars", songs, "irisa_blocks")


def audio_alone(corpus, options):
    """As `boundaries`, on the built-in tracker's bars."""
    songs = corpus.tracks("rwc_pop")
    against_cbm("songs that the tracker wasn't trained on", songs[::FOLDS], "irisa_blocks", from_audio)
    against_cbm("all songs", songs, "irisa_blocks", from_audio)


def from_audio(track):
    return analysis_of(track, tracked=True)


def robustness(corpus, options):
    """A fifth of RWC-Pop with a soundfont that no boundary network heard, and real tracker modules."""
    for take in ("plain", "unseen", "unseen-loosened"):
        against_cbm(f"{take}, annotated bars", corpus.tracks("rwc_pop", take=take)[::FOLDS], "irisa_blocks")
    against_cbm(
        "modules, against their patterns",
        corpus.tracks("recorded_bars", reference="pattern_order"),
        "pattern_order",
    )


def left_out(corpus, options):
    """One network, trained with a whole set left out. It uses the last layer of another set's style."""
    from ritornello.analysis.training.suggestions.boundaries import Recipe, fit_network

    examples = all_examples(training_tracks(corpus))
    for name, reference, style in (
        ("rwc_pop", "irisa_blocks", Style.PHRASES),
        ("pop909", "annotator1", Style.BLOCKS),
    ):
        network = fit_network(
            [example for example in examples if example.set != name], Recipe(steps=600), seed=0
        )
        network |= {
            key: head[[style] * len(Style)] for key, head in network.items() if key.startswith("head")
        }
        model = Model({**shipped_model().without_networks().members, (0, "network"): network})
        against_cbm(
            f"{name}, {reference}",
            corpus.tracks(name, reference=reference),
            reference,
            lambda track, model=model: analyse_bars(track.features(), track.grid, model=model),
        )


def identity(corpus, options):
    """Pairwise F on POP909. Neither A and B nor the reference's X and x claim any identity."""
    anonymous, scores = (*ANONYMOUS, *labels.NEVER_RETURNS), defaultdict(list)
    for track in corpus.tracks("pop909"):
        first, second = track.reference("annotator1"), track.reference("annotator2")
        loops = draft_of(analysis_of(track)).segments("loop")
        for name, reference, estimate in (
            ("against the first labelling", first, loops),
            ("against the second", second, loops),
            ("the second against the first", first, second),
        ):
            scores[name].append(grouping_scores(reference, estimate, anonymous=anonymous).pairwise)
        scores["A and B taken as names"].append(grouping_scores(first, loops).pairwise)
    for name, rows in scores.items():
        print("  {:32} precision {:.3f}  recall {:.3f}  F {:.3f}".format(name, *np.mean(rows, axis=0)))


def roles(corpus, options):
    """Precision and recall of time, against SALAMI's functions."""
    pop, other = (corpus.tracks(name, reference="salami1_functions") for name in ("rwc_pop", "rwc_other"))
    for label, functions in (
        ("Chorus1", labels.CHORUS),
        ("IO", labels.INTRO_OR_OUTRO),
        ("Trans", labels.TRANSITION),
    ):
        for title, tracks in (("RWC-Pop", pop), ("other RWC", other), ("all", pop + other)):
            seconds = np.zeros(3)
            for track in tracks:
                found = [s.span for s in draft_of(analysis_of(track)).segments("role") if s.label == label]
                true = [s.span for s in track.reference("salami1_functions") if s.label in functions]
                seconds += [
                    labels.shared_s(a, b).sum() for a, b in ((found, true), (found, found), (true, true))
                ]
            precision, recall = seconds[0] / np.maximum(seconds[1:], 1e-9)
            print(
                f"  {label:8}{title:10}{len(tracks):3} tracks  precision {precision:.3f}  recall {recall:.3f}"
            )


def calibration(corpus, options):
    """By band of confidence: its mean, the share that was right, and how many there were."""
    outcomes = defaultdict(list)
    for track in training_tracks(corpus):
        for name, confidence, right in judged(track) if track.take == "plain" else ():
            outcomes[name].append((confidence, right))
    for name, rows in sorted(outcomes.items()):
        print_reliability(name, *np.transpose(rows))


def print_reliability(name, confidences, right):
    bands = np.digitize(confidences, [0.5, 0.7, 0.9])
    cells = [
        (confidences[bands == b].mean(), right[bands == b].mean(), sum(bands == b)) for b in np.unique(bands)
    ]
    error = sum(abs(said - found) * count for said, found, count in cells) / len(bands)
    print(
        f"  {name:14} error {error:.3f}  ", "   ".join("{:.2f}: {:.2f} ({})".format(*cell) for cell in cells)
    )


def judged(track):
    """A kind of suggestion, its confidence, and whether it is right."""
    analysis = analysis_of(track)
    findings, draft = analysis.findings, draft_of(analysis)
    loops = loops_of(findings, Annotation(analysis.duration))
    kinship = kinship_of(findings, loops)
    if blocks := track.reference("irisa_blocks"):
        chances = findings.classifiers.chances("edges", np.array([loop.edge_cues for loop in loops]))[:, 1]
        yield from zip(["loop edges"] * len(loops), chances, labels.edges_right(loops, blocks), strict=True)
        classes = np.array(["", "-", "++"])[labels.variation_classes(track, findings, loops)]
        truth = [replace(s, label=name) for s, name in zip(draft.segments("loop"), classes, strict=True)]
        for segment in draft.segments("variation"):
            yield segment.label, segment.confidence, share_right(segment, truth, [segment.label])
    for phrases in labels.phrasings(track):
        same, named = labels.same_phrase(loops, kinship.pairs, phrases), identities(loops, kinship)
        names = np.array([each.label for each in named])
        for index, (label, chance) in enumerate(named):
            own = (kinship.pairs.earlier == index) | (kinship.pairs.later == index)
            fellows = own & (names[kinship.pairs.earlier] == names[kinship.pairs.later])
            if label in NUMBERED:
                yield (
                    "loop identity",
                    chance,
                    same[fellows].mean() >= 0.5 if fellows.any() else not same[own].any(),
                )
    for marker in draft.segments("marker") if any(labels.phrasings(track)) else ():
        cut = Cuts(nearest_lines(findings.edges, [marker.start]), None)
        [true] = labels.marker_classes(track, findings, loops, cut)
        yield marker.label, marker.confidence, MARKERS[true] == marker.label
    meanings = {"Chorus1": labels.CHORUS, "IO": labels.INTRO_OR_OUTRO, "Trans": labels.TRANSITION}
    for segment in draft.segments("role"):
        functions = (
            track.reference("salami1_functions") if segment.label == "Chorus1" else labels.functions(track)
        )
        if functions:
            yield segment.label, segment.confidence, share_right(segment, functions, meanings[segment.label])


def share_right(segment, reference, names):
    true = [each.span for each in reference if each.label in names]
    return labels.shared_s([segment.span], true).sum() * SECOND / segment.length


def voice(corpus, options):
    """Sung time by artists that the probe never heard, snapped to tracked bars."""
    clips = list(clips_of(corpus))
    artists = sorted({clip.artist for clip in clips})
    songs, instrumental, segments = [], [], []
    for fold in range(FOLDS):
        probe = fit_probe([clip for clip in clips if clip.artist not in artists[fold::FOLDS]])
        for clip in (clip for clip in clips if clip.artist in artists[fold::FOLDS] and clip.speed == 1):
            heard = Voice(sung_chances(probe, probe_scores(probe, clip.states)))
            if clip.track.set != "recorded_vocals":
                instrumental += list(heard.sung > 0.5)
                continue
            lead = draft_of(from_audio(clip.track), voice=heard).segments("instrument")
            spans_s = np.reshape([segment.span for segment in lead], (-1, 2)) / SECOND
            snapped = share_covered(np.arange(len(clip.sung) + 1) * FRAME / SECOND, spans_s)
            songs.append(np.array([clip.sung, heard.sung, snapped]) > 0.5)
            segments += [
                (s.confidence, share_covered(np.array(s.span) / SECOND, clip.track.lead_s)[0]) for s in lead
            ]

    def balanced(rows):
        return (rows[1:, rows[0]].mean(axis=1) + 1 - rows[1:, ~rows[0]].mean(axis=1)) / 2

    print(
        "  balanced accuracy, all time: {:.3f} by frame, {:.3f} snapped".format(*balanced(np.hstack(songs)))
    )
    print(
        "  mean over songs: {:.3f} by frame, {:.3f} snapped".format(*np.mean([*map(balanced, songs)], axis=0))
    )
    print(f"  frames of instrumental music that are called sung: {np.mean(instrumental):.3f}")
    print_reliability("PLead1", *np.transpose(segments))


def recordings(corpus, options):
    """No recording has phrase labels, but a singer who enters after a rest of 4 s should start a loop."""
    near = defaultdict(list)
    for track in corpus.tracks("recorded_vocals"):
        analysis = from_audio(track)
        starts_s, ends_s = track.lead_s.T
        entries = starts_s[starts_s - np.append(0, ends_s[:-1]) >= 4] * SECOND
        bar = np.median(np.diff(analysis.grid.downbeats))
        for name, loops in (("learned", loops_in(analysis)), ("plain CBM", plain_cbm(track, analysis.grid))):
            inner = np.array([loop.start for loop in loops[1:]])
            for what, times in (
                (name, entries),
                (f"{name}, by chance", np.linspace(0, analysis.duration, 50)),
            ):
                near[what] += list(np.abs(times[:, None] - inner).min(axis=1) <= bar)
    for name, hits in near.items():
        print(f"  {name:22} {np.mean(hits):.3f} of {len(hits)} lie within a bar of a boundary")
    if options.images:
        for track in corpus.tracks("recorded_vocals") + corpus.tracks("recorded_bars"):
            draw(track, options.images)


def draw(track, folder):
    """The similarity image, with the loops' edges in red, and sung time in green along the top."""
    analysis = from_audio(track)
    edges, zoom = analysis.similarity_edges, 4
    image = np.kron(analysis.similarity, np.ones((zoom, zoom)))[..., None].repeat(3, axis=2)
    for loop in draft_of(analysis).segments("loop"):
        line = nearest_lines(edges, [loop.start])[0] * zoom
        image[line] = image[:, line] = (1, 0.2, 0.2)
    image[: 2 * zoom] = share_covered(edges / SECOND, track.lead_s).repeat(zoom)[:, None] * (0, 1, 0)
    folder.mkdir(parents=True, exist_ok=True)
    header = f"P6 {len(image)} {len(image)} 255\n".encode()
    (folder / f"{track.name}.ppm").write_bytes(header + (255 * image).astype(np.uint8).tobytes())


def habits(corpus, options):
    """`ritornello train` on studies of 15 tracks, whose style isn't the shipped one, and on one whose is."""
    for name, reference in (
        ("rwc_pop", "salami1_uppercase"),
        ("pop909", "annotator1"),
        ("rwc_pop", "irisa_blocks"),
    ):
        lessons = []
        for track in corpus.tracks(name, reference=reference)[:15]:
            # Each fold's networks have other hidden units, so every track is heard by those of its own fold.
            lesson = Lesson.of(track.name, analysis_of(track).findings, track.reference(reference))
            lessons.append(
                lesson._replace(units=np.kron(np.eye(FOLDS, dtype="f4")[track.fold], lesson.units))
            )
        shipped, refitted = np.mean([score[1:] for score in cross_validated(lessons)], axis=0)
        print(f"  {name:8} {reference:18} shipped {shipped:.3f}  refitted {refitted:.3f}", flush=True)


TOPICS = (
    boundaries,
    audio_alone,
    robustness,
    left_out,
    identity,
    roles,
    calibration,
    voice,
    recordings,
    habits,
)

if __name__ == "__main__":
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument(
        "topics", nargs="*", metavar="TOPIC", help=", ".join(each.__name__ for each in TOPICS)
    )
    parser.add_argument("--corpus", type=Path, required=True)
    parser.add_argument("--renders", type=Path, required=True)
    parser.add_argument("--images", type=Path, help="a folder for pictures of the recordings")
    arguments = parser.parse_args()
    for topic in TOPICS:
        if topic.__name__ in arguments.topics or not arguments.topics:
            print(f"{topic.__name__}: {topic.__doc__}", flush=True)
            topic(Corpus(arguments.corpus, arguments.renders), arguments)
