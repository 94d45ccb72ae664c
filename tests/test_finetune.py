"""`depparse-plus finetune`"""

import os
import re
import zipfile

import pytest
import spacy
from helpers import ROOT, SAMPLE, annotation, run_python, table

from spacy_depparse_plus.training import finetune

ROWS = "1 Er _ _ _ _ 2 agent", "2 kocht _ _ _ _ 0 root", "3 gern"
COMMAND = "finetune", "own.conllu", "--lang", "de", "--output", "mine"


@pytest.fixture
def own(tmp_path):
    (tmp_path / "own.conllu").write_text(table(*ROWS) * 12)


def test_new_label_from_partial_trees_reaches_a_true_wheel(cli, own, tmp_path):
    status, output, errors = cli(*COMMAND, "--steps", 30)
    assert status == 0 and "30/30" in errors
    assert "2 held-out sentences (4 words): 50.00 before, 100.00 after" in output
    assert "interval from +50.00 to +50.00" in output
    assert "--overwrite" in cli(*COMMAND)[0]

    (tmp_path / "out").mkdir()
    result = run_python("-m", "spacy", "package", "mine", "out", "-b", "wheel", cwd=tmp_path)
    assert result.returncode == 0, result.stdout + result.stderr
    [wheel] = tmp_path.glob("out/**/*.whl")
    assert wheel.name.startswith("de_mine-1.0.0")
    zipfile.ZipFile(wheel).extractall(site := tmp_path / "site")
    code = "import spacy; print(*[t.dep_ for t in spacy.load('de_mine')('Er kocht gern')])"
    result = run_python("-c", code, env=os.environ | {"PYTHONPATH": str(site)})
    assert result.stdout == "agent ROOT advmod\n", result.stderr
    metadata = next(site.glob("*/METADATA")).read_text(encoding="utf-8")
    assert "License: CC BY-SA 4.0" in metadata and "10 sentences of own.conllu" in metadata
    assert not re.search("SENTS_F|UD_German-own|spacy-depparse-plus.*<", metadata)
    assert "UD_German-GSD" in next(site.rglob("LICENSES_SOURCES")).read_text(encoding="utf-8")


def test_worse_parser_is_not_returned(cli, de, tmp_path, monkeypatch):
    monkeypatch.setitem(finetune.SCHEDULES, "small", finetune.Schedule(3, 1.0, 0.0))
    output = cli("finetune", SAMPLE / "train.conllu", "--lang=de", "-o", "mine")[1]
    assert "Training made it worse" in output
    text = "Den Briefträger hat der Hund gebissen."
    assert annotation(spacy.load(tmp_path / "mine")(text)) == annotation(de(text))


@pytest.mark.parametrize(
    "content, options, message",
    [
        (table(*ROWS) * 5, [], "six or more sentences"),
        (table("1 Ja") * 12, [], "with heads and labels"),
        (table(*ROWS) * 6 + "1\tJa\n", [], "own.conllu, line 25"),
        (table(*ROWS) * 6, ["--output", ".", "--overwrite"], "other things than a pipeline"),
        (table(*ROWS) * 6, ["--lang", "fr"], "bundled for the language 'fr'"),
    ],
)
def test_refusals_write_nothing(content, options, message, cli, tmp_path):
    (tmp_path / "own.conllu").write_text(content)
    assert message in cli(*COMMAND, *options)[0]
    assert [path.name for path in tmp_path.iterdir()] == ["own.conllu"]


def test_project_command_replaces_its_last_result(cli, own, tmp_path):
    (tmp_path / "own.conllu").rename(tmp_path / "my trees.conllu")
    (tmp_path / "project.yml").write_bytes((ROOT / "project.yml").read_bytes())
    (result := tmp_path / "work/training/own/model-best").mkdir(parents=True)
    (result / "config.cfg").write_text("earlier")
    options = "--vars.own", "my trees.conllu", "--vars.steps", "1"
    run = run_python("-m", "spacy", "project", "run", "finetune", ".", *options, cwd=tmp_path)
    assert "held-out sentences" in run.stdout, run.stderr
    assert spacy.load(result).get_pipe("biaffine_parser").calibration.keys() == {"heads", "labels"}


def test_entry_points_load_without_the_extras():
    """`spacy package` loads them all."""
    code = """
import sys
from importlib.metadata import distribution
sys.modules.update(dict.fromkeys(["spacy_transformers", "transformers", "udtools", "distributed"]))
print(all([x.load() for x in distribution("spacy-depparse-plus").entry_points]))
"""
    result = run_python("-c", code)
    assert result.stdout == "True\n", result.stderr
