"""The cases in `cases/`, each one text and its result. Their answers are model-labelled."""

import pytest
from helpers import case_faults, read_cases

CASES, KINDS = read_cases("text"), read_cases("kinds")


@pytest.mark.parametrize("case", CASES, ids=[case["id"] for case in CASES])
def test_case(case, each_de, each_tr):
    assert not case_faults(each_de if case["lang"] == "de" else each_tr, case)


def test_nearly_all_kinds_are_split_rightly(de, tr):
    cases = [
        {key: case[key] for key in case.keys() & {"lang", "text", "sentences", "words"}}
        for case in KINDS
        if case.keys() & {"sentences", "words"}
    ]
    failed = [case for case in cases if case_faults(de if case["lang"] == "de" else tr, case)]
    assert len(failed) <= 0.03 * len(cases), failed


@pytest.mark.parametrize(
    "case", [x for x in KINDS if x["kind"] == "de-names"], ids=lambda x: x["id"]
)
def test_names_are_one_chunk(case, de):
    assert not case_faults(de, case)
