"""A checkpoint is a safetensors file of one network's weights. Its tensors' names say which network."""

from pathlib import Path

from safetensors import SafetensorError
from safetensors.torch import load, save
from torch import nn

from edgetab.core.files import read_bytes, write_atomically
from edgetab.errors import EdgetabError
from training.recipes import RECIPES

BUNDLED = Path(__file__).parent / "checkpoints"
_OPTIONAL = ("grid.pose", "grid.outside_out")  # heads that a FastTab checkpoint may lack; they start untrained


def save_checkpoint(network: nn.Module, path: Path) -> None:
    """In half precision, which costs no accuracy."""
    weights = {name: t.half() if t.is_floating_point() else t for name, t in network.state_dict().items()}
    write_atomically(path, save({name: tensor.cpu().contiguous() for name, tensor in weights.items()}))


def load_checkpoint(path: Path) -> nn.Module:
    try:
        weights = load(read_bytes(path))
    except SafetensorError as error:
        raise EdgetabError(f"{path} is damaged, or not a safetensors checkpoint ({error}).") from error
    for recipe in RECIPES.values():
        network = recipe.build()
        wanted = network.state_dict()
        whole = {name: tensor for name, tensor in wanted.items() if name.startswith(_OPTIONAL)} | weights
        if {name: t.shape for name, t in whole.items()} == {name: t.shape for name, t in wanted.items()}:
            network.load_state_dict(whole)
            return network.eval()
    raise EdgetabError(f"The weights in {path} fit none of edgetab's networks: {', '.join(RECIPES)}.")
