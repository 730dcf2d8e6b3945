"""Learn a project's habits: refit the boundary model on its finished annotations, and compare it with the
shipped model on tracks that it didn't see. Nothing changes without --adopt."""

from __future__ import annotations

import argparse
import importlib
import json
import sys
from pathlib import Path
from typing import TYPE_CHECKING

from ritornello.cli.meter import Meter

if TYPE_CHECKING:
    from ritornello.analysis.training.habits import Refit

SHIPPED_MODELS = ("bars", "suggestions")


def configure(parser: argparse.ArgumentParser) -> None:
    parser.usage = (
        "%(prog)s PROJECT [--annotator NAME] [--lane NAME] [--adopt | --forget] [--json]\n"
        "       %(prog)s bars | suggestions ..."
    )
    parser.epilog = (
        "To train a shipped model from a corpus, see train bars --help and train suggestions --help."
    )
    parser.add_argument("target", metavar="PROJECT", help="the project's folder")
    parser.add_argument("rest", nargs=argparse.REMAINDER, help=argparse.SUPPRESS).required = False
    _add_options(parser)


def _add_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--annotator", metavar="NAME", help="learn from one person, not from everyone")
    parser.add_argument(
        "--lane", default="loop", metavar="NAME", help="the lane to learn from (default: loop)"
    )
    change = parser.add_mutually_exclusive_group()
    change.add_argument("--adopt", action="store_true", help="use the result in the project, if it is better")
    change.add_argument(
        "--forget", action="store_true", help="go back to the shipped model, and learn nothing"
    )
    parser.add_argument("--json", action="store_true", help="print only JSON")


def run(options: argparse.Namespace) -> int:
    if options.target in SHIPPED_MODELS:
        command = importlib.import_module(f"ritornello.analysis.training.{options.target}.command")
        parser = argparse.ArgumentParser(f"ritornello train {options.target}", description=command.__doc__)
        command.configure(parser)
        return command.run(parser.parse_args(options.rest))
    parser = argparse.ArgumentParser("ritornello train PROJECT", description=__doc__)
    _add_options(parser)
    return _train_project(parser.parse_args(options.rest, options))


def _train_project(options: argparse.Namespace) -> int:
    from ritornello.analysis.suggestions import habits
    from ritornello.analysis.training.habits import learn_habits
    from ritornello.project.cache import Cache
    from ritornello.project.project import Project

    project = Project.load(Path(options.target))
    if options.forget:
        habits.forget(project.folder)
        print(json.dumps({"adopted": False}) if options.json else "The project uses the shipped model.")
        return 0
    with Meter("Learning") as meter:
        refit = learn_habits(
            project, annotator=options.annotator, lane=options.lane, cache=Cache.default(), progress=meter
        )
    for reason in refit.left_out:
        print(f"Left out {reason}", file=sys.stderr)
    if adopted := options.adopt and refit.better:
        habits.adopt(project.folder, refit.habits)
    print(_as_json(refit, adopted) if options.json else _as_text(refit, adopted))
    return 0


def _as_json(refit: Refit, adopted: bool) -> str:
    document = {
        "measure": "boundary F at 0.5 s, double-trimmed, cross-validated by track",
        "shipped": refit.shipped,
        "refitted": refit.refitted,
        "better": refit.better,
        "adopted": adopted,
        "tracks": [track._asdict() for track in refit.tracks],
        "left_out": refit.left_out,
    }
    return json.dumps(document, indent=1)


def _as_text(refit: Refit, adopted: bool) -> str:
    rows = [*refit.tracks, ("Mean", refit.shipped, refit.refitted)]
    width = max(len(name) for name, _, _ in [*rows, ("Track", 0, 0)])
    if not refit.better:
        verdict = "The refitted model isn't clearly better, so nothing was changed."
    elif adopted:
        verdict = "The refitted model is better, and the project now uses it."
    else:
        verdict = "The refitted model is better. To use it in this project, run again with --adopt."
    lines = [
        "Boundary F at 0.5 s, double-trimmed. Each track is scored by a model that didn't see it.",
        f"{'Track':{width}}  Shipped  Refitted",
        *(f"{name:{width}}  {shipped:7.2f}  {refitted:8.2f}" for name, shipped, refitted in rows),
        verdict,
    ]
    return "\n".join(lines)
