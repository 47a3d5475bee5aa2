"""A small fully convolutional network that marks tables and their edges."""

import torch.nn.functional as F
from torch import Tensor, nn

from training.axial import Axis
from training.batching import Batch
from training.fasttab.network import Residual, add_coarse, conv
from training.targets import weighted_loss


class Detector(nn.Module):
    def __init__(self, width: int = 48, deep: int = 64) -> None:
        super().__init__()
        self.fine = nn.Sequential(
            conv(16, 24), nn.ReLU(), conv(24, width, stride=2), nn.ReLU(), conv(width, width), nn.ReLU()
        )
        self.coarse = nn.Sequential(conv(width, deep, stride=2), nn.ReLU(), Residual(deep), Residual(deep, dilation=2))
        self.rows, self.cols = Axis("rows", deep, deep, depth=1), Axis("cols", deep, deep, depth=1)
        self.context = nn.Sequential(
            Residual(deep, dilation=4), Residual(deep, dilation=2), conv(deep, width, kernel=1)
        )
        self.refine, self.mask_out = Residual(width), nn.Linear(width, 2 * 4)

    def forward(self, patches: Tensor) -> Tensor:
        """Ink as N x H/4 x W/4 x 16 patches -> N x H/4 x W/4 logits of (in a table, on a table's edge)."""
        fine = self.fine(patches.float().permute(0, 3, 1, 2) * (4 / 255))
        x = self.coarse(fine)
        x = x.permute(0, 2, 3, 1) + 0.3 * (self.rows(x)[:, :, None] + self.cols(x)[:, None])
        x = self.refine(add_coarse(fine, self.context(x.permute(0, 3, 1, 2))))
        logits = self.mask_out(x.permute(0, 2, 3, 1)).permute(0, 3, 1, 2)
        return F.pixel_shuffle(logits, 2).permute(0, 2, 3, 1)

    def losses(self, batch: Batch) -> dict[str, Tensor]:
        logits, (inside, edge), weight = self(batch["image"]), batch["masks"].unbind(3)[:2], batch["weights"][..., 0]
        return {
            "inside": weighted_loss(logits[..., 0], inside, weight),
            "edge": weighted_loss(logits[..., 1], edge, (1 + 2 * edge) * (weight > 0)),
        }
