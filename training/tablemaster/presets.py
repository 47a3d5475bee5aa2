"""The two sizes of TableMASTER."""

from dataclasses import dataclass

from edgetab.networks.tablemaster.vocabulary import PUBLISHED_TOKENS


@dataclass(frozen=True)
class Stage:
    width: int
    blocks: int
    out: int
    pool: bool  # halve the map first
    context: bool  # a global context block in the first residual block


@dataclass(frozen=True)
class Config:
    channels: int
    stem: tuple[int, int]
    stem_stride: int
    stages: tuple[Stage, ...]
    heads: int
    feed_forward: int
    counts_lines: bool  # see counter.py
    tokens: tuple[str, ...] = PUBLISHED_TOKENS

    @property
    def dim(self) -> int:
        return self.stages[-1].out


PUBLISHED = Config(
    channels=3,
    stem=(64, 128),
    stem_stride=1,
    stages=(
        Stage(256, blocks=1, out=256, pool=True, context=False),
        Stage(256, blocks=2, out=256, pool=True, context=True),
        Stage(512, blocks=5, out=512, pool=True, context=True),
        Stage(512, blocks=3, out=512, pool=False, context=True),
    ),
    heads=8,
    feed_forward=2024,
    counts_lines=False,
)
NARROW = Config(
    channels=1,
    stem=(16, 32),
    stem_stride=2,
    stages=(
        Stage(32, blocks=1, out=32, pool=False, context=False),
        Stage(48, blocks=1, out=64, pool=True, context=True),
        Stage(64, blocks=2, out=128, pool=False, context=True),
    ),
    heads=2,
    feed_forward=384,
    counts_lines=True,
)
