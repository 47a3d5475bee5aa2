"""Reads the official TableMASTER checkpoints: PaddleOCR's `.pdparams` and TableMASTER-mmocr's `.pth`."""

import io
import pickle
import re
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import torch

from edgetab.core.files import read_bytes, reason
from edgetab.errors import EdgetabError
from edgetab.networks.tablemaster.vocabulary import PUBLISHED_TOKENS, REQUIRED_TOKENS, SPECIAL_TOKENS
from training.tablemaster.network import TableMaster
from training.tablemaster.presets import PUBLISHED

SUFFIXES = (".pdparams", ".pth")
_SAFE_GLOBALS = {
    ("numpy", "ndarray"), ("numpy", "dtype"), ("numpy._core.multiarray", "_reconstruct"),
    ("_codecs", "encode"), ("collections", "OrderedDict"),
}  # fmt: skip
_IGNORED = re.compile(r".*(\.pe|num_batches_tracked|@@)$")  # the position table is computed, not loaded
# Upstream's names become ours, by each rule in turn.
_RENAMES = [
    (r"^(head|decoder)\.", ""),
    (r"\._mean$", ".running_mean"),
    (r"\._variance$", ".running_var"),
    (r"^backbone\.conv([12])\.", r"backbone.stem\1.0."),
    (r"^backbone\.bn([12])\.", r"backbone.stem\1.1."),
    (r"^backbone\.(conv|bn)(\d)\.", lambda m: f"backbone.stages.{int(m[2]) - 3}.closing.{int(m[1] == 'bn')}."),
    (r"^backbone\.layer(\d)\.", lambda m: f"backbone.stages.{int(m[1]) - 1}.blocks."),
    (r"\.(conv|bn)([12])\.", lambda m: f".{'ab'[int(m[2]) - 1]}.{int(m[1] == 'bn')}."),
    (r"\.downsample\.", ".skip."),
    (r"\.context_block\.conv_mask\.", ".context.score."),
    (r"\.context_block\.channel_add_conv\.", ".context.transform."),
    (r"^layers\.([01])\.", lambda m: f"shared{int(m[1]) + 1}."),
    (r"^cls_layer\.0\.", "token_layer."),
    (r"^bbox_layer\.0\.", "box_layer."),
    (
        r"\.(self|src)_attn\.linears\.(\d)",
        lambda m: f".{'own' if m[1] == 'self' else 'cross'}.{('q', 'k', 'v', 'out')[int(m[2])]}",
    ),
    (r"\.feed_forward\.w_([12])", lambda m: ".up" if m[1] == "1" else ".down"),
    (r"\.sublayer\.(\d)\.norm", r".norms.\1"),
    (r"^embedding\.lut", "embedding"),
    (r"^cls_fc", "token_out"),
    (r"^bbox_fc\.0", "box_out"),
]


class _ArraysOnly(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> Any:
        module = module.replace("numpy.core.", "numpy._core.")
        if (module, name) not in _SAFE_GLOBALS:
            raise pickle.UnpicklingError(f"it asks to run {module}.{name}, which no checkpoint needs")
        return super().find_class(module, name)


def import_tablemaster(path: Path, dictionary: Path | None = None) -> TableMaster:
    """`dictionary` is the file of tokens that the model was trained with, if it is not the published one."""
    tokens = PUBLISHED_TOKENS if dictionary is None else _read_dictionary(dictionary)
    weights = {_rename(name): value for name, value in _read_weights(path).items()}
    if "token_out.bias" in weights and (size := len(weights["token_out.bias"])) != len(tokens):
        raise EdgetabError(
            f"{path} has {size - len(SPECIAL_TOKENS)} tokens, but the dictionary has "
            f"{len(tokens) - len(SPECIAL_TOKENS)}. Pass the model's own with --dictionary."
        )
    network = TableMaster(replace(PUBLISHED, tokens=tokens))
    wanted = {name: tensor for name, tensor in network.state_dict().items() if not _IGNORED.match(name)}
    # Upstream's context blocks are 1 x 1 convolutions where ours are linear, so trailing axes of 1 do not count.
    unlike = {
        name for name in wanted.keys() & weights.keys() if wanted[name].squeeze().shape != weights[name].squeeze().shape
    }
    if odd := sorted(wanted.keys() ^ weights.keys() | unlike):
        raise EdgetabError(f"{path} is not the published TableMASTER: {len(odd)} tensors differ, such as {odd[0]}.")
    network.load_state_dict({name: value.reshape(wanted[name].shape) for name, value in weights.items()}, strict=False)
    return network.eval()


def _read_weights(path: Path) -> Mapping[str, torch.Tensor]:
    data = io.BytesIO(read_bytes(path))
    try:
        if path.suffix == ".pth":
            saved = torch.load(data, "cpu", weights_only=True)
            return {
                name: value.float()
                for name, value in saved.get("state_dict", saved).items()
                if not _IGNORED.match(name)
            }
        arrays = {name: value for name, value in _ArraysOnly(data).load().items() if not _IGNORED.match(name)}
        # Paddle stores a linear layer as inputs x outputs.
        return {
            name: torch.tensor(np.float32(a.T if a.ndim == 2 and ".lut." not in name else a))
            for name, a in arrays.items()
        }
    except Exception as error:  # unpickling raises many types on a damaged file
        cause = reason(error).partition("\n")[0]
        raise EdgetabError(f"{path} is damaged, or not a training checkpoint of weights alone: {cause}.") from error


def _rename(name: str) -> str:
    for pattern, replacement in _RENAMES:
        name = re.sub(pattern, replacement, name)  # type: ignore[call-overload]
    return name


def _read_dictionary(path: Path) -> tuple[str, ...]:
    try:
        tokens = [line for line in read_bytes(path).decode("utf-8-sig").splitlines() if line]
    except UnicodeError as error:
        raise EdgetabError(f"{path} is not UTF-8 text. Save the dictionary as that.") from error
    if "<td>" in tokens:  # PaddleOCR merges the two tags of a plain cell as it loads a dictionary
        tokens = [token for token in tokens if token != "<td>"] + ["<td></td>"] * ("<td></td>" not in tokens)
    if missing := [token for token in REQUIRED_TOKENS if token not in (*tokens, *SPECIAL_TOKENS)]:
        raise EdgetabError(f"{path} lacks the token {missing[0]}. A dictionary has one token a line.")
    return (*tokens, *SPECIAL_TOKENS)
