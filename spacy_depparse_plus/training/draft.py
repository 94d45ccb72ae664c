"""A sentence whose words can be added, moved and dropped without counting heads anew."""

from collections.abc import Iterator
from dataclasses import dataclass

from ..corpus.conllu import DEPREL, FORM, HEAD, MISC, Sentence
from ..lang.reading import values_of

_GLUED = "SpaceAfter=No"


@dataclass(eq=False)
class Word:
    """A row of CoNLL-U. `head` is None for the root, and where `deprel` is `_`."""

    form: str
    lemma: str = "_"
    upos: str = "_"
    xpos: str = "_"
    feats: str = "_"
    head: "Word | None" = None
    deprel: str = "_"
    misc: str = "_"

    @property
    def bundle(self) -> str:
        return self.upos if self.feats == "_" else f"{self.upos}|{self.feats}"

    @bundle.setter
    def bundle(self, bundle: str) -> None:
        self.upos, _, feats = bundle.partition("|")
        self.feats = feats or "_"

    def value(self, feature: str) -> str:
        return values_of(self.bundle).get(feature, "")


@dataclass(eq=False)
class Token:
    """A token of a draft, with its words.

    `surface` is its spelling if it has several words.
    """

    words: list[Word]
    spaced: bool = True
    surface: str = ""


class Draft:
    """It leaves out comments, empty nodes and DEPS, none of which a network learns."""

    def __init__(self, sentence: Sentence) -> None:
        self.tokens: list[Token] = []
        for token, rows in sentence.tokens():
            words = [Word(*x[FORM:HEAD], None, x[DEPREL], _without_glue(x[MISC])) for x in rows]  # type: ignore[call-arg, arg-type]
            self.tokens.append(
                Token(words, _GLUED not in token[MISC], token[FORM] * (len(rows) > 1))
            )
        words = self.words
        for word, row in zip(words, sentence.words(), strict=True):
            if row[HEAD] == "_":
                word.deprel = "_"
            elif row[HEAD] != "0":
                word.head = words[int(row[HEAD]) - 1]

    @property
    def words(self) -> list[Word]:
        return [word for token in self.tokens for word in token.words]

    @property
    def root(self) -> Word | None:
        return next((word for word in self.words if word.deprel == "root"), None)

    def children(self, head: Word, *deprels: str) -> list[Word]:
        """All of them, or those with one of the labels."""
        return [x for x in self.words if x.head is head and (not deprels or x.deprel in deprels)]

    def subtree(self, head: Word) -> Iterator[Word]:
        yield head
        for child in self.children(head):
            yield from self.subtree(child)

    def place(self, word: Word) -> int:
        """The index of the word's token."""
        return next(i for i, token in enumerate(self.tokens) if word in token.words)

    def sentence(self, *comments: str) -> Sentence:
        numbers = {word: str(i) for i, word in enumerate(self.words, 1)}
        rows = []
        for token in self.tokens:
            glue = "" if token.spaced else _GLUED
            if token.words[1:]:
                span = f"{numbers[token.words[0]]}-{numbers[token.words[-1]]}"
                rows.append([span, token.surface, *"_______", glue or "_"])
                glue = ""
            for x in token.words:
                head = numbers[x.head] if x.head else "_" if x.deprel == "_" else "0"
                misc = "|".join(filter(None, [x.misc.strip("_"), glue])) or "_"
                rows.append(
                    [
                        numbers[x],
                        x.form,
                        x.lemma,
                        x.upos,
                        x.xpos,
                        x.feats,
                        head,
                        x.deprel,
                        "_",
                        misc,
                    ]
                )
        return Sentence(list(comments), rows)


def _without_glue(misc: str) -> str:
    return "|".join(part for part in misc.split("|") if part != _GLUED) or "_"
