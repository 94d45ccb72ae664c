"""German contractions of a preposition and an article."""

_CONTRACTED = {
    "dem": "am:an im:in beim:bei vom:von zum:zu hinterm:hinter überm:über unterm:unter vorm:vor "
    "aufm:auf ausm:aus ausserm:außer mitm:mit nachm:nach nebenm:neben",
    "das": "ans:an ins:in aufs:auf durchs:durch fürs:für gegens:gegen hinters:hinter nebens:neben "
    "übers:über ums:um unters:unter vors:vor widers:wider",
    "den": "aufn:auf durchn:durch fürn:für hintern:hinter übern:über untern:unter",
    "der": "zur:zu",
}
# By folded spelling.
CONTRACTIONS = {
    entry.split(":")[0]: [entry.split(":")[1], article]
    for article, entries in _CONTRACTED.items()
    for entry in entries.split()
}
# Nouns that only their capital tells from a contraction.
NOT_CONTRACTED = frozenset({"Hintern"})


def has_inner_zu(form: str, lemma: str) -> bool:
    """Whether an infinitive has `zu` after its particle, as `aufzumachen` has."""
    form = form.lower()
    return any(form == f"{lemma[:i]}zu{lemma[i:]}" for i in range(2, len(lemma) - 2))
