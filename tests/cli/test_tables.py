import csv
import io
import json

import pytest

import kerasner
from kerasner.cli import inputs
from kerasner.cli.table_writers import write_mentions
from kerasner.runtime.mentions import Mention
from support import cli, run_command

SENTENCE = "Flights to Germany resumed."


@pytest.fixture
def folder(write, tmp_path, monkeypatch):
    monkeypatch.setattr(inputs, "exit_on_sigterm", lambda: None)
    monkeypatch.chdir(tmp_path)
    write(f"id,note\n7,{SENTENCE}\n", "in/a.csv")
    write(f"<p>{SENTENCE}</p>", "in/b.html")
    write(f"Subject: news\n\n{SENTENCE}", "in/c.eml")
    return "in"


def table(output):
    assert output.startswith("\ufeff")
    return list(csv.DictReader(io.StringIO(output[1:])))


def mention(text, label="ORG", file="a", score=0.5):
    return Mention(1, file, *[None] * 6, 0, len(text), label, text, score, f"about {text}")


def test_each_format_says_where_a_result_is(folder):
    arguments = ["tag", folder, "--column", "note"]
    assert [line.split("\t")[5:] for line in run_command(*arguments).splitlines()] == [
        ["Germany", "in/a.csv", "row 2, column note"],
        ["Germany", "in/b.html"],
        ["Germany", "in/c.eml", "message 1"],
    ]
    records = list(map(json.loads, run_command(*arguments, "--format", "jsonl").splitlines()))
    assert (records[0]["row"], records[0]["cells"], records[2]["message"]) == (2, {"id": "7"}, 1)
    assert [r["text"][e["start"] : e["end"]] for r in records for e in r["entities"]] == ["Germany"] * 3
    rows = table(run_command(*arguments, "--format", "csv"))
    assert [(row["file"], row["row"], row["message"], row["context"]) for row in rows] == [
        ("in/a.csv", "2", "", SENTENCE),
        ("in/b.html", "", "", SENTENCE),
        ("in/c.eml", "", "1", SENTENCE),
    ]
    assert "<h3>row 2, column note</h3>" in run_command(*arguments, "--format", "html")
    assert json.loads(run_command("tag", "in/b.html", "--raw", "--format", "jsonl"))["text"].startswith("<p>")


def test_the_summary_in_each_format(folder):
    assert run_command("tag", folder, "--summary").splitlines()[1].startswith("Germany\tLOC\t3\t3\tFlights")
    assert table(run_command("tag", folder, "--summary", "--format", "csv"))[0]["files"] == "3"
    assert json.loads(run_command("tag", folder, "--summary", "--format", "jsonl"))["mentions"] == 3
    with pytest.raises(kerasner.KerasnerError, match="must be text, csv or jsonl"):
        run_command("tag", folder, "--summary", "--format", "html")


def test_a_table_from_a_pipe_in_two_processes():
    done = cli("tag", "--column", "note", "--format", "csv", "--jobs", 2, stdin=f"id;note\n1;{SENTENCE}\n")
    assert [(row["row"], row["text"]) for row in table(done.stdout)] == [("2", "Germany")]


def test_suggest_reads_a_column(folder):
    task = run_command("suggest", "in/a.csv", "--column", "note", "--count", 1)
    assert json.loads(task)["text"] == SENTENCE
    assert "in/a.csv, row 2, column note" in task


@pytest.mark.parametrize(
    ("text", "cell"),
    [("=1+1", "'=1+1"), ("\t@Ada", "'@Ada"), (" -2", "' -2"), ("a;+b", "a;'+b"), ('A "B",\nC', 'A "B", C')],
)
def test_no_cell_is_a_formula(text, cell):
    write_mentions(out := io.StringIO(), [[mention(text, file=text)]])
    (row,) = table(out.getvalue())
    assert (row["text"], row["file"]) == (cell, cell)


def test_spellings_of_one_entity_are_one_row():
    names = [
        "Infosys",
        "Infosys",
        "INFOSYS LTD.",
        "Infosys Private Limited",
        "the Info-\nsys Co., Ltd",
        "Infosys’s",
    ]
    others = [mention("Infosys BPM"), mention("Limited"), mention("Ana Sa", "PER"), mention("Ana", "PER")]
    others += [mention("1.5", "CARDINAL"), mention("15", "CARDINAL")]
    first, *rest = kerasner.summarize(
        [*others, *map(mention, names), mention("Infosys Limited", file="b", score=1)]
    )
    assert first == ("Infosys", "ORG", 7, 2, "about Infosys Limited", "b")
    assert [row.mentions for row in rest] == [1] * len(others)


def test_rows_go_straight_into_pandas(folder):
    pandas = pytest.importorskip("pandas")
    frame = pandas.DataFrame(kerasner.tag_files(folder))
    assert (list(frame.columns), list(frame.text)) == (list(Mention._fields), ["Germany"] * 3)
    assert list(pandas.DataFrame(kerasner.summarize(kerasner.tag_files(folder))).mentions) == [3]
