"""A fully convolutional CTC recogniser: about 2 million multiply-adds a character, against PP-OCR's 60."""

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from edgetab.networks.readers.strip import FRAME_PX, STRIDE
from training.batching import Batch
from training.layers import conv_bn
from training.quickread.alphabet import ALPHABET


class QuickRead(nn.Module):
    """With no recurrence or attention, lines can share one strip, so no work goes on padding."""

    def __init__(self, width: int = 192) -> None:
        super().__init__()
        self.stem = nn.Sequential(
            conv_bn(1, 32, (4, 4), (2, 2), (1, 1)),
            conv_bn(32, 48, (3, 3), (2, 1), (1, 1)),
            conv_bn(48, 96, (3, 3), (2, 2), (1, 1)),
            conv_bn(96, width, (3, 3), (1, 1), (0, 1)),
        )
        self.context = nn.ModuleList(conv_bn(width, width, (1, 3), (1, 1), (0, d), d) for d in (1, 2, 3, 1))
        self.chars_out = nn.Conv2d(width, STRIDE // FRAME_PX * len(ALPHABET), 1)

    def forward(self, strips: Tensor) -> Tensor:
        """N x 1 x 24 x W grey levels (0 is paper) -> N x W/2 x alphabet logits."""
        x = self.stem((strips / 128).contiguous(memory_format=torch.channels_last))
        for layer in self.context:
            x = x + layer(x)
        # As a matrix product, the last layer stays out of INT8, whose steps are too coarse for confidences.
        logits = F.linear(x[:, :, 0].transpose(1, 2), self.chars_out.weight.flatten(1), self.chars_out.bias)
        return logits.reshape(strips.shape[0], -1, len(ALPHABET))

    def losses(self, batch: Batch) -> dict[str, Tensor]:
        """CTC loss per character. "edges" are the frames at which the strip's lines start, then its end."""
        scores, edges = F.log_softmax(self(batch["image"].float()).float(), 2)[0], batch["edges"]
        frames = torch.arange(int(edges.diff().max()), device=edges.device)[:, None] + edges[:-1]
        lines = scores[frames.clamp(max=len(scores) - 1)]
        total = F.ctc_loss(lines, batch["classes"], edges.diff(), batch["lengths"], reduction="sum", zero_infinity=True)
        return {"ctc": total / len(batch["classes"])}
