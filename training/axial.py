"""Transformers that run along one axis of a feature map."""

from typing import Literal

import torch
import torch.nn.functional as F
from torch import Tensor, nn


class AxialLayer(nn.Module):
    """A 1D transformer layer whose only notion of position is a convolution, so any length fits."""

    def __init__(self, dim: int, heads: int = 4) -> None:
        super().__init__()
        self.heads = heads
        self.local = nn.Conv1d(dim, dim, 7, padding=3, groups=dim)
        self.norm1, self.norm2 = nn.LayerNorm(dim), nn.LayerNorm(dim)
        self.qkv, self.out = nn.Linear(dim, 3 * dim), nn.Linear(dim, dim)
        self.up, self.down = nn.Linear(dim, 3 * dim), nn.Linear(3 * dim, dim)

    def forward(self, x: Tensor, batch: int) -> Tensor:
        """`x` is all the batch's tokens as one matrix, so that each linear layer exports as one operator."""
        dim = x.shape[1]
        head_dim = dim // self.heads
        x = x + self.local(x.reshape(batch, -1, dim).transpose(1, 2)).transpose(1, 2).reshape(-1, dim)
        # Spelled out with constant shapes, attention exports as half the operators.
        projected = self.qkv(self.norm1(x)).reshape(batch, -1, 3 * self.heads, head_dim)
        q, k, v = projected.transpose(1, 2).split(self.heads, 1)
        attended = (q @ k.transpose(2, 3) * head_dim**-0.5).softmax(3) @ v
        x = x + self.out(attended.transpose(1, 2).reshape(-1, dim))
        return x + self.down(F.relu(self.up(self.norm2(x))))


class Axis(nn.Module):
    """Pools an N x C x H x W map to one token for each of its rows or columns, and relates the tokens."""

    def __init__(self, along: Literal["rows", "cols"], width: int, dim: int, depth: int) -> None:
        super().__init__()
        self.pooled_dim = 2 if along == "rows" else 1
        self.embed, self.norm = nn.Linear(2 * width, dim), nn.LayerNorm(dim)
        self.layers = nn.ModuleList(AxialLayer(dim) for _ in range(depth))

    def forward(self, features: Tensor, prior: Tensor | None = None) -> Tensor:
        channels_last = features.permute(0, 2, 3, 1)
        x = self.embed(torch.cat([channels_last.mean(self.pooled_dim), channels_last.amax(self.pooled_dim)], 2))
        batch, _, dim = x.shape
        x = (x if prior is None else x + prior).reshape(-1, dim)
        for layer in self.layers:
            x = layer(x, batch)
        return self.norm(x).reshape(batch, -1, dim)
