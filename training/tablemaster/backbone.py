"""TableMASTER's convolutional backbone: a ResNet with global context blocks, at stride 8."""

import torch.nn.functional as F
from torch import Tensor, nn

from training.tablemaster.presets import Config, Stage


def conv_bn(c_in: int, c_out: int, kernel: int = 3, stride: int = 1) -> nn.Sequential:
    conv = nn.Conv2d(c_in, c_out, kernel, stride, kernel // 2, bias=False)
    return nn.Sequential(conv, nn.BatchNorm2d(c_out, momentum=0.02))


class GlobalContext(nn.Module):
    """Adds one attention-pooled summary of the map to every position."""

    def __init__(self, width: int) -> None:
        super().__init__()
        inner = max(16, width // 16)
        self.score = nn.Linear(width, 1)
        self.transform = nn.Sequential(nn.Linear(width, inner), nn.LayerNorm(inner), nn.ReLU(), nn.Linear(inner, width))

    def forward(self, x: Tensor) -> Tensor:
        flat = x.flatten(2).transpose(1, 2)
        summary = self.score(flat).transpose(1, 2).softmax(2) @ flat
        return x + self.transform(summary[:, 0])[:, :, None, None]


class Block(nn.Module):
    def __init__(self, c_in: int, c_out: int, context: bool) -> None:
        super().__init__()
        self.a, self.b = conv_bn(c_in, c_out), conv_bn(c_out, c_out)
        self.context = GlobalContext(c_out) if context else nn.Identity()
        self.skip = conv_bn(c_in, c_out, kernel=1) if c_in != c_out else nn.Identity()

    def forward(self, x: Tensor) -> Tensor:
        return F.relu(self.context(self.b(F.relu(self.a(x)))) + self.skip(x))


class ResidualStage(nn.Module):
    def __init__(self, c_in: int, stage: Stage) -> None:
        super().__init__()
        self.pool = nn.MaxPool2d(2) if stage.pool else nn.Identity()
        rest = (Block(stage.width, stage.width, context=False) for _ in range(stage.blocks - 1))
        self.blocks = nn.Sequential(Block(c_in, stage.width, stage.context), *rest)
        self.closing = conv_bn(stage.width, stage.out)

    def forward(self, x: Tensor) -> Tensor:
        return F.relu(self.closing(self.blocks(self.pool(x))))


class Backbone(nn.Module):
    def __init__(self, config: Config) -> None:
        super().__init__()
        self.stem1 = conv_bn(config.channels, config.stem[0], stride=config.stem_stride)
        self.stem2 = conv_bn(*config.stem, stride=config.stem_stride)
        widths = [config.stem[1], *(stage.out for stage in config.stages)]
        self.stages = nn.Sequential(*map(ResidualStage, widths, config.stages))

    def forward(self, image: Tensor) -> Tensor:
        return self.stages(F.relu(self.stem2(F.relu(self.stem1(image)))))
