"""The German thesis's small language model (4.3.5), after Vania and Lopez (2017)."""

import re
from collections import Counter
from itertools import islice

import numpy as np
import spacy
import torch
from torch import Tensor, nn

from spacy_depparse_plus.inputs.features import Features, symbols_of
from spacy_depparse_plus.lang.spelling import normalise
from spacy_depparse_plus.nn.features import WordFeatures
from spacy_depparse_plus.nn.losses import mixed_precision, summed_loss
from spacy_depparse_plus.nn.spec import EncoderSizes

_TRAINING, _HELD_OUT = 1_200_000, 150_000
# Whatever the input, the output is one of the most frequent words in lower case, or "other".
_VOCABULARY = 5000
_ROWS, _COLUMNS, _WIDTH = 32, 20, 128
_TOKEN = re.compile(r"\w+(?:-\w+)*|\S")


class _LanguageModel(nn.Module):
    """An LSTM that predicts the next word."""

    def __init__(self, feature: str, symbols: list[str]) -> None:
        super().__init__()
        sizes = EncoderSizes(rows=0, width=0, hidden=0, depth=0, features={feature: _WIDTH})
        self.feature, self.inputs = feature, Features({feature: symbols}, [], "de")
        self.vocab = spacy.blank("de").vocab
        self.features, self.norm = WordFeatures(sizes, {feature: symbols}), nn.LayerNorm(_WIDTH)
        self.lstm = nn.LSTM(_WIDTH, _WIDTH, 2, batch_first=True)
        self.output = nn.Linear(_WIDTH, _VOCABULARY + 1)

    def forward(self, words: np.ndarray, following: np.ndarray) -> Tensor:
        """The loss of predicting each following word.

        words, following: (rows, columns) -> the mean loss
        """
        inputs = self.inputs.of(self.feature, words.ravel().tolist(), self.vocab)
        with mixed_precision(torch.device("cpu")):
            vectors = self.norm(self.features({self.feature: inputs})).view(*words.shape, -1)
            scores = self.output(self.lstm(vectors)[0])
        return summed_loss(scores, torch.from_numpy(following)) / words.size


def perplexity(lines: list[str], feature: str, steps: int = 0) -> float:
    """On held-out text, after one pass over the training text, or after `steps` steps."""
    tokens = filter(None, (normalise(token) for line in lines for token in _TOKEN.findall(line)))
    text = list(islice(tokens, _TRAINING + _HELD_OUT))
    held_out = len(text) * _HELD_OUT // (_TRAINING + _HELD_OUT)
    frequent = Counter(word.lower() for word in text[held_out:]).most_common(_VOCABULARY)
    numbers = {word: i for i, (word, _) in enumerate(frequent, 1)}
    targets = np.array([numbers.get(word.lower(), 0) for word in text])
    # As in the thesis, only the characters keep their case. The splitter needs it too.
    words = np.array([word.lower() for word in text] if feature == "word" else text, object)
    counts = Counter(
        symbol for word in words[held_out:] for symbol in symbols_of(feature, word, "de")
    )
    torch.manual_seed(0)
    model = _LanguageModel(feature, [symbol for symbol, count in counts.items() if count >= 5])
    windows = np.arange((len(text) - 1) // _COLUMNS * _COLUMNS).reshape(-1, _COLUMNS)
    test, training = np.split(windows, [held_out // _COLUMNS])
    np.random.default_rng(0).shuffle(training)
    batches = np.array_split(training, len(training) // _ROWS + 1)[: steps or None]
    optimizer = torch.optim.AdamW(model.parameters(), 0.008, fused=True)
    schedule = torch.optim.lr_scheduler.LinearLR(optimizer, 1, 0, len(batches))
    for batch in batches:
        model(words[batch], targets[batch + 1]).backward()
        optimizer.step()
        optimizer.zero_grad()
        schedule.step()
    with torch.no_grad():
        batches = np.array_split(test, len(test) // _ROWS + 1)
        total = sum(float(model(words[x], targets[x + 1])) * len(x) for x in batches)
    return float(np.exp(total / len(test)))
