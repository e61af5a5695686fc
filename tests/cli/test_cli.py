import json
import re
import subprocess
import sys

import pytest

from kerasner.data.datasets import DEMO
from support import cli, metrics

SENTENCE = "Flights to Germany resumed."
WITHOUT_EXTRAS = """
import sys
from kerasner import cli
# Typer needs pydantic too.
sys.modules.update(dict.fromkeys(name for names in cli._EXTRAS.values() for name in names if name != "pydantic"))
cli.main()
"""


def records(output):
    return [json.loads(line) for line in output.splitlines()]


def test_a_plain_file_is_one_document_with_its_own_line_ends(write):
    text = f"\ufeffIt rained.\0\r\n\r\n{SENTENCE}\r\n" * 6000
    (record,) = records(cli("tag", write(text), "--format", "jsonl").stdout)
    assert record["text"] == text
    assert [text[e["start"] : e["end"]] for e in record["entities"]] == ["Germany"] * 6000


@pytest.mark.parametrize("jobs", [1, 2])
def test_lines_keep_their_order(jobs):
    lines = [f"{n} flights to Germany" if n % 3 else "" for n in range(12_000)] + ["word " * 300_000]
    found = records(
        cli("tag", "-", "--lines", "--format", "jsonl", "--jobs", jobs, stdin="\r\n".join(lines)).stdout
    )
    assert [record["text"] for record in found] == lines
    assert [[e["text"] for e in record["entities"]] for record in found[:3]] == [
        [],
        ["1", "Germany"],
        ["2", "Germany"],
    ]


def test_other_fields_pass_through(write):
    path = write('{"id": 7, "text": "\\ud83d to Germany", "meta": {"a": [1]}}\n\n{"text": ""}\n', "in.jsonl")
    first, second = records(cli("tag", path, "--format", "jsonl").stdout)
    assert (first["id"], first["meta"], first["entities"][0]["start"]) == (7, {"a": [1]}, 5)
    assert second == {"text": "", "entities": []}


def test_formats():
    assert re.fullmatch(r"1\t11\t18\tLOC\t[01]\.\d{3}\tGermany\n", cli("tag", "--text", SENTENCE).stdout)
    conll = cli("tag", "--text", f"It rained. {SENTENCE}", "--format", "conll").stdout
    assert conll == "It\tO\nrained\tO\n.\tO\n\nFlights\tO\nto\tO\nGermany\tB-LOC\nresumed\tO\n.\tO\n\n"
    page = cli("tag", "--text", f"<script>x</script>\n\n{SENTENCE}", "--format", "html").stdout
    assert "<script" not in page
    assert re.search('<mark [^>]*data-label="LOC"[^>]*>Germany</mark>', page)


@pytest.mark.parametrize(
    ("arguments", "option"),
    [
        (["tag", "--model", "a", "--model=b", "--text", "x"], "--model"),
        (["lexicon", "build", "--types", "a", "--ontology", "o", "--types", "b", "-o", "out"], "--types"),
        (["train", "--dataset", "demo", "--config", "a", "--config", "b"], "--config"),
    ],
)
def test_an_option_for_one_file_refuses_a_second(arguments, option, tmp_path):
    assert (
        cli(*arguments, cwd=tmp_path, ok=False).stderr
        == f"error: {option} takes one value, but was given 2\n"
    )


def test_numbers_and_flags_may_repeat_and_a_value_may_look_like_an_option():
    arguments = ["--jobs", 2, "--jobs", 1, "--lines", "--lines", "--text", "--text", "--format", "jsonl"]
    assert records(cli("tag", *arguments).stdout)[0]["text"] == "--text"


@pytest.mark.parametrize(
    ("content", "name", "message"),
    [
        ('{"text": "a"}\n{"body": "b"}\n', "in.jsonl", "in.jsonl, line 2"),
        ("a\ncafé au lait".encode("cp1252"), "in.txt", "in.txt, line 2.*--encoding"),
    ],
)
def test_bad_input_gets_one_line(content, name, message, write):
    assert re.fullmatch(f"error: .*{message}.*\n", cli("tag", write(content, name), ok=False).stderr)


def test_evaluate_repeats_the_run_s_scores(demo_run, tmp_path):
    arguments = ["evaluate", demo_run, DEMO / "test.conll", "--seen-in", DEMO / "train.conll"]
    scores = json.loads(cli(*arguments, "--json", "--report", tmp_path / "r.html").stdout)
    assert (scores["types"], scores["familiarity"]) == tuple(
        metrics(demo_run)["test"][k] for k in ("types", "familiarity")
    )
    assert "Learning curves" in (tmp_path / "r.html").read_text()
    assert re.search(r"PER .*partly seen", cli(*arguments).stdout, re.DOTALL)


@pytest.mark.parametrize(
    "arguments",
    [
        ["--help"],
        ["tag", "--text", SENTENCE, "--format", "html"],
        ["evaluate", "en", DEMO / "test.conll", "--report", "r.html"],
        ["bench", "--sentences", "20"],
        ["data", "check", DEMO / "test.conll"],
        ["train", "--dataset", "demo"],
        ["export", "en", "--output", "m.onnx"],
    ],
    ids=lambda arguments: arguments[0],
)
def test_the_base_install(arguments, tmp_path):
    done = subprocess.run(
        [sys.executable, "-c", WITHOUT_EXTRAS, *arguments], capture_output=True, text=True, cwd=tmp_path
    )
    if arguments[0] in ("train", "export"):
        assert done.stderr == "error: this command needs the 'train' extra: pip install 'kerasner[train]'\n"
    else:
        assert done.returncode == 0, done.stderr
