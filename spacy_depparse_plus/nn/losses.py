"""Losses, probabilities and the precision of training."""

import numpy as np
import torch
from torch import Tensor, nn

IGNORE = -100


def summed_loss(scores: Tensor, targets: Tensor) -> Tensor:
    """Cross entropy of scores (..., classes), summed over the targets that are not IGNORE."""
    return nn.functional.cross_entropy(
        scores.flatten(0, -2).float(), targets.flatten(), ignore_index=IGNORE, reduction="sum"
    )


def partial_loss(scores: Tensor, allowed: Tensor) -> Tensor:
    """The negative log probability of the `allowed` classes, summed over the rows that have any."""
    rows = allowed.any(-1)
    own = scores[rows].float().log_softmax(-1)
    return -own.masked_fill(~allowed[rows], -torch.inf).logsumexp(-1).sum()


def log_softmax(scores: np.ndarray) -> np.ndarray:
    """Over the last axis. Faster than torch's on short rows, and the same in any batch."""
    scores = scores - scores.max(-1, keepdims=True)
    return scores - np.log(np.exp(scores).sum(-1, keepdims=True))


def mixed_precision(device: torch.device, wanted: bool = True) -> torch.autocast:
    """A block that computes in bfloat16 where the hardware has it. Emulated, that is slow."""
    if device.type == "cuda":
        return torch.autocast(
            "cuda", torch.bfloat16, wanted and torch.cuda.is_bf16_supported(False)
        )
    native = device.type == "cpu" and torch.cpu._is_avx512_bf16_supported()
    return torch.autocast("cpu", torch.bfloat16, wanted and native)
