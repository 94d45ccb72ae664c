"""Marks the matrices between a network's input and its output, which Muon may train.

Embeddings and output layers learn better with AdamW.
"""

from torch import nn


class HiddenLinear(nn.Linear):
    """A linear layer whose output is a hidden vector."""


def hidden_matrices(network: nn.Module) -> list[str]:
    """The names of the matrices of a network's LSTMs and HiddenLinear layers."""
    return [
        name
        for prefix, module in network.named_modules()
        if isinstance(module, HiddenLinear | nn.LSTM)
        for name, weights in module.named_parameters(prefix)
        if weights.dim() == 2
    ]
