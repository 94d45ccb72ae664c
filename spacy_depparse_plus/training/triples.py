"""Counts the triples of head, preposition and object in parsed text."""

from pathlib import Path

import numpy as np
from safetensors.numpy import save_file

from ..corpus.conllu import read_sentences
from ..evaluation.outcome import Forest
from ..inputs.type_cache import word_hashes
from ..lang.prepositions import find_phrases
from ..nn.associations import count_triples
from .readers import conllu_files


def write_associations(treebank: Path, lang: str, output: Path) -> None:
    """Count the triples of a treebank into a file.

    `treebank` is a CoNLL-U file, or a folder of them such as a teacher's shards.
    """
    triples = []
    for file in conllu_files(treebank):
        forest = Forest.of(list(read_sentences(file)))
        objects, prepositions = find_phrases(forest.heads, forest.deprels, forest.upos)  # type: ignore[arg-type]
        words = forest.forms[np.stack([forest.heads[objects], prepositions, objects], 1)]
        triples.append(word_hashes(words.ravel().tolist(), lang).reshape(-1, 3))
    keys, levels = count_triples(np.concatenate(triples))
    if not len(keys):
        raise ValueError(f"{treebank} has too few prepositional phrases to count.")
    save_file({"triple_keys": keys, "triple_levels": levels}, output)
