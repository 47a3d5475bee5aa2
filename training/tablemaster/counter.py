"""The narrow preset's one addition to TableMASTER: it numbers the rows and columns in the image.

The published decoder has to learn to count, which takes millions of images. Here a dense head finds the
lines, each image position is tagged with its row and column number, and each token with the slot that it
is about to fill. Cross-attention then starts out looking at the right cell.
"""

import math

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from edgetab.networks.tablemaster.canvas import SIDE
from training.axial import Axis

STRIDE = 8
MAX_LINES = 64
CODE_DIM = 32


def line_codes() -> Tensor:
    """One vector for each line number. Any two less than 32 apart are orthogonal."""
    angles = torch.arange(MAX_LINES)[:, None] * (torch.arange(CODE_DIM // 2) + 0.5) * 2 * math.pi / CODE_DIM
    return 2 * torch.cat([angles.sin(), angles.cos()], 1)


def count_lines(logits: Tensor) -> Tensor:
    """How many lines a `LineCounter` numbers, for each picture."""
    return _starts(_content(logits)[:, :-STRIDE]).sum(1)


def _content(logits: Tensor) -> Tensor:
    return (F.avg_pool1d(logits[:, None], 3, 1, 1)[:, 0] > 0).to(logits.dtype)


def _starts(content: Tensor) -> Tensor:
    return F.relu(content - F.pad(content[:, :-1], (1, 0)))


class LineCounter(nn.Module):
    """Numbers the lines along one axis. Its codes take up `CODE_DIM` channels, from `offset`."""

    codes: Tensor

    def __init__(self, axis: Axis, dim: int, offset: int) -> None:
        super().__init__()
        self.axis = axis
        self.content_out = nn.Linear(dim, STRIDE)
        self.context, self.geometry_out = nn.Linear(dim, dim), nn.Linear(3, dim)
        self.context.weight.data *= 0.2
        self.register_buffer("codes", F.pad(line_codes(), (offset, dim - offset - CODE_DIM)), persistent=False)

    def forward(self, features: Tensor, content: Tensor | None = None) -> tuple[Tensor, Tensor]:
        """A tag for each position on the axis, and per-pixel logits of 'inside a line's text'.

        Training passes the true `content`, so that the decoder learns while the head is still wrong.
        """
        tokens = self.axis(features)
        logits = self.content_out(tokens).flatten(1)
        if content is None:
            content = _content(logits)
        with torch.autocast(features.device.type, enabled=False):  # the tags hold positions, which bfloat16 would blur
            tags = self._tags(content)
        return tags + self.context(tokens), logits

    def _tags(self, content: Tensor) -> Tensor:
        # One more line, at the very end, tells the decoder that the row or the table is over.
        content = F.pad(F.pad(content[:, :-STRIDE], (0, STRIDE // 2)), (0, STRIDE // 2), value=1.0)
        number = _starts(content).cumsum(1) - 1
        numbers = torch.arange(MAX_LINES, device=content.device, dtype=content.dtype)
        member = F.relu(1 - (number[:, :, None] - numbers).abs()) * content[:, :, None]  # pixels x lines
        size = member.sum(1).clamp(min=1)
        centre = (member * (torch.ones_like(content).cumsum(1) - 0.5)[:, :, None]).sum(1) / size
        extent = (torch.stack([centre, size], 2) / SIDE).clamp(0.002, 0.998)
        geometry = torch.cat([(extent / (1 - extent)).log(), 4 * member[:, -1, :, None]], 2)
        share = member.reshape(content.shape[0], -1, STRIDE, MAX_LINES).sum(2)
        return share / share.sum(2, keepdim=True).clamp(min=1) @ (self.codes + self.geometry_out(geometry))


class GridCounter(nn.Module):
    def __init__(self, dim: int) -> None:
        super().__init__()
        self.rows = LineCounter(Axis("rows", dim, dim, depth=2), dim, offset=0)
        self.cols = LineCounter(Axis("cols", dim, dim, depth=2), dim, offset=CODE_DIM)

    def forward(self, features: Tensor, content: tuple[Tensor, Tensor] | None) -> tuple[Tensor, list[Tensor]]:
        """Tags for the flattened map, and the row and column logits."""
        row_tags, row_logits = self.rows(features, content[0] if content else None)
        col_tags, col_logits = self.cols(features, content[1] if content else None)
        return (row_tags[:, :, None] + col_tags[:, None]).flatten(1, 2), [row_logits, col_logits]

    def slot_codes(self, slots: Tensor) -> Tensor:
        slots = slots.clamp(max=MAX_LINES - 1)
        return F.embedding(slots[..., 0], self.rows.codes) + F.embedding(slots[..., 1], self.cols.codes)
