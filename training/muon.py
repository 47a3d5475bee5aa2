"""The Muon optimiser, which learns about twice as much per image as AdamW on these small networks."""

from collections import defaultdict
from typing import Any

import torch
from torch import Tensor, nn


def orthogonalise(matrices: Tensor) -> Tensor:
    """Push all singular values of each matrix in a stack towards 1, with five Newton-Schulz steps."""
    if matrices.shape[1] > matrices.shape[2]:
        return orthogonalise(matrices.mT).mT
    x = matrices / (matrices.norm(dim=(1, 2), keepdim=True) + 1e-7)
    for _ in range(5):
        gram = x @ x.mT
        x = torch.baddbmm(x, torch.baddbmm(gram, gram, gram, beta=-4.775, alpha=2.0315), x, beta=3.4445)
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
        # Weights of one shape are stepped together, since a GPU spends most of a small step on launching kernels.
        by_shape: dict[torch.Size, list[Tensor]] = defaultdict(list)
        for weight in self.momentum:
            if weight.grad is not None:
                by_shape[weight.shape].append(weight)
        for shape, weights in by_shape.items():
            momenta, gradients = [self.momentum[w] for w in weights], [w.grad for w in weights if w.grad is not None]
            torch._foreach_lerp_(momenta, gradients, 0.05)
            directions = torch.stack(gradients).lerp(torch.stack(momenta), 0.95).flatten(2)
            updates = orthogonalise(directions.to(self.dtype)).float().reshape(-1, *shape)
            torch._foreach_mul_(weights, 1 - rate * self.weight_decay)
            torch._foreach_sub_(weights, updates.unbind(), alpha=rate * 0.2 * max(directions.shape[1:]) ** 0.5)
        self.adam.param_groups[0]["lr"] = rate
        self.adam.step()
        self.model.zero_grad()


def rate_at(step: int, progress: float, peak: float) -> float:
    """A short warm-up, a plateau, then a straight line down. `progress` runs from 0 to 1."""
    return peak * min((step + 1) / 100, 1, (1 - progress) / 0.7 + 0.005)
