"""Networks as safetensors, with their spec and a format version in the header."""

import hashlib
import json
from dataclasses import asdict
from pathlib import Path
from typing import Any

import torch
from safetensors import safe_open
from safetensors.torch import load, save
from torch import Tensor

from .catalog import build_network
from .network import Network
from .spec import Inventory, Sizes

FORMAT_VERSION = 2
_SCALE = ".scale"


def dump_network(network: Network, *, compact: bool = False, base: bytes | None = None) -> bytes:
    """compact: round embedding tables to 8 bits and the other weights to 16
    base: a stored network. What is the same in it is left out, and loading needs it again.
    """
    tensors, shared = {}, _tensors(base) if base else {}
    for name, weights in network.state_dict().items():
        weights = weights.cpu()
        if name in shared and torch.equal(weights, shared[name].float()):
            continue
        if compact and name.endswith(".table"):
            scale = weights.abs().amax(1, keepdim=True).clamp(min=1e-12) / 127
            tensors[name + _SCALE] = scale
            tensors[name] = (weights / scale).round().to(torch.int8)
        else:
            tensors[name] = (
                weights.half() if compact and weights.is_floating_point() else weights.clone()
            )
    spec = {
        "format_version": FORMAT_VERSION,
        "sizes": asdict(network.sizes),
        "inventory": asdict(network.inventory),
        "base": base and hashlib.sha256(base).hexdigest(),
    }
    return save(tensors, {"spec": json.dumps(spec)})


def read_inventory(path: Path) -> Inventory:
    """Reads only the file's header."""
    with safe_open(path, "pt") as file:
        return Inventory(**json.loads(file.metadata()["spec"])["inventory"])


def load_network(data: bytes, base: Path | None = None) -> Network:
    """`base` is read only if the network was stored with one."""
    tensors, spec = _tensors(data), _spec(data)
    if spec["format_version"] > FORMAT_VERSION:
        raise ValueError(
            f"This model has format version {spec['format_version']}, and this release reads "
            f"up to {FORMAT_VERSION}. Upgrade spacy-depparse-plus."
        )
    with torch.random.fork_rng(devices=[]):  # loading must not disturb the caller's seed
        network = build_network(Sizes(**spec["sizes"]), Inventory(**spec["inventory"]))
    if spec.get("base"):
        shared = base.read_bytes() if base else b""
        if hashlib.sha256(shared).hexdigest() != spec["base"]:
            raise ValueError("These weights belong to another bundled parser. Bundle them again.")
        own = network.state_dict()
        tensors = {name: x for name, x in _tensors(shared).items() if name in own} | tensors
    network.load_state_dict(tensors)
    return network


def _tensors(data: bytes) -> dict[str, Tensor]:
    tensors = load(data)
    for name in [name for name in tensors if name.endswith(_SCALE)]:
        table = name.removesuffix(_SCALE)
        tensors[table] = tensors[table].float().mul_(tensors.pop(name))
    return tensors


def _spec(data: bytes) -> dict[str, Any]:
    # safetensors gives the metadata of files only, not of bytes.
    header = json.loads(data[8 : 8 + int.from_bytes(data[:8], "little")])
    return json.loads(header["__metadata__"]["spec"])
