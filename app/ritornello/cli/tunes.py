"""Recognise a tune across performances. A library is a project whose tracks have tunes."""

from __future__ import annotations

import argparse
import json
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

from ritornello.analysis.tunes.index import add_index, read_index
from ritornello.analysis.tunes.library import Library, query_of
from ritornello.analysis.tunes.methods import DEFAULT, METHODS, methods_named
from ritornello.analysis.tunes.paper.windows import STATISTICS, Windowing
from ritornello.analysis.tunes.protocol import choose_subset, evaluate
from ritornello.cli.meter import Meter
from ritornello.errors import AudioError, RitornelloError
from ritornello.progress import part_of
from ritornello.project.cache import Cache
from ritornello.project.project import Project
from ritornello.reports.table import printable
from ritornello.reports.tunes import protocol_json, protocol_table, ranking_json, ranking_table
from ritornello.words import counted


def configure(parser: argparse.ArgumentParser) -> None:
    actions = parser.add_subparsers(required=True, metavar="ACTION")

    def action(name: str, run: Callable[[argparse.Namespace], int], summary: str) -> argparse.ArgumentParser:
        each = actions.add_parser(name, help=summary, description=f"{summary[0].upper()}{summary[1:]}.")
        each.add_argument("library", type=Path, metavar="LIBRARY", help="a project's folder")
        each.add_argument("--json", action="store_true", help="print only JSON")
        each.set_defaults(action=run)
        return each

    add = action("add", _add, "add performances to a library, which is made if need be")
    add.add_argument(
        "--index", type=Path, required=True, metavar="CSV", help="with columns file, tune, performer"
    )

    identify = action("identify", _identify, "rank a library's tunes for each audio file")
    identify.add_argument("audio", nargs="+", metavar="AUDIO")

    bench = action("evaluate", _evaluate, "score methods, leaving out one performance of each tune in turn")
    bench.add_argument(
        "--method", action="append", choices=(*METHODS, "all"), help=f"{DEFAULT} by default; may be repeated"
    )
    bench.add_argument(
        "--embedding",
        action="append",
        metavar="NAME",
        help=f"for knn, linear, mlp and supcon: {STATISTICS[0]} (the default), {STATISTICS[1]}, barwise-tf, "
        "a model or a plug-in; may be repeated",
    )
    for option, kind, default, metavar, meaning in (
        ("--window", _between(float, 1, 600), 10.0, "S", "a window's seconds (default: 10)"),
        ("--hop", _between(float, 0.5, 600), None, "S", "seconds between windows (default: half a window)"),
        (
            "--middle",
            _between(float, 1, 100),
            100.0,
            "PERCENT",
            "hear only this much of a held-out performance",
        ),
        (
            "--epochs",
            _between(int, 1, 10_000),
            None,
            "N",
            "the most to train for (default: 20, or 10 for the CNN)",
        ),
    ):
        bench.add_argument(option, type=kind, default=default, metavar=metavar, help=meaning)


def run(options: argparse.Namespace) -> int:
    return options.action(options)


def _add(options: argparse.Namespace) -> int:
    index = read_index(options.index, library=options.library)
    with Meter("Adding") as meter:
        added = add_index(Project.create(options.library), index, progress=part_of(meter, 0, 0.1))
        _warn(meter, [*index.problems, *added.problems])
        library = Library.of(added.project, cache=Cache.default(), progress=part_of(meter, 0.1, 1))
        _warn(meter, library.problems)
    problems = [*index.problems, *added.problems, *library.problems]
    held, tunes = len(library.references), len({reference.tune for reference in library.references})
    if options.json:
        print(json.dumps({"performances": held, "tunes": tunes, "problems": problems}))
    else:
        print(f"The library holds {counted(held, 'performance')} of {counted(tunes, 'tune')}.")
    return 1 if problems else 0


def _identify(options: argparse.Namespace) -> int:
    cache, project = Cache.default(), Project.load(options.library)
    with Meter("Listening to the library") as meter:
        library = Library.of(project, cache=cache, progress=meter)
        _warn(meter, (f"Left out {problem}" for problem in library.problems))
    answers: list[dict[str, Any]] = []
    tables = []
    with Meter("Identifying") as meter:
        for done, file in enumerate(options.audio):
            step = part_of(meter, done / len(options.audio), (done + 1) / len(options.audio))
            try:
                query = query_of(Path(file), cache=cache, progress=part_of(step, 0, 0.6))
            except AudioError as error:
                _warn(meter, [str(error)])
                answers.append({"file": file, "confident": False, "ranking": [], "error": str(error)})
                continue
            ranking = library.rank(query, progress=part_of(step, 0.6, 1))
            answers.append(ranking_json(file, ranking, library))
            tables.append(ranking_table(file, ranking, library).to_text())
    if options.json or tables:
        print(json.dumps(answers) if options.json else "\n\n".join(tables))
    return 0 if len(tables) == len(answers) else 1


def _evaluate(options: argparse.Namespace) -> int:
    project = Project.load(options.library)
    subset = choose_subset(project)
    names = options.method or [DEFAULT]
    windowing = Windowing(options.window, options.hop or options.window / 2)
    embeddings = list(dict.fromkeys(options.embedding or STATISTICS[:1]))
    methods = methods_named(
        METHODS if "all" in names else names, embeddings, windowing, epochs=options.epochs
    )
    if options.embedding and not any(method.embedding for method in methods):
        raise RitornelloError("--embedding needs a --method that takes one: knn, linear, mlp or supcon.")
    middle = options.middle / 100
    with Meter("Evaluating") as meter:
        results = evaluate(project, subset, methods, middle=middle, cache=Cache.default(), progress=meter)
    if options.json:
        print(json.dumps(protocol_json(subset, results, windowing, middle)))
    else:
        print(protocol_table(subset, results, windowing, middle).to_text())
    return 0


def _warn(meter: Meter, problems: Iterable[str]) -> None:
    for problem in problems:
        meter.say(printable(problem))


def _between(kind: Callable[[str], float], least: float, most: float) -> Callable[[str], float]:
    def number(text: str) -> float:
        if not least <= (value := kind(text)) <= most:
            raise argparse.ArgumentTypeError(f"{text} isn't between {least:g} and {most:g}")
        return value

    return number
