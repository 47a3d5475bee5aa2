"""The training loop, for every model, on a CPU or a GPU."""

import io
import time
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from random import Random
from typing import Any

import cv2
import torch
from torch.utils.data import DataLoader, IterableDataset, get_worker_info

from edgetab.core.files import read_bytes, write_atomically
from edgetab.errors import EdgetabError
from training.batching import Batch
from training.checkpoint import load_checkpoint, save_checkpoint
from training.muon import Muon, rate_at
from training.recipes import RECIPES
from training.sources import Sources


@dataclass(frozen=True)
class Run:
    model: str
    out: Path
    sources: Sources
    steps: int
    rate: float
    minutes: float | None = None  # if given, the run takes this long, whatever `steps` says
    held_out: Sources | None = None
    held_out_batches: int = 12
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
    torch.backends.cuda.enable_cudnn_sdp(False)  # it compiles for each new length of sequence
    torch.manual_seed(run.seed)
    network = _network(run).to(run.device, memory_format=torch.channels_last).train()
    optimiser, done, progress = Muon(network, torch.bfloat16 if run.bf16 else torch.float32), 0, 0.0
    if run.resume:
        state = torch.load(io.BytesIO(read_bytes(run.state_file)), run.device, weights_only=True)
        network.load_state_dict(state["network"])
        optimiser.load_state_dict(state["optimiser"])
        done, progress = state["step"], state["progress"] if run.minutes else state["step"] / run.steps
    if progress >= 1:
        return
    on_gpu = torch.device(run.device).type == "cuda"
    batches = iter(DataLoader(_Stream(run, done), batch_size=None, num_workers=run.workers, pin_memory=on_gpu))
    held_out = []
    if run.held_out:
        held_out = list(islice(RECIPES[run.model].batches(run.held_out, Random(0), 1), run.held_out_batches))
        if run.start_from and not run.resume:
            print(f"step 0  held out  {_evaluate(network, held_out, run)}", flush=True)
    totals, began, progress_before = defaultdict[str, Any](float), time.monotonic(), progress
    for step, batch in enumerate(batches, done + 1):
        with _precision(run):
            terms = network.losses(_on_device(batch, run))
        torch.stack(list(terms.values())).sum().backward()
        minutes = (time.monotonic() - began) / 60
        progress = min(progress_before + minutes / run.minutes, 1) if run.minutes else step / run.steps
        optimiser.step(rate_at(step, progress, run.rate))
        _add(totals, {name: (term.detach(), 1) for name, term in terms.items()})
        if step % run.report_every == 0 or progress == 1:
            left = minutes / (progress - progress_before) * (1 - progress)
            print(f"step {step}  {progress:.0%}  {left:.0f} min left  {_means(totals)}", flush=True)
            _save(run, network, {"optimiser": optimiser.state_dict(), "step": step, "progress": progress})
            totals.clear()
        if held_out and (step % run.evaluate_every == 0 or progress == 1):
            print(f"step {step}  held out  {_evaluate(network, held_out, run)}", flush=True)
        if progress == 1:
            break


def _network(run: Run) -> Any:
    fresh = (recipe := RECIPES[run.model]).build()
    if run.start_from is None:
        if recipe.initialise:
            recipe.initialise(fresh)
        return fresh
    if type(loaded := load_checkpoint(run.start_from)) is not type(fresh):
        raise EdgetabError(f"{run.start_from} holds a {type(loaded).__name__}, so {run.model} cannot start from it.")
    return loaded


def _precision(run: Run) -> torch.autocast:
    return torch.autocast(torch.device(run.device).type, torch.bfloat16, enabled=run.bf16)


def _on_device(batch: Batch, run: Run) -> Batch:
    return {name: tensor.to(run.device, non_blocking=True) for name, tensor in batch.items()}


@torch.no_grad()
def _evaluate(network: Any, batches: list[Batch], run: Run) -> str:
    totals = defaultdict[str, Any](float)
    network.eval()
    for batch in batches:
        batch = _on_device(batch, run)
        with _precision(run):
            _add(totals, network.scores(batch) if hasattr(network, "scores") else {})
            _add(totals, {name: (term, 1) for name, term in network.losses(batch).items()})
    network.train()
    return _means(totals)


def _add(totals: dict[str, Any], ratios: Mapping[str, tuple[Any, float]]) -> None:
    for name, (amount, count) in ratios.items():
        totals[name] += amount
        totals[f"/{name}"] += count


def _means(totals: dict[str, Any]) -> str:
    return "  ".join(
        f"{name} {total / totals[f'/{name}']:.4f}" for name, total in totals.items() if totals.get(f"/{name}")
    )


def _save(run: Run, network: Any, state: dict[str, Any]) -> None:
    save_checkpoint(network, run.out)
    buffer = io.BytesIO()
    torch.save({"network": network.state_dict(), **state}, buffer)
    write_atomically(run.state_file, buffer.getvalue())
