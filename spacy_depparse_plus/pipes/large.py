"""The model of `biaffine_parser` in its large size."""

from thinc.api import Model

from ..architectures.adapted import stored_transformer
from ..architectures.parsers import biaffine_parser
from ..extras import require
from ..nn.storage import read_sizes
from .weights import ADAPTERS, LARGE, WEIGHTS, bundled_folder

SIZES = ("small", "large")


def model_of_size(model: Model, lang: str, size: str, encoder: str | None) -> Model:
    """The model that a parser of this size uses.

    `model` is that of the component's config, and `encoder` a folder with the public one.
    """
    if size not in SIZES:
        raise ValueError(f"size must be one of {SIZES}, not {size!r}.")
    if size == "small":
        if encoder:
            raise ValueError('The `encoder` setting is for the size "large".')
        return model
    folder = bundled_folder(lang, LARGE)
    if not folder.is_dir():
        raise ValueError(
            f"The large size is not bundled for the language {lang!r}. Train one with "
            "`spacy project run train-ud-large`."
        )
    if model.layers or model.attrs["sizes"] != biaffine_parser().attrs["sizes"]:
        raise ValueError("The large size brings its own model. Give either `size` or `model`.")
    require("transformers", "transformers")
    large = biaffine_parser(tok2vec=stored_transformer((folder / ADAPTERS).read_bytes(), encoder))
    large.attrs["sizes"] = read_sizes(folder / WEIGHTS)
    return large
