"""Rebuilds the lexicon tables that the package bundles."""

import gzip
import re
from collections import Counter
from collections.abc import Iterable
from pathlib import Path

from spacy_depparse_plus.lang.lexicons import bundles_path, readings
from spacy_depparse_plus.lang.spelling import normalise
from spacy_depparse_plus.training.prepare import RECIPES, corpus_description, read_treebanks
from spacy_depparse_plus.training.sources import local_data

from .german_forms import write_forms
from .turkish_roots import write_roots

_INNER_WORD = re.compile(r"(?<=[\w,] )[^\W\d_]{3,}(?![\w-])")
_WORDS = 120_000
_LEAST_WORDS = 2


def write_tables(corpus: Path, lines: list[str]) -> None:
    """They count the treebanks as they are published, because the repairs need these tables."""
    lang, data = corpus_description(corpus)["lang"], local_data()
    if data is None or not (data / "lexicons" / lang).is_dir():
        raise ValueError(f"DEPPARSE_DATA must name a folder that has lexicons/{lang}.")
    (main, _, _), related = read_treebanks(RECIPES[lang], downloads=corpus, data=data)
    others = [sentence for treebank in related.values() for sentence in treebank]
    if lang == "de":
        write_forms(data / "lexicons", main + others, lines)
    else:
        write_roots(data / "lexicons", main, others)
    write_bundles(lines, lang)


def write_bundles(lines: Iterable[str], lang: str) -> None:
    """List the bundles that are the likely reading of several of a text's commonest words."""
    words = Counter(word.strip('.,!?"') for line in lines for word in line.split())
    counts: Counter[str] = Counter()
    for word, _ in words.most_common(_WORDS):
        found = readings(word, lang)
        counts.update({x.bundle for x in found if x.cost <= found[0].cost + 1})
    kept = sorted(bundle for bundle, count in counts.items() if count >= _LEAST_WORDS)
    bundles_path(lang).write_bytes(gzip.compress("\n".join(kept).encode(), mtime=0))


def write_word_counts(lines: Iterable[str], path: Path) -> None:
    """Count the words that don't open a sentence, where a capital marks no noun."""
    counts = Counter(word for line in lines for word in _INNER_WORD.findall(line))
    kept = sorted(
        (x, n) for x, n in counts.items() if n > 1 and x == normalise(x) and x[1:].islower()
    )
    path.write_bytes(gzip.compress("".join(f"{x}\t{n}\n" for x, n in kept).encode(), mtime=0))
