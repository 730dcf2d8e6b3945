"""MATPAC's encoder: a vision transformer on patches of a spectrogram. Names match its checkpoint's."""

from __future__ import annotations

from collections import OrderedDict
from collections.abc import Mapping

import torch
from torch import Tensor, nn
from torch.nn import functional

SIZED_BY = "pos_embed"

_PATCH = 16
_ROWS = 5
_HEAD_WIDTH = 64
_EPSILON = 1e-6


class Attention(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.qkv = nn.Linear(width, 3 * width)
        self.proj = nn.Linear(width, width)

    def forward(self, tokens: Tensor) -> Tensor:
        query, key, value = self.qkv(tokens).unflatten(2, (3, -1, _HEAD_WIDTH)).permute(2, 0, 3, 1, 4)
        return self.proj(
            functional.scaled_dot_product_attention(query, key, value).transpose(1, 2).flatten(2)
        )


class Block(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.norm1 = nn.LayerNorm(width, _EPSILON)
        self.attn = Attention(width)
        self.norm2 = nn.LayerNorm(width, _EPSILON)
        self.mlp = _named(fc1=nn.Linear(width, 4 * width), act=nn.GELU(), fc2=nn.Linear(4 * width, width))

    def forward(self, tokens: Tensor) -> Tensor:
        tokens = tokens + self.attn(self.norm1(tokens))
        return tokens + self.mlp(self.norm2(tokens))


class MatpacEncoder(nn.Module):
    def __init__(self, *, width: int = 768, depth: int = 12, columns: int = 38) -> None:
        super().__init__()
        self.cls_token = nn.Parameter(torch.zeros(1, 1, width))
        self.pos_embed = nn.Parameter(torch.zeros(1, 1 + _ROWS * columns, width))
        self.patch_embed = _named(proj=nn.Conv2d(1, width, _PATCH, _PATCH))
        blocks = nn.Sequential(*(Block(width) for _ in range(depth)))
        self.student_encoder = _named(blocks=blocks, norm=nn.LayerNorm(width, _EPSILON))

    @classmethod
    def sized_for(cls, tensors: Mapping[str, Tensor]) -> MatpacEncoder:
        """Released checkpoints differ in how long a stretch they hear at once. All have 12 blocks."""
        places, width = torch.atleast_3d(tensors[SIZED_BY]).shape[-2:]
        return cls(width=_HEAD_WIDTH * max(width // _HEAD_WIDTH, 1), columns=max((places - 1) // _ROWS, 1))

    def forward(self, spectrograms: Tensor) -> Tensor:
        """From clips by 80 bands by frames, to clips by patches in time by (5 × width)."""
        padded = functional.pad(spectrograms, (0, -spectrograms.shape[2] % _PATCH))
        patches = self.patch_embed(padded[:, None]).permute(0, 2, 3, 1)
        places = self.pos_embed[:, 1:].unflatten(1, (_ROWS, -1))
        first = (self.cls_token + self.pos_embed[:, :1]).expand(len(patches), -1, -1)
        heard = []
        for chunk in patches.split(places.shape[2], dim=2):
            tokens = (chunk + places[:, :, : chunk.shape[2]]).flatten(1, 2)
            tokens = self.student_encoder(torch.cat([first, tokens], dim=1))[:, 1:]
            heard.append(tokens.unflatten(1, (_ROWS, -1)).transpose(1, 2).flatten(2))
        return torch.cat(heard, dim=1)


def _named(**modules: nn.Module) -> nn.Sequential:
    return nn.Sequential(OrderedDict(modules))
