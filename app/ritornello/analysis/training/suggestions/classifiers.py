"""Fits the small classifiers that name and rate loops, on loops from networks that never saw their track."""

from __future__ import annotations

import zlib
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import torch

from ritornello.analysis.suggestions.analysis import Findings, analyse_bars
from ritornello.analysis.suggestions.identity import kinship_of, pair_cues, pairs_within_reach
from ritornello.analysis.suggestions.loops import Loop, loops_of
from ritornello.analysis.suggestions.markers import cut_cues, cuts_of
from ritornello.analysis.suggestions.model import Model, Task, Tensors
from ritornello.analysis.suggestions.roles import role_cues, variation_cues
from ritornello.analysis.training.suggestions import labels
from ritornello.analysis.training.suggestions.corpus import FOLDS, Track
from ritornello.model.annotation import Annotation

_SWELL_DB = 4


class Shape(NamedTuple):
    classes: int
    hidden: int
    penalty: float
    """On the squares of the weights, against the mean loss."""


SHAPES: dict[Task, Shape] = {
    "edges": Shape(2, 0, 1e-3),
    "same": Shape(2, 12, 2e-4),
    "marker": Shape(3, 8, 1e-3),
    "variation": Shape(3, 0, 2e-4),
    "part": Shape(3, 8, 1e-2),
    "chorus": Shape(2, 0, 2e-2),
}


class Heard(NamedTuple):
    """A track, as the networks that never saw it hear it."""

    track: Track
    findings: Findings
    loops: list[Loop]

    @classmethod
    def of(cls, track: Track, model: Model) -> Heard:
        analysis = analyse_bars(track.features(), track.grid, model=model.blind_to(track.fold))
        assert analysis.findings is not None
        return cls(track, analysis.findings, loops_of(analysis.findings, Annotation(analysis.duration)))


class Rows(NamedTuple):
    task: Task
    fold: int
    cues: np.ndarray
    classes: labels.Classes
    weights: np.ndarray


def with_classifiers(networks: Model, heard: Sequence[Heard]) -> Model:
    """Roles are judged from a loop's repeats, so identity comes first."""
    model = _fitted(networks, [rows for each in heard for rows in _loop_rows(each)])
    plain = {each.track.name: each.findings for each in heard if each.track.take == "plain"}
    rows = [rows for each in heard for rows in _role_rows(each, model, plain[each.track.name])]
    return _fitted(model, rows)


def _loop_rows(heard: Heard) -> Iterator[Rows]:
    track, findings, loops = heard
    if blocks := track.reference("irisa_blocks"):
        cues = np.array([loop.edge_cues for loop in loops])
        yield Rows("edges", track.fold, cues, labels.edges_right(loops, blocks), np.ones(len(loops)))
    pairs, cuts = pairs_within_reach(findings, loops), cuts_of(loops)
    bars = np.array([loop.last - loop.first for loop in loops])
    weights = np.sqrt(bars[pairs.earlier] * bars[pairs.later])
    for phrases in labels.phrasings(track):
        same = labels.same_phrase(loops, pairs, phrases)
        yield Rows("same", track.fold, pair_cues(findings, loops, pairs), same, weights / len(loops))
    if any(labels.phrasings(track)):
        marked = labels.marker_classes(track, findings, loops, cuts)
        yield Rows("marker", track.fold, cut_cues(findings, loops, cuts), marked, np.ones(len(marked)))


def _role_rows(heard: Heard, model: Model, plain: Findings) -> Iterator[Rows]:
    track, findings, loops = heard
    findings = replace(findings, classifiers=model.blind_to(track.fold))
    cues = role_cues(findings, loops, kinship_of(findings, loops))
    weights = np.sqrt([loop.last - loop.first for loop in loops]) / len(loops)
    if functions := labels.functions(track):
        parts = labels.function_classes(loops, functions, labels.INTRO_OR_OUTRO, labels.TRANSITION)
        yield Rows("part", track.fold, cues, parts, weights)
    if functions := track.reference("salami1_functions") or labels.model_labelled_choruses(track):
        choruses = labels.function_classes(loops, functions, labels.CHORUS)
        yield Rows("chorus", track.fold, cues, choruses, weights)
    if track.set == "rwc_pop":
        takes = [(findings, plain)]
        if track.take == "plain":
            takes.append((swelled := _swelled(heard), swelled))
        for sounding, written in takes:
            varied = labels.variation_classes(track, written, loops)
            yield Rows("variation", track.fold, variation_cues(sounding, loops), varied, weights)


def _swelled(heard: Heard) -> Findings:
    """With some loops turned up or down, since few scores have a passage that is much louder."""
    track, findings, loops = heard
    rng, qualities = np.random.default_rng(zlib.crc32(track.name.encode())), findings.qualities.copy()
    for loop in loops:
        qualities[loop.first : loop.last, 0] += rng.normal(0, _SWELL_DB) * (rng.random() < 0.5)
    return replace(findings, qualities=qualities)


def _fitted(model: Model, rows: list[Rows]) -> Model:
    by_task = defaultdict(list)
    for each in rows:
        by_task[each.task].append(each)
    members = dict(model.members)
    for task, examples in by_task.items():
        for fold in range(FOLDS):
            members[fold, task] = fit_classifier(
                [each for each in examples if each.fold != fold], SHAPES[task]
            )
    return Model(members)


def fit_classifier(rows: list[Rows], shape: Shape) -> Tensors:
    torch.manual_seed(0)
    cues = np.concatenate([each.cues for each in rows], dtype=np.float32)
    classes = torch.from_numpy(np.concatenate([each.classes for each in rows]))
    importance = torch.from_numpy(np.concatenate([each.weights for each in rows], dtype=np.float32))
    mean, spread = cues.mean(axis=0), cues.std(axis=0) + 1e-2
    standard = torch.from_numpy(((cues - mean) / spread).clip(-4, 4))
    sizes = {
        "direct": (len(mean), shape.classes),
        "hidden.weight": (len(mean), shape.hidden),
        "hidden.bias": (shape.hidden,),
        "output": (shape.hidden, shape.classes),
        "bias": (shape.classes,),
    }
    weights = {name: (0.1 * torch.randn(size)).requires_grad_() for name, size in sizes.items()}
    optimiser = torch.optim.LBFGS(
        weights.values(), max_iter=120, history_size=10, line_search_fn="strong_wolfe"
    )

    def loss() -> torch.Tensor:
        optimiser.zero_grad()
        hidden = torch.tanh(standard @ weights["hidden.weight"] + weights["hidden.bias"])
        scores = standard @ weights["direct"] + hidden @ weights["output"] + weights["bias"]
        missed = torch.nn.functional.cross_entropy(scores, classes, reduction="none")
        size = sum(weight.square().sum() for name, weight in weights.items() if name != "bias")
        total = missed @ importance / importance.sum() + shape.penalty * size
        total.backward()
        return total

    optimiser.step(loss)
    return {"mean": mean, "spread": spread} | {name: w.detach().numpy() for name, w in weights.items()}
