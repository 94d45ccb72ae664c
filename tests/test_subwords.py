from pathlib import Path

import pytest
import spacy
from helpers import DATA, needs_data
from hypothesis import given
from hypothesis import strategies as st
from spacy.tokens import Doc

from scripts.experiments.compounds import read_compounds, score_splitter
from spacy_depparse_plus.lang.turkish import stem_and_suffixes

GERMAN = spacy.blank("de").vocab


def parts(word):
    return Doc(GERMAN, [word])[0]._.compound_parts


@pytest.mark.parametrize(
    "word, wanted",
    [
        ("Verbraucherschutzgesetz", "Verbraucher Schutz Gesetz"),
        ("Staatsbetriebe", "Staat Betriebe"),
        ("Sonnenschirm", "Sonne Schirm"),
        ("Bücherregal", "Buch Regal"),
        ("Schulhof", "Schule Hof"),
        ("Waschmaschine", "waschen Maschine"),
        ("Bauernmarkt", "Bauer Markt"),
        ("EU-Umweltminister", "EU Umwelt Minister"),
        ("KINDERZIMMER", "Kind Zimmer"),
        ("Bu\u0308cher\u00adregal", "Buch Regal"),
        ("umweltfreundlich", "Umwelt freundlich"),
        *(
            (word, word)
            for word in "Haus Freundschaft Lehrerinnen Programm aufstehen 1999 -".split()
        ),
    ],
)
def test_compound_parts(word, wanted):
    assert parts(word) == wanted.split()


def test_names_and_other_languages_stay_whole(de):
    assert [t._.compound_parts for t in de("Angela Steinbach kauft Apfelsaft.")][1:4] == [
        ["Steinbach"],
        ["kauft"],
        ["Apfel", "Saft"],
    ]
    assert spacy.blank("tr")("Apfelsaft")[0]._.compound_parts == ["Apfelsaft"]


@given(
    st.text(st.characters(codec="utf-8"), min_size=1) | st.integers(1, 40).map(lambda n: "haus" * n)
)
def test_any_word_has_parts(word):
    assert all(parts(word)) and stem_and_suffixes(word)


@needs_data
def test_splitter_finds_most_heads():
    entries = list(read_compounds(Path(DATA) / "compounds" / "de.tsv"))
    assert "Aachener" not in dict(entries) and "Abart" not in dict(entries)
    assert score_splitter(entries[::2])["right head"] > 85


@pytest.mark.parametrize(
    "word, wanted",
    [
        ("kitaplarımızda", "kitap lAr ImIz DA"),
        ("kalemlerimizde", "kalem lAr ImIz DA"),
        ("gelmeyecekmiş", "gel mA yACAK mIş"),
        ("abd'den", "abd DAn"),
        ("ve", "ve"),
    ],
)
def test_stem_and_suffixes(word, wanted):
    assert stem_and_suffixes(word) == wanted.split()
