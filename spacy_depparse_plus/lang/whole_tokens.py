"""The tags and the lemma of a token that has several words."""

from collections.abc import Sequence
from functools import lru_cache

from .reading import POS, bundle_of, values_of

# STTS has a tag of its own for the token whose words have these.
TOKEN_TAGS: dict[tuple[str, ...], str] = {("APPR", "ART"): "APPRART"}
_LENT = {"DET": ("Case", "Gender", "Number"), "AUX": ("Number", "Person", "Tense")}


@lru_cache(2**12)
def token_features(host: str, others: tuple[tuple[str, str], ...]) -> str:
    """The features of a multiword token, from its host's and the others' UPOS and features.

    An article lends its case, gender and number, and a copula its person, number and tense.
    """
    values = dict(values_of(f"|{host}"))
    for upos, feats in others:
        own = values_of(f"|{feats}")
        lent = {name: own[name] for name in _LENT.get(upos, ()) if name in own}
        # The third singular and the present have no suffix, so they never overrule one that the
        # host has: `geliyorlar-dı` is plural.
        is_unmarked = (lent.get("Person"), lent.get("Number")) == ("3", "Sing")
        weak = ["Number", "Person"] * is_unmarked + ["Tense"] * (lent.get("Tense") == "Pres")
        values |= {name: x for name, x in lent.items() if name not in weak or name not in values}
    return bundle_of(values | {POS: ""}).removeprefix("|")


def hyphenated_lemma(forms: Sequence[str], lemmas: Sequence[str]) -> str:
    """The lemma of a token that is cut at its hyphens.

    Only the last part of `E-Mail-Adressen` inflects. Empty for a token without a hyphen.
    """
    last = max((i for i, form in enumerate(forms) if form[-1].isalnum()), default=0)
    if not any(form in "-‐‑" for form in forms) or not lemmas[last]:
        return ""
    rest = [form for form in forms[last + 1 :] if form in "-‐‑"]
    return "".join([*forms[:last], lemmas[last], *rest])
