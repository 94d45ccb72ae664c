"""A Hugging Face encoder that reads the parser's words, one sentence at a time."""

import re
import sys
from tempfile import TemporaryDirectory
from typing import Any

import srsly
import torch
from spacy.util import registry
from thinc.api import Model, torch2xp, xp2torch

from ..extras import require
from ..nn.losses import mixed_precision
from ..nn.pieces import encode_words
from .bridge import Backprop, TunedShim, default_device, no_backprop
from .context import ContextInput

if sys.version_info < (3, 11):  # where spacy-transformers stores its weights as a pickle
    raise ImportError(
        "depparse_plus.Transformer.v1 needs Python 3.11. On 3.10, use the large size or "
        "depparse_plus.AdaptedTransformer.v1."
    )
require("spacy_transformers", "transformers")

from spacy_transformers.data_classes import HFObjects  # noqa: E402
from spacy_transformers.layers.hf_shim import HFShim  # noqa: E402
from spacy_transformers.layers.transformer_model import huggingface_from_pretrained  # noqa: E402
from transformers import BertModel, BertTokenizer, PretrainedConfig  # noqa: E402

_MAX_WINDOW = 512


class TransformerShim(TunedShim, HFShim):
    """Holds an encoder whose own weights learn.

    spacy-transformers stores the encoder and its tokenizer; we set its learning rates.
    """

    def __init__(self, *, rate_scale: float, layer_decay: float) -> None:
        HFShim.__init__(self, HFObjects(None, None, None, {}, {}))
        self._rate_scale, self._layer_decay = rate_scale, layer_decay

    @property
    def tokenizer(self) -> Any:
        return self._hfmodel.tokenizer

    def fetch(self, name: str) -> None:
        with TemporaryDirectory(ignore_cleanup_errors=True) as folder:
            # BERT models from before that field, such as deepset/gbert-base, are saved with it.
            if "model_type" not in PretrainedConfig.get_config_dict(name)[0]:
                BertModel.from_pretrained(name).save_pretrained(folder)
                BertTokenizer.from_pretrained(name).save_pretrained(folder)
                name = folder
            self._hfmodel = huggingface_from_pretrained(name, {"use_fast": True}, {})
        # Weights that were saved in half precision are too coarse to learn.
        self._model = self._hfmodel.transformer.to(default_device(), torch.float32)

    def from_bytes(self, bytes_data: bytes) -> "TransformerShim":
        stored: Any = srsly.msgpack_loads(bytes_data)
        if stored["state"] and stored["state"][:2] == b"PK":  # HFShim would unpickle it
            raise ValueError("The transformer's weights are a pickle. Only safetensors are loaded.")
        del stored
        HFShim.from_bytes(self, bytes_data)
        if self._model is not None:
            self._model.to(default_device())
        return self

    def rate_scale(self, name: str) -> float:
        above = self._model.config.num_hidden_layers - 1 - _layer_of(name)
        return self._rate_scale * self._layer_decay**above


def _layer_of(parameter: str) -> int:
    return int(layer[1]) if (layer := re.search(r"\.(\d+)\.", parameter)) else 0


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
    for name, parameter in shim.module.named_parameters():
        if _layer_of(name) < model.attrs["frozen_layers"]:
            parameter.requires_grad_(False)
    with mixed_precision(shim.device):
        vectors = encode(shim.module.train())

    def backprop(d_vectors: Any) -> None:
        vectors.backward(xp2torch(d_vectors, device=shim.device))

    return torch2xp(vectors), backprop
