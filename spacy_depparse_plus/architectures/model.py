"""One Thinc model around any of our networks, and the settings that they all have."""

import inspect
from collections.abc import Callable
from dataclasses import replace
from functools import wraps
from typing import Any, NamedTuple

import torch
from spacy.tokens import Doc
from spacy.util import registry
from thinc.api import Model, torch2xp, xp2torch

from ..nn.catalog import build_network
from ..nn.spec import Inventory, Sizes
from .bridge import Backprop, NetworkShim, no_backprop
from .context import ContextInput, context_width, word_context

_ENCODERS = ("bilstm", "attention")


class Job(NamedTuple):
    """The model's input.

    run: takes the network and the tok2vec's vectors. In training, it returns the loss.
    words: what the tok2vec reads, or None without one
    tuned: whether to use the int8 path
    """

    run: Callable[[Any, torch.Tensor | None], Any]
    words: ContextInput | None
    tuned: bool = False


def _model(
    above: dict[str, Any],
    *,
    rows: int = 65536,
    width: int = 96,
    hidden: int = 126,
    depth: int = 3,
    encoder: str = "bilstm",
    attention_heads: int = 4,
    reach: int = 0,
    features: dict[str, int] | None = None,
    cutoff: int = 2,
    tok2vec: Model | None = None,
) -> Model:
    """The sizes apply to a new network; a stored one brings its own.

    rows: of the table of hashed spellings. 8192 are enough beside a transformer; 0 drops it.
    width: of a word's vector.
    hidden, depth: of the BiLSTM, by direction. The int8 path adds two units to `hidden`,
        and is fastest where that gives a multiple of 16.
    encoder: "bilstm", or "attention", whose feed-forward layers have the width `hidden`.
    attention_heads, reach: of that encoder. Up to `reach`, it learns a bias by distance.
    features: further word representations with their widths; see docs/architectures.md.
    cutoff: how often a feature's symbol must occur in training to get a vector of its own.
    tok2vec: a spaCy tok2vec or listener, or depparse_plus.Transformer.v1.
    """
    if encoder not in _ENCODERS:
        raise ValueError(f"encoder must be one of {_ENCODERS}, not {encoder!r}.")
    sizes = Sizes(
        rows=rows,
        width=width,
        hidden=hidden,
        depth=depth,
        encoder=encoder,
        attention_heads=attention_heads,
        reach=reach,
        features=dict(features or {}),
        **above,
    )
    return Model(
        sizes.kind,
        _forward,
        init=_init,
        layers=[tok2vec] if tok2vec else [],
        refs={"tok2vec": tok2vec} if tok2vec else {},
        shims=[NetworkShim()],
        attrs={"sizes": sizes, "cutoff": cutoff, "dropout_rate": 0.0},
    )


def architecture(above: Callable[..., dict[str, Any]]) -> Callable[..., Model]:
    """Register `above` by its name, with the settings of `_model` added to its own.

    above: gives the fields of Sizes for what stands above the encoder
    """
    own = inspect.signature(above).parameters
    _, *shared = inspect.signature(_model).parameters.values()

    @wraps(above)
    def build(**settings: Any) -> Model:
        chosen = {name: settings.pop(name) for name in own if name in settings}
        model = _model(above(**chosen), **settings)
        model.attrs["default_sizes"] = _model(above()).attrs["sizes"]
        return model

    parameters = [*own.values(), *shared]
    build.__signature__ = inspect.Signature(parameters, return_annotation=Model)  # type: ignore[attr-defined]
    build.__annotations__ = {p.name: p.annotation for p in parameters} | {"return": Model}
    build.__doc__ = f"{inspect.getdoc(above)}\n\n{inspect.getdoc(_model)}"
    name = above.__name__.title().replace("_", "")
    return registry.architectures(f"depparse_plus.{name}.v1")(build)


def _init(
    model: Model, X: list[Doc] | None = None, Y: tuple[Sizes, Inventory] | None = None
) -> None:
    if X is None or Y is None:
        raise ValueError("The model needs sample Docs, and its sizes and inventory.")
    sizes, inventory = Y
    sizes = replace(sizes, context_width=context_width(model.layers[0], X) if model.layers else 0)
    model.shims[0].hold(build_network(sizes, inventory))  # type: ignore[attr-defined]


def _forward(model: Model, job: Job | list[Doc], is_train: bool) -> tuple[Any, Backprop]:
    if isinstance(job, list):  # `spacy debug model` passes Docs
        return model.attrs["predict_docs"](job), no_backprop
    shim: NetworkShim = model.shims[0]  # type: ignore[assignment]
    context = None
    if job.words is not None:
        vectors, backprop_context = word_context(model.layers[0], job.words, is_train)
        context = xp2torch(vectors, requires_grad=is_train, device=shim.device)
    if not is_train:
        with shim.inferring(tuned=job.tuned) as network:
            return job.run(network, context), no_backprop
    if context is not None:
        context.retain_grad()
    for module in shim.module.train().modules():
        if isinstance(module, torch.nn.Dropout):
            module.p = model.attrs["dropout_rate"]
    loss = job.run(shim.module, context)

    def backprop(d_loss: float) -> None:
        (loss * d_loss).backward()
        if context is not None:
            backprop_context(torch2xp(context.grad))  # type: ignore[arg-type]

    return loss.item(), backprop
