"""FastTab as its paper has it: a wide encoder, counts and interval lengths, and spans classified at anchors.

Each head also restates its answer in the shipped heads' terms, so the runtime needs no second decoder.
"""

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from edgetab.core.structure import OrientationLogits
from edgetab.networks.fasttab.merging import IN_HEADER
from training.axial import Axis
from training.batching import Batch
from training.fasttab.network import Residual, TinyRecursiveModule, conv, line_loss

MAX_LINES, MAX_HEADER_ROWS, MAX_SPAN = 64, 8, 8
CERTAIN = 12.0


class IntervalHead(nn.Module):
    """Counts the lines along one axis, and gives the length of each as a share of the picture."""

    def __init__(self, axis: Axis, dim: int) -> None:
        super().__init__()
        self.axis, self.position = axis, nn.Linear(8, dim)
        self.summarise = nn.Sequential(nn.Linear(2 * dim + 1, dim), nn.ReLU())
        self.count_out, self.lengths_out = nn.Linear(dim, MAX_LINES), nn.Linear(dim, MAX_LINES + 1)
        self.lengths_out.bias.data.fill_(-2.5)

    def forward(self, features: Tensor, z: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """A summary of the axis, the logits of its count less one, and its boundaries from 0 to 1."""
        steps = torch.ones_like(features.permute(self.axis.order)[0, :, 0, 0], dtype=torch.float32).cumsum(0)
        waves = torch.cos(steps[:, None] / steps[-1] * torch.arange(1, 9, device=steps.device) * torch.pi)
        tokens = self.axis(features, z + self.position(waves))
        summary = self.summarise(torch.cat([tokens.mean(1), z[:, 0], steps[-1].log().expand(len(z), 1)], 1))
        return summary, self.count_out(summary), self.lengths_out(summary).float().sigmoid().cumsum(1)


class PaperGridNet(nn.Module):
    def __init__(self, width: int = 1024, dim: int = 256) -> None:
        super().__init__()
        self.early = nn.Sequential(conv(16, 64), nn.ReLU(), conv(64, 128, stride=2), nn.ReLU(), Residual(128))
        self.late = nn.Sequential(
            nn.Conv2d(128, 256, 3, (2, 1), 1), nn.ReLU(), Residual(256), conv(256, width, kernel=1), nn.ReLU()
        )
        self.trm = TinyRecursiveModule(width, dim)
        self.rows, self.cols = (IntervalHead(Axis(along, width, dim, depth=2), dim) for along in ("rows", "cols"))
        self.header_out, self.text_out = nn.Linear(dim, MAX_HEADER_ROWS), nn.Linear(128, 16)

    def predict(self, patches: Tensor) -> dict[str, Tensor]:
        early = self.early(patches.permute(0, 3, 1, 2) * (4 / 255))
        features = self.late(early)
        z = self.trm(features)
        summary, rows_count, rows_bounds = self.rows(features, z)
        _, cols_count, cols_bounds = self.cols(features, z)
        # The encoder's stride is 16 down and 8 across. The pooling matrices take 8 both ways.
        features = F.interpolate(features, scale_factor=(2.0, 1.0)).permute(0, 2, 3, 1)
        return {
            "features": features, "lines": self.text_out(early.permute(0, 2, 3, 1)), "header": self.header_out(summary),
            "rows_count": rows_count, "rows_bounds": rows_bounds, "cols_count": cols_count, "cols_bounds": cols_bounds,
        }  # fmt: skip

    def forward(self, patches: Tensor) -> tuple[Tensor, ...]:
        """The outputs of `GridNet`. The row tokens carry the header's depth to the span net."""
        found = self.predict(patches)
        features = found["features"]
        ones = torch.ones_like(features[..., :1])
        row_logits = _as_logits(found["rows_count"], found["rows_bounds"], ones[:, :, 0].repeat(1, 8, 1))
        col_logits = _as_logits(found["cols_count"], found["cols_bounds"], ones[:, 0].repeat(1, 8, 1))
        pose = -CERTAIN * ones[:, 0, 0].repeat(1, len(OrientationLogits._fields))
        depth = found["header"].argmax(1).to(ones.dtype)[:, None, None]
        return row_logits, col_logits, found["lines"], pose, features, ones[:, :, 0] * depth, ones[:, 0]


def _as_logits(count: Tensor, bounds: Tensor, ones: Tensor) -> Tensor:
    """Content everywhere between the outer boundaries, except in a narrow gap at each boundary."""
    places = ones.cumsum(1) - 0.5  # N x pixels x 1
    is_used = torch.arange(MAX_LINES + 1) <= count.argmax(1, keepdim=True) + 1
    bounds = (bounds.clamp(max=1) * is_used + bounds[:, :1] * ~is_used)[:, None] * places[:, -1:]
    distance = (places - bounds).abs().amin(2, keepdim=True)
    outside = torch.minimum(places - bounds[..., :1], bounds.amax(2, keepdim=True) - places)
    return torch.cat([(4 * (torch.minimum(distance, outside) - 1.5)).clamp(-CERTAIN, CERTAIN), -distance], 2)


class PaperSpanNet(nn.Module):
    def __init__(self, width: int = 1024, dim: int = 256) -> None:
        super().__init__()
        self.hidden = nn.Sequential(nn.Linear(width, dim), nn.ReLU(), nn.Linear(dim, dim), nn.ReLU())
        self.spans_out = nn.Linear(dim, 2 * MAX_SPAN)

    def classify(self, features: Tensor, y_pool: Tensor, x_pool: Tensor) -> Tensor:
        """N x rows x cols x (rowspan, colspan) x size logits, from ROI Align over each slot."""
        bands = (y_pool[:, 0] @ features.flatten(2)).unflatten(2, features.shape[2:])
        return self.spans_out(self.hidden(x_pool[:, :1] @ bands)).unflatten(3, (2, MAX_SPAN))

    def forward(self, features: Tensor, rows: Tensor, cols: Tensor, y_pool: Tensor, x_pool: Tensor) -> Tensor:
        """The outputs of `SpanNet`: a slot joins its neighbour if some anchor's span reaches over both."""
        chances = self.classify(features, y_pool, x_pool).softmax(4)
        beyond = 1 - chances.cumsum(4) + chances  # the chance of a span over k
        down = torch.stack([_shift(beyond[..., 0, k], k, 1) for k in range(MAX_SPAN)], 3)
        across = torch.stack([_shift(beyond[..., 1, :], k, 1) for k in range(MAX_SPAN)], 3)
        both = torch.minimum(down[..., None], across)
        reach = torch.stack([_shift(both[..., k], k, 2) for k in range(MAX_SPAN)], 4)
        joins = torch.stack([reach[..., 1:].amax((3, 4)), reach[..., 1:, :].amax((3, 4))], 3).clamp(1e-5, 1 - 1e-5)
        ones = torch.ones_like(joins[..., :1]) * cols[0, 0, 0]
        header = CERTAIN * (rows[:, :1, None] + 0.5 - ones.cumsum(1)).sign()
        return torch.cat([(joins / (1 - joins)).log(), CERTAIN * ones, header], 3)


def _shift(x: Tensor, by: int, dim: int) -> Tensor:
    return F.pad(x, (0, 0) * (x.ndim - 1 - dim) + (by, 0)).narrow(dim, 0, x.shape[dim])


class PaperFastTab(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.grid, self.span = PaperGridNet(), PaperSpanNet()

    def losses(self, batch: Batch) -> dict[str, Tensor]:
        found = self.grid.predict(batch["image"].float())
        terms = {"lines": line_loss(found["lines"], batch)}
        for axis, name in enumerate(("rows", "cols")):
            bounds = batch[f"{name}_bounds"][:, : MAX_LINES + 1] / (4 * batch["image"].shape[1 + axis])
            is_used = bounds > 0
            terms[f"{name}_count"] = _class_loss(found[f"{name}_count"], is_used.sum(1) - 2)
            errors = (found[f"{name}_bounds"][:, : bounds.shape[1]] - bounds).abs()
            terms[f"{name}_bounds"] = 10 * (errors * is_used).sum() / is_used.sum().clamp(min=1)
        in_header, is_known = batch["slots"][:, :, 0, :, IN_HEADER].long().unbind(2)
        terms["header"] = _class_loss(found["header"], torch.where(is_known[:, 0] > 0, in_header.sum(1), -1))
        spans = self.span.classify(found["features"], batch["rows_pool"], batch["cols_pool"])
        terms["spans"] = 4 * _class_loss(spans.flatten(0, 3), batch["extents"].flatten() - 1)
        return terms


def _class_loss(logits: Tensor, classes: Tensor) -> Tensor:
    """Negative classes are unknown, and those past the last count as the last."""
    total = F.cross_entropy(logits.float(), classes.clamp(-1, logits.shape[1] - 1), ignore_index=-1, reduction="sum")
    return total / (classes >= 0).sum().clamp(min=1)
