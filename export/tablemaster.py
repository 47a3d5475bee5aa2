"""TableMASTER as three ONNX graphs: the encoder, one cached decoding step, and the box branch."""

from pathlib import Path

import torch
from torch import Tensor, nn
from torch.export import Dim

from edgetab.networks.tablemaster.canvas import HEIGHT_STEP, SIDE
from edgetab.networks.tablemaster.decoding import BOX_MEMORY, CACHE_LENGTH, LONGEST_STEP, STEP_MEMORY
from edgetab.runtime.modelfile import ModelFile, ShapeRange
from edgetab.runtime.protocol import STATE_IN, STATE_OUT
from export.tracing import check, noise, provenance, trace
from training.tablemaster.counter import STRIDE, count_lines
from training.tablemaster.network import DecoderLayer, TableMaster

MEMORY = (*STEP_MEMORY, *BOX_MEMORY)


class Part(nn.Module):
    def __init__(self, network: TableMaster) -> None:
        super().__init__()
        self.network = network


class Encoder(Part):
    def forward(self, pixels: Tensor) -> tuple[Tensor, ...]:
        """Each layer's keys and values for the picture. Keys are stored transposed, as every step uses them.

        A network with a counter adds its numbers of rows and columns.
        """
        memory, line_logits = self.network.encode(pixels.float().permute(0, 3, 1, 2) / 127.5 - 1)
        shape = [torch.stack(list(map(count_lines, line_logits)), 1)] if line_logits else []
        pairs = (layer.cross.project(memory) for layer in self.network.layers)
        return *(tensor for keys, values in pairs for tensor in (keys.transpose(2, 3), values)), *shape


class _Step(Part):
    def forward(self, tokens: Tensor, *memory_and_caches: Tensor) -> tuple[Tensor, ...]:
        """`tokens` is 1 x steps x (token, row, column, place in the sequence)."""
        tokens, caches = tokens.long(), []
        places, x = tokens[0, :, 3], self.network.embed(tokens[..., 0], tokens[0, :, 3], tokens[..., 1:3])
        for n, layer in enumerate(self.network.layers[:3]):
            hidden = x
            x, *cache = _cached(
                layer, x, places, *memory_and_caches[2 * n : 2 * n + 2], *memory_and_caches[2 * n + 6 : 2 * n + 8]
            )
            caches += cache
        return self.network.logits(x).softmax(2), hidden, *caches


class _Boxes(Part):
    def forward(self, hidden: Tensor, places: Tensor, *memory_and_caches: Tensor) -> tuple[Tensor, ...]:
        x, *caches = _cached(self.network.box_layer, hidden, places.long(), *memory_and_caches)
        return self.network.boxes(x), *caches


def _cached(layer: DecoderLayer, x: Tensor, places: Tensor, *tensors: Tensor) -> tuple[Tensor, ...]:
    """A layer that writes its keys and values into caches of a fixed size, and sees none past each token's place."""
    image_keys, image_values, *caches = tensors

    def attend_own(q: Tensor, k: Tensor, v: Tensor) -> Tensor:
        index = places[:, None].expand_as(k)
        caches[:] = caches[0].scatter(2, index, k), caches[1].scatter(2, index, v)
        unseen = (torch.arange(CACHE_LENGTH) > places[:, None]).to(q.dtype) * -1e4
        return ((q * q.shape[3] ** -0.5) @ caches[0].transpose(2, 3) + unseen).softmax(3) @ caches[1]

    def attend_image(q: Tensor, k: Tensor, v: Tensor) -> Tensor:
        return ((q * q.shape[3] ** -0.5) @ k).softmax(3) @ v

    return layer(x, (image_keys, image_values), attend_own, attend_image), *caches


