"""The biaffine parser as a Thinc model."""

from dataclasses import replace
from typing import Any, NamedTuple

import torch
from spacy.tokens import Doc
from spacy.util import registry
from thinc.api import Model, torch2xp, xp2torch

from ..nn.parser import ParserNetwork, TrainingBatch
from ..nn.spec import Inventory, Sizes
from ..trees.arrays import Ints
from .bridge import Backprop, NetworkShim, no_backprop
from .context import ContextInput, context_width, word_context


class InferenceBatch(NamedTuple):
    """The words have the vectors `table[types]`; `bounds` delimits their sentences."""

    table: torch.Tensor
    types: Ints
    bounds: Ints
    tuned: bool


@registry.architectures("depparse_plus.BiaffineParser.v1")
def build_biaffine_parser(
    *,
    rows: int = 65536,
    width: int = 96,
    hidden: int = 126,
    depth: int = 3,
    arc_width: int = 128,
    label_width: int = 32,
    tag_width: int = 96,
    tok2vec: Model | None = None,
) -> Model:
    """Maps a TrainingBatch to its loss, and an InferenceBatch to its Analysis.

    Either comes in a pair with a ContextInput, which is None without `tok2vec`.
    The sizes apply to a new network; a stored one brings its own.

    rows: of the table of hashed spellings. 8192 are enough beside a transformer.
    width: of a word's vector.
    hidden, depth: of the BiLSTM, by direction. The int8 path adds two units to `hidden`,
        and is fastest where that gives a multiple of 16.
    arc_width, label_width, tag_width: of the layers that feed each scorer. The cost of
        labels grows with the square of `label_width`.
    tok2vec: a spaCy tok2vec or listener, or depparse_plus.Transformer.v1. Its vectors
        are added to those of the spellings.
    """
    sizes = Sizes(
        rows=rows,
        width=width,
        hidden=hidden,
        depth=depth,
        arc_width=arc_width,
        label_width=label_width,
        tag_width=tag_width,
    )
    return Model(
        "biaffine_parser",
        _forward,
        init=_init,
        layers=[tok2vec] if tok2vec else [],
        refs={"tok2vec": tok2vec} if tok2vec else {},
        shims=[NetworkShim()],
        attrs={"sizes": sizes, "dropout_rate": 0.0},
    )


def _init(model: Model, X: list[Doc] | None = None, Y: Inventory | None = None) -> None:
    if X is None or Y is None:
        raise ValueError("The parser's model needs sample Docs and an inventory of labels.")
    width = context_width(model.layers[0], X) if model.layers else 0
    sizes = replace(model.attrs["sizes"], context_width=width)
    model.shims[0].hold(ParserNetwork(sizes=sizes, inventory=Y))  # type: ignore[attr-defined]


def _forward(
    model: Model, inputs: tuple[TrainingBatch | InferenceBatch, ContextInput | None], is_train: bool
) -> tuple[Any, Backprop]:
    batch, words = inputs
    shim: NetworkShim = model.shims[0]  # type: ignore[assignment]
    context = None
    if words is not None:
        vectors, backprop_context = word_context(model.layers[0], words, is_train)
        context = xp2torch(vectors, requires_grad=is_train, device=shim.device)
    if isinstance(batch, InferenceBatch):
        network = shim.for_inference(tuned=batch.tuned)
        with torch.inference_mode():
            return network.analyse(batch.table, batch.types, batch.bounds, context), no_backprop
    if context is not None:
        context.retain_grad()
    for module in shim.module.train().modules():
        if isinstance(module, torch.nn.Dropout):
            module.p = model.attrs["dropout_rate"]
    loss = shim.module(batch, context)

    def backprop(d_loss: float) -> None:
        (loss * d_loss).backward()
        if context is not None:
            backprop_context(torch2xp(context.grad))  # type: ignore[arg-type]

    return loss.item(), backprop
