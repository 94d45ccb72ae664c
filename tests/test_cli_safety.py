"""`depparse-plus parse` never loses what it was given."""

import gzip
import json
import os
import subprocess
import sys
import time

import psutil
import pytest
from helpers import assert_valid, table

from spacy_depparse_plus import read_conllu, to_conllu
from spacy_depparse_plus.cli.output import open_output
from spacy_depparse_plus.corpus import text as text_reader
from spacy_depparse_plus.jobs import running

PARSE = "parse", "--lang", "de"
GOLD = table("1 Er _ _ _ _ 2 nsubj", "2 kocht _ _ _ _ 0 root")
COLUMNS = "# global.columns = ID FORM LEMMA UPOS XPOS FEATS HEAD DEPREL DEPS MISC"


def write(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(exist_ok=True, parents=True)
        (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def texts(conllu):
    return [line[9:] for line in conllu.split("\n") if line.startswith("# text = ")]


def start(*arguments, **options):
    return subprocess.Popen([sys.executable, "-m", "spacy_depparse_plus", *arguments], **options)


@pytest.mark.parametrize(
    "arguments, message",
    [
        ("corpus -o corpus/train.conllu", "would replace an input"),
        ("corpus -o corpus/v2.conllu", "among the input files"),
        ("corpus -o link.conllu", "would replace an input"),
        ("corpus/a.txt -o corpus/a.txt", "would replace an input"),
        ("in.jsonl -o in.jsonl --output-format conllu", "would replace an input"),
        ("plus.conllu -o plus.conllu", "would replace an input"),
        ("link.conllu -o link.conllu --output-format docbin", "would replace an input"),
        ("out.partial -o out", "would replace an input"),
        ("corpus/a.txt -o locked", "read-only"),
        ("corpus/a.txt -o corpus", "is a folder"),
        ("corpus/a.txt -o x.jsonl", "--output-format"),
        ("x.json -o out2", "--input-format jsonl"),
        ("json.txt -o out2", "--input-format jsonl"),
        ("utf-16 -o out2", "--encoding"),
        ("utf-16-be -o out2", "--encoding"),
        ("utf-16-le -o out2", "--encoding"),
        ("corpus/a.txt --kbest 2 --pipes biaffine_parser,tree_reranker", "tree_reranker would not"),
    ],
)
def test_refusals_change_nothing(arguments, message, cli, tmp_path):
    plus = f"{COLUMNS} MINE\n1\tJa" + "\t_" * 8 + "\tx\n"
    write(tmp_path, {"corpus/train.conllu": GOLD, "corpus/a.txt": "Ja.", "plus.conllu": plus})
    write(tmp_path, dict.fromkeys(["in.jsonl", "x.json", "json.txt"], '{"text": "Ja."}\n'))
    write(tmp_path, {x: "Er kocht.\n\nJa.".encode(x) for x in ("utf-16", "utf-16-be", "utf-16-le")})
    write(tmp_path, {"locked": "mine", "out.partial": "Ja."})
    (tmp_path / "locked").chmod(0o444)
    (tmp_path / "link.conllu").symlink_to("corpus/train.conllu")
    before = contents(tmp_path)
    status, output, _ = cli(*PARSE, *arguments.split())
    assert message in status
    assert (output, contents(tmp_path)) == ("", before)


def test_redirected_output(cli, tmp_path, monkeypatch):
    write(tmp_path, {"corpus/a.txt": "Ja.", "all": "earlier\n"})
    with (tmp_path / "all").open("a") as file:
        assert cli(*PARSE, "corpus", "-o", f"/dev/fd/{file.fileno()}")[0] == 0
    assert (tmp_path / "all").read_text().startswith("earlier\n# newdoc")
    with (tmp_path / "corpus" / "out.conllu").open("w") as file, monkeypatch.context() as patch:
        patch.setattr(sys, "stdout", file)
        assert "would replace an input" in cli(*PARSE, "corpus")[0]


@pytest.mark.parametrize(
    "name, content",
    [
        ("a.txt", "Gut.\n\nSchön.".encode("cp1252")),
        ("a.txt.gz", gzip.compress("".join(f"Satz {i}.\n\n" for i in range(3000)).encode())[:-20]),
    ],
    ids=["cp1252", "cut"],
)
def test_part_of_a_result_never_gets_the_final_name(name, content, cli, tmp_path):
    write(tmp_path, {name: content})
    assert cli(*PARSE, name, "-o", "out")[0]
    assert {path.name for path in tmp_path.iterdir()} == {name, "out.partial"}


def test_second_run_is_refused(cli, tmp_path):
    write(tmp_path, {"a.txt": "Ja."})
    with open_output(tmp_path / "out") as (stream, _):
        stream.write(b"first")
        assert "Another run is writing" in cli(*PARSE, "a.txt", "-o", "out")[0]
    assert (tmp_path / "out").read_text() == "first"


@pytest.mark.parametrize("damage", [lambda x: b"", lambda x: x[:99], lambda x: x[:-40] + bytes(40)])
def test_damaged_part_is_done_again(damage, cli, tmp_path, monkeypatch):
    monkeypatch.setattr(running, "CHUNK_CHARACTERS", 1)
    write(tmp_path, {"a.conllu": GOLD * 12 + "1\tKaputt\n"})
    cli(*PARSE, "a.conllu", "-o", "out")
    part = next(tmp_path.glob(".out.unfinished/parts/*"))
    part.write_bytes(damage(part.read_bytes()))
    write(tmp_path, {"a.conllu": GOLD * 12})
    assert cli(*PARSE, "a.conllu", "-o", "out")[0] == 0
    assert (tmp_path / "out").read_text() == cli(*PARSE, "a.conllu")[1]


def test_links_are_read_or_named(cli, tmp_path, monkeypatch):
    write(tmp_path, {"corpus/a.txt": "Eins.", "other/b.txt": "Zwei.", "corpus/shut/c.txt": "Nie."})
    for name, target in ("linked", "../other"), ("loop", "."), ("broken", "nowhere"):
        (tmp_path / "corpus" / name).symlink_to(target)
    scandir = os.scandir

    def refusing(path):  # root may read any folder
        if str(path).endswith("shut"):
            raise PermissionError(13, "Permission denied", path)
        return scandir(path)

    monkeypatch.setattr(os, "scandir", refusing)
    status, output, errors = cli(*PARSE, "corpus")
    assert texts(output) == ["Eins.", "Zwei."]
    assert status and "broken: it is a broken link" in errors and "shut: it can't be read" in errors


@pytest.mark.parametrize("line", ["Der Hund bellt sehr laut .", "der Hund bellt"])
def test_long_file_is_read_in_parts(line, tmp_path):
    write(tmp_path, {"a.txt": f"{line}\n" * 50_000})
    sizes = [len(part.text) for part in text_reader.read_paragraphs(tmp_path / "a.txt")]
    assert max(sizes) < 201_000 and sum(sizes) == 50_000 * (len(line) + 1)


def test_records_without_words_keep_their_fields(cli, tmp_path):
    records = [{"id": i, "text": text} for i, text in enumerate(["", "Ja.", " \n", "Gut.", ""])]
    write(
        tmp_path,
        {"a.jsonl": "\n".join(map(json.dumps, records)), "b.jsonl": json.dumps(records[0])},
    )
    status, output, _ = cli(*PARSE, "a.jsonl")
    assert status == 0
    assert [line for line in output.split("\n") if "wordless" in line] == [
        f'# wordless_doc = {{"id": {i}}}' for i in (0, 4, 2)
    ]
    assert_valid(output, "de", tmp_path)
    assert "No record has any words" in cli(*PARSE, "b.jsonl")[0]


@pytest.mark.parametrize("output", ["out", "out.spacy"])
def test_hard_records_cost_no_other(output, cli, tmp_path):
    marks = "!" * 8000, "a" + "?!" * 4000, "a" + "'s" * 4000
    lines = ['{"text": "Ja.", "x": ' + "[" * 900 + "]" * 900 + "}"]
    lines += [json.dumps({"text": text}) for text in (*marks, "Gut " + "-" * 200)]
    write(tmp_path, {"corpus/a.jsonl": "\n".join(lines), os.fsdecode(b"corpus/\xe4.txt"): "Ja."})
    status, _, errors = cli(*PARSE, "corpus", "-o", output)
    assert "4 record(s)" in status and "line 1: it is nested over 100" in errors
    assert errors.count("over 1000 punctuation marks") == 3
    assert output != "out" or "id = \\xe4.txt" in (tmp_path / "out.partial").read_text()


def test_workers_end_with_their_parent(tmp_path):
    write(tmp_path, {"a.txt": "Der Hund bellt sehr laut.\n\n" * 400_000})
    parent = start(*PARSE, "a.txt", "--n-process=2", "-o", "out", cwd=tmp_path)
    while parent.poll() is None and not list(tmp_path.glob(".out.unfinished/parts/*")):
        time.sleep(0.1)
    workers = psutil.Process(parent.pid).children()
    parent.kill()
    assert len(workers) >= 2
    alive = psutil.wait_procs(workers, timeout=20)[1]
    assert all(worker.status() == psutil.STATUS_ZOMBIE for worker in alive)


@pytest.mark.parametrize("options", [[], ["--kbest", 3]])
def test_enhanced_arcs_follow_a_new_tree(options, cli, tmp_path):
    rows = (
        "1 Er _ _ _ _ 2 obj 2:obj",
        "2 kocht _ _ _ _ 0 root 0:root",
        "3 gern _ _ _ _ 1 conj 1:conj",
    )
    write(tmp_path, {"a.conllu": table(*rows)})
    found = [line.split("\t") for line in cli(*PARSE, "a.conllu", *options)[1].split("\n")]
    assert found[2 * bool(options)][7] == "nsubj"
    assert all(row[8] == f"{row[6]}:{row[7]}" for row in found if row[1:])


def test_misc_and_columns_stay(cli, tmp_path):
    rows = "1 Er _ _ _ _ _ _ _ CorrectSpaceAfter=No", "2 kocht"
    write(tmp_path, {"a.conllu": (given := table(COLUMNS, *rows))})
    [doc] = read_conllu(tmp_path / "a.conllu")
    assert (doc.text, to_conllu(doc)) == ("Er kocht", given)
    assert cli(*PARSE, "a.conllu", "-o", "a.conllu")[0] == 0
    assert (tmp_path / "a.conllu").read_text().startswith(COLUMNS)


def test_emoji_keep_their_joiners(de, tmp_path):
    text = "Wir lieben euch 👨\u200d👩\u200d👧 ❤\ufe0f sehr."
    assert " ".join(texts(conllu := to_conllu(de(text)))) == text
    assert_valid(conllu, "de", tmp_path)


def test_gpu_that_is_missing_is_named(cli, monkeypatch):
    monkeypatch.setattr("torch.cuda.is_available", lambda: True)
    monkeypatch.setattr("spacy_depparse_plus.cli.options.has_cupy", False)
    assert "CuPy" in cli("workflow", "train", "a", "b", "c", "--gpu", 0)[2]
