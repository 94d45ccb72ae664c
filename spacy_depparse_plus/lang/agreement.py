"""Makes a German verb's person and number those of its subject, where its form allows that.

The tagger does not see the tree, and `fand` or `waren` can be first or third person.
"""

from collections.abc import Container, Iterator, Sequence

from .clauses import AUXILIARIES, universal
from .lexicons import readings
from .reading import POS, VERBAL, bundle_of, distance, values_of


def agreeing_bundles(
    words: Sequence[str],
    bundles: Sequence[str],
    heads: Sequence[int],
    deprels: Sequence[str],
    known: Container[str],
) -> Iterator[tuple[int, str]]:
    """Each verb that is to change, with its new bundle, which is a `known` one."""
    relations = list(map(universal, deprels))
    pairs = list(zip(heads, relations, strict=True))
    coordinated = {head for head, relation in pairs if relation == "conj"}
    subjects = {head: word for word, (head, relation) in enumerate(pairs) if relation == "nsubj"}
    for verb, bundle in enumerate(bundles):
        own = values_of(bundle)
        if own[POS] not in VERBAL or own.get("Mood", "Imp") == "Imp":
            continue
        predicate = heads[verb] if relations[verb] in AUXILIARIES else verb
        if predicate not in subjects and relations[predicate] == "conj":
            predicate = heads[predicate]
        if (subject := subjects.get(predicate)) is None or subject in coordinated:
            continue
        wanted = _wanted_by(values_of(bundles[subject]))
        if not wanted.items() <= own.items():
            kept = {name: own.get(name, "") for name in (POS, "Voice")}
            found = (values_of(x.bundle) for x in readings(words[verb], "de"))
            choices = [
                bundle_of(x | kept) for x in found if wanted.items() <= x.items() and "Tense" in x
            ]
            if choices := [x for x in choices if x in known]:
                yield verb, min(choices, key=lambda x: distance(bundle, x))


def _wanted_by(subject: dict[str, str]) -> dict[str, str]:
    """The polite `Sie` asks for nothing, because the treebanks differ on its verb."""
    if "Polite" in subject:
        return {}
    if subject[POS] == "PRON" and subject.get("Person") in ("1", "2"):
        return {name: subject[name] for name in ("Person", "Number") if name in subject}
    return {"Person": "3"}
