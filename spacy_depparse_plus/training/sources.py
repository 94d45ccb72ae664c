"""Public data: from the folder that DEPPARSE_DATA names, or else from its git repository."""

import os
import re
import subprocess
from pathlib import Path
from typing import NamedTuple

from spacy.util import get_lang_class

from .once import ensure_built

UD_RELEASE = "r2.17"
SPLITS = ("train", "dev", "test")
_HOST = "https://github.com"
# By spaCy's class, the languages that UD names otherwise.
_UD_NAMES = {
    "Kurmanji": "Northern_Kurdish",
    "NorwegianNynorsk": "Norwegian",
    "Scottish": "Scottish_Gaelic",
    "Setswana": "Tswana",
}


class Treebank(NamedTuple):
    """Where a treebank is published, and under which licence."""

    repository: str
    revision: str
    license: str

    @property
    def url(self) -> str:
        return f"https://github.com/{self.repository}"


# A commit's hash is a checksum of all its files, which git verifies.
TREEBANKS = {
    name: Treebank(f"UniversalDependencies/UD_{repository}", revision, f"CC {terms}")
    for name, repository, revision, terms in [
        ("de_gsd", "German-GSD", "297fcf350481058d0737a27f0f8fd03b2eadd67a", "BY-SA 4.0"),
        ("de_pud", "German-PUD", "ff80846ae60a0a70fc4d6251ef73e6a483a620ee", "BY-SA 3.0"),
        ("tr_boun", "Turkish-BOUN", "f828b02872123a8dfb336584eab0767c4e55c5f9", "BY-SA 4.0"),
        (
            "tr_framenet",
            "Turkish-FrameNet",
            "14ac9b71161bb2d278191f3e6e4085900fed4956",
            "BY-SA 4.0",
        ),
        ("tr_gb", "Turkish-GB", "0ad40b37e55a65a9956480d945b43687aaec6a14", "BY-SA 4.0"),
        ("tr_kenet", "Turkish-Kenet", "acefbad96d2771a24890e72634cdb8f191c70298", "BY-SA 4.0"),
        ("tr_penn", "Turkish-Penn", "f5a36318700c1d00e560cf5bd04aa9f841bba1a9", "BY-SA 4.0"),
        ("tr_imst", "Turkish-IMST", "bcd48daa9957794a9137d85a4e2a115cdcdd4b1a", "BY-NC-SA 4.0"),
        ("tr_imst_r2.2", "Turkish-IMST", "7407abac2a6ec3231726a4af9f4ecf8e040139b8", "BY-NC-SA"),
        ("cs_cltt", "Czech-CLTT", "a0cfb23c6c2161f6e7712e1009c35e9a87448b3f", "BY-SA 4.0"),
        ("en_ewt", "English-EWT", "15d613d8447b3478787d4c278730a1e48a945efb", "BY-SA 4.0"),
    ]
}


def local_data() -> Path | None:
    folder = os.environ.get("DEPPARSE_DATA")
    return Path(folder) if folder else None


def language_of(treebank: str) -> str:
    """spaCy's code for the language of a name like `cs_cltt`; `xx` where it has none."""
    code, _, corpus = treebank.partition("_")
    if code == "no":  # UD has one code for the two written forms, and spaCy has two
        code = "nn" if corpus.startswith("nynorsk") else "nb"
    try:
        return get_lang_class(code).lang or "xx"
    except ImportError:
        return "xx"


def describe(name: str) -> Treebank:
    if name in TREEBANKS:
        return TREEBANKS[name]
    # GitHub ignores case, so `fr_gsd` finds UD_French-GSD.
    language, corpus = get_lang_class(language_of(name)).__name__, name.partition("_")[2]
    language = _UD_NAMES.get(language) or re.sub("(?<=[a-z])(?=[A-Z])", "_", language)
    repository = f"UniversalDependencies/UD_{language}-{corpus}"
    return Treebank(repository, UD_RELEASE, f"that of the treebank {name}")


def treebank_files(name: str, downloads: Path, data: Path | None) -> dict[str, list[Path]]:
    """The files of each split. Large treebanks cut their training set into several."""
    if not data and (language_of(name) == "xx" or not name.partition("_")[2]):
        raise ValueError(
            f"Can't tell where the treebank {name!r} is. Name it by a language that spaCy knows "
            "and its corpus, such as fr_gsd, or set DEPPARSE_DATA (see docs/training.md)."
        )
    folder = data / "ud" / name if data else fetch(*describe(name)[:2], downloads)
    files = {split: sorted(folder.glob(f"*{split}*.conllu")) for split in SPLITS}
    if not any(files.values()):
        raise ValueError(f"{folder} holds no train.conllu, dev.conllu or test.conllu.")
    return files


def compound_list(downloads: Path) -> Path:
    if data := local_data():
        return data / "compounds" / "de.tsv"
    folder = fetch("karlb/wikdict-compound", "40cab8e6f61745011e43c2aa9e4aa13932304f72", downloads)
    return folder / "tests" / "wikidata" / "wikidata_grouped_de.tsv"


def field_files(downloads: Path) -> dict[str, Path]:
    """Katrin Ortmann's gold fields, by genre."""
    data = local_data()
    source = "rubcompling/classig-data", "89f6e2e361342e276aa86e61591dcb38fdc5c810"
    folder = data / "fields" if data else fetch(*source, downloads) / "gold" / "Modern"
    genres = "wikipedia", "novelette", "opensubtitles", "sermononline"
    return {genre: folder / f"{genre}.conllup" for genre in genres}


def fetch(repository: str, revision: str, downloads: Path) -> Path:
    """Check out one revision of a repository on GitHub, once."""
    url, environment = f"{_HOST}/{repository}", {**os.environ, "GIT_TERMINAL_PROMPT": "0"}

    def check_out(folder: Path) -> None:
        folder.mkdir()
        git = ["git", "-C", str(folder), "-c", "fetch.fsckObjects=true"]
        for step in ["init"], ["fetch", "--depth=1", url, revision], ["checkout", "FETCH_HEAD"]:
            result = subprocess.run([*git, *step], capture_output=True, text=True, env=environment)
            if result.returncode:
                raise ValueError(
                    f"Could not fetch {url} at {revision}: {result.stderr.strip()}\n"
                    "To use files that you have, set DEPPARSE_DATA (see docs/training.md)."
                )

    return ensure_built(downloads / f"{repository.replace('/', '-')}-{revision[:12]}", check_out)
