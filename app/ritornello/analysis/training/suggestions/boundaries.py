"""Fits one boundary network by maximum likelihood of whole partitions."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch.nn import functional

from ritornello.analysis.suggestions.cues import LONGEST_BARS, Cues
from ritornello.analysis.suggestions.network import (
    LAYER_SHIFTS,
    Head,
    Hidden,
    Style,
    hidden_units,
    with_margin,
)
from ritornello.analysis.suggestions.solver import chances_of
from ritornello.analysis.training.suggestions.examples import Example


@dataclass(frozen=True, kw_only=True)
class Recipe:
    steps: int = 1500
    width: int = 32
    span_width: int = 8
    rate: float = 4e-3
    decay: float = 0.2
    dropout: float = 0.1
    cue_dropout: float = 0.2
    line_loss: float = 1.0
    lead_loss: float = 0.3
    batch: tuple[str, ...] = ("rwc_pop", "rwc_pop", "rwc_pop", "pop909", "pop909", "rwc_other")


def fit_network(examples: Sequence[Example], recipe: Recipe, *, seed: int) -> dict[str, np.ndarray]:
    torch.manual_seed(seed)
    rng = np.random.default_rng(seed)
    by_set = defaultdict(list)
    for example in examples:
        by_set[example.set].append(example)
    weights = _initial_weights(examples[0].cues, recipe)
    groups = [
        {
            "params": [w for name, w in weights.items() if name.endswith(".weight")],
            "weight_decay": recipe.decay,
        },
        {"params": [w for name, w in weights.items() if not name.endswith(".weight")], "weight_decay": 0.0},
    ]
    optimiser = torch.optim.AdamW(groups, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, recipe.rate, recipe.steps, pct_start=0.15)
    for _ in range(recipe.steps):
        batch = [by_set[name][rng.integers(len(by_set[name]))] for name in recipe.batch if name in by_set]
        optimiser.zero_grad()
        _loss(weights, batch, recipe, rng).backward()
        torch.nn.utils.clip_grad_norm_(weights.values(), 1.0)
        optimiser.step()
        schedule.step()
    heads = [_head(weights, style) for style in Style]
    kept = {name: w for name, w in weights.items() if not name.startswith(("head", "aside"))}
    kept |= {f"head.{field}": torch.stack([getattr(head, field) for head in heads]) for field in Head._fields}
    return {name: tensor.detach().numpy() for name, tensor in kept.items()}


def _initial_weights(cues: Cues, recipe: Recipe) -> dict[str, torch.Tensor]:
    width, span_width = recipe.width, recipe.span_width
    layers = {"input": (cues.lines.shape[1], width), "span": (cues.spans.shape[2], span_width)}
    layers |= {"start": (width, span_width), "end": (width, span_width)}
    layers |= {"lead": (width, 4), "aside": (width, len(Style))}
    for layer, shifts in enumerate(LAYER_SHIFTS):
        layers |= {f"layer{layer}": ((len(shifts) + 2) * width, width), f"mix{layer}": (width, width)}
    weights = {"length": torch.zeros(LONGEST_BARS, span_width)}
    for name, shape in layers.items():
        weights[f"{name}.weight"] = torch.randn(shape) * 0.5 / shape[0] ** 0.5
        weights[f"{name}.bias"] = torch.zeros(shape[1])
    for field, size in zip(Head._fields, (width, span_width, LONGEST_BARS), strict=True):
        weights[f"head.{field}"] = torch.zeros(size) if field == "lengths" else torch.randn(size) / size**0.5
        weights[f"head.{field}.own"] = torch.zeros(len(Style), size)
    return {name: tensor.requires_grad_() for name, tensor in weights.items()}


def _head(weights: dict[str, torch.Tensor], style: Style) -> Head:
    """What all styles share, plus the style's own part. The gain lets lengths learn as fast as they need."""
    lines, spans, lengths = (weights[f"head.{f}"] + weights[f"head.{f}.own"][style] for f in Head._fields)
    return Head(lines, spans, 3 * lengths - 2)


def _loss(
    weights: dict[str, torch.Tensor], batch: list[Example], recipe: Recipe, rng: np.random.Generator
) -> torch.Tensor:
    padded, real = zip(*(with_margin(example.cues) for example in batch), strict=True)
    starts = np.cumsum([0, *map(len, real)])
    shifted = [cues._replace(links=cues.links + start) for cues, start in zip(padded, starts, strict=False)]
    lines, spans, links, link_weights = (
        torch.from_numpy(np.concatenate(a)) for a in zip(*shifted, strict=True)
    )
    # Whole cues go missing for a whole track, as they do in music unlike the corpus.
    kept = (torch.rand(len(batch), lines.shape[1]) > recipe.cue_dropout) / (1 - recipe.cue_dropout)
    lines = lines.float() * kept.repeat_interleave(torch.from_numpy(np.diff(starts)), dim=0)
    hidden = hidden_units(
        weights,
        Cues(lines, spans.float(), links, link_weights),
        torch.from_numpy(np.concatenate(real)),
        library=torch,
        dropout=lambda units: functional.dropout(units, recipe.dropout),
    )
    sizes = np.diff(starts).tolist()
    loss = torch.zeros(())
    for example, *units in zip(batch, hidden.lines.split(sizes), hidden.spans.split(sizes), strict=True):
        own = Hidden(*(part[: len(example.cues.lines)] for part in units))
        style, boundaries = example.boundaries[
            0 if rng.random() < 0.6 else rng.integers(len(example.boundaries))
        ]
        scores = _head(weights, style).scores(own)
        # The likelihood's gradient is each loop's probability, less 1 for the true ones.
        gradient = chances_of(scores.detach().numpy()).loops
        gradient[boundaries[:-1], np.diff(boundaries) - 1] -= 1
        truth = torch.zeros(len(own.lines))
        truth[boundaries] = 1
        alone = own.lines @ weights["aside.weight"][:, style] + weights["aside.bias"][style] - 2
        total = (scores * torch.from_numpy(gradient).float()).sum()
        total += recipe.line_loss * functional.binary_cross_entropy_with_logits(alone, truth, reduction="sum")
        if example.lead is not None:
            lead = own.lines @ weights["lead.weight"] + weights["lead.bias"]
            missed = functional.binary_cross_entropy_with_logits(lead, torch.from_numpy(example.lead))
            total += recipe.lead_loss * missed * len(lead)
        loss = loss + total / max(len(own.lines), 100)
    return loss / len(batch)
