"""`depparse-plus parse` on whole corpora."""

import gzip
import json
import subprocess
import sys
import threading
import time
import unicodedata

import psutil
import pytest
import spacy
from helpers import annotation, assert_valid, sample_lines, table
from hypothesis import given, settings
from hypothesis import strategies as st
from spacy.tokens import DocBin

from spacy_depparse_plus import read_conllu, to_conllu
from spacy_depparse_plus.corpus.text import InputError
from spacy_depparse_plus.jobs import running, worker
from spacy_depparse_plus.jobs.records import Format, Reader
from spacy_depparse_plus.timing.benchmark import made_up_lines

PARSE = "parse", "--lang", "de"


def comments(conllu, *starts):
    return [line for line in conllu.split("\n") if line.startswith(starts or "#")]


@pytest.fixture
def big(tmp_path, de, monkeypatch):
    """A file of many chunks, and its result."""
    monkeypatch.setattr(running, "CHUNK_CHARACTERS", 1000)
    texts = [f"{line}\n\n" for line in made_up_lines("de", 300)]
    (tmp_path / "big.txt").write_text("".join(texts), encoding="utf-8")
    return to_conllu(de.pipe(texts))


def test_folder(cli, tmp_path):
    folder = tmp_path / "corpus"
    (folder / "sub").mkdir(parents=True)
    (folder / "b.txt").write_text("Zwei.\n\nDrei.")
    (folder / "a.TXT.gz").write_bytes(gzip.compress(b"Eins."))
    (folder / "c.txt.gz").write_bytes(gzip.compress(b"Kaputt.")[:15])
    (folder / "sub" / "c.jsonl").write_text('{"text": "Vier."}')
    (folder / "sub" / "d.conllu").write_text(table("# sent_id = x", "# text = Gut", "1 Gut"))
    (folder / ".hidden.txt").write_text("Nein.")
    (folder / "picture.png").write_text("Nein.")
    status, _, errors = cli(*PARSE, "corpus", "-o", "out")
    assert status and "c.txt.gz, line 1" in errors and "picture.png" in errors
    output = (tmp_path / "out.partial").read_text()
    assert [
        line[9:] for line in comments(output, "# text")
    ] == "Eins. Zwei. Drei. Vier. Gut".split()
    assert comments(output, "# newdoc") == [
        "# newdoc id = a.TXT.gz",
        "# newdoc id = b.txt",
        "# newdoc",
    ]
    assert_valid(output, "de", tmp_path)
    (folder / "c.txt.gz").unlink()
    assert cli(*PARSE, "corpus", "-o", "out")[0] == 0
    assert (tmp_path / "out").read_text() == output


def test_json_lines_keep_their_fields_as_text(cli, tmp_path):
    record = {
        "id": 7,
        "body": "Er kocht. Sie liest.",
        "text": "x",
        "a=b": [1],
        "note": "a\n# b\u2028",
    }
    lines = [
        json.dumps(record),
        "",
        "{",
        "[1]",
        '{"body": 3}',
        '{"body": "\\ud800"}',
        '{"body": "Ja."}',
    ]
    (tmp_path / "a.jsonl").write_bytes("\r\n".join(lines).encode("utf-8-sig"))
    status, output, errors = cli(*PARSE, "a.jsonl", "--text-field", "body")
    assert "4 record(s)" in status
    assert [line.split(":")[1] for line in errors.splitlines()] == [
        f" a.jsonl, line {n}" for n in (3, 4, 5, 6)
    ]
    assert comments(output)[:4] == [
        "# newdoc id = 7",
        "# meta::text = x",
        '# "a\\u003db" = [1]',
        '# note = "a\\n# b\\u2028"',
    ]
    assert len(comments(output, "# text")) == 3
    assert_valid(output, "de", tmp_path)


def test_docbin_and_gzip_output(cli, de, tmp_path):
    texts = sample_lines("de")[:3]
    lines = [json.dumps({"text": text, "n": 2**70}) for text in texts]
    (tmp_path / "a.jsonl").write_text("\n".join(lines))
    assert (
        cli(*PARSE, "a.jsonl", "-o", "a.spacy")[0]
        == cli(*PARSE, "a.jsonl", "-o", "a.conllu.gz")[0]
        == 0
    )
    docs = list(DocBin().from_disk(tmp_path / "a.spacy").get_docs(spacy.blank("de").vocab))
    assert list(map(annotation, docs)) == list(map(annotation, de.pipe(texts)))
    assert json.loads(docs[0].user_data["fields"]) == {"n": 2**70}
    assert [doc.text for doc in read_conllu(tmp_path / "a.conllu.gz")] == texts


def test_decomposed_file_gives_the_same_conllu_and_keeps_its_offsets_in_a_docbin(cli, tmp_path):
    texts = {x: unicodedata.normalize(x, "YZ veya İng. Kitâbü's yazılır.") for x in ("NFC", "NFD")}
    for name, text in texts.items():
        (tmp_path / name).write_text(text, encoding="utf-8")
    assert cli("parse", "--lang", "tr", "NFD") == cli("parse", "--lang", "tr", "NFC")
    cli("parse", "--lang", "tr", "NFD", "-o", "a.spacy")
    [doc] = DocBin().from_disk(tmp_path / "a.spacy").get_docs(spacy.blank("tr").vocab)
    assert doc.text == texts["NFD"]


