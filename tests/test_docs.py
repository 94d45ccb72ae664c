import re
import shlex
import shutil

import pytest
import srsly
from helpers import ROOT, SAMPLE, sample_lines
from spacy.util import is_package

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
TEXT = "\n".join(page.read_text(encoding="utf-8") for page in PAGES)
SHELL = "\n".join(re.findall(r"```sh\n(.*?)```", TEXT, re.DOTALL)).replace("\\\n", "")


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_examples_run_and_links_resolve(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    text = page.read_text(encoding="utf-8")
    for example in re.findall(r"```python\n(.*?)```", text, re.DOTALL):
        if 'de_core_news_sm")' not in example or is_package("de_core_news_sm"):
            exec(example, {})
    for name, anchor in re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)\)", text):
        target = page.parent / (name or page.name)
        assert target.exists()
        if anchor:
            headings = re.findall("^#+ (.*)", target.read_text(encoding="utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", x).lower().replace(" ", "-") for x in headings]


@pytest.mark.parametrize(
    "command", re.findall("^depparse-plus (?!workflow|finetune)(.*)", SHELL, re.M)
)
def test_commands_run(command, cli, de, tmp_path):
    (tmp_path / "corpus").mkdir()
    lines = "\n".join(f"{line} {i}" for i in range(2) for line in sample_lines("de"))
    for name in "book.txt", "sentences.txt", "corpus/a.txt":
        (tmp_path / name).write_text(lines, encoding="utf-8")
    for name in re.findall(r"(?<!output )\b\w+\.conllu", command):
        shutil.copy(SAMPLE / "dev.conllu", tmp_path / name)
    for model in re.findall(r"--model (\S+)", command):
        (tmp_path / model).mkdir(parents=True)
        de.to_disk(tmp_path / model)
    before = set(tmp_path.iterdir())
    status, output, _ = cli(*shlex.split(command, comments=True))
    assert status == 0
    assert output or set(tmp_path.iterdir()) - before


def test_project_commands_and_variables_exist():
    project = srsly.read_yaml(ROOT / "project.yml")
    names = {command["name"] for command in project["commands"]} | project["workflows"].keys()
    assert set(re.findall(r"spacy project run ([\w-]+)", TEXT)) <= names
    assert set(re.findall(r"--vars\.(\w+)", TEXT)) <= project["vars"].keys()
