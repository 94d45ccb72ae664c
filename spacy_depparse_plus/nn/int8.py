"""Int8 stand-ins for torch modules, run by ONNX Runtime.

Every scale is fixed or belongs to one row, and integer sums are exact, so a sentence's
result is the same in any batch.
"""

import copy
from concurrent.futures import ThreadPoolExecutor
from itertools import chain
from typing import TypeVar

import numpy as np
import torch
from torch import Tensor, nn

from .biaffine import PairScores
from .bilstm import INPUT_BOUND, BiLSTM
from .runtime import CONTRIB, node, session
from .tagger import BundleScorer

ModuleT = TypeVar("ModuleT", bound=nn.Module)

# Without VNNI, x86 adds pairs of products in 16 bits, which larger weights would overflow.
_WEIGHT_RANGE = 64
_PRODUCTS_PER_THREAD = 2**27
_SATURATED = 30.0


def quantized(module: ModuleT) -> ModuleT:
    """A copy of `module` for CPU inference. It shares the weights that stay in float."""
    shared = {id(tensor): tensor for tensor in chain(module.parameters(), module.buffers())}
    swapped: dict[int, nn.Module] = {}
    for child in module.modules():
        if isinstance(child, nn.Linear | BundleScorer):
            swapped[id(child)] = Int8Linear(child.weight, child.bias)
        elif isinstance(child, BiLSTM):
            swapped[id(child)] = Int8BiLSTM(child)
        elif isinstance(child, PairScores):
            swapped[id(child)] = ExactPairScores()
    return copy.deepcopy(module, {**shared, **swapped}).eval()


class ExactPairScores(PairScores):
    """Sums in float64, so that the order of the sums, which varies with the batch, is lost."""

    def forward(self, left: Tensor, right: Tensor) -> Tensor:
        return super().forward(left.double(), right.double()).float()


class Int8Linear(nn.Module):
    def __init__(self, weight: Tensor, bias: Tensor | None) -> None:
        super().__init__()
        self.out_features, self.in_features = weight.shape
        weights, scales = _round_columns(weight.detach().numpy().T)
        nodes = [
            node("Abs", ["x"], ["size"]),
            node("ReduceMax", ["size"], ["peak"], axes=[1]),
            node("Max", ["peak", "tiny"], ["range"]),
            node("Reciprocal", ["range"], ["inverse"]),
            node("Mul", ["x", "inverse"], ["unit"]),
            node("QuantizeLinear", ["unit", "step", "zero"], ["bytes"]),
            node(
                "MatMulIntegerToFloat",
                ["bytes", "weights", "step", "scales", "zero"],
                ["product"],
                domain=CONTRIB,
            ),
            node("Mul", ["product", "range"], ["scaled"]),
            node("Add", ["scaled", "bias"], ["y"]),
        ]
        constants = {
            "weights": weights,
            "scales": scales,
            "bias": np.zeros(1, np.float32) if bias is None else bias.detach().numpy(),
            "tiny": np.array(1e-9, np.float32),
            "step": np.array(1 / 127, np.float32),
            "zero": np.array(128, np.uint8),
        }
        self.session = session(nodes, {"x": "float32"}, constants)

    def forward(self, vectors: Tensor) -> Tensor:
        """vectors: (..., in_features) -> (..., out_features)"""
        rows = vectors.numpy().reshape(-1, self.in_features)
        threads = min(
            torch.get_num_threads(), rows.size * self.out_features // _PRODUCTS_PER_THREAD
        )
        if threads > 1:
            # Threads that outlived the call, as ONNX Runtime's do, would hang a forked process.
            with ThreadPoolExecutor(threads) as pool:
                result = np.concatenate(list(pool.map(self._run, np.array_split(rows, threads))))
        else:
            result = self._run(rows)
        return torch.from_numpy(result.reshape(*vectors.shape[:-1], self.out_features))

    def _run(self, rows: np.ndarray) -> np.ndarray:
        return self.session.run(["y"], {"x": rows})[0]


