"""A Hugging Face encoder that reads the parser's words, one sentence at a time."""

from typing import TYPE_CHECKING, Any

import torch
from spacy.util import registry
from thinc.api import Model, torch2xp, xp2torch

from ..nn.losses import mixed_precision
from ..nn.pieces import encode_words
from .bridge import Backprop, no_backprop
from .context import ContextInput

if TYPE_CHECKING:
    from .transformer_shim import TransformerShim

_MAX_WINDOW = 512


@registry.architectures("depparse_plus.Transformer.v1")
def build_transformer(
    *,
    name: str,
    frozen: bool = False,
    frozen_layers: int = 0,
    rate_scale: float = 0.05,
    layer_decay: float = 1.0,
) -> Model:
    """For the `tok2vec` of our parsers. Maps a ContextInput to vectors (words, width).

    name: a BERT-like model on the Hugging Face Hub, or a folder.
    frozen: train only what stands above the encoder. Its embeddings are never trained.
    frozen_layers: how many of its lowest layers are not trained, which saves time.
    rate_scale: the last layer's learning rate, as a share of the optimizer's.
    layer_decay: each layer's learning rate, as a share of the next one's.
    """
    # Only here, because `spacy package` imports every architecture, also without the extra.
    from .transformer_shim import TransformerShim

    return Model(
        "word_transformer",
        _forward,
        init=_init,
        dims={"nO": None},
        shims=[TransformerShim(rate_scale=rate_scale, layer_decay=layer_decay)],
        attrs={"name": name, "frozen": frozen, "frozen_layers": frozen_layers, "reads_words": True},
    )


def _init(model: Model, X: Any = None, Y: Any = None) -> None:
    shim: TransformerShim = model.shims[0]  # type: ignore[assignment]
    if shim.module is None:
        shim.fetch(model.attrs["name"])
    model.set_dim("nO", shim.module.config.hidden_size)


def _forward(model: Model, words: ContextInput, is_train: bool) -> tuple[Any, Backprop]:
    shim: TransformerShim = model.shims[0]  # type: ignore[assignment]
    # RoBERTa's first two positions are reserved.
    window = min(shim.module.config.max_position_embeddings - 2, _MAX_WINDOW)

    def encode(transformer: torch.nn.Module) -> torch.Tensor:
        return encode_words(
            transformer, shim.tokenizer, words.spellings, words.bounds, window=window
        )

    if not is_train or model.attrs["frozen"]:
        with torch.no_grad():
            return torch2xp(encode(shim.for_inference(tuned=words.tuned))), no_backprop
    shim.module.get_input_embeddings().requires_grad_(False)
    shim.freeze(model.attrs["frozen_layers"])
    with mixed_precision(shim.device):
        vectors = encode(shim.module.train())

    def backprop(d_vectors: Any) -> None:
        vectors.backward(xp2torch(d_vectors, device=shim.device))

    return torch2xp(vectors), backprop
