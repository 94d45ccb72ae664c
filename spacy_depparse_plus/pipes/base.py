"""What our components share: batching, bundled weights and storage."""

import threading
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any, ClassVar

from spacy import util
from spacy.pipeline import TrainablePipe
from spacy.tokens import Doc
from spacy.vocab import Vocab
from thinc.api import Model

from ..architectures.bridge import NetworkShim
from ..nn.parser import ParserNetwork
from ..nn.spec import Inventory
from ..nn.storage import read_inventory

WEIGHTS = "model.safetensors"
_MODELS = Path(__file__).parents[1] / "models"
# Enough to fill the buckets, and little enough to bound the memory.
_BATCH_TOKENS = 30_000


def bundled_folder(lang: str, factory: str) -> Path:
    return _MODELS / lang / factory


def bundled_factories(lang: str) -> list[str]:
    return sorted(path.parent.name for path in (_MODELS / lang).glob(f"*/{WEIGHTS}"))


class Lock:
    """A lock that a copy or a pickle gets anew."""

    def __init__(self) -> None:
        self.held = threading.RLock()

    def __reduce__(self) -> tuple[type, tuple[()]]:
        return Lock, ()


class NetworkPipe(TrainablePipe):
    """A component whose weights are trained, loaded or, failing both, the bundled ones."""

    factory: ClassVar[str]

    def __init__(
        self, vocab: Vocab, model: Model, name: str, *, scorer: Callable[..., Any] | None
    ) -> None:
        super().__init__(vocab, model, name)
        self.scorer = scorer
        self._lock = Lock()

    @property
    def shim(self) -> NetworkShim:
        return self.model.shims[0]

    @property
    def network(self) -> ParserNetwork:
        if not self._load_bundled():
            why = "its tok2vec" if self.model.layers else f"the language {self.vocab.lang!r}"
            raise ValueError(
                f"{self.name} is not trained, and no weights are bundled for {why}. Train it "
                "with `spacy project run train-ud` or `spacy train`, or load a trained pipeline."
            )
        return self.shim.module

    @property
    def inventory(self) -> Inventory | None:
        """Loads no weights: spaCy asks for the labels before it trains or loads a component."""
        if self.shim.module is not None:
            return self.shim.module.inventory
        return read_inventory(path) if (path := self._bundled_weights()) else None

    def _bundled_weights(self) -> Path | None:
        path = bundled_folder(self.vocab.lang, self.factory) / WEIGHTS
        return path if path.is_file() and not self.model.layers else None

    def _load_bundled(self) -> bool:
        """Only on first use, because `spacy.load` and `spacy train` bring their own weights."""
        if self.shim.module is None and (path := self._bundled_weights()):
            self.shim.from_disk(path)
        return self.shim.module is not None

    def pipe(self, stream: Iterable[Doc], *, batch_size: int = 1000) -> Iterator[Doc]:
        for docs in _batches(stream, batch_size):
            try:
                self.set_annotations(docs, self.predict(docs))
            except Exception:
                # One by one, so that the error handler gets the faulty Doc and no other is lost.
                yield from (doc for doc in map(self, docs) if doc is not None)
            else:
                yield from docs

    def _parts(self) -> dict[str, Any]:
        """What is stored, by file name."""
        return {WEIGHTS: self.shim, **dict(zip(["tok2vec"], self.model.layers, strict=False))}

    def to_bytes(self, *, exclude: Iterable[str] = ()) -> bytes:
        self._load_bundled()
        return util.to_bytes({k: part.to_bytes for k, part in self._parts().items()}, exclude)

    def from_bytes(self, bytes_data: bytes, *, exclude: Iterable[str] = ()) -> "NetworkPipe":
        util.from_bytes(bytes_data, {k: v.from_bytes for k, v in self._parts().items()}, exclude)
        return self

    def to_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> None:
        self._load_bundled()
        util.to_disk(path, {k: part.to_disk for k, part in self._parts().items()}, exclude)

    def from_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> "NetworkPipe":
        util.from_disk(path, {k: part.from_disk for k, part in self._parts().items()}, exclude)
        return self


def _batches(stream: Iterable[Doc], size: int) -> Iterator[list[Doc]]:
    """The Docs of a batch share their vocab."""
    docs: list[Doc] = []
    tokens = 0
    for doc in stream:
        if docs and doc.vocab is not docs[0].vocab:
            yield docs
            docs, tokens = [], 0
        docs.append(doc)
        tokens += len(doc)
        if len(docs) >= size or tokens >= _BATCH_TOKENS:
            yield docs
            docs, tokens = [], 0
    if docs:
        yield docs
