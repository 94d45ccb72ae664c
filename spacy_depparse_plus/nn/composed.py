"""The base of linear layers whose weights are put together from parts."""

from torch import Tensor, nn


class Composed(nn.Module):
    """The int8 path treats it as an `nn.Linear`, and composes its `weight` once."""

    bias: Tensor
    out_features: int

    @property
    def weight(self) -> Tensor:
        """The layer's matrix, (outputs, inputs)."""
        raise NotImplementedError
