"""CTC readers: WideRead for Latin with all accents, Greek and Cyrillic, and FullRead for every script."""

import math

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from edgetab.networks.readers.reader import SURELY_BLANK
from edgetab.networks.readers.strip import FRAME_PX, HEIGHT, STRIDE
from training.batching import Batch
from training.layers import BasicBlock, conv_bn
from training.readers.alphabet import ALPHABET, WIDE_ALPHABET
from training.scores import Scores

_HOPELESS_NATS = 10.0  # a line with more loss counts for less, or the few illegible ones would drown the rest


class Reader(nn.Module):
    """With no recurrence or attention, lines can share one strip, so no work goes on padding.

    One logit says whether a frame is blank, so that the classifier need run only on the few frames that are not.
    """

    height: int
    alphabet: list[str]

    def __init__(self, stem: nn.Module, width: int, dilations: tuple[int, ...], dim: int) -> None:
        super().__init__()
        self.stem = stem
        self.context = nn.ModuleList(conv_bn(width, width, (1, 3), 1, (0, d), d) for d in dilations)
        self.blank_out, self.embed = (nn.Linear(width, STRIDE // FRAME_PX * size) for size in (1, dim))
        self.norm, self.chars_out = nn.LayerNorm(dim), nn.Linear(dim, len(self.alphabet) - 1)
        self.blank_out.bias.data.fill_(1.5)

    def forward(self, strips: Tensor) -> tuple[Tensor, Tensor]:
        """N x 1 x H x W levels of ink -> each of the N * W/2 frames' logit of being blank, and its embedding."""
        x = self.stem((strips / 128).contiguous(memory_format=torch.channels_last))
        for layer in self.context:
            x = x + layer(x)
        columns = x[:, :, 0].transpose(1, 2)
        return self.blank_out(columns).flatten(), self.embed(columns).reshape(-1, self.chars_out.in_features)

    def classify(self, embeddings: Tensor) -> Tensor:
        """The logits of every class but the blank."""
        logits: Tensor = self.chars_out(self.norm(embeddings))
        return logits

    def losses(self, batch: Batch) -> dict[str, Tensor]:
        """CTC, per character, over the classes that the batch holds.

        The rest are summed into one, because PyTorch's gradient is right only if each frame's chances add up to 1.
        """
        blank, embeddings = self(batch["image"].float())
        blank, (starts, lengths) = blank.float()[:, None], batch["frames"].unbind(1)
        held, classes = batch["classes"].unique(return_inverse=True)
        busy = (blank[:, 0] < SURELY_BLANK).nonzero()[:, 0]
        chars = blank.new_full((len(blank), len(held)), -math.log(len(self.alphabet)))
        chars[busy] = F.log_softmax(self.classify(embeddings[busy]), 1, dtype=torch.float32)[:, held - 1]
        others = (1 - chars.exp().sum(1, keepdim=True)).clamp(min=1e-6).log()
        scores = torch.cat([F.logsigmoid(blank), F.logsigmoid(-blank) + torch.cat([chars, others], 1)], 1)
        frames = (torch.arange(int(lengths.max()), device=starts.device)[:, None] + starts).clamp(max=len(scores) - 1)
        lines = F.ctc_loss(scores[frames], classes + 1, lengths, batch["lengths"], reduction="none", zero_infinity=True)
        return {"ctc": (_HOPELESS_NATS * (lines / _HOPELESS_NATS).log1p()).sum() / len(classes)}

    def read(self, batch: Batch) -> list[list[int]]:
        """Each line's classes."""
        blank, embeddings = self(batch["image"].float())
        best = torch.zeros_like(blank, dtype=torch.long)
        best[blank < 0] = self.classify(embeddings[blank < 0]).argmax(1) + 1
        lines = (best[start : start + length].unique_consecutive() for start, length in batch["frames"].tolist())
        return [line[line > 0].tolist() for line in lines]

    def scores(self, batch: Batch) -> Scores:
        """The share of lines with any fault but in spacing: in WideRead's scripts, and in the others."""
        space, groups = ALPHABET.index(" "), dict[str, list[bool]]()
        for found, line in zip(self.read(batch), batch["classes"].split(batch["lengths"].tolist()), strict=True):
            found, truth = ([index for index in classes if index != space] for classes in (found, line.tolist()))
            name = "wrong" if max(truth, default=0) < len(WIDE_ALPHABET) else "other scripts wrong"
            groups.setdefault(name, []).append(found != truth)
        return {name: (sum(wrong), len(wrong)) for name, wrong in groups.items()}


class WideRead(Reader):
    """About 2 million multiply-adds a character. It says UNKNOWN for any other script."""

    height, alphabet = HEIGHT, WIDE_ALPHABET

    def __init__(self) -> None:
        stem = nn.Sequential(
            conv_bn(1, 32, 4, 2, 1), conv_bn(32, 48, 3, (2, 1), 1), conv_bn(48, 96, 3, 2, 1),
            conv_bn(96, 192, 3, 1, (0, 1)),
        )  # fmt: skip
        super().__init__(stem, 192, (1, 2, 3, 1), dim=64)


class FullRead(Reader):
    height, alphabet = 32, ALPHABET

    def __init__(self) -> None:
        stem = nn.Sequential(
            conv_bn(1, 32, 4, 2, 1), conv_bn(32, 64, 3, 2, 1), conv_bn(64, 64, 3, 1, 1),
            conv_bn(64, 128, 3, (2, 1), 1), BasicBlock(128), conv_bn(128, 320, (4, 1), 1, 0),
        )  # fmt: skip
        super().__init__(stem, 320, (1, 2, 4), dim=128)
