"""The Muon optimiser, which learns about twice as much per image as AdamW on these small networks."""

from typing import Any

import torch
from torch import Tensor, nn


def orthogonalise(matrix: Tensor) -> Tensor:
    """Push all singular values towards 1 with five Newton-Schulz steps."""
    if len(matrix) > matrix.shape[1]:
        return orthogonalise(matrix.T).T
    x = matrix / (matrix.norm() + 1e-7)
    for _ in range(5):
        gram = x @ x.T
        x = torch.addmm(x, torch.addmm(gram, gram, gram, beta=-4.775, alpha=2.0315), x, beta=3.4445)
    return x


class Muon:
    """Orthogonalised momentum for hidden matrices, AdamW for everything else.

    `torch.optim.Muon` takes no convolution weights, and always iterates in bfloat16, which many CPUs emulate.
    """

    def __init__(self, model: nn.Module, dtype: torch.dtype, weight_decay: float = 0.05) -> None:
        self.model, self.dtype, self.weight_decay = model, dtype, weight_decay
        self.momentum: dict[Tensor, Tensor] = {}
        others = []
        for name, weight in model.named_parameters():
            is_outer = "_out" in name or "embedding" in name
            if weight.ndim > 1 and min(len(weight), weight[0].numel()) > 16 and not is_outer:
                self.momentum[weight] = torch.zeros_like(weight)
            else:
                others.append(weight)
        self.adam = torch.optim.AdamW(others, betas=(0.9, 0.99), weight_decay=0.01, fused=True)

    def state_dict(self) -> dict[str, Any]:
        return {"momentum": list(self.momentum.values()), "adam": self.adam.state_dict()}

    def load_state_dict(self, state: dict[str, Any]) -> None:
        for momentum, saved in zip(self.momentum.values(), state["momentum"], strict=True):
            momentum.copy_(saved)
        self.adam.load_state_dict(state["adam"])

    @torch.no_grad()
    def step(self, rate: float) -> None:
        """Apply the gradients and clear them."""
        nn.utils.clip_grad_norm_(self.model.parameters(), 1.0)
        for weight, momentum in self.momentum.items():
            if weight.grad is None:
                continue
            direction = weight.grad.lerp(momentum.lerp_(weight.grad, 0.05), 0.95).flatten(1)
            update = orthogonalise(direction.to(self.dtype)).reshape(weight.shape)
            weight.mul_(1 - rate * self.weight_decay).sub_(update, alpha=rate * 0.2 * max(direction.shape) ** 0.5)
        self.adam.param_groups[0]["lr"] = rate
        self.adam.step()
        self.model.zero_grad()


def rate_at(step: int, progress: float, peak: float) -> float:
    """A short warm-up, a plateau, then a straight line down. `progress` runs from 0 to 1."""
    return peak * min((step + 1) / 100, 1, (1 - progress) / 0.7 + 0.005)
