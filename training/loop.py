"""The training loop, for every model, on a CPU or a GPU."""

import io
import time
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from random import Random
from typing import Any

import cv2
import torch
from torch import Tensor
from torch.utils.data import DataLoader, IterableDataset, get_worker_info

from edgetab.errors import EdgetabError
from edgetab.files import read_bytes, write_atomically
from training.batching import Batch
from training.checkpoint import load_checkpoint, save_checkpoint
from training.muon import Muon, rate_at
from training.recipes import RECIPES
from training.sources import Sources

HELD_OUT_BATCHES = 12


@dataclass(frozen=True)
class Run:
    model: str
    out: Path
    sources: Sources
    steps: int
    rate: float
    held_out: Sources | None = None
    start_from: Path | None = None
    resume: bool = False
    seed: int = 0
    device: str = "cpu"
    bf16: bool = False
    batch_multiple: int = 1
    workers: int = 0
    report_every: int = 100
    evaluate_every: int = 1000

    @property
    def state_file(self) -> Path:
        return self.out.with_suffix(".state")


class _Stream(IterableDataset[Batch]):
    def __init__(self, run: Run, first_step: int) -> None:
        self._run, self._first_step = run, first_step

    def __iter__(self) -> Iterator[Batch]:
        cv2.setNumThreads(1)
        run, worker = self._run, get_worker_info()
        rnd = Random(f"{run.seed} {self._first_step} {worker.id if worker else 0}")  # a resumed run sees new data
        return RECIPES[run.model].batches(run.sources, rnd, run.batch_multiple)


def train(run: Run) -> None:
    """Minimise the sum of the network's losses. Each report saves the checkpoint, and the state to resume from."""
    torch.set_flush_denormal(True)
    torch.manual_seed(run.seed)
    network = _network(run).to(run.device, memory_format=torch.channels_last).train()
    optimiser, done = Muon(network, torch.bfloat16 if run.bf16 else torch.float32), 0
    if run.resume:
        state = torch.load(io.BytesIO(read_bytes(run.state_file)), run.device, weights_only=True)
        network.load_state_dict(state["network"])
        optimiser.load_state_dict(state["optimiser"])
        done = state["step"]
    batches = DataLoader(_Stream(run, done), batch_size=None, num_workers=run.workers)
    held_out = (
        list(islice(RECIPES[run.model].batches(run.held_out, Random(0), 1), HELD_OUT_BATCHES)) if run.held_out else []
    )
    totals, began = Counter[str](), time.monotonic()
    for step, batch in zip(range(done + 1, run.steps + 1), batches, strict=False):
        terms = _losses(network, batch, run)
        torch.stack(list(terms.values())).sum().backward()
        optimiser.step(rate_at(step, step / run.steps, run.rate))
        _add(totals, terms)
        if step % run.report_every == 0 or step == run.steps:
            left = (time.monotonic() - began) / (step - done) * (run.steps - step)
            print(f"step {step}/{run.steps}  {left / 60:.0f} min left  {_means(totals)}", flush=True)
            _save(run, network, optimiser, step)
            totals.clear()
        if held_out and (step % run.evaluate_every == 0 or step == run.steps):
            print(f"step {step}/{run.steps}  held out  {_evaluate(network, held_out, run)}", flush=True)


def _network(run: Run) -> Any:
    fresh = RECIPES[run.model].build()
    if run.start_from is None:
        return fresh
    if type(loaded := load_checkpoint(run.start_from)) is not type(fresh):
        raise EdgetabError(f"{run.start_from} holds a {type(loaded).__name__}, so {run.model} cannot start from it.")
    return loaded


def _losses(network: Any, batch: Batch, run: Run) -> dict[str, Tensor]:
    with torch.autocast(torch.device(run.device).type, torch.bfloat16, enabled=run.bf16):
        return dict(network.losses({name: tensor.to(run.device) for name, tensor in batch.items()}))


@torch.no_grad()
def _evaluate(network: Any, batches: list[Batch], run: Run) -> str:
    totals = Counter[str]()
    for batch in batches:
        _add(totals, _losses(network.eval(), batch, run))
    network.train()
    return _means(totals)


def _add(totals: Counter[str], terms: dict[str, Tensor]) -> None:
    totals.update({"batches": 1, **{name: term.detach() for name, term in terms.items()}})


def _means(totals: Counter[str]) -> str:
    return "  ".join(f"{name} {total / totals['batches']:.4f}" for name, total in totals.items() if name != "batches")


def _save(run: Run, network: Any, optimiser: Muon, step: int) -> None:
    save_checkpoint(network, run.out)
    buffer = io.BytesIO()
    torch.save({"network": network.state_dict(), "optimiser": optimiser.state_dict(), "step": step}, buffer)
    write_atomically(run.state_file, buffer.getvalue())
