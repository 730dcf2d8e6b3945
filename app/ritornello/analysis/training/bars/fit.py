"""The training loop: Muon for the inner matrices, Adam for the rest, in bfloat16."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

import numpy as np
import torch
from safetensors.torch import load_file, save_file
from torch import Tensor
from torch.nn import functional

from ritornello.analysis.bars.evidence import PERIODS
from ritornello.analysis.bars.features import STRIDE
from ritornello.analysis.training.bars.examples import Example
from ritornello.analysis.training.bars.excerpts import Excerpts
from ritornello.analysis.training.bars.learner import Learner
from ritornello.analysis.training.bars.mixer import Mixer
from ritornello.files import written_aside

_BATCH = 16
_REPORT_STEPS = 500
_PERIOD_WIDTH = 0.04
_PERIOD_WEIGHT = 0.03


def fit(
    examples: Mapping[str, Sequence[Example]],
    out: Path,
    *,
    steps: int,
    rate: float,
    start_from: Path | None,
    say: Callable[[str], None],
) -> None:
    """Writes the weights to `out`. The learning rate rises quickly to `rate`, and ends at nothing."""
    device = torch.device("cuda" if torch.cuda.is_available() else "cpu")
    torch.manual_seed(steps)
    excerpts, rng = Excerpts(examples), np.random.default_rng(steps)
    mixer = Mixer(excerpts.examples, device)
    stored = load_file(start_from) if start_from else {}
    learner = Learner({name: weight.float().to(device).requires_grad_() for name, weight in stored.items()})
    periods = torch.tensor(np.log(PERIODS), device=device).float()

    def losses() -> Tensor:
        batch = [excerpts.draw(rng) for _ in range(_BATCH)]
        *mix, targets, weights = (
            torch.tensor(np.stack(part), device=device) for part in zip(*batch, strict=True)
        )
        beats, period = learner.logits(*(torch.asarray(x, dtype=torch.bfloat16) for x in mixer.inputs(*mix)))
        errors = functional.binary_cross_entropy_with_logits(
            beats.float(), targets[..., :3], weights[..., :3], reduction="none"
        )
        wanted = torch.exp(-0.5 * ((targets[:, ::STRIDE, 3:] - periods) / _PERIOD_WIDTH) ** 2)
        wanted *= weights[:, ::STRIDE, 3:] / (wanted.sum(-1, keepdim=True) + 0.01)
        period_error = -(wanted * period.float().log_softmax(-1)).sum(-1).mean()
        return torch.cat((errors.mean((0, 1)), _PERIOD_WEIGHT * period_error[None]))

    losses()
    inner = {name for name, weight in learner.weights.items() if weight.ndim == 2 and ".out." not in name}
    matrices = [weight for name, weight in learner.weights.items() if name in inner]
    others = [weight for name, weight in learner.weights.items() if name not in inner]
    optimisers = [
        torch.optim.Muon(matrices, weight_decay=0.1, ns_steps=4, adjust_lr_fn="match_rms_adamw"),
        torch.optim.AdamW(others, weight_decay=0),
    ]
    total = torch.zeros(4, device=device)
    for step in range(1, steps + 1):
        loss = losses()
        loss.sum().backward()
        torch.nn.utils.clip_grad_norm_(matrices + others, 1.0)
        for optimiser in optimisers:
            optimiser.param_groups[0]["lr"] = rate * min(step / 150, 1, 1.3 * (1 - step / steps) + 0.005)
            optimiser.step()
            optimiser.zero_grad()
        total += loss.detach() / _REPORT_STEPS
        if step % _REPORT_STEPS == 0:
            beat, downbeat, _, tempo = total
            say(f"Step {step} of {steps}: beat loss {beat:.4f}, downbeat {downbeat:.4f}, tempo {tempo:.4f}")
            total.zero_()
    with written_aside(out) as aside:
        save_file({name: weight.detach().half().cpu() for name, weight in learner.weights.items()}, aside)
