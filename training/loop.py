"""The training loop and its options, for every model."""

import argparse
import time
from collections import Counter
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TypeVar

import cv2
import torch
from safetensors.torch import load_file, save_file
from torch import Tensor, nn

from training.muon import Muon, rate_at

Model = TypeVar("Model", bound=nn.Module)
Batch = TypeVar("Batch")
REPORT_STEPS = 100


def add_options(parser: argparse.ArgumentParser, steps: int, rate: float) -> None:
    parser.add_argument("out", type=Path, help="the checkpoint to write")
    parser.add_argument("--resume", type=Path, help="a checkpoint to start from")
    parser.add_argument("--steps", type=int, default=steps)
    parser.add_argument("--rate", type=float, default=rate, help="the peak learning rate")
    parser.add_argument("--threads", type=int, default=1)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--bf16", action="store_true", help="about twice as fast on a CPU with AVX512-BF16 or AMX")


def train(
    build: Callable[[], Model],
    batches: Iterator[Batch],
    losses: Callable[[Model, Batch], dict[str, Tensor]],
    options: argparse.Namespace,
) -> None:
    """Minimise the sum of `losses` on the CPU, saving the checkpoint at each report."""
    torch.set_num_threads(options.threads)
    torch.set_flush_denormal(True)
    cv2.setNumThreads(1)
    torch.manual_seed(options.seed)
    model = build()
    if options.resume:
        model.load_state_dict(load_file(options.resume))
    optimiser, began = Muon(model, torch.bfloat16 if options.bf16 else torch.float32), time.monotonic()
    totals: Counter[str] = Counter()
    for step in range(1, options.steps + 1):
        with torch.autocast("cpu", torch.bfloat16, enabled=options.bf16):
            terms = losses(model, next(batches))
        torch.stack(list(terms.values())).sum().backward()
        optimiser.step(rate_at(step, step / options.steps, options.rate))
        totals.update({"steps": 1, **{name: term.item() for name, term in terms.items()}})
        if step % REPORT_STEPS == 0 or step == options.steps:
            means = "  ".join(f"{name} {totals[name] / totals['steps']:.4f}" for name in terms)
            print(f"step {step}  {time.monotonic() - began:.0f} s  {means}", flush=True)
            save_file({name: tensor.contiguous() for name, tensor in model.state_dict().items()}, options.out)
            totals.clear()
