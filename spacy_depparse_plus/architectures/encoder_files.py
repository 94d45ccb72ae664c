"""The files of a public encoder: on the Hugging Face Hub, in a folder, or in a saved pipeline."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import srsly

from ..extras import require

_WEIGHTS = "model.safetensors"
_NAMES = (
    *("config.json", _WEIGHTS, "license.txt", "tokenizer.json", "tokenizer_config.json"),
    *("special_tokens_map.json", "vocab.txt", "vocab.json", "merges.txt"),
)


class EncoderFiles:
    """Finds, loads and stores the files of one encoder.

    name: on the Hub, or a folder
    revision: the commit on the Hub
    """

    def __init__(self, name: str, revision: str | None) -> None:
        self.name, self.revision = name, revision
        self._saved: Path | None = None
        self._temporary: TemporaryDirectory | None = None

    def folder(self) -> Path:
        """Downloads the files if they are not there."""
        for folder in self._saved, Path(self.name):
            if folder and (folder / _WEIGHTS).is_file():
                return folder
        if Path(self.name).exists() or self.name.count("/") > 1:
            raise ValueError(f"The encoder's folder {self.name} has no {_WEIGHTS}.")
        hub = require("huggingface_hub", "transformers")
        cached = hub.try_to_load_from_cache(self.name, _WEIGHTS, revision=self.revision)
        if isinstance(cached, str):
            return Path(cached).parent
        try:
            # The weights come last, so that they are there only if all else is.
            others = [name for name in _NAMES if name != _WEIGHTS]
            hub.snapshot_download(self.name, revision=self.revision, allow_patterns=others)
            return Path(hub.hf_hub_download(self.name, _WEIGHTS, revision=self.revision)).parent
        except Exception as error:  # the Hub's client has many kinds
            raise OSError(
                f"Could not download the encoder {self.name} from huggingface.co "
                f"({type(error).__name__}). Connect once, or fetch it elsewhere with `hf download "
                f"{self.name} --revision {self.revision or 'main'} --local-dir FOLDER` and give "
                "that folder as the parser's `encoder` setting, or as --encoder."
            ) from error

    def load(self, layers: int) -> tuple[Any, Any]:
        """The model with its lowest `layers`, or with all for 0, and its tokenizer."""
        library, folder = require("transformers", "transformers"), self.folder()
        # BERT models from before that field, such as deepset/gbert-base, don't name their type.
        is_typed = "model_type" in srsly.read_json(folder / "config.json")  # type: ignore[operator]
        options = {"add_pooling_layer": False, "use_safetensors": True, "dtype": "float32"}
        options |= {"attention_probs_dropout_prob": 0.0} | (
            {"num_hidden_layers": layers} if layers else {}
        )
        model_class = library.AutoModel if is_typed else library.BertModel
        with _quiet(library):
            model = model_class.from_pretrained(folder, **options)
            if (file := folder / "tokenizer.json").is_file():  # three times as quick to read
                return model, library.PreTrainedTokenizerFast(tokenizer_file=str(file))
            tokenizer_class = library.AutoTokenizer if is_typed else library.BertTokenizer
            return model, tokenizer_class.from_pretrained(folder)

    def _files(self) -> list[Path]:
        folder = self.folder()
        return [folder / name for name in _NAMES if (folder / name).is_file()]

    def to_disk(self, path: Path) -> None:
        files = self._files()
        path.mkdir(exist_ok=True)
        for file in files:
            if not ((path / file.name).exists() and file.samefile(path / file.name)):
                # Not in place, because a running pipeline may have the old file mapped.
                shutil.copyfile(file, path / "unfinished").replace(path / file.name)

    def from_disk(self, path: Path) -> None:
        if not (path / _WEIGHTS).is_file():
            raise ValueError(f"The pipeline's encoder is missing: there is no {path / _WEIGHTS}.")
        self._saved = path.resolve()

    def to_bytes(self) -> bytes:
        return srsly.msgpack_dumps({file.name: file.read_bytes() for file in self._files()})

    def from_bytes(self, data: bytes) -> None:
        self._temporary = TemporaryDirectory(ignore_cleanup_errors=True)
        files: Any = srsly.msgpack_loads(data)
        for name in files.keys() & _NAMES:
            Path(self._temporary.name, name).write_bytes(files[name])
        self.from_disk(Path(self._temporary.name))

    def __getstate__(self) -> dict[str, Any]:
        return {**self.__dict__, "_temporary": None}


@contextmanager
def _quiet(library: Any) -> Iterator[None]:
    """Silence the report on the layers that we leave out, and the progress bar."""
    logging = library.logging
    level, has_bars = logging.get_verbosity(), logging.is_progress_bar_enabled()
    logging.set_verbosity_error()
    logging.disable_progress_bar()
    try:
        yield
    finally:
        logging.set_verbosity(level)
        if has_bars:
            logging.enable_progress_bar()
