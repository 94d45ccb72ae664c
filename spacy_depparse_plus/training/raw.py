"""Raw text, for a teacher to label and for the benchmark."""

from collections.abc import Callable, Iterable, Iterator
from itertools import chain, groupby, zip_longest
from pathlib import Path
from random import Random
from typing import NamedTuple

from ..corpus.text import check_decoded, read_lines
from .sources import fetch, local_data


def _prose(path: Path) -> Iterator[str]:
    return (line for line in _lines(path) if not line.startswith("="))  # = marks a heading


def _token_column(path: Path) -> Iterator[str]:
    blocks = groupby(map(str.split, read_lines(path)), bool)
    return (" ".join(row[0] for row in rows) for filled, rows in blocks if filled)


class RawSource(NamedTuple):
    """Files of public text in a git repository, and how to read their lines."""

    repository: str
    revision: str
    pattern: str
    read: Callable[[Path], Iterator[str]] = _prose


_KLEXIKON = "dennlinger/klexikon", "c909f38794b244c2d55d5b0037755390c56c9610"
_NTREX = "MicrosoftTranslator/NTREX", "8561f6a622db9edad1217683e5c83daefd8bb2bf"
_WIKINER = "turkish-nlp-suite/Turkish-Wiki-NER-Dataset", "34b6e73268e29605b0d9f4914226853e7c325a61"
PUBLIC = {
    "de": [
        RawSource(*_KLEXIKON, "data/raw/klexikon/*.txt"),
        RawSource(*_KLEXIKON, "data/raw/wiki/*.txt"),
        RawSource(*_NTREX, "NTREX-128/newstest2019-ref.deu.txt"),
    ],
    "tr": [
        RawSource(*_WIKINER, "Turkish-Wiki-NER-Dataset/*.conll", _token_column),
        RawSource(*_NTREX, "NTREX-128/newstest2019-ref.tur.txt"),
    ],
}


def local_sources(path: Path) -> dict[str, list[str]]:
    """The lines of a text file, or of each *.txt and *.txt.gz in a folder, by its name."""
    files = sorted([*path.glob("*.txt"), *path.glob("*.txt.gz")]) if path.is_dir() else [path]
    if not files:
        raise ValueError(f"{path} holds no *.txt or *.txt.gz files.")
    return {file.name.partition(".txt")[0]: list(_lines(file)) for file in files}


def public_sources(lang: str, downloads: Path) -> dict[str, list[str]]:
    if lang not in PUBLIC:
        raise ValueError(f"No public text is listed for {lang!r}. Name a folder of text files.")
    sources = {}
    for repository, revision, pattern, read in PUBLIC[lang]:
        files = sorted(fetch(repository, revision, downloads).glob(pattern))
        sources[pattern] = [line for file in files for line in read(file)]
    return sources


def raw_sources(lang: str, text: str, downloads: Path) -> dict[str, list[str]]:
    """The lines of the folder `text`, or for "auto" of the local or the public selection."""
    if text != "auto":
        return local_sources(Path(text))
    data = local_data()
    return local_sources(data / "raw" / lang) if data else public_sources(lang, downloads)


def interleaved(sources: Iterable[list[str]]) -> list[str]:
    """Distinct lines in a fixed order, from each source in turn, so that any prefix is varied."""
    shuffled = [Random(0).sample(lines, len(lines)) for lines in sources]
    return list(dict.fromkeys(filter(None, chain.from_iterable(zip_longest(*shuffled)))))


def _lines(path: Path) -> Iterator[str]:
    for number, line in enumerate(read_lines(path), 1):
        check_decoded(line, path, number)
        if line.strip():
            yield line.strip()
