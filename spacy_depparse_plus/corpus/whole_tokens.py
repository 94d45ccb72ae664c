"""How the tags of a token and those of its stored words follow from each other."""

from collections.abc import Sequence

from ..lang.whole_tokens import TOKEN_TAGS, hyphenated_lemma, token_features
from .stores import StoredWord

TAGS = "upos", "xpos", "feats", "lemma"


def top_word(words: Sequence[StoredWord]) -> StoredWord:
    return next((word for word in words if word["top"]), words[0])


def whole_tags(words: Sequence[StoredWord]) -> tuple[str, str, str, str]:
    """The TAGS of a token with these words."""
    top = top_word(words)
    feats, lemma = top["feats"], top.get("lemma", "")
    if clitics := tuple([(x["upos"], x["feats"]) for x in words if not (x["surface"] or x["top"])]):
        feats = token_features(feats, clitics) or feats
    else:
        lemmas = [word.get("lemma", "") for word in words]
        lemma = hyphenated_lemma([word["form"] for word in words], lemmas) or lemma
    return top["upos"], TOKEN_TAGS.get(tuple([x["xpos"] for x in words]), top["xpos"]), feats, lemma


def with_edits(words: Sequence[StoredWord], tags: Sequence[str]) -> Sequence[StoredWord]:
    """The words of a token that has these TAGS. What was set on the token goes to its top word."""
    edits = {
        name: value
        for name, value, implied in zip(TAGS, tags, whole_tags(words), strict=True)
        if value != implied and sorted(value.split("|")) != sorted(implied.split("|"))
        if {value, implied} != {"", "_"}
    }
    top = top_word(words)
    return [word | edits if word is top else word for word in words] if edits else words  # type: ignore[misc, operator]
