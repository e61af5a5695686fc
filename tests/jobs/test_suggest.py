import json
import subprocess
import sys
from collections import Counter
from xml.etree import ElementTree

import pytest

from kerasner import Entity, KerasnerError, read, suggest
from kerasner.labelling.duplicates import SeenTexts
from kerasner.labelling.pool import Candidate, shortlist
from kerasner.labelling.selection import choose
from kerasner.labelling.tasks import Task, Tasks
from kerasner.text.pieces import Piece
from kerasner.text.tags import Span
from support import run_command

TEXT = "🚀 Ada  left\nOslo-based R&D."
TASKS = Tasks([Task(TEXT, [Span(2, 5, "PER"), Span(12, 16, "LOC")], "a note")], ["LOC", "PER"])
POOL = [
    "Maria Lopez moved to Madrid last spring to open a bakery.",
    "Maria Lopez moved to Madrid last spring to open a shop.",
    "MARIA LOPEZ moved to Madrid, last spring, to open a bakery",
    "Doctors gave her aspirin and Zorblax.",
    "Nothing else happened.",
]


def test_each_tool_gets_its_own_shape_and_unit():
    assert TASKS.records("doccano") == [
        {
            "text": TEXT,
            "label": [[3, 6, "PER"], [13, 17, "LOC"]],
            "note": "a note",
            "suggested": "3-6 PER; 13-17 LOC",
        }
    ]
    (task,) = json.loads(TASKS.text("label-studio"))
    assert task["predictions"][0]["result"][1]["value"] == {
        "start": 12,
        "end": 16,
        "text": "Oslo",
        "labels": ["LOC"],
    }
    (prodigy,) = TASKS.records("prodigy")
    assert "".join(token["text"] + " " * token["ws"] for token in prodigy["tokens"]) == TEXT
    assert [prodigy["tokens"][span["token_end"]]["text"] for span in prodigy["spans"]] == ["Ada", "Oslo"]
    submitted = {"data": task["data"], "annotations": task["predictions"]}
    exported = TASKS.records("doccano")[0] | {"id": 1}
    for records in ([exported], [prodigy | {"answer": "accept"}], [submitted]):
        assert read(records).documents[0].entities == TASKS.tasks[0].entities


def test_types_stay_text_in_the_labelling_config():
    labels = ['"/><Script>', "R&D's"]
    assert [
        label.get("value")
        for label in ElementTree.fromstring(Tasks([], labels).labelling_config()).iter("Label")
    ] == labels
    with pytest.raises(KerasnerError, match="rename"):
        Tasks([], ["$text"]).labelling_config()


class Doubtful:
    """Finds each text's first word, with the score that the text ends in."""

    def with_recall(self, recall):
        return self

    def tag_pieces(self, pieces):
        return [(p, [Entity(0, 1, "X", p.text.split()[0], float(p.text.split()[-1]))]) for p in pieces]


def test_a_flood_of_near_copies_takes_one_place_in_the_shortlist():
    flood = [f"Bo said one and the same thing once more to {'x' * size} 0.5" for size in range(1, 900)]
    texts = ["Ada is certainly right about this 1.0", *flood, "Cy could well be someone else 0.6"]
    found, total = shortlist(Doubtful(), map(Piece, texts), 2, SeenTexts(), None)
    assert (sorted(candidate.piece.text[:2] for candidate in found), total) == (["Bo", "Cy"], 901)


def test_a_second_text_about_one_name_gives_way_to_another_name():
    texts = {"Ada came": {"Ada": 1}, "Ada went": {"Ada": 0.9}, "Bob left": {"Bob": 0.5}, "Cyd came": {}}
    chosen = choose([Candidate(Piece(text), doubts) for text, doubts in texts.items()], 2, Counter())
    assert [candidate.piece.text for candidate in chosen] == ["Ada came", "Bob left"]


def test_copies_and_labelled_texts_are_left_out(english, capsys):
    labelled = [{"tokens": ["Nothing", "else", "happened", "."], "tags": ["O"] * 4}]
    tasks = suggest(model=english, texts=iter(POOL), count=5, labelled=labelled).tasks
    assert sorted(task.text[:5].lower() for task in tasks) == ["docto", "maria"]
    assert all(task.entities == [Span(*e[:3]) for e in english.tag(task.text)] for task in tasks)
    assert "only 2" in capsys.readouterr().err
    with pytest.raises(KerasnerError, match="all 1 documents are labelled"):
        suggest(model=english, texts=POOL[-1:], labelled=labelled)
    with pytest.raises(KerasnerError, match="no text"):
        suggest(model=english, texts=["", " "])


def test_the_command_with_a_list(write, tmp_path):
    pool, names = write("\n".join(POOL)), write("aspirin\nZorblax\n", "names/drug.txt").parent
    arguments = "suggest", pool, "--lines", "--count", 1, "--names", names
    (record,) = map(json.loads, run_command(*arguments).splitlines())
    assert record == {
        "text": POOL[3],
        "label": [[17, 24, "DRUG"], [29, 36, "DRUG"]],
        "note": f"{pool}, document 4",
        "suggested": "17-24 DRUG; 29-36 DRUG",
    }
    run_command(*arguments, "--format", "label-studio", "--output", tmp_path / "next.json")
    assert '<Label value="DRUG"/>' in (tmp_path / "next-config.xml").read_text()
    for own in (pool, names / "drug.txt"):
        with pytest.raises(KerasnerError, match="is an input"):
            run_command(*arguments, "--output", own)


def test_suggest_needs_only_the_base_install(write):
    hidden = "sys.modules.update(dict.fromkeys(['tensorflow', 'keras', 'pydantic', 'scipy', 'tomli_w', 'filelock']))"
    script = (
        f"import sys; {hidden}; import kerasner as k; print(len(k.suggest(sys.argv[1], lines=True).tasks))"
    )
    done = subprocess.run(
        [sys.executable, "-c", script, write("\n".join(POOL))], capture_output=True, text=True
    )
    assert done.stdout == "3\n", done.stderr


def test_types_that_the_model_lacks_are_offered_and_its_others_are_not(capsys):
    chosen = suggest(texts=POOL, count=3, types="per, Drug")
    assert chosen.labels == ["Drug", "PER"]
    assert {span.label for task in chosen.tasks for span in task.entities} == {"PER"}
    assert "has no type Drug" in capsys.readouterr().err
    unaided = suggest(texts=POOL, count=3, types=["Drug"])
    assert [task.entities for task in unaided.tasks] == [[], [], []]
