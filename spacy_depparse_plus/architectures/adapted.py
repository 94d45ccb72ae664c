"""A public encoder that stays as it is, with adapters of our own."""

import threading
from pathlib import Path
from typing import Any

import torch
from spacy.util import registry
from thinc.api import Model, torch2xp, xp2torch

from ..nn.adapters import adapt
from ..nn.losses import mixed_precision
from ..nn.pieces import encode_words
from ..nn.storage import dump_tensors, load_spec, load_tensors
from .bridge import Backprop, TunedShim, default_device, no_backprop
from .context import ContextInput
from .encoder_files import EncoderFiles

# Weights of the encoder that are stored with the adapters, to tell it from one of the same shape.
_FINGERPRINT = "embeddings.LayerNorm.weight"
_loading = threading.Lock()


class AdapterShim(TunedShim):
    """Stores only the adapters. The encoder is loaded from its `files` when it is first needed.

    settings: those of depparse_plus.AdaptedTransformer.v1
    """

    def __init__(self, settings: dict[str, Any]) -> None:
        super().__init__(None)
        self.settings, self.files = settings, EncoderFiles(settings["name"], settings["revision"])
        self.tokenizer: Any = None
        self._stored = b""

    @property
    def module(self) -> Any:
        if self._model is None:
            # Stored adapters need no random numbers, so loading them leaves the caller's seed.
            with _loading, torch.random.fork_rng(devices=[], enabled=bool(self._stored)):
                self._model = self._model or self._loaded().to(default_device())
        return self._model

    def _loaded(self) -> torch.nn.Module:
        encoder, self.tokenizer = self.files.load(self.settings["layers"])
        tensors = load_tensors(self._stored) if self._stored else {}
        own = encoder.get_parameter(_FINGERPRINT)
        wanted = tensors.pop(_FINGERPRINT, own).float()
        if wanted.shape != own.shape or not torch.allclose(wanted, own, atol=0.01):
            raise ValueError(
                f"The adapters were trained on {self.settings['name']}, and "
                f"{self.files.folder()} holds another encoder."
            )
        encoder.requires_grad_(False)
        adapt(encoder.encoder.layer, **{x: self.settings[x] for x in ("rank", "frozen_layers")})
        encoder.load_state_dict(tensors, strict=False)
        return encoder

    def rate_scale(self, name: str) -> float:
        # The half that starts at zero learns better at a higher rate (Hayou et al. 2024).
        return self.settings["rate_scale"] * (2 if name.endswith(".up") else 1)

    def to_bytes(self, *, compact: bool = False) -> bytes:
        if self._model is None and not compact:
            return self._stored
        parameters = self.module.named_parameters()
        tensors = {name: x for name, x in parameters if x.requires_grad or name == _FINGERPRINT}
        return dump_tensors(tensors, {"settings": self.settings}, compact=compact)

    def from_bytes(self, bytes_data: bytes) -> "AdapterShim":
        self._model, self._stored = None, bytes_data
        if bytes_data:
            self.settings = load_spec(bytes_data)["settings"]
        return self

    def __getstate__(self) -> dict[str, Any]:
        unloaded = {"_model": None, "tokenizer": None, "_stored": self.to_bytes()}
        return super().__getstate__() | unloaded


def stored_transformer(adapters: bytes, folder: str | None) -> Model:
    """The tok2vec that has these adapters. `folder` holds its encoder, in place of the Hub."""
    model = build_adapted_transformer(**load_spec(adapters)["settings"])
    shim: AdapterShim = model.shims[0].from_bytes(adapters)  # type: ignore[assignment]
    if folder:
        shim.files.name = str(Path(folder).absolute())
    return model


@registry.architectures("depparse_plus.AdaptedTransformer.v1")
def build_adapted_transformer(
    *,
    name: str,
    revision: str | None = None,
    layers: int = 0,
    frozen_layers: int = 0,
    rank: int = 16,
    rate_scale: float = 0.25,
) -> Model:
    """For the `tok2vec` of our parsers. Maps a ContextInput to vectors (words, width).

    name: a BERT or RoBERTa model on the Hugging Face Hub, or a folder.
    revision: its commit on the Hub.
    layers: how many of its layers to keep, or 0 for all. The top ones add little to a parser.
    frozen_layers: how many of its lowest layers get no adapters, which saves time.
    rank: of each adapter.
    rate_scale: their learning rate, as a share of the optimizer's.
    """
    settings = dict(locals())
    return Model(
        "adapted_transformer",
        _forward,
        init=_init,
        dims={"nO": None},
        shims=[AdapterShim(settings)],
        attrs={"reads_words": True},
    )


def _init(model: Model, X: Any = None, Y: Any = None) -> None:
    model.set_dim("nO", 2 * model.shims[0].module.config.hidden_size)  # type: ignore[attr-defined]


def _forward(model: Model, words: ContextInput, is_train: bool) -> tuple[Any, Backprop]:
    shim: AdapterShim = model.shims[0]  # type: ignore[assignment]
    window = min(shim.module.config.max_position_embeddings - 2, 512)

    def encode(transformer: torch.nn.Module) -> torch.Tensor:
        return encode_words(
            transformer,
            shim.tokenizer,
            words.spellings,
            words.bounds,
            window=window,
            all_pieces=True,
        )

    if not is_train:
        with torch.no_grad():
            return torch2xp(encode(shim.for_inference(tuned=words.tuned))), no_backprop
    with mixed_precision(shim.device):
        vectors = encode(shim.module.train())

    def backprop(d_vectors: Any) -> None:
        vectors.backward(xp2torch(d_vectors, device=shim.device))

    return torch2xp(vectors), backprop