class Int8BiLSTM(nn.Module):
    """ONNX Runtime's int8 LSTM takes its scales from the extremes of the whole batch.

    We pin them. The input gets two extra columns at its bounds, and each direction gets
    two extra units that are saturated at +1 and -1. No weight reads any of them.
    """

    def __init__(self, plain: BiLSTM) -> None:
        super().__init__()
        layers = list(zip(plain.forwards, plain.backwards, strict=True))
        hidden = self.hidden = plain.hidden
        nodes, constants = [], {"flat": np.array([0, 0, -1])}
        for i, directions in enumerate(layers):
            gates = [_pinned_gates(lstm.state_dict(), hidden, first=i == 0) for lstm in directions]
            inputs, recurrent, constants[f"b{i}"] = map(np.stack, zip(*gates, strict=True))
            constants[f"w{i}"], constants[f"ws{i}"] = _round_columns(inputs)
            constants[f"r{i}"], constants[f"rs{i}"] = _round_columns(recurrent)
            arguments = f"x{i},w{i},r{i},b{i},lengths,state,cell,,ws{i},zero,rs{i},zero"
            nodes += [
                node(
                    "DynamicQuantizeLSTM",
                    arguments.split(","),
                    [f"h{i}"],
                    domain=CONTRIB,
                    hidden_size=hidden + 2,
                    direction="bidirectional",
                ),
                node("Transpose", [f"h{i}"], [f"t{i}"], perm=[0, 2, 1, 3]),
                node("Reshape", [f"t{i}", "flat"], ["y" if i + 1 == len(layers) else f"x{i + 1}"]),
            ]
        constants["zero"] = np.zeros((2, 4 * (hidden + 2)), np.int8)
        floats = dict.fromkeys(["x0", "state", "cell"], "float32")
        self.session = session(nodes, {**floats, "lengths": "int32"}, constants)

    def forward(self, vectors: Tensor, lengths: Tensor) -> Tensor:
        """As `BiLSTM.forward`, for vectors within INPUT_BOUND."""
        count, words, width = vectors.shape
        inputs = np.empty((words, count, width + 2), np.float32)
        inputs[..., :width] = vectors.numpy().swapaxes(0, 1)
        inputs[..., width:] = INPUT_BOUND, -INPUT_BOUND
        state = np.zeros((2, count, self.hidden + 2), np.float32)
        state[..., self.hidden :] = 1, -1
        feed = {"x0": inputs, "state": state, "cell": state * _SATURATED}
        (states,) = self.session.run(["y"], {**feed, "lengths": lengths.numpy().astype(np.int32)})
        states = states.reshape(words, count, 2, -1)[..., : self.hidden]
        return torch.from_numpy(states.swapaxes(0, 1).reshape(count, words, -1))


def _pinned_gates(
    lstm: dict[str, Tensor], hidden: int, *, first: bool
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """One direction's input weights, recurrent weights and biases, in ONNX's layout."""

    def gates(weights: Tensor, blocks: int) -> np.ndarray:
        # torch orders the gates input, forget, cell, output; ONNX input, output, forget, cell.
        ordered = weights.numpy().reshape(4, hidden, blocks, -1)[[0, 3, 1, 2]]
        return np.pad(ordered, [(0, 0), (0, 2), (0, 0), (0, 2)]).reshape(4 * (hidden + 2), -1).T

    bias = gates(lstm["bias_ih_l0"] + lstm["bias_hh_l0"], 1)[0].reshape(4, -1)
    bias[:, hidden:] = _SATURATED
    bias[3, -1] = -_SATURATED
    return (
        gates(lstm["weight_ih_l0"], 1 if first else 2),
        gates(lstm["weight_hh_l0"], 1),
        np.pad(bias.ravel(), (0, bias.size)),
    )


def _round_columns(weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """weights: (..., inputs, outputs) -> the same in int8, and the scales (..., outputs)"""
    scales = np.maximum(np.abs(weights).max(-2), 1e-12) / np.float32(_WEIGHT_RANGE)
    return np.rint(weights / scales[..., None, :]).astype(np.int8), scales
