"""The network on torch tensors. Its weights come into being when they are first used."""

from __future__ import annotations

from collections.abc import Sequence

import torch
from torch.nn import functional

from ritornello.analysis.bars.network import Array, Network

_DROPPED_CHANNELS = 0.1


class Learner(Network):
    weights: dict[str, torch.Tensor]

    def _layer(self, name: str, inputs: int, outputs: int) -> tuple[torch.Tensor, torch.Tensor]:
        if f"{name}.weight" not in self.weights:
            scale = inputs**-0.5 * (0.2 if name.endswith(("add", "out")) else 1)
            self.weights[f"{name}.weight"] = (torch.randn(outputs, inputs) * scale).requires_grad_()
            self.weights[f"{name}.bias"] = torch.zeros(outputs, requires_grad=True)
        return self.weights[f"{name}.weight"], self.weights[f"{name}.bias"]

    def dense(self, name: str, values: Array, width: int) -> Array:
        weight, bias = self._layer(name, values.shape[-1], width)
        if torch.is_grad_enabled() and name.startswith(("trunk", "down")):
            # Dropping a channel for a whole batch costs nothing, unlike dropping single values.
            weight = weight * functional.dropout(torch.ones(values.shape[-1]), _DROPPED_CHANNELS)
        return functional.linear(values, weight, bias)

    def convolved(self, name: str, values: Array, dilation: int) -> Array:
        frames, width = values.shape[-2:]
        weight, bias = self._layer(name, 3 * width, width)
        image = values.reshape(len(values), -1, frames, width).permute(0, 3, 1, 2)
        kernel = weight.view(width, 1, 3, width).permute(0, 3, 1, 2)
        result = functional.conv2d(image, kernel, bias, padding=(0, dilation), dilation=(1, dilation))
        return result.permute(0, 2, 3, 1).reshape(values.shape)

    def normalised(self, values: Array) -> Array:
        return functional.layer_norm(values, values.shape[-1:])

    def relu(self, values: Array) -> Array:
        return functional.relu(values)

    def joined(self, parts: Sequence[Array]) -> Array:
        return torch.cat(list(parts), dim=-1)