def export(network: TableMaster, checkpoint: Path) -> ModelFile:
    config, encoder = network.config, Encoder(network).eval()
    is_narrow = config.counts_lines
    # Both canvases may vary in the graph, so that it can be checked on small pictures.
    sizes = ((96, SIDE), (160, SIDE)) if is_narrow else ((64, 96), (96, 128))
    pictures = [{"pixels": 255 - noise(1, *size, config.channels)} for size in sizes]
    encoded = (*MEMORY, "shape") if is_narrow else MEMORY
    with torch.no_grad():
        memories = [
            dict(zip(encoded, (t.contiguous() for t in encoder(picture["pixels"])), strict=True))
            for picture in pictures
        ]
    steps, positions = Dim("steps"), Dim("positions")
    dims: dict[str, dict[int, object]] = {name: {3 if "key" in name else 2: positions} for name in MEMORY}
    dims |= {"tokens": {1: steps}, "hidden": {1: steps}, "places": {0: steps}}
    dims["pixels"] = {1: STRIDE * Dim("height")} | ({} if is_narrow else {2: STRIDE * Dim("width")})
    parts = {
        "encoder": (encoder, pictures, encoded),
        "step": (
            _Step(network),
            [_step_inputs(network, m, n) for m, n in zip(memories, (5, 3), strict=True)],
            ("chances", "hidden"),
        ),
        "boxes": (
            _Boxes(network),
            [_box_inputs(network, m, n) for m, n in zip(memories, (5, 3), strict=True)],
            ("boxes",),
        ),
    }
    graphs = {}
    for name, (module, (example, _), outputs) in parts.items():
        states = [STATE_OUT + key.removeprefix(STATE_IN) for key in example if key.startswith(STATE_IN)]
        graphs[name] = trace(module, example, [*outputs, *states], dims)
    settings = {"tokens": list(config.tokens), "canvas": "trimmed" if is_narrow else "square"}
    model = ModelFile("tablemaster", "onnx", "fp32", settings, provenance(checkpoint), graphs, _shapes(network))
    for name, (module, (_, inputs_to_check), outputs) in parts.items():
        check(model, name, module, outputs, [inputs_to_check])
    return model


def _caches(network: TableMaster, names: tuple[str, ...]) -> dict[str, Tensor]:
    heads = network.config.heads
    return {f"{STATE_IN}own_{name}": torch.zeros(1, heads, CACHE_LENGTH, network.config.dim // heads) for name in names}


def _step_inputs(network: TableMaster, memory: dict[str, Tensor], count: int) -> dict[str, Tensor]:
    tokens = torch.arange(count, dtype=torch.int32)[None, :, None].repeat(1, 1, 4)
    return {"tokens": tokens, **{name: memory[name] for name in STEP_MEMORY}, **_caches(network, STEP_MEMORY)}


def _box_inputs(network: TableMaster, memory: dict[str, Tensor], count: int) -> dict[str, Tensor]:
    inputs = {"hidden": noise(1, count, network.config.dim) / 64, "places": torch.arange(count, dtype=torch.int32)}
    return inputs | {name: memory[name] for name in BOX_MEMORY} | _caches(network, BOX_MEMORY)


def _shapes(network: TableMaster) -> dict[str, dict[str, ShapeRange]]:
    config = network.config
    heights = (HEIGHT_STEP, SIDE // 2 + HEIGHT_STEP // 2, SIDE) if config.counts_lines else (SIDE,) * 3
    counts, size = [height * SIDE // STRIDE**2 for height in heights], config.dim // config.heads
    memory = {
        name: [[1, config.heads, *((size, n) if "key" in name else (n, size))] for n in counts] for name in MEMORY
    }
    lengths = (1, 128, CACHE_LENGTH)
    return {
        "encoder": {"pixels": [[1, height, SIDE, config.channels] for height in heights]},
        "step": {"tokens": [[1, n, 4] for n in (1, 32, LONGEST_STEP)], **{name: memory[name] for name in STEP_MEMORY}},
        "boxes": {
            "hidden": [[1, n, config.dim] for n in lengths],
            "places": [[n] for n in lengths],
            **{name: memory[name] for name in BOX_MEMORY},
        },
    }
