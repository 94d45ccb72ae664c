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

FORMAT_VERSION = 4
UNTRAINED = save({})
_STORED_NAMES = {"kind": "scorer", "top_width": "scorer_width", "top_depth": "scorer_depth"}
_SCALE = ".scale"
_COARSE, _LARGE = (".table", ".up", ".down"), 2**16


def dump_tensors(tensors: dict[str, Tensor], spec: dict[str, Any], *, compact: bool) -> bytes:
    """The bytes of a safetensors file, with `spec` in its header.

    compact: round embedding tables, adapters and large matrices to 8 bits, and the rest to 16
    """
    stored = {}
    for name, weights in tensors.items():
        weights = weights.detach().cpu()
        if not compact or not weights.is_floating_point():
            stored[name] = weights.clone()
        elif (
            weights.dim() == 2
            and weights.numel()
            and (name.endswith(_COARSE) or weights.numel() > _LARGE)
        ):
            scale = stored[name + _SCALE] = (
                weights.abs().amax(1, keepdim=True).clamp(min=1e-12) / 127
            )
            stored[name] = (weights / scale).round().to(torch.int8)
        else:
            stored[name] = weights.half()
    return save(stored, {"spec": json.dumps({"format_version": FORMAT_VERSION, **spec})})


def dump_network(network: Network, *, compact: bool = False, base: bytes | None = None) -> bytes:
    """The bytes of a network's file.

    base: a stored network. What is the same in it is left out, and loading needs it again.
    """
    shared = load_tensors(base) if base else {}
    tensors = {
        name: weights
        for name, weights in network.state_dict().items()
        if name not in shared or not torch.equal(weights.cpu(), shared[name].float())
    }
    spec = {
        "sizes": {_STORED_NAMES.get(k, k): v for k, v in asdict(network.sizes).items()},
        "inventory": asdict(network.inventory),
        "base": base and hashlib.sha256(base).hexdigest(),
    }
    return dump_tensors(tensors, spec, compact=compact)


def read_inventory(path: Path) -> Inventory:
    return _inventory(_header(path))


def read_sizes(path: Path) -> Sizes:
    return _sizes(_header(path))


def read_format(path: Path) -> int:
    return _header(path)["format_version"]


def _header(path: Path) -> dict[str, Any]:
    with safe_open(path, "pt") as file:
        return json.loads(file.metadata()["spec"])


def load_network(data: bytes, base: Path | None = None) -> Network:
    """The network in the bytes of a file, of any format version so far.

    `base` is read only if the network was stored with one.
    """
    tensors, spec = load_tensors(data), load_spec(data)
    with torch.random.fork_rng(devices=[]):  # loading must not disturb the caller's seed
        network = build_network(_sizes(spec), _inventory(spec))
    if spec.get("base"):
        shared = base.read_bytes() if base else b""
        if hashlib.sha256(shared).hexdigest() != spec["base"]:
            raise ValueError("These weights belong to another bundled parser. Bundle them again.")
        own = network.state_dict()
        tensors = {name: x for name, x in load_tensors(shared).items() if name in own} | tensors
    if spec["format_version"] < 3:  # its segmenter saw no layout, as a new one's zeros don't
        tensors = {k: v for k, v in network.state_dict().items() if k.endswith(".layout")} | tensors
    network.load_state_dict(tensors)
    return network


def _sizes(spec: dict[str, Any]) -> Sizes:
    names = {stored: name for name, stored in _STORED_NAMES.items()}
    return Sizes(**{names.get(key, key): value for key, value in spec["sizes"].items()})


def _inventory(spec: dict[str, Any]) -> Inventory:
    # Before format 3, a list of verb stems did what the Turkish grammar now does.
    return Inventory(**{k: v for k, v in spec["inventory"].items() if k != "verb_stems"})


def load_tensors(data: bytes) -> dict[str, Tensor]:
    tensors = load(data)
    for name in [name for name in tensors if name.endswith(_SCALE)]:
        table = name.removesuffix(_SCALE)
        tensors[table] = tensors[table].float().mul_(tensors.pop(name))
    return tensors


def load_spec(data: bytes) -> dict[str, Any]:
    # safetensors gives the metadata of files only, not of bytes.
    header = json.loads(data[8 : 8 + int.from_bytes(data[:8], "little")])
    spec = json.loads(header["__metadata__"]["spec"])
    if spec["format_version"] > FORMAT_VERSION:
        raise ValueError(
            f"This model has format version {spec['format_version']}, and this release reads "
            f"up to {FORMAT_VERSION}. Upgrade spacy-depparse-plus."
        )
    return spec
