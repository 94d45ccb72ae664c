"""Low-rank adapters (Hu et al. 2022): a frozen linear layer plus a small one that learns."""

from typing import Any

import torch
from torch import Tensor, nn

from .composed import Composed
from .int8 import quantized

_SCALE = 2.0


class _FrozenProduct(torch.autograd.Function):
    """A product with frozen weights, in int8 both ways. That is twice as fast as float32."""

    @staticmethod
    def forward(context: Any, vectors: Tensor, ahead: nn.Module, back: nn.Module) -> Tensor:
        context.back = back
        return ahead(vectors.detach())

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor, None, None]:  # type: ignore[override]
        return context.back(gradient.contiguous()), None, None


class AdaptedLinear(Composed):
    """Stands in for a linear layer of a frozen encoder. With a `rank` of 0, nothing learns."""

    def __init__(self, frozen: nn.Linear, rank: int) -> None:
        super().__init__()
        self.frozen, self.bias = frozen.weight, frozen.bias
        outputs, inputs = frozen.weight.shape
        self.out_features = outputs
        self.down = nn.Parameter((torch.rand(rank, inputs) * 2 - 1) / inputs**0.5, rank > 0)
        self.up = nn.Parameter(torch.zeros(outputs, rank), rank > 0)
        self._products: list[nn.Module] = []

    @property
    def weight(self) -> Tensor:
        return self.frozen.addmm(self.up, self.down, alpha=_SCALE)

    def forward(self, vectors: Tensor) -> Tensor:
        """The frozen product plus the adapter's.

        vectors: (..., inputs) -> (..., outputs)
        """
        if self.training and vectors.is_cpu and not torch.is_autocast_enabled("cpu"):
            self._products = self._products or [
                _int8_product(self.frozen, self.bias),
                _int8_product(self.frozen.T, None),
            ]
            product = _FrozenProduct.apply(vectors, *self._products)
        else:
            product = nn.functional.linear(vectors, self.frozen, self.bias)
        if not len(self.down):
            return product
        low = nn.functional.linear(vectors, self.down).flatten(0, -2)
        return product.flatten(0, -2).addmm(low, self.up.T, alpha=_SCALE).view_as(product)

    def __getstate__(self) -> dict[str, Any]:
        return {**self.__dict__, "_products": []}


def _int8_product(weight: Tensor, bias: Tensor | None) -> nn.Module:
    plain = nn.Linear(weight.shape[1], len(weight), device="meta")
    plain.weight, plain.bias = nn.Parameter(weight, False), bias  # type: ignore[assignment]
    return quantized(plain)


def adapt(layers: nn.ModuleList, *, rank: int, frozen_layers: int) -> None:
    """Give each linear layer above the lowest `frozen_layers` an adapter."""
    for number, layer in enumerate(layers):
        for parent in list(layer.modules()):
            for name, child in parent.named_children():
                if isinstance(child, nn.Linear):
                    setattr(parent, name, AdaptedLinear(child, rank * (number >= frozen_layers)))
