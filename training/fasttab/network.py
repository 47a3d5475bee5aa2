"""FastTab with dense axial heads: grid lines first, then merges on ROI-pooled slots."""

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from edgetab.core.imaging import runs
from edgetab.core.structure import OrientationLogits
from edgetab.networks.fasttab.boundaries import find_boundaries
from edgetab.networks.fasttab.pooling import STRIDE
from training.axial import Axis
from training.batching import Batch
from training.scores import Scores
from training.targets import weighted_loss

_SLOT_WEIGHTS = {"left": 2, "up": 2, "filled": 0.3, "header": 0.5}


def conv(c_in: int, c_out: int, stride: int = 1, dilation: int = 1, kernel: int = 3) -> nn.Conv2d:
    layer = nn.Conv2d(c_in, c_out, kernel, stride, dilation * (kernel // 2), dilation)
    nn.init.kaiming_normal_(layer.weight)
    return layer


class Residual(nn.Module):
    def __init__(self, width: int, dilation: int = 1) -> None:
        super().__init__()
        self.a, self.b = conv(width, width, dilation=dilation), conv(width, width)
        self.b.weight.data *= 0.2

    def forward(self, x: Tensor) -> Tensor:
        return F.relu(x + self.b(F.relu(self.a(x))))


def add_coarse(fine: Tensor, coarse: Tensor) -> Tensor:
    """Adds a map of half the resolution. As a sum over pairs of rows, it runs several times faster than a resize."""
    batch, channels, height, width = coarse.shape
    coarse = coarse.permute(0, 2, 3, 1)
    widened = torch.cat([coarse, coarse], 3).reshape(batch, height, 1, -1)
    total = fine.permute(0, 2, 3, 1).reshape(batch, height, 2, -1) + widened
    return total.reshape(batch, 2 * height, 2 * width, channels).permute(0, 3, 1, 2)


class TinyRecursiveModule(nn.Module):
    """Refines one summary of the whole table by applying the same small network several times."""

    def __init__(self, width: int, dim: int, steps: int = 6) -> None:
        super().__init__()
        self.steps = steps
        self.describe, self.norm = nn.Linear(width, dim), nn.LayerNorm(dim)
        self.up, self.down = nn.Linear(2 * dim, dim), nn.Linear(dim, dim)

    def forward(self, features: Tensor) -> Tensor:
        z = descriptor = self.describe(features.permute(0, 2, 3, 1).mean(2).mean(1))
        for _ in range(self.steps):
            z = z + self.down(F.relu(self.up(torch.cat([self.norm(z), descriptor], 1))))
        return z[:, None] / self.steps


class GridNet(nn.Module):
    """Finds rows, columns and text lines, at any size of picture."""

    def __init__(self, width: int = 64, deep: int = 96, dim: int = 128) -> None:
        super().__init__()
        half = width // 2
        self.encoder = nn.Sequential(
            nn.PixelUnshuffle(4), conv(16, half), nn.ReLU(), conv(half, half), nn.ReLU(),
            conv(half, width, stride=2), nn.ReLU(), Residual(width),
        )  # fmt: skip
        self.context = nn.Sequential(
            conv(width, deep, stride=2), nn.ReLU(), Residual(deep), Residual(deep, dilation=2),
            conv(deep, width, kernel=1),
        )  # fmt: skip
        self.rows1, self.cols1 = Axis("rows", width, dim, depth=1), Axis("cols", width, dim, depth=1)
        self.rows_back, self.cols_back = nn.Linear(dim, width), nn.Linear(dim, width)
        self.refine = Residual(width)
        self.trm = TinyRecursiveModule(width, dim)
        self.rows2, self.cols2 = Axis("rows", width, dim, depth=2), Axis("cols", width, dim, depth=2)
        self.rows_out, self.cols_out = nn.Linear(dim, 2 * STRIDE), nn.Linear(dim, 2 * STRIDE)
        self.text = conv(width, 16, kernel=1)
        self.pose, self.pose_out = nn.Linear(3 * dim, dim), nn.Linear(dim, len(OrientationLogits._fields))
        self.pose_out.weight.data.zero_()  # so that a checkpoint from before this head finds every picture upright
        self.pose_out.bias.data.fill_(-3)
        self.outside_out = nn.ModuleList(nn.Linear(dim, STRIDE) for _ in ("rows", "cols"))
        for weight in self.outside_out.parameters():
            weight.data.zero_()

    @property
    def knows_outside(self) -> bool:
        """Whether that head has been trained. A checkpoint may lack it."""
        return any(weight.any() for weight in self.outside_out.parameters())

    def forward(self, patches: Tensor) -> tuple[Tensor, ...]:
        """Takes ink (0 is paper, 255 black) as N x H/4 x W/4 x 16 patches; H and W are multiples of 16.

        Returns row logits (N x H x 2) and column logits (N x W x 2), of which the first says 'inside a
        line's content' and the second 'the boundary is here'; text line logits at half resolution, in
        patches (N x H/8 x W/8 x 16); the `OrientationLogits` logits; and the features and tokens that SpanNet reads.
        """
        x = self.encoder[1:](patches.permute(0, 3, 1, 2) * (4 / 255))
        x = add_coarse(x, self.context(x))
        rows, cols = self.rows1(x), self.cols1(x)
        x = x.permute(0, 2, 3, 1) + self.rows_back(rows)[:, :, None] + self.cols_back(cols)[:, None]
        x = self.refine(x.permute(0, 3, 1, 2))
        z = self.trm(x)
        rows, cols = self.rows2(x, rows + z), self.cols2(x, cols + z)
        row_logits = self.rows_out(rows).reshape(x.shape[0], -1, 2)
        col_logits = self.cols_out(cols).reshape(x.shape[0], -1, 2)
        features = x.permute(0, 2, 3, 1)
        lines = F.linear(features.flatten(0, 2), self.text.weight.flatten(1), self.text.bias)
        lines = lines.reshape(*features.shape[:3], -1)
        pose = self.pose_out(F.relu(self.pose(torch.cat([z[:, 0], rows.mean(1), cols.mean(1)], 1))))
        return row_logits, col_logits, lines, pose, features, rows, cols

    def outside(self, rows: Tensor, cols: Tensor) -> list[Tensor]:
        """From the tokens, a logit for each pixel row (N x H) and column (N x W) that it lies outside the table."""
        return [head(tokens).flatten(1) for head, tokens in zip(self.outside_out, (rows, cols), strict=True)]


class SpanNet(nn.Module):
    """For each grid slot, four logits: joins the slot on its left, joins the one above, has text, is in the header."""

    def __init__(self, width: int = 64, dim: int = 128, cell: int = 96) -> None:
        super().__init__()
        self.embed = nn.Linear(3 * width, cell)
        self.row_embed, self.col_embed = nn.Linear(dim, cell), nn.Linear(dim, cell)
        self.norms = nn.ModuleList(nn.LayerNorm(cell) for _ in range(3))
        self.near = nn.ModuleList(conv(cell, cell) for _ in range(3))
        self.row_mix = nn.ModuleList(nn.Linear(2 * cell, cell) for _ in range(3))
        self.col_mix = nn.ModuleList(nn.Linear(2 * cell, cell) for _ in range(3))
        self.mix = nn.ModuleList(nn.Linear(cell, cell) for _ in range(3))
        self.norm, self.out = nn.LayerNorm(cell), nn.Linear(cell, 4)

    def forward(self, features: Tensor, rows: Tensor, cols: Tensor, y_pool: Tensor, x_pool: Tensor) -> Tensor:
        """ROI Align is done as matrix products, by the pooling matrices of `edgetab.networks.fasttab.pooling`.

        A grid may be padded with lines whose weights are all zero; they change nothing.
        """
        y_mean, x_mean, x_edge = y_pool[:, 0], x_pool[:, 0], x_pool[:, 1]
        bands, seams = (
            (y_pool.flatten(1, 2) @ features.flatten(2)).reshape(*y_pool.shape[:3], *features.shape[2:]).unbind(1)
        )
        pooled = [x_mean[:, None] @ bands, x_edge[:, None] @ bands, x_mean[:, None] @ seams]
        x = self.embed(torch.cat(pooled, 3))
        x = x + self.row_embed(y_mean @ rows)[:, :, None] + self.col_embed(x_mean @ cols)[:, None]
        live_rows, live_cols = y_mean.sum(2)[:, :, None, None], x_mean.sum(2)[:, None, :, None]
        live, n_rows, n_cols = live_rows * live_cols, live_rows.sum(1), live_cols.sum(2)
        layers = zip(self.norms, self.near, self.row_mix, self.col_mix, self.mix, strict=True)
        for norm, near, row_mix, col_mix, mix in layers:
            h = norm(x) * live
            positive = F.relu(h)
            along_row = row_mix(torch.cat([h.sum(2) / n_cols, positive.amax(2)], 2))[:, :, None]
            along_col = col_mix(torch.cat([h.sum(1) / n_rows, positive.amax(1)], 2))[:, None]
            x = x + mix(F.relu(near(h.permute(0, 3, 1, 2)).permute(0, 2, 3, 1) + along_row + along_col))
        return self.out(self.norm(x))


class FastTab(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.grid, self.span = GridNet(), SpanNet()

    def losses(self, batch: Batch) -> dict[str, Tensor]:
        row_logits, col_logits, lines, pose, *features = self.grid(batch["image"].float())
        terms = {
            "lines": line_loss(lines, batch),
            "pose": 0.5 * weighted_loss(pose, batch["pose"].clamp(min=0), batch["pose"] >= 0),
        }
        for name, logits in (("rows", row_logits), ("cols", col_logits)):
            content, content_weight, boundary, boundary_weight = batch[name].unbind(2)
            terms[name] = weighted_loss(logits[..., 0], content, content_weight)
            terms[f"{name}_edge"] = 0.3 * weighted_loss(logits[..., 1], boundary, boundary_weight)
        for name, logits in zip(("rows_outside", "cols_outside"), self.grid.outside(*features[1:]), strict=True):
            terms[name] = 0.5 * weighted_loss(logits, *batch[name].unbind(2))
        slots = self.span(*features, batch["rows_pool"], batch["cols_pool"])
        for n, (name, weight) in enumerate(_SLOT_WEIGHTS.items()):
            terms[name] = weight * weighted_loss(slots[..., n], *batch["slots"][..., n].unbind(3))
        return terms

    def scores(self, batch: Batch) -> Scores:
        """The share of tables whose rows and columns are all right, and of those whose merges are right too."""
        row_logits, col_logits, _, _, *features = self.grid(batch["image"].float())
        joins = self.span(*features, batch["rows_pool"], batch["cols_pool"])[..., :2] > 0
        answers, known = batch["slots"][..., :2].bool().unbind(3)
        has_right_merges = ~((joins != answers) & known).flatten(1).any(1).cpu()
        is_table = batch["rows"][..., 0].any(1).cpu()
        has_right_lines = is_table & _finds_lines(row_logits, batch["rows"]) & _finds_lines(col_logits, batch["cols"])
        return {
            "right grid": (int(has_right_lines.sum()), int(is_table.sum())),
            "exact": (int((has_right_lines & has_right_merges).sum()), int(is_table.sum())),
        }


def _finds_lines(logits: Tensor, targets: Tensor) -> Tensor:
    """For each picture, whether the middle of each true row (or column) lies in a found one of its own."""
    verdicts = []
    for found, content in zip(logits.float().cpu().numpy(), targets[..., 0].cpu().numpy(), strict=True):
        boundaries, middles = find_boundaries(found).positions, runs(content > 0).mean(1)
        verdicts.append(boundaries.searchsorted(middles).tolist() == list(range(1, len(boundaries))))
    return torch.tensor(verdicts)


def line_loss(logits: Tensor, batch: Batch) -> Tensor:
    return 0.5 * weighted_loss(logits, batch["lines"], batch["has_lines"][..., None, None].expand_as(logits))
