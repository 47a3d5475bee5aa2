"""Marks what is on a page, votes for each table's box, and says how the page lies."""

from typing import NamedTuple

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from edgetab.core.view import box_overlaps
from edgetab.networks.page import confident
from edgetab.networks.page.blocks import MASK_STRIDE
from edgetab.networks.page.votes import VOTE_STRIDE, find_boxes
from edgetab.networks.thresholds import PageThresholds
from training.axial import Axis, TransformerLayer
from training.batching import Batch
from training.fasttab.network import add_coarse
from training.layers import BasicBlock, conv_bn
from training.scores import Scores
from training.targets import weighted_loss

FONT_PX = 5.6  # the height of most of a page's text, as the network sees it
MASKS = ("tables", "edges", "captions", "notes", "figures", "prose")
_MASK_WEIGHTS = (2.0, 2.0, 2.0, 2.0, 0.5, 0.5)
_USUAL_REACH_PX, _USUAL_AREA_PX = 48, 30_000
_SKEW_UNIT_DEGREES = 4
_MATCH_IOU = 0.75


class PageOutputs(NamedTuple):
    masks: Tensor  # N x H/4 x W/4 x a logit for each of MASKS
    reaches: Tensor  # N x H/8 x W/8 x the distances, in pixels, to the left, top, right and bottom of the cell's table
    quality: Tensor  # N x H/8 x W/8: the logit of that box's IoU with a true table
    quarter_turns: Tensor  # N x 4 logits, anticlockwise
    geometry: Tensor  # N x (skew in degrees, the logit that the page is flat, the log of its font over FONT_PX)

    def votes(self) -> tuple[Tensor, Tensor, Tensor]:
        """What `find_boxes` takes."""
        inside = F.avg_pool2d(self.masks[:, None, :, :, 0].float().sigmoid(), VOTE_STRIDE // MASK_STRIDE)[:, 0]
        return inside, self.reaches, self.quality.sigmoid()

    def context(self) -> Tensor:
        """What `find_blocks` takes."""
        return self.masks[..., MASKS.index("captions") : MASKS.index("notes") + 1].float().sigmoid()


class PageNet(nn.Module):
    def __init__(self, fine: int = 48, middle: int = 96, coarse: int = 128) -> None:
        super().__init__()
        self.fine = nn.Sequential(conv_bn(16, 32, 3, 1, 1), conv_bn(32, fine, 3, 2, 1), BasicBlock(fine))
        self.middle = nn.Sequential(conv_bn(fine, middle, 3, 2, 1), BasicBlock(middle))
        self.rows, self.cols = Axis("rows", middle, middle, depth=1), Axis("cols", middle, middle, depth=1)
        self.down = conv_bn(middle, coarse, 3, 2, 1)
        self.coarse = nn.ModuleList(BasicBlock(coarse, dilation) for dilation in (1, 2, 4))
        self.attention = nn.ModuleList(TransformerLayer(coarse) for _ in self.coarse)
        self.to_middle, self.to_fine = conv_bn(coarse, middle, 1, 1, 0), conv_bn(middle, fine, 1, 1, 0)
        self.refine_middle, self.refine_fine = (
            nn.Sequential(BasicBlock(middle, 2), BasicBlock(middle)),
            BasicBlock(fine),
        )
        self.masks_out, self.votes_out = nn.Linear(fine, 4 * len(MASKS)), nn.Linear(fine, 5)
        self.summary = nn.Sequential(nn.Linear(2 * coarse, coarse), nn.LayerNorm(coarse), nn.ReLU())
        self.page_out = nn.Linear(coarse, 4 + 3)
        for head in (self.masks_out, self.votes_out):
            head.weight.data *= 0.1
        self.masks_out.bias.data.fill_(-2)

    def forward(self, patches: Tensor) -> PageOutputs:
        """Takes ink (0 is white) as N x H/4 x W/4 x 16 patches; H and W are multiples of 32."""
        fine = self.fine(patches.float().permute(0, 3, 1, 2) * (4 / 255))
        middle = self.middle(fine)
        axial = 0.3 * (self.rows(middle)[:, :, None] + self.cols(middle)[:, None])
        middle = middle + axial.permute(0, 3, 1, 2).to(middle.dtype)
        x = self.down(middle)
        for block, attention in zip(self.coarse, self.attention, strict=True):
            tokens = block(x).permute(0, 2, 3, 1)
            tokens = attention(tokens.flatten(0, 2), len(tokens)).reshape(tokens.shape)
            x = tokens.permute(0, 3, 1, 2)
        middle = self.refine_middle(add_coarse(middle, self.to_middle(x)))
        features = self.refine_fine(add_coarse(fine, self.to_fine(middle))).permute(0, 2, 3, 1)
        masks = F.pixel_shuffle(self.masks_out(features).permute(0, 3, 1, 2), 2).permute(0, 2, 3, 1)
        summary = self.summary(torch.cat([tokens.mean(2).mean(1), tokens.amax(2).amax(1)], 1))
        with torch.autocast(patches.device.type, enabled=False):  # bfloat16 would round a reach by whole pixels
            votes, page = self.votes_out(features.float()), self.page_out(summary.float())
        reaches = _USUAL_REACH_PX * votes[..., :4].clamp(max=4).exp()
        geometry = torch.cat([_SKEW_UNIT_DEGREES * page[:, 4:5], page[:, 5:]], 1)
        return PageOutputs(masks, reaches, votes[..., 4], page[:, :4], geometry)

    def losses(self, batch: Batch) -> dict[str, Tensor]:
        found = self(batch["image"])
        weights = batch["weights"] * _for_small_tables(batch)[..., None]
        terms = {
            name: weight * weighted_loss(found.masks[..., n], batch["masks"][..., n], weights[..., n])
            for n, (name, weight) in enumerate(zip(MASKS, _MASK_WEIGHTS, strict=True))
        }
        return terms | _vote_losses(found, batch) | _geometry_losses(found, batch)

    def scores(self, batch: Batch) -> Scores:
        found, hits, total = self(batch["image"]), 0, 0
        arrays = (*found.votes(), batch["boxes"], batch["weights"][..., 0] == 0)
        for *votes, truth, unsure in zip(*(tensor.cpu().numpy() for tensor in arrays), strict=True):
            boxes = confident(find_boxes(*votes), PageThresholds.certain_score)[:, :4]
            truth = truth[(truth[:, 2:] - truth[:, :2]).min(1) > FONT_PX]
            x, y = ((boxes[:, :2] + boxes[:, 2:]) / 2 / MASK_STRIDE).astype(int).T
            boxes = boxes[~unsure[y.clip(0, len(unsure) - 1), x.clip(0, unsure.shape[1] - 1)]]
            hits += 2 * int((box_overlaps(truth, boxes) > _MATCH_IOU).any(1).sum())
            total += len(boxes) + len(truth)
        known = batch["has_geometry"][:, 0] > 0
        is_turn_right = found.quarter_turns.argmax(1) == batch["quarter_turns"][:, 0]
        is_flat = known & (batch["geometry"][:, 1] > 0)
        skew_errors = (found.geometry - batch["geometry"])[is_flat, 0].abs()
        return {
            "box F1": (hits, total),
            "right turn": (int(is_turn_right[known].sum()), int(known.sum())),
            "skew error": (float(skew_errors.sum()), len(skew_errors)),
        }


def _for_small_tables(batch: Batch) -> Tensor:
    """A weight for each cell of a mask, since a small table matters as much as a large one."""
    areas = (batch["boxes"][..., 2:] - batch["boxes"][..., :2]).prod(2)
    weights = (_USUAL_AREA_PX / areas.clamp(min=1)).sqrt().clamp(0.5, 3)
    weights[:, 0] = 1
    return weights.gather(1, batch["table_ids"].flatten(1).long()).view_as(batch["table_ids"])


def _vote_losses(found: PageOutputs, batch: Batch) -> dict[str, Tensor]:
    step = VOTE_STRIDE // MASK_STRIDE
    ids, is_sure = batch["table_ids"][:, ::step, ::step].long(), batch["weights"][:, ::step, ::step, 0] > 0
    boxes = batch["boxes"].gather(1, ids.flatten(1)[..., None].expand(-1, -1, 4)).unflatten(1, ids.shape[1:])
    ys, xs = ((torch.arange(side, device=ids.device) + 0.5) * VOTE_STRIDE for side in ids.shape[1:])
    centres = torch.stack(torch.meshgrid(xs, ys, indexing="xy"), 2)
    wanted = torch.cat([centres - boxes[..., :2], boxes[..., 2:] - centres], 3).clamp(min=0.5)

    def area(reaches: Tensor) -> Tensor:
        return (reaches[..., 0] + reaches[..., 2]) * (reaches[..., 1] + reaches[..., 3])

    shared = area(torch.minimum(found.reaches, wanted))
    overlap = shared / (area(found.reaches) + area(wanted) - shared)
    is_inside = (ids > 0) & is_sure
    weight = is_inside * area(wanted).clamp(min=1e3) ** -0.5  # so that a small table counts too
    # On a log scale, the cells nearest to a side learn it best. Decoding listens to them.
    errors = ((found.reaches + MASK_STRIDE).log() - (wanted + MASK_STRIDE).log()).abs().mean(3)
    return {
        "boxes": ((errors + 1 - overlap) * weight).sum() / weight.sum().clamp(min=1e-3),
        "quality": 2
        * weighted_loss(
            found.quality, overlap.detach() * is_inside, is_sure * _for_small_tables(batch)[:, ::step, ::step]
        ),
    }


def _geometry_losses(found: PageOutputs, batch: Batch) -> dict[str, Tensor]:
    known = batch["has_geometry"][:, 0]
    skew, flat, font = found.geometry.unbind(1)
    true_skew, is_flat, true_font = batch["geometry"].unbind(1)

    def mean(losses: Tensor) -> Tensor:
        return (losses * known).sum() / known.sum().clamp(min=1)

    return {
        "turn": 0.1 * mean(F.cross_entropy(found.quarter_turns, batch["quarter_turns"][:, 0], reduction="none")),
        "skew": 0.05 * mean(F.smooth_l1_loss(skew, true_skew, reduction="none", beta=0.3) * (0.3 + 0.7 * is_flat)),
        "flat": 0.1 * weighted_loss(flat, is_flat, known),
        "font": 0.2 * mean((font - true_font).abs()),
    }
