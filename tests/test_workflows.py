import importlib.util
import json
import os
import re
import shlex
import shutil
import subprocess
import zipfile

import pytest
import spacy
from helpers import ROOT, SAMPLE, assert_trees, run_python, sample_lines
from weasel.util import load_project_config

from spacy_depparse_plus import read_conllu
from spacy_depparse_plus.training import prepare, raw, silver, sources


@pytest.fixture
def project(tmp_path):
    for name in "configs", "assets":
        shutil.copytree(ROOT / name, tmp_path / name)
    shutil.copy(ROOT / "project.yml", tmp_path)

    def run(command, *overrides, **variables):
        arguments = "-m", "spacy", "project", "run", command, ".", *overrides
        result = run_python(*arguments, cwd=tmp_path, env=os.environ | variables)
        assert result.returncode == 0, result.stdout + result.stderr

    return run


def test_smoke_workflow(project, tmp_path):
    project("smoke")
    scores = json.loads((tmp_path / "work/training/de_sample-fast/scores.json").read_text())
    assert scores["gold_words"]["Words"] == 100
    assert scores["gold_words"]["UAS"] > 10


def test_commands_as_windows_splits_them(cli, tmp_path):
    """There an argument keeps its quotes."""
    shutil.copytree(ROOT / "configs", tmp_path / "configs")
    shutil.copytree(ROOT / "assets", tmp_path / "assets")
    commands = load_project_config(ROOT, overrides={"vars.work": "my work"})["commands"]
    for line in (line for command in commands for line in command["script"]):
        for word in shlex.split(line, posix=False):
            assert re.fullmatch('"[^"]+"|[^"]+', word), line
    [line] = next(command["script"] for command in commands if command["name"] == "smoke")
    assert cli(*shlex.split(line, posix=False)[3:], "--steps", 1)[0] == 0
    assert (tmp_path / "my work/training/de_sample-fast/scores.json").exists()


@pytest.mark.parametrize(
    "name, lang, repository",
    [
        ("fr_gsd", "fr", "French-gsd"),
        ("grc_perseus", "grc", "Ancient_Greek-perseus"),
        ("gd_arcosg", "gd", "Scottish_Gaelic-arcosg"),
        ("hsb_ufal", "hsb", "Upper_Sorbian-ufal"),
        ("ht_autogramm", "ht", "Haitian_Creole-autogramm"),
        ("kmr_kurmanji", "kmr", "Northern_Kurdish-kurmanji"),
        ("no_bokmaal", "nb", "Norwegian-bokmaal"),
        ("no_nynorsk", "nn", "Norwegian-nynorsk"),
        ("tn_popapolelo", "tn", "Tswana-popapolelo"),
    ],
)
def test_treebanks_are_found(name, lang, repository):
    if not importlib.util.find_spec(f"spacy.lang.{lang}"):
        pytest.skip("this spaCy does not know the language")
    assert sources.language_of(name) == lang
    assert sources.describe(name).repository == f"UniversalDependencies/UD_{repository}"


def test_treebank_of_an_unknown_language_is_refused_at_once(cli, monkeypatch):
    monkeypatch.setattr(sources, "fetch", None)
    assert "a language that spaCy knows" in cli("workflow", "prepare", "got_proiel", "corpus")[0]


def test_any_treebank_trains_packages_and_loads(project, tmp_path):
    data = shutil.copytree(tmp_path / "assets", tmp_path / "my data")
    overrides = "--vars.treebank", "de_sample", "--vars.steps", "2"
    project("train-ud", *overrides, DEPPARSE_DATA=str(data))
    project("package-ud", *overrides)
    [wheel] = (tmp_path / "work" / "packages").glob("**/*.whl")
    zipfile.ZipFile(wheel).extractall(tmp_path / "site")
    code = (
        "import spacy; nlp = spacy.load('de_depparse_sample_fast'); meta = nlp.meta;"
        "print(len(nlp('Ja.')[0]._.words), meta['license'], *meta['conll_2018_test'])"
    )
    result = run_python("-c", code, env=os.environ | {"PYTHONPATH": str(tmp_path / "site")})
    assert result.stdout == "1 that of the treebank de_sample gold_words raw_text\n", result.stderr
    assert list((tmp_path / "site").glob("**/LICENSE"))


