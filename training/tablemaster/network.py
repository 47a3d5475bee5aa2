"""TableMASTER (Ye et al., 2021): a backbone, two shared decoder layers, then one for tokens and one for boxes."""

import math
from collections.abc import Callable

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from training.batching import Batch
from training.tablemaster.backbone import Backbone
from training.tablemaster.counter import CODE_DIM, GridCounter
from training.tablemaster.presets import Config
from training.targets import weighted_loss

type KeysValues = tuple[Tensor, Tensor]  # each N x heads x length x head size
type Attend = Callable[[Tensor, Tensor, Tensor], Tensor]
MAX_POSITIONS = 3600


def attend_causally(q: Tensor, k: Tensor, v: Tensor) -> Tensor:
    return F.scaled_dot_product_attention(q, k, v, is_causal=True)


class Attention(nn.Module):
    def __init__(self, dim: int, heads: int) -> None:
        super().__init__()
        self.heads = heads
        self.q, self.k, self.v, self.out = (nn.Linear(dim, dim) for _ in range(4))

    def _split(self, x: Tensor) -> Tensor:
        return x.reshape(x.shape[0], -1, self.heads, x.shape[2] // self.heads).transpose(1, 2)

    def project(self, source: Tensor) -> KeysValues:
        return self._split(self.k(source)), self._split(self.v(source))

    def forward(self, x: Tensor, source: KeysValues, attend: Attend) -> Tensor:
        attended = attend(self._split(self.q(x)), *source)
        return self.out(attended.transpose(1, 2).reshape(x.shape[0], -1, x.shape[2]))


class DecoderLayer(nn.Module):
    def __init__(self, config: Config) -> None:
        super().__init__()
        self.own, self.cross = Attention(config.dim, config.heads), Attention(config.dim, config.heads)
        self.up, self.down = nn.Linear(config.dim, config.feed_forward), nn.Linear(config.feed_forward, config.dim)
        self.norms = nn.ModuleList(nn.LayerNorm(config.dim) for _ in range(3))

    def forward(
        self,
        x: Tensor,
        image: KeysValues,
        attend_own: Attend = attend_causally,
        attend_image: Attend = F.scaled_dot_product_attention,
    ) -> Tensor:
        """The exported step graph swaps in attention that reads a cache."""
        normed = self.norms[0](x)
        x = x + self.own(normed, self.own.project(normed), attend_own)
        x = x + self.cross(self.norms[1](x), image, attend_image)
        return x + self.down(F.relu(self.up(self.norms[2](x))))


class TableMaster(nn.Module):
    positions: Tensor

    def __init__(self, config: Config) -> None:
        super().__init__()
        self.config, dim = config, config.dim
        self.backbone = Backbone(config)
        self.counter = GridCounter(dim) if config.counts_lines else None
        steps = torch.arange(MAX_POSITIONS, dtype=torch.float64)[:, None]
        angles = steps * torch.exp(torch.arange(0, dim, 2, dtype=torch.float64) * -math.log(10000) / dim)
        self.register_buffer("positions", torch.stack([angles.sin(), angles.cos()], 2).flatten(1).float(), False)
        self.embedding = nn.Embedding(len(config.tokens), dim)
        nn.init.normal_(self.embedding.weight, std=0.7 * dim**-0.5)
        self.shared1, self.shared2, self.token_layer, self.box_layer = (DecoderLayer(config) for _ in range(4))
        self.norm = nn.LayerNorm(dim)
        self.token_out, self.box_out = nn.Linear(dim, len(config.tokens)), nn.Linear(dim, 4)
        if self.counter:
            self._aim_at_slots()

    @property
    def layers(self) -> list[DecoderLayer]:
        return [self.shared1, self.shared2, self.token_layer, self.box_layer]

    def _aim_at_slots(self) -> None:
        """Start every cross-attention head as a match between a token's slot code and the image's."""
        match = torch.eye(2 * CODE_DIM, self.config.dim).repeat(self.config.heads, 1)
        for layer in self.layers:
            for projection in (layer.cross.q, layer.cross.k):
                projection.weight.data = 0.3 * projection.weight.data + match

    def encode(self, image: Tensor, content: tuple[Tensor, Tensor] | None = None) -> tuple[Tensor, list[Tensor]]:
        """An image in [-1, 1] -> the decoder's memory, and the counter's logits if there is one."""
        features = self.backbone(image.contiguous(memory_format=torch.channels_last))
        memory = features.flatten(2).transpose(1, 2)
        if self.counter is None:
            return memory + self.positions[: memory.shape[1]], []
        tags, logits = self.counter(features, content)
        return memory + tags, logits

    def embed(self, tokens: Tensor, places: Tensor, slots: Tensor) -> Tensor:
        """`places` index the sequence; `slots` are the (row, column) at which each token leaves the cursor."""
        x = self.embedding(tokens) * self.config.dim**0.5
        return x + (self.counter.slot_codes(slots) if self.counter else F.embedding(places, self.positions))

    def logits(self, x: Tensor) -> Tensor:
        return self.token_out(self.norm(x))

    def boxes(self, x: Tensor) -> Tensor:
        """Centre x, centre y, width and height, as fractions of 480."""
        with torch.autocast(x.device.type, enabled=False):  # bfloat16 would round a position to two pixels
            return self.box_out(self.norm(x)).sigmoid()

    def decode(self, tokens: Tensor, slots: Tensor, memory: Tensor) -> tuple[Tensor, Tensor]:
        """For each position, the next token's logits and that token's box."""
        x = self.embed(tokens, torch.arange(tokens.shape[1], device=tokens.device), slots)
        image = [layer.cross.project(memory) for layer in self.layers]
        x = self.shared2(self.shared1(x, image[0]), image[1])
        return self.logits(self.token_layer(x, image[2])), self.boxes(self.box_layer(x, image[3]))

    def losses(self, batch: Batch) -> dict[str, Tensor]:
        rows, cols, tokens = batch["rows"], batch["cols"], batch["tokens"]
        memory, line_logits = self.encode(batch["image"] / 127.5 - 1, (rows[..., 0], cols[..., 0]))
        logits, boxes = self.decode(tokens[:, :-1], batch["slots"][:, :-1], memory)
        wanted = batch["boxes"][:, 1:]
        has_box, is_token = wanted[..., 2] > 0, batch["is_token"][:, 1:]
        terms = {
            "tokens": 2 * F.cross_entropy(logits[is_token], tokens[:, 1:][is_token]),
            "boxes": ((boxes - wanted).abs()[has_box] * boxes.new_tensor([1, 2, 1, 2])).sum(1).mean(),
        }
        for name, found, target in zip(("rows", "cols"), line_logits, (rows, cols), strict=False):
            terms[name] = 2 * weighted_loss(found, *target.unbind(2))
        return terms
