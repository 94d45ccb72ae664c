"""Sessions of ONNX Runtime for small graphs.

The `onnx` package would write these few messages, but importing it takes half a second,
which is twice the rest of a first call. The numbers are the fields of its onnx.proto.
"""

import os
import struct
from collections.abc import Sequence
from contextlib import suppress

import numpy as np

# Its official builds otherwise keep a device id, and report their use to Microsoft.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")

import onnxruntime  # noqa: E402

CONTRIB = "com.microsoft"
ELEMENTS = {"float32": 1, "uint8": 2, "int8": 3, "int32": 6, "int64": 7, "float64": 11}
# The field that holds an attribute of each kind, and the number of that kind.
_ATTRIBUTES = {float: (2, 1), int: (3, 2), str: (4, 3), list: (8, 7)}

Value = int | float | str | bytes

# One arena for all our sessions stays in the cache; one each would keep each one's peak.
with suppress(RuntimeError):  # the program has registered its own
    _ARENA = onnxruntime.OrtAllocatorType.ORT_ARENA_ALLOCATOR
    _CPU = onnxruntime.OrtMemoryInfo("Cpu", _ARENA, 0, onnxruntime.OrtMemType.DEFAULT)
    onnxruntime.create_and_register_allocator(_CPU, None)


def _varint(number: int) -> bytes:
    return bytes([number]) if number < 128 else bytes([number % 128 + 128]) + _varint(number // 128)


def _message(fields: dict[int, Value | list]) -> bytes:
    """A protocol buffer. A list is a repeated field."""
    parts = []
    for field, values in fields.items():
        for value in values if isinstance(values, list) else [values]:
            if isinstance(value, int):
                parts += [_varint(field * 8), _varint(value % 2**64)]
            elif isinstance(value, float):
                parts += [_varint(field * 8 + 5), struct.pack("<f", value)]
            else:
                data = value.encode() if isinstance(value, str) else value
                parts += [_varint(field * 8 + 2), _varint(len(data)), data]
    return b"".join(parts)


def node(
    operator: str,
    inputs: list[str],
    outputs: list[str],
    domain: str = "",
    **settings: Value | list,
) -> bytes:
    attributes = []
    for name, value in settings.items():
        field, kind = _ATTRIBUTES[type(value)]
        attributes.append(_message({1: name, field: value, 20: kind}))
    return _message({1: inputs, 2: outputs, 4: operator, 5: attributes, 7: domain})


def _declared(name: str, dtype: str) -> bytes:
    return _message({1: name, 2: _message({1: _message({1: ELEMENTS[dtype]})})})


def session(
    nodes: Sequence[bytes],
    inputs: dict[str, str],
    constants: dict[str, np.ndarray],
    outputs: Sequence[str],
) -> onnxruntime.InferenceSession:
    """A session that runs a graph of these nodes on one thread.

    `inputs` gives the dtype of each. The outputs are float32.
    """
    tensors = [
        _message({1: list(x.shape), 2: ELEMENTS[x.dtype.name], 8: name, 9: x.tobytes()})
        for name, x in constants.items()
    ]
    declared = [_declared(*pair) for pair in inputs.items()]
    results = [_declared(name, "float32") for name in outputs]
    graph = _message({1: list(nodes), 2: "int8", 5: tensors, 11: declared, 12: results})
    versions = [_message({1: "", 2: 18}), _message({1: CONTRIB, 2: 1})]
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    options.add_session_config_entry("session.use_env_allocators", "1")
    options.enable_cpu_mem_arena = options.enable_mem_pattern = False
    model = _message({1: 8, 7: graph, 8: versions})
    return onnxruntime.InferenceSession(model, options, ["CPUExecutionProvider"])
