"""Convolutions with batch normalisation, which export folds away."""

import torch.nn.functional as F
from torch import Tensor, nn

Pair = int | tuple[int, int]


def conv_bn(c_in: int, c_out: int, kernel: Pair, stride: Pair, padding: Pair, dilation: int = 1) -> nn.Sequential:
    conv = nn.Conv2d(c_in, c_out, kernel, stride, padding, dilation, bias=False)
    return nn.Sequential(conv, nn.BatchNorm2d(c_out, momentum=0.03), nn.ReLU())


class BasicBlock(nn.Module):
    """ResNet's: two 3 x 3 convolutions and a shortcut."""

    def __init__(self, width: int, dilation: int = 1) -> None:
        super().__init__()
        self.first, self.second = conv_bn(width, width, 3, 1, dilation, dilation), conv_bn(width, width, 3, 1, 1)[:2]
        nn.init.constant_(self.second.get_parameter("1.weight"), 0.3)

    def forward(self, x: Tensor) -> Tensor:
        return F.relu(x + self.second(self.first(x)))
