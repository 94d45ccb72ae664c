"""Where a parser's errors are."""

from collections import Counter
from collections.abc import Collection, Sequence
from itertools import chain

import numpy as np

from ..lang.prepositions import find_phrases
from ..trees.arrays import UNKNOWN, Bools, Ints
from ..trees.traversal import nonprojective
from .outcome import Forest, Outcome, paired_bootstrap, percent
from .tables import Cell, Table

_SCORES = ["words", "UAS", "LAS"]
CONFUSED, _CONFUSIONS = "Confused labels", 15


def analyse(outcome: Outcome, known: Collection[str] | None = None) -> list[Table]:
    """The tables that show where a system's errors are.

    `known` holds the words of the training data.
    """
    gold = outcome.gold
    arc_lengths = abs(gold.heads - np.arange(len(gold.heads)))
    crossing, sentence = nonprojective(gold.heads), gold.sentence_of
    in_crossing = np.isin(sentence, sentence[crossing])
    groups = {
        "Overall": {
            "all words": np.ones(len(sentence), bool),
            "without punctuation": gold.labels != "punct",
            "roots": arc_lengths == 0,
            "prepositional phrases": prepositional_phrases(gold),
        },
        "By sentence length": ranges(np.diff(gold.bounds)[sentence], [1, 11, 21, 31, 41]),
        "By arc length": ranges(arc_lengths, [1, 2, 3, 5, 8, 13]),
        "By projectivity": {
            "projective arcs": ~crossing,
            "non-projective arcs": crossing,
            "projective sentences": ~in_crossing,
            "non-projective sentences": in_crossing,
        },
    }
    if known is not None:
        is_known = np.array([form in known for form in gold.forms])
        groups["By vocabulary"] = {"known words": is_known, "unknown words": ~is_known}
    tables = [
        Table(title, ["group", *_SCORES], [_row(outcome, *group) for group in named.items()])
        for title, named in groups.items()
    ]
    return [*tables, _by_label(outcome), _confusions(outcome), _lemmas(outcome), _features(outcome)]


def _row(outcome: Outcome, name: str, chosen: Bools) -> list[Cell]:
    return [name, int(chosen.sum()), *outcome.scores(chosen)]


def ranges(values: Ints, starts: Sequence[int]) -> dict[str, Bools]:
    groups = {}
    for start, end in zip(starts, [*starts[1:], None], strict=True):
        name = f"{start}+" if end is None else f"{start}-{end - 1}".removesuffix(f"-{start}")
        groups[name] = (values >= start) & (values < (end or np.inf))
    return groups


def prepositional_phrases(forest: Forest) -> Bools:
    """The words that carry the arc of such a phrase: an `obl` or `nmod` with an adposition."""
    marked = np.zeros(len(forest.heads), bool)
    marked[find_phrases(forest.heads, forest.labels.tolist(), forest.upos.tolist())[0]] = True
    return marked


def doubled_arguments(forest: Forest) -> int:
    """How many words have two subjects or two direct objects."""
    counts = [np.bincount(forest.heads, forest.labels == label) for label in ("nsubj", "obj")]
    return int((np.maximum(*counts) > 1).sum())


def label_scores(outcome: Outcome, names: Sequence[str], *, subtypes: bool = False) -> list[Cell]:
    """The gold count, precision, recall and F1 of the arcs with one of the labels."""
    gold, system = (x.deprels if subtypes else x.labels for x in outcome[:2])
    wanted, found = np.isin(gold, names), np.isin(system, names)
    right = wanted & outcome.attached & found[outcome.match]
    return _retrieval(int(right.sum()), int(found.sum()), int(wanted.sum()))


def _by_label(outcome: Outcome) -> Table:
    counts = Counter(dict.fromkeys(outcome.system.labels, 0))
    counts.update(outcome.gold.labels)
    rows = [[label, *label_scores(outcome, [label])] for label, _ in counts.most_common()]
    return Table("By label", ["label", "words", "precision", "recall", "F1"], rows)


def _confusions(outcome: Outcome) -> Table:
    rows: list[list[Cell]] = [
        [*pair, len(words), int(outcome.attached[words].sum())]
        for pair, words in confused_words(outcome).items()
    ]
    return Table(CONFUSED, ["gold", "system", "words", "with the right head"], rows)


def confused_words(outcome: Outcome) -> dict[tuple[str, str], list[int]]:
    """The gold words of the commonest confusions, by their gold label and the system's."""
    gold, found = outcome.gold.labels, outcome.system.labels[outcome.match]
    words: dict[tuple[str, str], list[int]] = {}
    for word in ((outcome.match != UNKNOWN) & (gold != found)).nonzero()[0].tolist():
        words.setdefault((gold[word], found[word]), []).append(word)
    return dict(sorted(words.items(), key=lambda item: -len(item[1]))[:_CONFUSIONS])


def _lemmas(outcome: Outcome) -> Table:
    """Over the words that have a gold lemma, by their gold part of speech."""
    gold, given = outcome.gold, outcome.gold.lemmas != "_"
    right = (outcome.match != UNKNOWN) & (outcome.system.lemmas[outcome.match] == gold.lemmas)
    tags = [tag for tag, _ in Counter(gold.upos[given]).most_common()]
    groups = {"all words": given} | {tag: given & (gold.upos == tag) for tag in tags}
    rows = [[name, int(chosen.sum()), percent(right[chosen])] for name, chosen in groups.items()]
    return Table("Lemmas by part of speech", ["group", "words", "accuracy"], rows)  # type: ignore[arg-type]


def _features(outcome: Outcome) -> Table:
    """Each value on its own, because a rare one that is never found hardly lowers UFeats."""
    gold, system = ([set(x.split("|")) - {"_"} for x in forest.feats] for forest in outcome[:2])
    matched = (
        (x, system[i]) for x, i in zip(gold, outcome.match.tolist(), strict=True) if i != UNKNOWN
    )
    wanted, found = Counter(chain(*gold)), Counter(chain(*system))
    right = Counter(chain.from_iterable(own & other for own, other in matched))
    rows = [[x, *_retrieval(right[x], found[x], wanted[x])] for x in sorted(wanted | found)]
    return Table("By feature value", ["value", "words", "precision", "recall", "F1"], rows)


def _retrieval(right: int, found: int, wanted: int) -> list[Cell]:
    """The gold count, precision, recall and F1."""
    return [
        wanted,
        *(100 * right / n if n else None for n in (found, wanted, (found + wanted) / 2)),
    ]


def compare(first: Outcome, second: Outcome) -> Table:
    rows = []
    for metric, pair in (
        ("UAS", (first.attached, second.attached)),
        ("LAS", (first.right, second.right)),
    ):
        *interval, p = paired_bootstrap(*pair, first.gold.sentence_of)
        rows.append([metric, *map(percent, pair), *interval, p])
    header = ["metric", "first", "second", "gain", "95% from", "95% to", "p"]
    return Table("Paired bootstrap", header, rows)
