"""Runs a function that is written in torch as one graph of ONNX Runtime.

On one sentence, calling a small torch operation costs more than its arithmetic. torch's
own exporter takes seconds to start, so we trace the few operations that we use.
"""

from collections.abc import Callable, Sequence
from functools import partialmethod
from typing import Any

import numpy as np
import torch
from torch import Tensor

from .runtime import ELEMENTS, node, session


class Symbol:
    """Stands for a tensor, and records what is done to it. Its methods are torch's."""

    def __init__(self, name: str, nodes: list[bytes], constants: dict[str, np.ndarray]) -> None:
        self.name, self._nodes, self._constants = name, nodes, constants

    @classmethod
    def __torch_function__(
        cls, function: Callable, types: Any, args: Sequence = (), kwargs: dict | None = None
    ) -> Any:
        return getattr(cls, function.__name__)(*args, **kwargs or {})

    def op(self, operator: str, *others: Any, **settings: Any) -> "Symbol":
        """An ONNX operator on this and other symbols or constants."""
        return _record(operator, [self, *others], **settings)[0]

    def _name_of(self, value: Any) -> str:
        if value is None or isinstance(value, Symbol):
            return value.name if value else ""
        array = value.detach().numpy() if isinstance(value, Tensor) else np.asarray(value)
        name = f"constant{len(self._constants)}"
        self._constants[name] = array.astype(np.float32) if array.dtype == float else array
        return name

    __add__ = __radd__ = partialmethod(op, "Add")
    __mul__ = partialmethod(op, "Mul")
    __truediv__ = partialmethod(op, "Div")
    __matmul__ = partialmethod(op, "MatMul")
    clamp = partialmethod(op, "Clip")
    relu = partialmethod(op, "Relu")
    sigmoid = partialmethod(op, "Sigmoid")
    tanh = partialmethod(op, "Tanh")
    type_as = partialmethod(op, "CastLike")

    def cast(self, dtype: str) -> "Symbol":
        return self.op("Cast", to=ELEMENTS[dtype])

    def leaky_relu(self, negative_slope: float, inplace: bool) -> "Symbol":
        return self.op("LeakyRelu", alpha=negative_slope)

    def layer_norm(self, shape: Any, weight: Tensor, bias: Tensor, eps: float) -> "Symbol":
        return self.op("LayerNormalization", weight, bias, epsilon=eps)

    def pad(self, sizes: tuple[int, int], mode: str = "constant", value: float = 0.0) -> "Symbol":
        return self.op("Pad", sizes, value, [-1], mode=mode)

    def permute(self, *dims: int) -> "Symbol":
        return self.op("Transpose", perm=list(dims))

    def unsqueeze(self, dim: int) -> "Symbol":
        return self.op("Unsqueeze", [dim])

    def flatten(self, first: int = 0, last: int = -1) -> "Symbol":
        if first >= 0 and last == -1:
            return self.op("Reshape", [0] * first + [-1])
        after = [] if last == -1 else [self.op("Shape", start=last + 1)]
        return self.op("Reshape", self.cat([self.op("Shape", end=first), [-1], *after], 0))

    def split(self, sizes: list[int], dim: int) -> list["Symbol"]:
        return _record("Split", [self, sizes], len(sizes), axis=dim)

    def chunk(self, count: int, dim: int) -> list["Symbol"]:
        return _record("Split", [self], count, axis=dim, num_outputs=count)

    @staticmethod
    def cat(parts: Sequence[Any], dim: int) -> "Symbol":
        return _record("Concat", parts, axis=dim)[0]

    def on(self, array: "Symbol") -> "Symbol":
        return array

    @staticmethod
    def take(table: Any, rows: Any) -> "Symbol":
        return _record("Gather", [table, rows])[0]


def _record(operator: str, inputs: Sequence, count: int = 1, **settings: Any) -> list[Symbol]:
    owner = next(x for x in inputs if isinstance(x, Symbol))
    nodes, constants = owner._nodes, owner._constants
    names = [f"{operator}{len(nodes)}.{i}" for i in range(count)]
    nodes.append(node(operator, list(map(owner._name_of, inputs)), names, **settings))
    return [Symbol(name, nodes, constants) for name in names]


class Traced:
    """Traces a function on its first call. Inside another trace, it becomes part of that.

    The function takes tensors, arrays, and None in places where it always gets None. It
    returns a tensor or a tuple of them, and must not look at shapes or values.
    """

    def __init__(self, function: Callable[..., Any]) -> None:
        self._function = function
        self._graph: tuple[Any, list[str], bool] | None = None

    def __call__(self, *inputs: Any) -> Any:
        if isinstance(inputs[0], Symbol):
            return self._function(*inputs)
        feed = {
            str(i): x if isinstance(x, np.ndarray) else x.numpy()
            for i, x in enumerate(inputs)
            if x is not None
        }
        graph, outputs, is_tuple = self._graph = self._graph or self._traced(feed, len(inputs))
        results = tuple(map(torch.from_numpy, graph.run(outputs, feed)))
        return results if is_tuple else results[0]

    def _traced(self, feed: dict[str, np.ndarray], count: int) -> tuple[Any, list[str], bool]:
        nodes: list[bytes] = []
        constants: dict[str, np.ndarray] = {}
        names = map(str, range(count))
        found = self._function(*(Symbol(x, nodes, constants) if x in feed else None for x in names))
        outputs = [x.name for x in (found if isinstance(found, tuple) else [found])]
        inputs = {name: x.dtype.name for name, x in feed.items()}
        return session(nodes, inputs, constants, outputs), outputs, isinstance(found, tuple)
