"""How a network starts to learn: anew, or from the weights of another."""

from collections.abc import Iterable
from dataclasses import fields, replace
from pathlib import Path

from spacy.tokens import Doc
from spacy.vocab import Vocab
from thinc.api import Model

from ..corpus.words import read_words
from ..inputs.features import check_features, collect_symbols
from ..inputs.inventory import extended
from ..lang.lexicons import possible_bundles
from ..nn.features import READINGS, VECTORS
from ..nn.network import Network
from ..nn.spec import EncoderSizes, Inventory
from ..nn.storage import load_network
from .integrity import reading, verify
from .weights import BASE, LARGE, TOK2VEC, WEIGHTS, Weights, bundled_folder, bundled_network

BUNDLED = "bundled"


def start_anew(
    model: Model, vocab: Vocab, references: Iterable[Doc], inventory: Inventory, sample: list[Doc]
) -> None:
    """Give the model a network with random weights. `sample` is for its tok2vec."""
    sizes, cutoff = model.attrs["sizes"], model.attrs["cutoff"]
    check_features(sizes.features, vocab)
    symbols = collect_symbols(map(read_words, references), sizes.features, cutoff, vocab.lang)
    if READINGS in sizes.features:
        bundles = sorted({*inventory.bundles, *possible_bundles(vocab.lang)})
        inventory = replace(inventory, bundles=bundles)
    width = vocab.vectors_length if VECTORS in sizes.features else 0
    spec = replace(sizes, vector_width=width), replace(inventory, symbols=symbols)
    model.initialize(X=sample, Y=spec)


def start_from(
    base: str, weights: Weights, inventory: Inventory, sample: list[Doc], *, with_lemmas: bool
) -> None:
    """Give the model a network with the base's encoder, labels and weights, and the new labels."""
    model, (folder, donor) = weights.model, load_base(base, weights)
    shared = {field.name: getattr(donor.sizes, field.name) for field in fields(EncoderSizes)}
    inventory = extended(donor.inventory, inventory)
    if not with_lemmas:
        inventory = replace(inventory, lemma_words={}, lemma_endings={})
    # The large size has its bundled adapters from the start.
    tok2vecs = [] if base == BUNDLED and weights.is_large else model.layers
    if (folder / TOK2VEC).is_file() != bool(tok2vecs):
        raise ValueError(
            f"Either both or neither of {weights.factory} and its base need a tok2vec."
        )
    model.initialize(X=sample, Y=(replace(model.attrs["sizes"], **shared), inventory))
    weights.shim.module.adopt(donor)
    for tok2vec in tok2vecs:
        settings = dict(tok2vec.attrs)
        tok2vec.from_disk(folder / TOK2VEC).attrs.update(settings)


def load_base(base: str, weights: Weights) -> tuple[Path, Network]:
    """The folder and the network of a trained component, or of the bundled parser."""
    own = LARGE if weights.is_large else BASE
    folder = bundled_folder(weights.lang, own) if base == BUNDLED else Path(base)
    if not (folder / WEIGHTS).is_file():
        raise ValueError(f"The base {base!r} has no weights: {folder / WEIGHTS} is missing.")
    if base == BUNDLED:
        return folder, bundled_network(weights.lang, own)
    with reading(folder / WEIGHTS):
        verify(folder, WEIGHTS)
        return folder, load_network((folder / WEIGHTS).read_bytes())
