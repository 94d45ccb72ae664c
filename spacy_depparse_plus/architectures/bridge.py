"""What joins torch modules to Thinc."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import torch
from thinc.api import Optimizer, PyTorchShim, get_torch_default_device, torch2xp
from torch import nn

from ..nn.hidden import hidden_matrices
from ..nn.int8 import quantized
from ..nn.storage import UNTRAINED, dump_network, load_network
from ..nn.threads import working


def default_device() -> torch.device:
    """Thinc's device if that is CUDA. On a Mac's GPU, Thinc only sees copies of the weights."""
    device = get_torch_default_device()
    return device if device.type == "cuda" else torch.device("cpu")


class TunedShim(PyTorchShim):
    """A shim that keeps an int8 copy of its module for inference, until the weights change."""

    _model: Any
    _tuned: tuple[nn.Module, nn.Module] | None = None

    @property
    def module(self) -> Any:
        return self._model

    def for_inference(self, *, tuned: bool) -> Any:
        if tuned and self._tuned and self._tuned[0] is self._model:
            return self._tuned[1]
        if not tuned or self.device.type != "cpu":
            return self._model.eval() if self._model.training else self._model
        self._tuned = self._model, quantized(self._model)
        return self._tuned[1]

    @contextmanager
    def inferring(self, *, tuned: bool) -> Iterator[Any]:
        """The module for inference, in inference mode."""
        module = self.for_inference(tuned=tuned)
        with torch.inference_mode():
            yield module

    def to_device(self, device_type: str, device_id: int) -> None:
        self._tuned = None
        if self._model is not None and (device_type == "cpu" or torch.cuda.is_available()):
            super().to_device(device_type, device_id)

    def rate_scale(self, name: str) -> float:
        """The factor on the learning rate of one parameter."""
        return 1.0

    def finish_update(self, optimizer: Optimizer) -> None:
        self._tuned = None
        if self._model is None:
            return
        if optimizer.grad_clip:  # over all weights; Thinc clips each tensor on its own
            nn.utils.clip_grad_norm_(self._model.parameters(), optimizer.grad_clip)
        if (hidden := getattr(optimizer, "hidden", None)) is not None:  # ours, for Muon
            hidden.update((self.id, name) for name in hidden_matrices(self._model))
        for name, parameter in self._model.named_parameters():
            if parameter.grad is not None:
                arrays: list[Any] = [torch2xp(parameter.data), torch2xp(parameter.grad)]
                updated, _ = optimizer((self.id, name), *arrays, lr_scale=self.rate_scale(name))
                if updated is not arrays[0]:
                    arrays[0][...] = updated
                parameter.grad = None

    def __getstate__(self) -> dict[str, Any]:
        return {**self.__dict__, "_tuned": None}


class NetworkShim(TunedShim):
    """Holds no network until one is built from training data or loaded."""

    def __init__(self) -> None:
        super().__init__(None)

    def hold(self, network: nn.Module) -> None:
        self._model = network.to(default_device())

    def to_bytes(self) -> bytes:
        return UNTRAINED if self._model is None else dump_network(self._model)

    def from_bytes(self, bytes_data: bytes) -> "NetworkShim":
        if bytes_data != UNTRAINED:
            with working(on_one_thread=True):
                self.hold(load_network(bytes_data))
        return self


def no_backprop(gradient: Any) -> None:
    """The callback of a forward pass that does not train."""


Backprop = Callable[[Any], Any]
