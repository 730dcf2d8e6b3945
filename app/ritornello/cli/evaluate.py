"""Score segmentation methods against references. An interrupted run carries on where it stopped."""

import argparse
import json
from pathlib import Path

from ritornello.analysis.bars.trackers import TRACKERS, default_tracker
from ritornello.analysis.embeddings.precomputed import Precomputed
from ritornello.analysis.embeddings.registry import BASELINE, embedder_named, is_light
from ritornello.analysis.evaluation.bench import evaluate
from ritornello.analysis.evaluation.corpus import Corpus, Wanted, read_corpus
from ritornello.analysis.evaluation.methods import SUGGESTIONS, methods_of
from ritornello.analysis.parallel import default_jobs
from ritornello.analysis.segmenters.registry import SEGMENTERS
from ritornello.cli.meter import Meter
from ritornello.errors import RitornelloError
from ritornello.files import write_atomically
from ritornello.project.cache import Cache
from ritornello.reports.evaluation import evaluation_csv, evaluation_json, evaluation_page, evaluation_text

_NOTES_SHOWN = 8


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "corpora",
        nargs="+",
        type=Path,
        metavar="REFERENCES",
        help="a project, or a folder of annotation files",
    )
    data = parser.add_argument_group("data")
    data.add_argument(
        "--audio", action="append", default=[], type=Path, metavar="DIR", help="if not beside the references"
    )
    data.add_argument("--lane", metavar="NAME", help="by default the loops, or else the largest sections")
    data.add_argument("--annotator", metavar="NAME", help="use only this person's labels")
    data.add_argument(
        "--combine",
        choices=["best", "mean"],
        default="best",
        help="how a track's several annotators give one score (default: best)",
    )
    bars = data.add_mutually_exclusive_group()
    bars.add_argument("--tracker", choices=TRACKERS, help="what finds the bars")
    bars.add_argument("--beats", type=Path, metavar="DIR", help="take the bars from DIR/<stem>.beats")
    bars.add_argument("--annotated-bars", action="store_true", help="take the bars from the references")

    methods = parser.add_argument_group("methods: every embedding with every segmenter")
    methods.add_argument(
        "--embedding",
        action="append",
        metavar="NAME",
        help=f"{BASELINE} (the default), a model, a plug-in or a folder; may be repeated",
    )
    methods.add_argument(
        "--segmenter",
        action="append",
        metavar="NAME",
        help=f"{', '.join(SEGMENTERS)} (by default all three), such as cbm:bands=full, or {SUGGESTIONS}; "
        "may be repeated",
    )
    methods.add_argument(
        "--search", action="store_true", help="choose settings by a grid search on other tracks"
    )
    methods.add_argument("--folds", type=int, default=5, metavar="N", help="for the search (default: 5)")

    output = parser.add_argument_group("output")
    output.add_argument("--out", type=Path, metavar="DIR", help="write evaluation.txt, .csv, .json and .html")
    output.add_argument("--report", type=Path, metavar="FILE.html", help="write only the page")
    output.add_argument("--json", action="store_true", help="print only JSON")
    parser.add_argument("--jobs", type=int, metavar="N", help="tracks at once (default: by the processor)")
    parser.add_argument("--no-cache", action="store_true", help="compute everything afresh, and keep nothing")


def run(options: argparse.Namespace) -> int:
    _check(options)
    embeddings = options.embedding or [BASELINE]
    methods = methods_of(embeddings, options.segmenter or list(SEGMENTERS), search=options.search)
    with Meter("Reading references") as meter:
        corpora = _corpora(options, meter)
        notes = [note for corpus in corpora for note in corpus.notes]
        failures = [failure for corpus in corpora for failure in corpus.failures]
        more = [f"… and {len(notes) - _NOTES_SHOWN} more notes."] * (len(notes) > _NOTES_SHOWN)
        for line in (*notes[:_NOTES_SHOWN], *more, *failures):
            meter.say(line)
    for path, corpus in zip(options.corpora, corpora, strict=True):
        if not corpus.tracks:
            raise RitornelloError(f"{path}: no track has both audio and a usable reference.")
    tracks = [track for corpus in corpora for track in corpus.tracks]
    for embedder in map(embedder_named, embeddings):
        if isinstance(embedder, Precomputed) and embedder.source.is_file() and len(tracks) > 1:
            raise RitornelloError(
                f"{embedder.source}: this is one track's. Give the folder that holds them all."
            )

    with Meter(f"Evaluating {len(tracks)} tracks") as meter:
        evaluation = evaluate(
            tracks,
            methods,
            tracker=options.tracker or default_tracker(),
            annotators=options.combine,
            folds=options.folds,
            jobs=options.jobs or (default_jobs() if all(map(is_light, embeddings)) else 1),
            cache=Cache(None) if options.no_cache else Cache.default(),
            progress=meter,
            on_failure=meter.say,
        )
    failures += evaluation.failures
    text = evaluation_text(evaluation) + (f"\nLeft out after an error: {len(failures)}." if failures else "")
    data = json.dumps(evaluation_json(evaluation, failures + notes), indent=1)
    print(data if options.json else text)
    if options.report:
        write_atomically(options.report, evaluation_page(evaluation, failures + notes))
    if options.out:
        write_atomically(options.out / "evaluation.txt", f"{text}\n".encode())
        write_atomically(options.out / "evaluation.csv", evaluation_csv(evaluation))
        write_atomically(options.out / "evaluation.json", f"{data}\n".encode())
        write_atomically(options.out / "evaluation.html", evaluation_page(evaluation, failures + notes))
    return 1 if failures else 0


def _check(options: argparse.Namespace) -> None:
    """Before the long work, so that none of it is wasted."""
    if options.folds < 2:
        raise RitornelloError("--folds must be at least 2.")
    if options.jobs is not None and options.jobs < 1:
        raise RitornelloError("--jobs must be at least 1.")
    for path in options.corpora:
        path.stat()
    for folder in filter(None, [*options.audio, options.beats]):
        if not folder.is_dir():
            raise RitornelloError(f"{folder}: this isn't a folder.")
    if options.report and (options.report.is_dir() or options.report.suffix.lower() not in (".html", ".htm")):
        raise RitornelloError(f"{options.report}: a report's name must end in .html.")
    for folder in filter(None, [options.out, options.report and options.report.parent]):
        folder.mkdir(parents=True, exist_ok=True)


def _corpora(options: argparse.Namespace, meter: Meter) -> list[Corpus]:
    wanted = Wanted(
        lane=options.lane,
        annotator=options.annotator,
        beats_folder=options.beats,
        annotated_bars=options.annotated_bars,
    )
    names = [path.resolve().name for path in options.corpora]
    if len(set(names)) < len(names):
        names = [str(path) for path in options.corpora]
    if len({path.resolve() for path in options.corpora}) < len(names):
        raise RitornelloError("The same references are given twice.")
    return [
        read_corpus(path, name=name, audio_folders=options.audio, wanted=wanted, progress=meter)
        for path, name in zip(options.corpora, names, strict=True)
    ]
