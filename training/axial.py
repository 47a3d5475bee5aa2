"""Transformers that run along one axis of a feature map."""

from typing import Literal

import torch
import torch.nn.functional as F
from torch import Tensor, nn


class TransformerLayer(nn.Module):
    """Attention and a feed-forward layer. It has no notion of position, so convolutions must supply that."""

    def __init__(self, dim: int, heads: int = 4) -> None:
        super().__init__()
        self.heads = heads
        self.norm1, self.norm2 = nn.LayerNorm(dim), nn.LayerNorm(dim)
        self.qkv, self.out = nn.Linear(dim, 3 * dim), nn.Linear(dim, dim)
        self.up, self.down = nn.Linear(dim, 3 * dim), nn.Linear(3 * dim, dim)

    def forward(self, x: Tensor, batch: int) -> Tensor:
        """`x` is all the batch's tokens as one matrix, so that each linear layer exports as one operator."""
        dim = x.shape[1]
        head_dim = dim // self.heads
        # Spelled out with constant shapes, attention exports as half the operators.
        projected = self.qkv(self.norm1(x)).reshape(batch, -1, 3 * self.heads, head_dim)
        q, k, v = projected.transpose(1, 2).split(self.heads, 1)
        attended = (q @ k.transpose(2, 3) * head_dim**-0.5).softmax(3) @ v
        x = x + self.out(attended.transpose(1, 2).reshape(-1, dim))
        return x + self.down(F.relu(self.up(self.norm2(x))))


class AxialLayer(TransformerLayer):
    """A 1D transformer layer whose only notion of position is a convolution, so any length fits."""

    def __init__(self, dim: int) -> None:
        super().__init__(dim)
        self.local = nn.Conv1d(dim, dim, 7, padding=3, groups=dim)

    def forward(self, x: Tensor, batch: int) -> Tensor:
        dim = x.shape[1]
        # Runtimes have a fast kernel for this convolution only in two dimensions.
        line, kernel = x.reshape(batch, 1, -1, dim).permute(0, 3, 1, 2), self.local.weight[:, :, None]
        x = x + F.conv2d(line, kernel, self.local.bias, padding=(0, 3), groups=dim).permute(0, 2, 3, 1).reshape(-1, dim)
        return super().forward(x, batch)


class Axis(nn.Module):
    """Pools an N x C x H x W map to one token for each of its rows or columns, and relates the tokens."""

    def __init__(self, along: Literal["rows", "cols"], width: int, dim: int, depth: int) -> None:
        super().__init__()
        self.order = (0, 2, 3, 1) if along == "rows" else (0, 3, 2, 1)
        self.embed, self.norm = nn.Linear(2 * width, dim), nn.LayerNorm(dim)
        self.layers = nn.ModuleList(AxialLayer(dim) for _ in range(depth))

    def forward(self, features: Tensor, prior: Tensor | None = None) -> Tensor:
        # ONNX Runtime pools this shape eight times faster. With three axes, OpenVINO's INT8 mean would be garbage.
        lines = features.permute(self.order).flatten(0, 1).unflatten(2, (2, -1))
        x = self.embed(torch.cat([lines.mean(1), lines.amax(1)], 1).flatten(1))
        batch, dim = features.shape[0], x.shape[1]
        x = x if prior is None else x + prior.reshape(-1, dim)
        for layer in self.layers:
            x = layer(x, batch)
        return self.norm(x).reshape(batch, -1, dim)