def test_treebank_is_fetched_at_its_commit_and_dev_is_held_out(tmp_path, monkeypatch):
    origin = tmp_path / "host" / "owner" / "treebank"
    origin.mkdir(parents=True)

    def commit():
        git = ["git", "-C", origin, "-c", "user.name=test", "-c", "user.email=test@example.org"]
        for step in ["init"], ["add", "."], ["commit", "-m", "data"]:
            subprocess.run([*git, *step], check=True, capture_output=True)
        return subprocess.check_output([*git, "rev-parse", "HEAD"], text=True).strip()

    for split in "train", "test":
        shutil.copy(SAMPLE / f"{split}.conllu", origin / f"de_x-ud-{split}.conllu")
    pinned = commit()
    (origin / "de_x-ud-train.conllu").write_text("changed since")
    commit()
    monkeypatch.setattr(sources, "_HOST", (tmp_path / "host").as_uri())
    for name, revision in ("de_x", pinned), ("de_y", "0" * 40):
        monkeypatch.setitem(
            sources.TREEBANKS, name, sources.Treebank("owner/treebank", revision, "")
        )
    prepare.prepare("de_x", tmp_path / "corpus", downloads=tmp_path / "downloads", data=None)
    texts = [doc.text for doc in read_conllu(SAMPLE / "train.conllu")]
    assert [doc.text for doc in read_conllu(tmp_path / "corpus" / "dev.conllu")] == texts[5::6]
    del texts[5::6]
    assert [doc.text for doc in read_conllu(tmp_path / "corpus" / "train.conllu")] == texts
    with pytest.raises(ValueError, match="Could not fetch"):
        prepare.prepare("de_y", tmp_path / "corpus", downloads=tmp_path / "downloads", data=None)


def test_labelling_resumes_and_skips_held_out_text(de, tmp_path, monkeypatch):
    monkeypatch.setattr(silver, "SHARD_LINES", 5)
    de.to_disk(tmp_path / "teacher")
    held_out = [doc.text for doc in read_conllu(SAMPLE / "test.conllu")]
    kept = sample_lines("de")
    lines = raw.interleaved([kept, [*held_out, kept[0]]])
    lines = prepare.without_held_out(lines, [SAMPLE / "test.conllu"])
    folder = tmp_path / "silver"
    silver.label(tmp_path / "teacher", lines, folder, words=1)
    [first] = folder.iterdir()
    written = first.stat().st_mtime_ns
    silver.label(tmp_path / "teacher", lines, folder, words=0)
    assert first.stat().st_mtime_ns == written
    assert sorted(doc.text for path in folder.iterdir() for doc in read_conllu(path)) == sorted(
        kept
    )
    with pytest.raises(ValueError, match="another teacher or text"):
        silver.label(tmp_path / "teacher", lines[1:], folder, words=0)


def test_labelling_drops_tags_that_the_lexicon_contradicts(tmp_path):
    teacher = spacy.blank("tr")
    wrong = {"pattern": [{"TEXT": "gelmedi"}], "attrs": {"MORPH": "Polarity=Pos", "POS": "VERB"}}
    teacher.add_pipe("attribute_ruler").add([wrong["pattern"]], wrong["attrs"])
    teacher.add_pipe("biaffine_parser")
    teacher.to_disk(tmp_path / "teacher")
    silver.label(tmp_path / "teacher", ["Kargo dün gelmedi."], tmp_path / "silver", words=0)
    doc = next(read_conllu(*(tmp_path / "silver").iterdir()))
    assert [bool(t.pos) for t in doc] == [True, True, False, True]
    assert_trees(doc)


def test_segmenter_learns_layout_from_raw_text(de, cli, tmp_path):
    de.to_disk(tmp_path / "old")
    (tmp_path / "raw").mkdir()
    (tmp_path / "raw" / "a.txt").write_text("\n".join(sample_lines("de")), encoding="utf-8")
    assert cli("workflow", "prepare", "de_sample", "corpus", "--data", ROOT / "assets")[0] == 0
    options = "--text", "raw", "--steps", 250
    assert cli("workflow", "train-segmenter", "old", "corpus", "new", *options)[0] == 0
    text = "Einkauf\n- Wir brauchen Milch\n- Das Brot ist alle"
    new = spacy.load(tmp_path / "new")
    assert [sent.text.strip() for sent in new(text).sents] == text.splitlines()
    assert [t.dep_ for t in new("Er kocht.")] == [t.dep_ for t in de("Er kocht.")]
