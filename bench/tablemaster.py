"""The narrow TableMASTER on real tables, and the published size against upstream's way of decoding."""

from collections import defaultdict
from contextlib import ExitStack, suppress
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from bench.harness import Bench, by_set, goal, latency, median_ms, timed
from bench.peer import peer
from edgetab import EdgetabError, Recognizer, Table
from edgetab.core.crop import crop_to_ink
from edgetab.core.imaging import to_grey
from edgetab.io.images import SAMPLE, load_image
from edgetab.networks.tablemaster.canvas import square_canvas
from edgetab.networks.tablemaster.decoding import BOX_MEMORY, STEP_MEMORY
from edgetab.networks.tablemaster.model import draft_tokens
from edgetab.recognizer import models_of
from edgetab.runtime import choose_backend
from edgetab.runtime.modelfile import ModelFile
from edgetab.runtime.pool import SessionPool
from edgetab.runtime.precision import with_precision
from edgetab.tools.calibration.int8 import quantise_graph
from edgetab.tools.metrics.scoring import s_teds

TYPICAL_TOKENS, UPSTREAM_STEPS = 128, 501


def narrow(bench: Bench) -> None:
    cases, scores = bench.cases(per_set=100), defaultdict(list)
    seconds: dict[str, list[float]] = defaultdict(list)
    with TemporaryDirectory() as folder, ExitStack() as stack:
        with_precision(ModelFile.open("tablemaster"), "fp32").save(path := Path(folder, "fp32.edgetab"))
        recognizers = {"INT8": Recognizer("tablemaster"), "FP32": Recognizer(path)}
        others = {"INT8 on OpenVINO": Recognizer("tablemaster", backend="openvino")}
        ask = stack.enter_context(peer(bench.peers, "SLANet-plus", 2)) if bench.peers else None
        for n, case in enumerate(cases):
            pixels, is_sampled = case.pixels(), n % 4 == 0
            for name, recognizer in (recognizers | others if is_sampled else recognizers).items():
                table, took = timed(_table_or_none, recognizer, pixels)
                scores[name].append(s_teds(table, case.label))
                seconds[name] += [took] * is_sampled
            if is_sampled:
                seconds["SLANet-plus"] += [ask(pixels)[1]] if ask else []
                for name, took in _decoding_times(recognizers["INT8"], to_grey(pixels)).items():
                    seconds[name].append(took)
    accuracy = {name: by_set(cases, scores[name]) for name in recognizers}
    times = {name: latency(found) for name, found in seconds.items() if found}
    bench.report(f"Narrow TableMASTER: S-TEDS on {len(cases)} tables", accuracy)
    bench.report("Narrow TableMASTER: time", times)
    goal(
        "speculation's speed-up",
        times["decoder, greedy"]["median ms"] / times["decoder, FastTab's draft"]["median ms"],
        3,
    )
    goal("the cost of INT8", accuracy["FP32"]["all"] - accuracy["INT8"]["all"], at_most=0.3)
    for name in accuracy["INT8"].keys() & {"pubtabnet", "pubtables1m"}:
        goal(f"S-TEDS on {name}", accuracy["INT8"][name], 90)
    if "SLANet-plus" in times:
        goal("the speed-up over SLANet-plus", times["SLANet-plus"]["median ms"] / times["INT8"]["median ms"], 1)


def _table_or_none(recognizer: Recognizer, pixels: np.ndarray) -> Table:
    """A table that the model refuses scores nothing."""
    with suppress(EdgetabError):
        return recognizer.run(pixels, text=False)
    return Table()


def _decoding_times(recognizer: Recognizer, grey: np.ndarray) -> dict[str, float]:
    models = models_of(recognizer)
    model, crop = models.tablemaster, crop_to_ink(grey)
    if model is None or crop is None or (fasttab_result := models.fasttab.predict(crop)) is None:
        return {}
    drafts = {
        "greedy": None,
        "previous row's draft": [],
        "FastTab's draft": draft_tokens(fasttab_result, 0, len(fasttab_result.ys)),
    }
    with suppress(EdgetabError), model.acquire() as sessions:
        return {
            f"decoder, {name}": timed(model.start(sessions, crop.grey, draft).finish)[1]
            for name, draft in drafts.items()
        }
    return {}


def published(bench: Bench) -> None:
    """With random weights, which take as long as trained ones. Every run decodes the same number of tokens."""
    from bench.upstream import random_published

    model, pixels = random_published(), square_canvas(np.dstack([load_image(SAMPLE)] * 3)).pixels[None]
    int8 = replace(
        model, graphs={"encoder": {"onnx": quantise_graph(model.graphs["encoder"]["onnx"], [{"pixels": pixels}])}}
    )
    backend, rows = choose_backend("onnx"), {}
    for name, file in (("encoder, FP32", model), ("encoder, INT8", int8)):
        with SessionPool(file, backend, ("encoder",)).acquire() as sessions:
            memory = {key: np.array(value) for key, value in sessions.run("encoder", pixels=pixels).items()}
            rows[name] = median_ms(lambda: sessions.run("encoder", pixels=pixels), 2)
    with SessionPool(model, backend, ("step", "boxes", "project", "upstream")).acquire() as sessions:
        features = np.random.default_rng(0).normal(size=(1, 3600, 512)).astype(np.float32)

        def decode(at_once: int) -> None:
            sessions.run("project", memory=features)
            for start in range(0, TYPICAL_TOKENS, at_once):
                tokens = np.zeros((1, at_once, 4), np.int32)
                tokens[0, :, 3] = np.arange(start, start + at_once)
                sessions.run("step", tokens=tokens, **{name: memory[name] for name in STEP_MEMORY})
            hidden, places = features[:, :TYPICAL_TOKENS], np.arange(TYPICAL_TOKENS, dtype=np.int32)
            sessions.run("boxes", hidden=hidden, places=places, **{name: memory[name] for name in BOX_MEMORY})

        rows["decoder, cached, a token a step"] = median_ms(lambda: decode(1), 3)
        rows["decoder, cached, 16 drafted tokens a step"] = median_ms(lambda: decode(16), 3)
        # Every 20th of upstream's steps is timed, and stands for its neighbours.
        prefixes = (np.zeros((1, length), np.int64) for length in range(11, UPSTREAM_STEPS, 20))
        steps = [timed(sessions.run, "upstream", tokens=prefix, memory=features)[1] for prefix in prefixes]
        rows["decoder, upstream's 501 steps"] = 1e3 * UPSTREAM_STEPS * float(np.mean(steps))
    bench.report(
        f"Published TableMASTER, {TYPICAL_TOKENS} tokens", {name: {"ms": value} for name, value in rows.items()}
    )
    goal("the decoder's speed-up", rows["decoder, upstream's 501 steps"] / rows["decoder, cached, a token a step"], 100)
    goal("the INT8 encoder's speed-up", rows["encoder, FP32"] / rows["encoder, INT8"], 2.5)
