"""Word vectors from a transformer's word pieces."""

from collections.abc import Iterator, Sequence
from functools import cache
from importlib.metadata import version
from itertools import chain
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from ..trees.arrays import Ints, offsets
from .batching import buckets
from .indexing import on, take

_PACKED_WIDTH = 64


def encode_words(
    transformer: Any,
    tokenizer: Any,
    words: Sequence[str],
    bounds: Ints,
    *,
    window: int,
    all_pieces: bool = False,
) -> Tensor:
    """A vector for each word, from its pieces as they are read in their sentence.

    window: a sentence of more pieces is read in overlapping windows
    all_pieces: give the mean of all pieces and then the last one, (words, 2 * width). Otherwise
        it is the mean of the first and the last, (words, width).
    """
    # Byte-level tokenizers mark a word's start by the space before it.
    spelled = tokenizer([f" {word}" for word in words], add_special_tokens=False)["input_ids"]
    opening, closing = tokenizer("")["input_ids"]
    unknown = closing if tokenizer.unk_token_id is None else tokenizer.unk_token_id
    spelled = [pieces or [unknown] for pieces in spelled]
    pieces = list(chain.from_iterable(spelled))
    word_bounds = offsets(np.array([len(word) for word in spelled]))
    ids: list[int] = []
    starts, cell_of_piece = [0], np.empty(len(pieces), np.int64)
    for first, last in zip(word_bounds[bounds[:-1]], word_bounds[bounds[1:]], strict=True):
        for start, end, own in _windows(first, last, window - 2):
            cell_of_piece[own:end] = np.arange(own, end) - start + len(ids) + 1
            ids += [opening, *pieces[start:end], closing]
            starts.append(len(ids))
    packable = transformer.training and transformer.config.model_type in _packable()
    states = (_run_packed if packable else _run)(transformer, np.array(ids), np.array(starts))
    ends = cell_of_piece[np.stack([word_bounds[:-1], word_bounds[1:] - 1])]
    if not all_pieces:
        return take(states, ends).mean(0)
    bags = on(states, cell_of_piece), on(states, word_bounds[:-1])
    means = nn.functional.embedding_bag(bags[0], states, bags[1], mode="mean")
    return torch.cat([means, take(states, ends[1])], -1)


@cache
def _packable() -> tuple[str, ...]:
    """The encoders known to take a mask for each pair of pieces, and explicit positions."""
    is_recent = int(version("transformers").partition(".")[0]) >= 5
    return ("bert", "camembert", "electra", "roberta", "xlm-roberta") * is_recent


def _windows(first: int, last: int, size: int) -> Iterator[tuple[int, int, int]]:
    """Start and end of each window, and the piece from which it takes over."""
    yield first, min(first + size, last), first
    for start in range(first + size // 2, last - size + size // 2, size // 2):
        yield start, min(start + size, last), start + size // 4


def _run(transformer: nn.Module, ids: Ints, bounds: Ints) -> Tensor:
    """Encode the windows, in buckets by their length.

    ids: (cells,), the windows end to end -> (cells, width)
    """
    device = next(transformer.parameters()).device
    # Padding changes the last bits of a result, which would tie it to its batch.
    exact = device.type == "cpu" and not transformer.training
    size, padding = (1024, 0) if exact else (2**13, 64 if device.type == "cpu" else 2**11)
    cells, states = [], []
    for bucket in buckets(bounds, size=size, padding=padding):
        real = torch.as_tensor(bucket.real, device=device)
        inputs = torch.as_tensor(ids[bucket.words], device=device)
        states.append(transformer(inputs, attention_mask=real.long())[0][real].float())
        cells.append(bucket.words[bucket.real])
    return torch.cat(states)[torch.as_tensor(np.concatenate(cells).argsort(), device=device)]


def _run_packed(transformer: Any, ids: Ints, bounds: Ints) -> Tensor:
    """As `_run`, in one call whose rows hold several windows that can't see each other.

    A training batch is small, and in buckets it would waste a third of its time.
    """
    lengths = np.diff(bounds)
    width = max(lengths.max(), _PACKED_WIDTH)
    filled, first_cells = np.zeros(len(lengths), np.int64), np.empty_like(lengths)
    for window in (-lengths).argsort(kind="stable"):
        row = (filled + lengths[window] <= width).argmax()
        first_cells[window] = row * width + filled[row]
        filled[row] += lengths[window]
    windows = np.arange(len(lengths)).repeat(lengths)
    positions = np.arange(len(ids)) - bounds[windows]
    cells = first_cells[windows] + positions
    # RoBERTa counts positions from after its padding index.
    first_position = getattr(transformer.embeddings, "padding_idx", -1) + 1
    grid = np.zeros((3, np.count_nonzero(filled) * width), np.int64)
    grid[:, cells] = ids, positions + first_position, windows + 1
    inputs, position_ids, owner = torch.as_tensor(grid, device=transformer.device).view(
        3, -1, width
    )
    mask = torch.where(owner[:, None, :, None] == owner[:, None, None, :], 0.0, -1e9)
    states = transformer(inputs, attention_mask=mask, position_ids=position_ids)[0]
    return states.flatten(0, 1)[torch.as_tensor(cells, device=states.device)].float()
