"""Int8 stand-ins for torch modules, run by ONNX Runtime.

Every scale is fixed or belongs to one row, and integer sums are exact, so a sentence's
result is the same in any batch.
"""

import copy
from concurrent.futures import ThreadPoolExecutor
from itertools import chain
from typing import Any, TypeVar

import numpy as np
import torch
from torch import Tensor, nn

from .biaffine import Biaffine, PairScores, with_one
from .bilstm import INPUT_BOUND, BiLSTM
from .composed import Composed
from .runtime import CONTRIB
from .tracing import Symbol, Traced

ModuleT = TypeVar("ModuleT", bound=nn.Module)

# Without VNNI, x86 adds pairs of products in 16 bits, which larger weights would overflow.
_WEIGHT_RANGE = 64
_PRODUCTS_PER_THREAD = 2**27
_SATURATED = 30.0
_STEP, _ZERO = 1 / 127, np.uint8(128)


def quantized(module: ModuleT) -> ModuleT:
    """A copy of `module` for CPU inference. It shares the weights that stay in float.

    The methods that a module names in `traced` each run as one graph.
    """
    shared = {id(tensor): tensor for tensor in chain(module.parameters(), module.buffers())}
    swapped: dict[int, nn.Module] = {}
    for child in module.modules():
        if isinstance(child, Biaffine):
            swapped[id(child)] = Int8Biaffine(child)
        elif isinstance(child, nn.Linear | Composed):
            swapped[id(child)] = Int8Linear(child)
        elif isinstance(child, BiLSTM):
            swapped[id(child)] = Int8BiLSTM(child)
        elif isinstance(child, PairScores):
            swapped[id(child)] = ExactPairScores()
    tuned = copy.deepcopy(module, {**shared, **swapped}).eval()
    for child in tuned.modules():
        for name in getattr(child, "traced", ()):
            setattr(child, name, Traced(getattr(child, name)))
    return tuned


class ExactPairScores(nn.Module):
    """Sums in float64, so that the order of the sums, which varies with the batch, is lost."""

    traced = ("forward",)

    def forward(self, left: Symbol, right: Symbol) -> Symbol:
        return (left.cast("float64") @ right.permute(0, 2, 1).cast("float64")).cast("float32")


class Int8Linear(nn.Module):
    """Scales each row by its peak, unless the plain layer `is_bounded` to inputs within ±1."""

    traced = ("_product",)

    def __init__(self, plain: nn.Linear | Composed) -> None:
        super().__init__()
        # In a tuple, so that it is no child. Its weights are composed once, and not kept.
        self._plain, self.bias = (plain,), plain.bias
        self._outputs = plain.out_features
        self.is_bounded = getattr(plain, "is_bounded", False)

    def forward(self, vectors: Tensor | Symbol) -> Any:
        """The layer's output, from an int8 product.

        vectors: (..., inputs) -> (..., outputs)
        """
        if isinstance(vectors, Tensor):
            products = vectors.numel() * self._outputs
            if (threads := min(torch.get_num_threads(), products // _PRODUCTS_PER_THREAD)) > 1:
                # Threads that outlived the call, as ONNX Runtime's do, would hang a fork.
                with ThreadPoolExecutor(threads) as pool:
                    parts = pool.map(self._product, vectors.flatten(0, -2).chunk(threads))
                return torch.cat(list(parts)).unflatten(0, vectors.shape[:-1])
        return self._product(vectors)

    def _product(self, vectors: Any) -> Any:
        unit, peak = (vectors, None) if self.is_bounded else _to_unit(vectors)
        return self._from_bytes(unit.op("QuantizeLinear", _STEP, _ZERO), peak)

    def _from_bytes(self, rows: Symbol, peak: Symbol | None) -> Symbol:
        weights, scales = _round_columns(self._plain[0].weight.detach().numpy().T)
        inputs = weights, _STEP, scales, _ZERO, None, None if peak else self.bias
        product = rows.op("MatMulIntegerToFloat", *inputs, domain=CONTRIB)
        if peak is None:
            return product
        return product * peak if self.bias is None else product * peak + self.bias


class Int8Biaffine(Int8Linear):
    """Scales the two factors, which is cheaper than to scale their product."""

    traced = ("forward",)

    def forward(self, left: Any, right: Any) -> Symbol:  # type: ignore[override]
        (left, left_peak), (right, right_peak) = (_to_unit(with_one(x)) for x in (left, right))
        # With the arcs last, the inner loop is long.
        product = left.permute(1, 0).unsqueeze(1) * right.permute(1, 0)
        rows = product.op("QuantizeLinear", _STEP, _ZERO).flatten(0, 1).permute(1, 0)
        return self._from_bytes(rows, left_peak * right_peak)


def _to_unit(vectors: Any) -> tuple[Any, Symbol]:
    """The vectors scaled into -1 ... 1, and the factor (..., 1) that undoes that."""
    peak = vectors.op("Abs").op("ReduceMax", [-1])
    # A row of zeros gives arbitrary bytes, which its factor of 0 then cancels.
    return vectors * peak.op("Reciprocal"), peak


class Int8BiLSTM(nn.Module):
    """ONNX Runtime's int8 LSTM takes its scales from the extremes of the whole batch.

    We pin them. The input gets two extra columns at its bounds, and each direction gets
    two extra units that are saturated at +1 and -1. No weight reads any of them.
    """

    traced = ("forward",)

    def __init__(self, plain: BiLSTM) -> None:
        super().__init__()
        self.hidden = plain.hidden
        layers = zip(plain.forwards, plain.backwards, strict=True)
        self.layers = [[lstm.state_dict() for lstm in directions] for directions in layers]

    def forward(self, vectors: Symbol, lengths: Symbol) -> Symbol:
        """As `BiLSTM.forward`, for vectors within INPUT_BOUND."""
        size, width = self.hidden + 2, self.layers[0][0]["weight_ih_l0"].shape[1]
        pins = np.array([1.0, -1.0])
        states = vectors.permute(1, 0, 2).pad((0, 2)) + np.pad(pins * INPUT_BOUND, (width, 0))
        ones = lengths.op("Sign").cast("float32").unsqueeze(1)
        first = ones * np.tile(np.pad(pins, (self.hidden, 0)), (2, 1, 1))
        start = lengths.cast("int32"), first, first * _SATURATED, None
        zero = np.zeros((2, 4 * size), np.int8)
        for i, directions in enumerate(self.layers):
            gates = [_pinned_gates(lstm, self.hidden, first=i == 0) for lstm in directions]
            inputs, recurrent, bias = map(np.stack, zip(*gates, strict=True))
            inputs, input_scales = _round_columns(inputs)
            recurrent, recurrent_scales = _round_columns(recurrent)
            states = states.op(
                "DynamicQuantizeLSTM",
                *(inputs, recurrent, bias, *start, input_scales, zero, recurrent_scales, zero),
                domain=CONTRIB,
                hidden_size=size,
                direction="bidirectional",
            )  # (words, directions, sentences, size)
            if i + 1 < len(self.layers):
                states = states.permute(0, 2, 1, 3).flatten(2)
            else:
                states = states.op("Slice", [0], [self.hidden], [3]).permute(2, 0, 1, 3)
        return states.flatten(2)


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
    """Round a matrix, with a scale for each column.

    weights: (..., inputs, outputs) -> the same in int8, and the scales (..., outputs)
    """
    scales = np.maximum(np.abs(weights).max(-2), 1e-12) / np.float32(_WEIGHT_RANGE)
    return np.rint(weights / scales[..., None, :]).astype(np.int8), scales
