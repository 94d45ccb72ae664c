"""Networks as safetensors, with their spec and a format version in the header."""

import json
from dataclasses import asdict
from pathlib import Path

import torch
from safetensors import safe_open
from safetensors.torch import load, save

from .parser import ParserNetwork
from .spec import Inventory, Sizes

FORMAT_VERSION = 1
_SCALE = ".scale"


def dump_network(network: ParserNetwork, *, compact: bool = False) -> bytes:
    """`compact` rounds embedding tables to 8 bits and the other weights to 16."""
    tensors = {}
    for name, weights in network.state_dict().items():
        weights = weights.cpu()
        if compact and name.endswith(".table"):
            scale = weights.abs().amax(1, keepdim=True).clamp(min=1e-12) / 127
            tensors[name + _SCALE] = scale
            tensors[name] = (weights / scale).round().to(torch.int8)
        else:
            tensors[name] = weights.half() if compact else weights.clone()
    spec = {
        "format_version": FORMAT_VERSION,
        "sizes": asdict(network.sizes),
        "inventory": asdict(network.inventory),
    }
    return save(tensors, {"spec": json.dumps(spec)})


def read_inventory(path: Path) -> Inventory:
    """Reads only the file's header."""
    with safe_open(path, "pt") as file:
        return Inventory(**json.loads(file.metadata()["spec"])["inventory"])


def load_network(data: bytes) -> ParserNetwork:
    tensors = load(data)
    # safetensors gives the metadata of files only, not of bytes.
    header = json.loads(data[8 : 8 + int.from_bytes(data[:8], "little")])
    spec = json.loads(header["__metadata__"]["spec"])
    if spec["format_version"] > FORMAT_VERSION:
        raise ValueError(
            f"This model has format version {spec['format_version']}, and this release reads "
            f"up to {FORMAT_VERSION}. Upgrade spacy-depparse-plus."
        )
    for name in [name for name in tensors if name.endswith(_SCALE)]:
        table = name.removesuffix(_SCALE)
        tensors[table] = tensors[table].float().mul_(tensors.pop(name))
    with torch.random.fork_rng(devices=[]):  # loading must not disturb the caller's seed
        network = ParserNetwork(
            sizes=Sizes(**spec["sizes"]), inventory=Inventory(**spec["inventory"])
        )
    network.load_state_dict(tensors)
    return network
