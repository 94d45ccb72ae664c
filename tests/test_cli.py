import json
import os
import sys

import pytest
from helpers import SAMPLE, assert_valid, run_python, sample_lines, table

from spacy_depparse_plus import to_conllu
from spacy_depparse_plus.corpus import text as text_reader
from spacy_depparse_plus.timing import peers

TEXT = "Er fährt zum Markt.\nSie liest.\n\nÜberschrift\n\nWir gehen.\n"


def test_parse_text(cli, de, tmp_path):
    (tmp_path / "a.txt").write_text(TEXT, encoding="utf-8")
    status, output, errors = cli("parse", "--lang", "de", "a.txt")
    assert (status, output, errors) == (0, to_conllu(de(TEXT)), "")
    assert_valid(output, "de", tmp_path)


@pytest.mark.parametrize(
    "content, options",
    [
        (TEXT.encode("utf-8-sig"), []),
        (TEXT.replace("\n", "\r\n").encode(), []),
        (TEXT.encode("cp1252"), ["--encoding", "cp1252"]),
        (TEXT.encode("utf-16"), ["--encoding", "utf-16"]),
    ],
)
def test_text_as_saved(cli, de, tmp_path, content, options):
    (tmp_path / "a.txt").write_bytes(content)
    assert cli("parse", "--lang", "de", "a.txt", "-o", "out", *options)[0] == 0
    assert (tmp_path / "out").read_text(encoding="utf-8") == to_conllu(de(TEXT))


def test_standard_input_and_processes_in_any_locale(de):
    command = "-m", "spacy_depparse_plus", "parse", "--lang", "de", "--n-process", "2", "-"
    result = run_python(*command, input=TEXT, env={**os.environ, "PYTHONIOENCODING": "ascii"})
    assert result.stdout == to_conllu(de(TEXT))


def test_file_without_blank_lines_is_streamed_in_parts(cli, tmp_path, monkeypatch):
    monkeypatch.setattr(text_reader, "_PART", 100)
    (tmp_path / "a.txt").write_text("Sie liest das\nneue Buch.\n" * 20)
    output = cli("parse", "--lang", "de", "a.txt")[1]
    assert output.count("# text = Sie liest das neue Buch.\n") == 20
    assert output.count("# newpar") > 2


def test_bad_paragraph_costs_no_other(cli, tmp_path):
    (tmp_path / "a.txt").write_bytes(b"Er ko\0cht.\n\nEin\nFehler \xed\xa0\x80.\n\nSie liest.\n")
    status, _, errors = cli("parse", "--lang", "de", "a.txt", "-o", "out")
    assert status and "a.txt, line 4: byte 0xED" in errors
    (tmp_path / "out").write_text("earlier")
    assert cli("parse", "--lang", "de", "a.txt", "-o", "out")[0]
    assert (tmp_path / "out").read_text() == "earlier"
    assert (tmp_path / "out.partial").read_text().count("# text") == 2


def test_broken_conllu_leaves_the_output_alone(tmp_path):
    (tmp_path / "a.conllu").write_text(table("1 Ja") + "1\tNein\n")
    (tmp_path / "out").write_text("earlier")
    command = "parse", "--lang", "de", "a.conllu", "--output", "out", "--n-process", "2"
    result = run_python("-m", "spacy_depparse_plus", *command, cwd=tmp_path)
    assert result.returncode == 1
    assert result.stderr == "error: a.conllu, line 3: expected 10 columns, found 2\n"
    assert {p.name: p.read_text() for p in tmp_path.iterdir()}.keys() == {"a.conllu", "out"}
    assert (tmp_path / "out").read_text() == "earlier"


def test_parse_conllu_in_place_with_a_model(cli, de, tmp_path):
    de.to_disk(tmp_path / "model")
    (tmp_path / "a.tsv").write_text(table("1 Er _ X", "2 kocht"))
    command = "parse", "--model", "model", "--input-format", "conllu", "a.tsv"
    assert "\tEr\ter\tPRON\t" in cli(*command, "--overwrite-tags")[1]
    assert cli(*command, "-o", "a.tsv")[0] == 0
    rows = [line.split("\t") for line in (tmp_path / "a.tsv").read_text().strip().split("\n")]
    assert [(row[3], row[6], row[7]) for row in rows] == [
        ("X", "2", "nsubj"),
        ("VERB", "0", "root"),
    ]


@pytest.mark.parametrize(
    "arguments, message",
    [
        ("parse --lang fr a.txt", "train a pipeline"),
        ("parse --lang de --pipes nothing a.txt", "It has: biaffine_parser"),
        ("parse --lang de missing.txt", "missing.txt"),
        ("parse --lang de a.txt -o nowhere/out", "folder does not exist"),
        ("parse --lang de rows.txt", "--input-format conllu"),
        ("parse --model nowhere a.txt", "nowhere"),
    ],
)
def test_errors_name_their_cause(cli, tmp_path, arguments, message):
    (tmp_path / "a.txt").write_text("Ja.")
    (tmp_path / "rows.txt").write_text(table("# text = Ja", "1 Ja"))
    assert message in cli(*arguments.split())[0]


def test_evaluate(cli, tmp_path):
    rows = ["1 Er _ _ _ _ 2 nsubj:pass", "2 wird _ _ _ _ 0 root", "3 es _ _ _ _ 2 obj"]
    (tmp_path / "gold").write_text("\ufeff" + table(*rows, "4 . _ _ _ _ 2 punct"), encoding="utf-8")
    system = table(*rows, "4 . _ _ _ _ 3 punct").replace(":pass", "").replace("obj", "obl")
    (tmp_path / "system").write_text(system)
    scores = json.loads(cli("evaluate", "gold", "system", "--json")[1])
    assert (scores["UAS"]["f1"], scores["LAS"]["f1"]) == (75, 50)
    assert "LAS 50.00 50.00 50.00" in " ".join(cli("evaluate", "gold", "system")[1].split())
    assert "Can't score" in cli("evaluate", "gold", SAMPLE / "dev.conllu")[0]


def test_missing_extra_says_how_to_install_it(cli, monkeypatch):
    monkeypatch.setitem(sys.modules, "udtools.udeval", None)
    assert 'pip install ".[eval]"' in cli("evaluate", *[SAMPLE / "dev.conllu"] * 2)[0]


def test_benchmark_trains_a_peer_where_none_is_installed(cli, tmp_path, monkeypatch):
    monkeypatch.setattr(peers, "SPACY_MODEL", "no_such_model")
    lines = [f"{line} {i}" for i in range(2) for line in sample_lines("tr")]
    (tmp_path / "a.txt").write_text("\n".join(lines), encoding="utf-8")
    result = json.loads(cli("benchmark", "--lang", "tr", "--text", "a.txt", "--json", "--full")[1])
    assert result["parse, peak memory for a sentence"]["value"] > 10
    assert "efficiency config" in result["peer"]
    assert result["nlp.pipe, paragraphs"].keys() == {"ours", "peer", "ratio"}
