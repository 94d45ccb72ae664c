"""AdamW through torch's fused kernel, which is several times faster than Thinc's Adam."""

from collections.abc import Iterable
from typing import Any

import torch
from thinc.api import Optimizer, registry, warmup_linear, xp2torch
from torch import Tensor
from torch.optim.adamw import adamw

from ..nn.losses import mixed_precision

_MUON_MOMENTUM = 0.95


class FusedAdamW(Optimizer):
    """AdamW, or with `orthogonal` Muon for the weights whose keys a shim has put in `hidden`."""

    def __init__(self, *args: Any, orthogonal: bool, **settings: Any) -> None:
        super().__init__(*args, **settings)
        self.orthogonal = orthogonal
        self.hidden: set[tuple[int, str]] = set()

    def __call__(
        self, key: tuple[int, str], weights: Any, gradient: Any, *, lr_scale: float = 1.0
    ) -> tuple[Any, Any]:
        """Update `weights` in place."""
        parameter = xp2torch(weights)
        if self.orthogonal and key in self.hidden:
            self._muon(key, parameter, xp2torch(gradient), self.learn_rate * lr_scale)
        else:
            self._adamw(key, parameter, xp2torch(gradient), self.learn_rate * lr_scale)
        gradient.fill(0)
        return weights, gradient

    def _muon(self, key: tuple[int, str], parameter: Tensor, gradient: Tensor, rate: float) -> None:
        momentum: Any = self.mom1.setdefault(key, torch.zeros_like(parameter))  # type: ignore[arg-type]
        momentum.lerp_(gradient, 1 - _MUON_MOMENTUM)
        with mixed_precision(parameter.device):
            step = _orthogonalised(gradient.lerp(momentum, _MUON_MOMENTUM))
        # Scaled to the size of an AdamW step, so that one learning rate serves both.
        parameter.mul_(1 - rate * self.L2).add_(step, alpha=-0.2 * rate * max(step.shape) ** 0.5)

    def _adamw(
        self, key: tuple[int, str], parameter: Tensor, gradient: Tensor, rate: float
    ) -> None:
        if key not in self.mom1:
            self.mom1[key], self.mom2[key] = (torch.zeros_like(parameter) for _ in "12")  # type: ignore[assignment]
        steps_done = torch.tensor(float(self.nr_update[key]), device=parameter.device)
        self.nr_update[key] += 1
        adamw(
            [parameter],
            [gradient.contiguous()],
            [self.mom1[key]],  # type: ignore[list-item]
            [self.mom2[key]],  # type: ignore[list-item]
            [],
            [steps_done],
            fused=True,
            amsgrad=False,
            maximize=False,
            beta1=self.b1,
            beta2=self.b2,
            lr=rate,
            weight_decay=self.L2 if parameter.dim() > 1 else 0.0,
            eps=self.eps,
        )


def _orthogonalised(matrix: Tensor) -> Tensor:
    """Moves all singular values near 1, by the Newton-Schulz iteration of Muon (Jordan 2024)."""
    if len(matrix) > matrix.shape[1]:
        return _orthogonalised(matrix.T).T
    matrix = matrix / (matrix.norm() + 1e-12)
    for _ in range(5):
        gram = matrix @ matrix.T
        matrix = matrix.addmm(
            gram.addmm(gram, gram, beta=-4.775, alpha=2.0315), matrix, beta=3.4445
        )
    return matrix


@registry.optimizers("depparse_plus.AdamW.v1")
def make_adamw(
    *,
    learn_rate: float | Iterable[float],
    warmup_steps: int = 0,
    total_steps: int | str = 0,
    beta1: float = 0.9,
    beta2: float = 0.99,
    weight_decay: float = 0.01,
    grad_clip: float = 5.0,
    orthogonal: bool = False,
) -> Optimizer:
    """Make the optimizer.

    warmup_steps, total_steps: if the latter is given, the rate rises to `learn_rate` and then
        falls to 0. `nlp.initialize` and `nlp.resume_training` pass a variable such as
        `${training.max_steps}` as its text, and the rate then stays as it is.
    grad_clip: the largest norm of all gradients of one of our networks together.
    orthogonal: update the BiLSTM and the layers after it with Muon. That needs fewer
        steps, each a little slower.
    """
    if isinstance(total_steps, int) and total_steps and isinstance(learn_rate, float):
        learn_rate = warmup_linear(learn_rate, warmup_steps, total_steps)  # type: ignore[assignment]
    return FusedAdamW(
        learn_rate,  # type: ignore[arg-type]
        L2=weight_decay,
        beta1=beta1,
        beta2=beta2,
        grad_clip=grad_clip,
        use_averages=False,
        orthogonal=orthogonal,
    )
