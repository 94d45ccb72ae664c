"""Stores and trains an encoder through spacy-transformers. Importing it needs that extra."""

import re
import sys
from tempfile import TemporaryDirectory
from typing import Any

import srsly
import torch

from ..extras import require
from .bridge import TunedShim, default_device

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
        self._model.config.dtype = torch.float32  # in which it is built when it is loaded again

    def from_bytes(self, bytes_data: bytes) -> "TransformerShim":
        stored: Any = srsly.msgpack_loads(bytes_data)
        if stored["state"] and stored["state"][:2] == b"PK":  # HFShim would unpickle it
            raise ValueError("The transformer's weights are a pickle. Only safetensors are loaded.")
        del stored
        HFShim.from_bytes(self, bytes_data)
        if self._model is not None:
            self._model.to(default_device())
        return self

    def freeze(self, layers: int) -> None:
        """Keep the lowest layers from learning."""
        for name, parameter in self._model.named_parameters():
            if _layer_of(name) < layers:
                parameter.requires_grad_(False)

    def rate_scale(self, name: str) -> float:
        above = self._model.config.num_hidden_layers - 1 - _layer_of(name)
        return self._rate_scale * self._layer_decay**above


def _layer_of(parameter: str) -> int:
    return int(layer[1]) if (layer := re.search(r"\.(\d+)\.", parameter)) else 0
