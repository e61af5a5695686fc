"""Pre-labels that nobody checked, Doccano's file for each member, and Prodigy's passes."""

import json

import pytest

from kerasner import KerasnerError
from kerasner.corpus.formats import read
from kerasner.corpus.types import Unknown
from kerasner.labelling.tasks import Task, Tasks
from kerasner.text.tags import Span

TASKS = Tasks([Task(f"Ulo ran {n} miles", [Span(0, 3, "ORG")], "a note") for n in range(30)], ["ORG"])
FIXED = [[0, 3, "PER"]]


def jsonl(records):
    return "".join(json.dumps(record) + "\n" for record in records)


def exported(labels):
    """A member's file in Doccano's export. `labels` gives a text's spans from its number and its pre-labels."""
    return jsonl(r | {"id": n, "label": labels(n, r["label"])} for n, r in enumerate(TASKS.records()))


def types(corpus):
    return ["".join(label for *_, label in document.entities) for document in corpus.documents]


@pytest.mark.parametrize("tool", ["doccano", "label-studio", "prodigy"])
def test_what_suggest_writes_is_not_gold(tool, tmp_path):
    with pytest.raises(KerasnerError, match=r"unchecked pre-labels|never labelled"):
        read(TASKS.write(tmp_path / "next.json", tool)[0])


def test_an_export_that_nobody_worked_on_is_not_gold(write):
    path = write(exported(lambda n, guesses: guesses))
    with pytest.raises(KerasnerError, match="as the model labelled them"):
        read(path)
    assert types(read(path, keep_empty=True)) == ["ORG"] * 30


def test_pre_labels_count_as_far_as_someone_worked(write):
    corpus = read(write(exported(lambda n, guesses: FIXED if n in (0, 2, 4) else guesses)))
    assert types(corpus) == ["PER", "ORG", "PER", "ORG", "PER"]
    assert [note.kind for note in corpus.notes] == ["unchecked pre-labels left out"]


def test_the_importers_guesses_never_beat_another_members_work(write, tmp_path):
    write(exported(lambda n, guesses: guesses), "export/admin.jsonl")
    write(exported(lambda n, _: FIXED if n in (0, 1, 3) else []), "export/mira.jsonl")
    assert types(read(tmp_path / "export")) == ["PER", "PER", "", "PER"]


def test_a_label_that_one_member_removed_is_a_dispute(write, tmp_path):
    for member, removed in (("kai", None), ("mira", 7)):
        records = (
            {"id": n, "text": f"Ulo ran {n}", "label": [] if n == removed else FIXED} for n in range(20)
        )
        write(jsonl(records), f"export/{member}.jsonl")
    corpus = read(tmp_path / "export")
    (note,) = corpus.notes
    assert len(corpus.documents) == 19 and note.place.endswith("line 8")
    assert "disagree" in note.detail and "ground truth" not in note.detail


def prodigy(start, end, label, **more):
    return {
        "text": "Ulo left Oslo",
        "_input_hash": 7,
        "spans": [{"start": start, "end": end, "label": label}],
    } | more


def test_prodigys_passes_are_merged(write):
    people, places = prodigy(0, 3, "PER", answer="accept"), prodigy(9, 13, "LOC", answer="accept")
    files = [write(jsonl([people]), "per.jsonl"), write(jsonl([places]), "loc.jsonl")]
    assert types(read([people, places])) == types(read(files)) == ["PERLOC"]
    assert types(read([people, prodigy(9, 13, "LOC")])) == ["PER"]
    with pytest.raises(KerasnerError, match="disagree"):
        read([people, prodigy(9, 13, "PER", answer="accept")])


def test_a_prodigy_task_without_its_hash_is_read_with_a_warning():
    task = TASKS.records("prodigy")[0]
    del task["meta"]
    assert [note.kind for note in read([task]).notes] == ["labels may be unchecked"]


def test_unknown_stretches_come_back_from_every_tool():
    tasks = Tasks([Task("Ulo left Oslo", [Span(0, 3, "PER")], "a note", [Unknown(9, 13, ("PER",))])], ["PER"])
    (studio,) = tasks.records("label-studio")
    for record in (
        tasks.records("doccano")[0] | {"id": 1},
        tasks.records("prodigy")[0] | {"answer": "accept"},
        {"data": studio["data"], "annotations": studio["predictions"]},
    ):
        assert read([record]).sentences[0].uncertain == {2: {"PER": 0}}
