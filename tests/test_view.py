import os
import re
import shutil
import subprocess

import pytest
from helpers import Page, table

MARKUP = "<b>Er</b> ruft <script>document.title='x'</script>."


@pytest.fixture
def view(cli, tmp_path):
    def run(name, content, *options):
        (tmp_path / name).write_text(content, encoding="utf-8")
        assert cli("view", name, *options)[0] == 0
        return (tmp_path / f"{name}.html").read_text(encoding="utf-8")

    return run


def marked(html):
    return re.findall("<div class=marked><span>[^<]*</span><b>([^<]*)", html)


def test_text_gets_doubts_fields_and_other_trees(view):
    html = view("a.txt", "Sie sieht den Mann mit dem Fernglas. Ja\n", "--lang", "de")
    page = Page(html)
    assert (page.tags.count("figure"), page.tags.count("svg"), page.tags.count("details")) == (
        2,
        4,
        1,
    )
    assert all(text in page.text for text in ("VF", "sehen", "VERB VVFIN", "Tense=Pres"))
    assert marked(html)[0] == "Fernglas"


def test_given_trees_are_drawn_with_the_parsers_objections(view, cli):
    tree = table("1 Er _ _ _ _ 2 obj", "2 kocht _ _ _ _ 0 root", "3 . _ _ _ _ 2 punct")
    assert not marked(view("a.conllu", tree))
    html = view("a.conllu", tree, "--lang", "de", "--kbest", 0)
    assert marked(html) == ["Er"] and ">obj<" in html
    assert "first 1 sentences" in view("a.conllu", tree * 2, "--limit", 1)
    assert "Give --lang" in cli("view", "a.conllu", "--input-format", "text")[0]
    assert "would replace" in cli("view", "a.conllu", "-o", "a.conllu")[0]


def test_markup_stays_text(view):
    rows = (
        "1 <b>Er</b> _ <i> _ _ 2 <u>",
        "2 ruft _ _ _ _ 0 root",
        "3 <script>x</script> _ _ _ _ 2 obj",
    )
    page = Page(view("<img>.conllu", table(*rows), "--lang", "de"))
    assert not {"script", "i", "u", "img"} & set(page.tags)
    assert page.text.count("<script>x</script>") >= 3


@pytest.mark.skipif(not shutil.which("chromium"), reason="needs chromium")
def test_in_a_browser(view, tmp_path):
    view("a.txt", MARKUP, "--lang", "de")
    flags = (
        "headless disable-gpu disable-quic no-first-run disable-background-networking disable-sync"
    )
    flags += " disable-component-update dump-dom" + " no-sandbox" * (os.geteuid() == 0)
    command = [
        "chromium",
        *(f"--{x}" for x in flags.split()),
        f"--user-data-dir={tmp_path / 'profile'}",
    ]
    dom = subprocess.run(
        [*command, (tmp_path / "a.txt.html").as_uri()], capture_output=True, text=True, timeout=90
    ).stdout
    assert "<path" in dom and "<path" not in "".join(re.findall("<path[^>]*>(.{5})", dom))
    assert "<title>a.txt</title>" in dom and "<svg" in dom and "<script" not in dom
