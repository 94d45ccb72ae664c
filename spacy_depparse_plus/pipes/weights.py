"""A component's weights: bundled, or stored with a pipeline."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import srsly
from spacy import util
from thinc.api import Model

from ..architectures.adapted import AdapterShim
from ..architectures.bridge import NetworkShim
from ..lang.reading import MODELS
from ..nn.catalog import with_segmenter
from ..nn.network import Network
from ..nn.spec import Inventory
from ..nn.storage import load_network, read_format, read_inventory, read_sizes
from ..nn.threads import working
from .integrity import reading, verify, write_checksums

WEIGHTS, CALIBRATION, TOK2VEC = "model.safetensors", "calibration.json", "tok2vec"
# The bundled component with which the others of its language share weights.
BASE = "biaffine_parser"
# The folder of the large size, which has ADAPTERS. A saved pipeline has the ENCODER too.
LARGE, ADAPTERS, ENCODER = "large", "adapters.safetensors", "encoder"


def bundled_folder(lang: str, factory: str) -> Path:
    return MODELS / lang / factory


def bundled_factories(lang: str) -> list[str]:
    return sorted({path.parent.name for path in (MODELS / lang).glob(f"*/{WEIGHTS}")} - {LARGE})


def bundled_network(lang: str, name: str) -> Network:
    """The network in a bundled folder. The large size takes the small parser's segmenter."""
    path, base = (bundled_folder(lang, x) / WEIGHTS for x in (name, BASE))
    network = load_network(path.read_bytes(), base)
    return with_segmenter(network, load_network(base.read_bytes())) if name == LARGE else network


class Calibration(dict[str, float]):
    """The few numbers that are chosen on dev data after training."""

    def to_bytes(self) -> bytes:
        return srsly.json_dumps(dict(self), indent=2).encode() + b"\n"

    def from_bytes(self, data: bytes) -> None:
        self.update(srsly.json_loads(data))

    def to_disk(self, path: Path) -> None:
        path.write_bytes(self.to_bytes())

    def from_disk(self, path: Path) -> None:
        self.from_bytes(path.read_bytes())


@dataclass
class Weights:
    """The weights in a component's model: trained, loaded or, failing both, the bundled ones.

    factory: the name of the component's factory
    bundled_kind: the kind of network that is bundled for that factory
    is_large: whether the bundled weights are those of the large size
    """

    model: Model
    lang: str
    factory: str
    bundled_kind: str
    is_large: bool
    calibration: Calibration = field(default_factory=Calibration)

    @property
    def shim(self) -> NetworkShim:
        return self.model.shims[0]  # type: ignore[return-value]

    @property
    def adapters(self) -> AdapterShim | None:
        shims = (shim for tok2vec in self.model.layers for shim in tok2vec.shims)
        return next((shim for shim in shims if isinstance(shim, AdapterShim)), None)

    @property
    def inventory(self) -> Inventory | None:
        """The labels, without loading weights: spaCy asks for them before it trains or loads."""
        if self.shim.module is not None:
            return self.shim.module.inventory
        return read_inventory(path) if (path := self._bundled()) else None

    def load_bundled(self) -> bool:
        """Load them unless there are other weights. False if there are none at all.

        It runs only on first use, because `spacy.load` and `spacy train` bring their own.
        """
        if self.shim.module is None and (path := self._bundled()):
            self.calibration.from_disk(path.with_name(CALIBRATION))
            with working(on_one_thread=True):
                self.shim.hold(bundled_network(self.lang, path.parent.name))
        return self.shim.module is not None

    def missing(self) -> ValueError:
        """The error for a component that is not trained, and that no bundled weights fit."""
        why = f"the language {self.lang!r}" if self.is_bundled_kind() else "its model"
        path = bundled_folder(self.lang, self.factory) / WEIGHTS
        if self.is_bundled_kind() and path.is_file():
            why = f"its model's {', '.join(self._other_sizes(path))}. Leave `model` out to use them"
        return ValueError(
            f"{self.factory} is not trained, and no weights are bundled for {why}. Train it "
            "with `spacy project run train-ud` or `spacy train`, or load a trained pipeline."
        )

    def is_bundled_kind(self) -> bool:
        """Whether the model is of the same kind as the bundled small one, whatever its sizes."""
        sizes = self.model.attrs["sizes"]
        is_plain = not self.model.layers and not sizes.features and sizes.encoder == "bilstm"
        return is_plain and sizes.kind == self.bundled_kind

    def _other_sizes(self, bundled: Path) -> list[str]:
        """The sizes that the config asks for, and that the bundled weights don't have."""
        wanted, default = (vars(self.model.attrs[x]) for x in ("sizes", "default_sizes"))
        own = default if wanted == default else vars(read_sizes(bundled))
        return [f"{k} = {v}" for k, v in wanted.items() if v not in (default[k], own[k])]

    def _bundled(self) -> Path | None:
        """The file of the bundled weights, if they fit."""
        if self.is_large:
            return bundled_folder(self.lang, LARGE) / WEIGHTS
        path = bundled_folder(self.lang, self.factory) / WEIGHTS
        fits = path.is_file() and self.is_bundled_kind() and not self._other_sizes(path)
        return path if fits else None

    def _parts(self, method: str) -> dict[str, Any]:
        """That method of each part that is stored, by file name."""
        parts: dict[str, Any] = {WEIGHTS: self.shim, CALIBRATION: self.calibration}
        parts |= dict(zip([TOK2VEC], self.model.layers, strict=False))
        parts |= {ENCODER: self.adapters.files} if self.adapters else {}
        return {name: getattr(part, method) for name, part in parts.items()}

    def to_bytes(self, exclude: Iterable[str]) -> bytes:
        self.load_bundled()
        return util.to_bytes(self._parts("to_bytes"), exclude)

    def from_bytes(self, data: bytes, exclude: Iterable[str]) -> None:
        self.calibration.clear()
        util.from_bytes(data, self._parts("from_bytes"), exclude)

    def to_disk(self, folder: Path, exclude: Iterable[str]) -> None:
        self.load_bundled()
        parts = {k: v for k, v in self._parts("to_disk").items() if not _is_in(k, exclude)}
        util.to_disk(folder, parts, ())
        write_checksums(folder, parts.keys() - {CALIBRATION})  # which users may tune

    def from_disk(self, folder: Path, exclude: Iterable[str]) -> None:
        self.calibration.clear()
        for name, read in self._parts("from_disk").items():
            with reading(folder / name):
                if _is_in(name, exclude) or (name == CALIBRATION and _is_format_1(folder)):
                    continue
                read(folder / name)  # first, because it tells of a newer format
                verify(folder, name)


def _is_in(file: str, exclude: Iterable[str]) -> bool:
    return file.partition(".")[0] in exclude


def _is_format_1(folder: Path) -> bool:
    """Whether a component was stored before there was a calibration."""
    return not (folder / CALIBRATION).exists() and read_format(folder / WEIGHTS) == 1
