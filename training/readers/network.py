"""Two fully convolutional CTC readers, trained side by side on the same strips of lines."""

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from training.batching import Batch
from training.layers import BasicBlock, conv_bn
from training.readers.alphabet import ALPHABET, QUICK_ALPHABET
from training.scores import Scores


class Reader(nn.Module):
    """With no recurrence or attention, lines can share one strip, so no work goes on padding.

    One logit says whether a frame is blank, so that the classifier need run only on the few frames that are not.
    """

    def __init__(self, stem: nn.Module, width: int, dilations: tuple[int, ...], n_classes: int, dim: int = 128) -> None:
        super().__init__()
        self.stem = stem
        self.context = nn.ModuleList(conv_bn(width, width, (1, 3), 1, (0, d), d) for d in dilations)
        self.blank_out, self.embed = nn.Linear(width, 1), nn.Sequential(nn.Linear(width, dim), nn.LayerNorm(dim))
        self.classify = nn.Linear(dim, n_classes - 1)
        self.blank_out.bias.data.fill_(1)

    def forward(self, strips: Tensor) -> tuple[Tensor, Tensor]:
        """N x 1 x 32 x W levels of ink -> each of the N x W/4 frames' logit of being blank, and its embedding."""
        x = self.stem((strips / 128).contiguous(memory_format=torch.channels_last))
        for layer in self.context:
            x = x + layer(x)
        frames = x[:, :, 0].transpose(1, 2)
        return self.blank_out(frames)[..., 0], self.embed(frames)

    def loss(self, batch: Batch, name: str) -> Tensor:
        """CTC, per character, over the classes that the batch holds.

        The rest are summed into one, because PyTorch's gradient is right only if each frame's chances add up to 1.
        """
        blank, embeddings = (output.flatten(0, 1) for output in self(batch["image"].float()))
        blank, (starts, lengths) = blank.float()[:, None], batch["frames"].unbind(1)
        chars = F.log_softmax(self.classify(embeddings), 1, dtype=torch.float32)
        held, classes = batch[name].unique(return_inverse=True)
        is_other = torch.ones_like(chars[0]).index_fill_(0, held - 1, 0)
        others = (chars.exp() * is_other).sum(1, keepdim=True).clamp(min=1e-12).log()
        scores = torch.cat([F.logsigmoid(blank), F.logsigmoid(-blank) + torch.cat([chars[:, held - 1], others], 1)], 1)
        frames = (torch.arange(int(lengths.max()), device=starts.device)[:, None] + starts).clamp(max=len(scores) - 1)
        total = F.ctc_loss(
            scores[frames], classes + 1, lengths, batch[f"{name}_lengths"], reduction="sum", zero_infinity=True
        )
        return total / len(classes)

    def read(self, batch: Batch) -> list[list[int]]:
        """Each line's classes."""
        blank, embeddings = (output.flatten(0, 1) for output in self(batch["image"].float()))
        best = ((self.classify(embeddings).argmax(1) + 1) * (blank < 0)).cpu()
        lines = (best[start : start + length].unique_consecutive() for start, length in batch["frames"].tolist())
        return [line[line > 0].tolist() for line in lines]


class Readers(nn.Module):
    """The quick reader says UNKNOWN for any other script, which sends that line on to the full one."""

    def __init__(self) -> None:
        super().__init__()
        small = nn.Sequential(
            conv_bn(1, 24, 4, 2, 1), conv_bn(24, 48, 3, 2, 1), conv_bn(48, 80, 3, (2, 1), 1),
            conv_bn(80, 192, (4, 3), 1, (0, 1)),
        )  # fmt: skip
        large = nn.Sequential(
            conv_bn(1, 32, 4, 2, 1), conv_bn(32, 64, 3, 2, 1), conv_bn(64, 64, 3, 1, 1),
            conv_bn(64, 128, 3, (2, 1), 1), BasicBlock(128), conv_bn(128, 320, (4, 1), 1, 0),
        )  # fmt: skip
        self.quick = Reader(small, 192, (1, 2, 3, 1), len(QUICK_ALPHABET))
        self.full = Reader(large, 320, (1, 2, 4, 2, 1), len(ALPHABET))

    def losses(self, batch: Batch) -> dict[str, Tensor]:
        return {"quick": self.quick.loss(batch, "quick"), "full": self.full.loss(batch, "full")}

    def scores(self, batch: Batch) -> Scores:
        """The share of lines with any fault but in spacing: among the quick reader's scripts, and among the others."""
        space = ALPHABET.index(" ")

        def unspaced(classes: list[int]) -> list[int]:
            return [index for index in classes if index != space]

        truths = [unspaced(line.tolist()) for line in batch["full"].cpu().split(batch["full_lengths"].tolist())]
        is_quick = torch.tensor([max(truth, default=0) < len(QUICK_ALPHABET) for truth in truths])
        quick, full = (
            torch.tensor([unspaced(line) != truth for line, truth in zip(reader.read(batch), truths, strict=True)])
            for reader in (self.quick, self.full)
        )
        groups = {"quick wrong": quick[is_quick], "full wrong": full[is_quick], "other scripts wrong": full[~is_quick]}
        return {name: (int(wrong.sum()), len(wrong)) for name, wrong in groups.items()}