def test_document_beyond_max_length(cli, tmp_path):
    text = f"Er kocht{' ' * 1_000_000}gern."
    (tmp_path / "a.jsonl").write_text(json.dumps({"text": text}))
    assert comments(cli(*PARSE, "a.jsonl")[1], "# text") == ["# text = Er kocht gern."]


def test_record_that_a_component_refuses_costs_no_other(cli, tmp_path):
    two_roots = table("1 Ja _ _ _ _ 0 root", "2 Nein _ _ _ _ 0 root")
    (tmp_path / "a.conllu").write_text(table("1 Gut") + two_roots + table("1 So"))
    status, output, errors = cli(*PARSE, "a.conllu", "--keep-arcs")
    assert status and "a.conllu, line 3: A sentence has two fixed roots" in errors
    assert output.count("\troot\t") == 2


def test_processes_and_reloading_change_nothing(cli, big, monkeypatch):
    assert cli(*PARSE, "big.txt", "--n-process", 2)[1] == big
    monkeypatch.setattr(worker, "MAX_NEW_STRINGS", 1500)
    assert cli(*PARSE, "big.txt")[1] == big


KILLED = """
import os, sys
from spacy_depparse_plus.cli import main
from spacy_depparse_plus.jobs import running

running.CHUNK_CHARACTERS, parse, calls = 1000, running.parse_chunk, iter(range(5))
running.parse_chunk = lambda *x: os._exit(9) if next(calls, None) is None else parse(*x)
main()
"""


def test_killed_run_resumes(cli, big, tmp_path, monkeypatch):
    command = *PARSE, "big.txt", "-o", "out"
    assert subprocess.run([sys.executable, "-c", KILLED, *command], cwd=tmp_path).returncode == 9
    assert not (tmp_path / "out").exists()
    firsts, parse = [], running.parse_chunk
    monkeypatch.setattr(running, "parse_chunk", lambda *x: firsts.append(x[1][0].line) or parse(*x))
    assert cli(*command)[0] == 0
    assert (tmp_path / "out").read_text(encoding="utf-8") == big
    assert firsts[0] > 50
    assert sorted(path.name for path in tmp_path.iterdir()) == ["big.txt", "out"]


def test_fault_late_in_a_long_run_loses_no_work(cli, big, tmp_path, monkeypatch):
    (tmp_path / "a.conllu").write_text(big + "1\tKaputt\n", encoding="utf-8")
    status, _, errors = cli(*PARSE, "a.conllu", "-o", "out")
    assert "expected 10 columns" in status and "resumes" in errors
    (tmp_path / "a.conllu").write_text(big, encoding="utf-8")
    monkeypatch.setattr(running, "parse_chunk", None)
    assert cli(*PARSE, "a.conllu", "-o", "out")[0] == 0
    assert comments((tmp_path / "out").read_text(encoding="utf-8")) == comments(big)


def test_local_cluster(cli, big, tmp_path):
    assert cli(*PARSE, "big.txt", "--scheduler", "local", "-o", "out")[0] == 0
    assert (tmp_path / "out").read_text(encoding="utf-8") == big


def test_cluster_that_loses_a_worker(cli, big, tmp_path):
    from distributed import Client, LocalCluster

    options = {"n_workers": 2, "threads_per_worker": 1, "dashboard_address": None}
    with LocalCluster(host="127.0.0.1", **options) as cluster, Client(cluster) as client:
        killed = []

        def kill_one_midway():
            while (
                not list(tmp_path.glob(".out.unfinished/parts/*"))[2:]
                and not (tmp_path / "out").exists()
            ):
                time.sleep(0.005)
            psutil.Process(cluster.workers[0].pid).kill()
            killed.append(not (tmp_path / "out").exists())

        (killer := threading.Thread(target=kill_one_midway, daemon=True)).start()
        assert cli(*PARSE, "big.txt", "--scheduler", client.scheduler.address, "-o", "out")[0] == 0
        killer.join()
    assert killed == [True]
    assert (tmp_path / "out").read_text(encoding="utf-8") == big


PIECES = [
    b"\t",
    b"\n",
    b"\r\n",
    b"1",
    b"2-3",
    b"_",
    b"#",
    b"{",
    b"}",
    b'"text"',
    b":",
    b'"\\u',
    b"\xff",
    b"\0",
    b"a",
]


@settings(max_examples=300)
@given(
    st.sampled_from(Format), st.lists(st.sampled_from(PIECES) | st.binary(max_size=3), max_size=40)
)
def test_any_bytes_give_records_or_a_named_fault(tmp_path, kind, pieces):
    (path := tmp_path / "file").write_bytes(b"".join(pieces))
    faults = []
    try:
        for record in Reader(kind, "utf-8", "text", faults.append).records(str(path)):
            str(record.content).encode()
    except InputError as fault:
        faults.append(fault)
    assert all(str(fault).startswith(f"{path}, line ") for fault in faults)
