"""The training loop: Muon for the inner matrices, Adam for the rest, in bfloat16."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

import numpy as np
import torch
from safetensors.torch import load_file, save_file
from torch.nn import functional

from ritornello.analysis.spectrogram import Frames
from ritornello.analysis.training.bars.batches import Example, excerpt
from ritornello.analysis.training.bars.learner import Learner
from ritornello.files import written_aside

SHARES = {
    "recordings": 0.34,
    "sung": 0.05,
    "modules": 0.09,
    "rwc_pop": 0.16,
    "whole_pop": 0.1,
    "rwc_other": 0.12,
    "game_midi": 0.06,
    "pop909": 0.07,
    "beatless": 0.01,
}
_BATCH = 12
_WAITING = 600
_REPORT_STEPS = 250


def fit(
    examples: Mapping[str, Sequence[Example]],
    out: Path,
    *,
    steps: int,
    rate: float,
    start_from: Path | None,
    say: Callable[[str], None],
) -> None:
    """Writes the weights to `out` as it goes. The learning rate falls to nothing by the last step."""
    rng = np.random.default_rng(steps)
    torch.manual_seed(steps)
    pool = [example for kind in examples.values() for example in kind]
    chances = np.concatenate([SHARES[name] * _shares_within(kind) for name, kind in examples.items() if kind])

    def fresh(count: int) -> list[list[Frames]]:
        pairs = rng.choice(len(pool), (count, 2), p=chances / chances.sum())
        return [excerpt(pool[music], pool[background], rng) for music, background in pairs]

    waiting = fresh(_WAITING)

    def batch() -> list[torch.Tensor]:
        """An excerpt takes a third as long to make as to learn from, so each is used twice, far apart."""
        excerpts = fresh(_BATCH // 2)
        waiting.extend(excerpts)
        excerpts += [waiting.pop(rng.integers(_WAITING)) for _ in range(_BATCH // 2)]
        return [torch.from_numpy(np.stack(column)) for column in zip(*excerpts, strict=True)]

    stored = load_file(start_from) if start_from else {}
    learner = Learner({name: weight.float().requires_grad_() for name, weight in stored.items()})
    learner.logits(*batch()[:3])
    inner = {name for name, weight in learner.weights.items() if weight.ndim == 2 and name != "out.weight"}
    matrices = [weight for name, weight in learner.weights.items() if name in inner]
    others = [weight for name, weight in learner.weights.items() if name not in inner]
    optimisers = [
        torch.optim.Muon(matrices, lr=rate, weight_decay=0.1, ns_steps=4, adjust_lr_fn="match_rms_adamw"),
        torch.optim.AdamW(others, lr=rate, weight_decay=0),
    ]
    losses = []
    for step in range(1, steps + 1):
        *inputs, targets, weights = batch()
        with torch.autocast("cpu", torch.bfloat16):
            logits = learner.logits(*(values.bfloat16() for values in inputs))
        errors = functional.binary_cross_entropy_with_logits(
            logits.float(), targets, weights, reduction="none"
        )
        loss = errors.mean((0, 1))
        loss.sum().backward()
        torch.nn.utils.clip_grad_norm_(matrices + others, 1.0)
        for optimiser in optimisers:
            optimiser.param_groups[0]["lr"] = rate * min(step / 60, 1, 1.4 * (1 - step / steps) + 0.01)
            optimiser.step()
            optimiser.zero_grad()
        losses.append(loss.detach().numpy())
        if step % _REPORT_STEPS == 0 or step == steps:
            beat, downbeat, _ = np.mean(losses[-_REPORT_STEPS:], axis=0)
            say(f"step {step} of {steps}: beat loss {beat:.4f}, downbeat loss {downbeat:.4f}")
            with written_aside(out) as aside:
                save_file({name: weight.detach().half() for name, weight in learner.weights.items()}, aside)


def _shares_within(examples: Sequence[Example]) -> np.ndarray:
    """An example is drawn in proportion to the root of its trusted beats, so long ones don't take over."""
    sizes = np.sqrt([np.sum(example.beat_trust + example.bar_trust) for example in examples])
    return sizes / sizes.sum()
