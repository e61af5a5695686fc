"""Which files of a folder or a zip are read, and how far an archive may expand."""

import gzip
import json
import zipfile

import pytest

from kerasner import KerasnerError
from kerasner.corpus.checks import warnings_for
from kerasner.corpus.formats import read
from kerasner.documents import compressed

RECORD = json.dumps({"text": "Ulo ran", "entities": [[0, 3, "PER"]]})


def labels(corpus):
    return [span.label for sentence in corpus.sentences for span in sentence.spans]


@pytest.mark.parametrize("zipped", [False, True])
def test_labelled_files_are_read_whatever_their_names_and_the_others_are_named(zipped, write, tmp_path):
    data = {
        "license-agreements.jsonl": RECORD,
        "labels.json": RECORD,
        "licences.txt": "Ulo B-PER\nran O\n",
        "license_01.ann": "T1\tPER 0 3\tUlo\nT2\tRun 4 7\tran\nE1\tRun:T2 Agent:T1\n",
        "license_01.txt": "Ulo ran",
    }
    others = ["LICENSE", "LICENSE-MIT", "README.md", "cache-1f.arrow", "unlabelled.txt", ".hidden"]
    files = data | dict.fromkeys(others, "Permission is given to anyone who asks.\n")
    with zipfile.ZipFile(tmp_path / "set.zip", "w") as archive:
        for name, content in files.items():
            archive.write(write(content, f"set/{name}"), name)
    corpus = read(tmp_path / ("set.zip" if zipped else "set"))
    assert labels(corpus) == ["PER"] * 4
    warnings = "\n".join(warnings_for(corpus.notes))
    assert f"file left out ×{len(others)}" in warnings and "event triggers left out" in warnings
    assert all(f"/{name}: " in warnings for name in others)


def test_one_webanno_layer_is_chosen_for_a_folder(write, tmp_path):
    top, names, moods = "#FORMAT=WebAnno TSV 3.3\n", "#T_SP=a.NamedEntity|value\n", "#T_SP=a.Mood|value\n"
    write(top + moods + names + "\n1-1\t0-3\tUlo\t_\tPER\n1-2\t4-7\tran\t_\t_\n", "set/a.tsv")
    write(top + moods + "\n1-1\t0-3\tsad\tLOW\n", "set/b.tsv")
    write(top + "\n1-1\t0-2\tso\n", "set/c.tsv")
    assert labels(read(tmp_path / "set")) == ["PER"]
    assert labels(read(tmp_path / "set", tag_column="mood")) == ["LOW"]
    assert len(read(tmp_path / "set").sentences) == 3


def test_an_archive_may_not_expand_without_limit(write, tmp_path, monkeypatch):
    monkeypatch.setattr(compressed, "_ALWAYS_ALLOWED", 1000)
    huge = b"a O\n\n" * 200_000
    with pytest.raises(KerasnerError, match="over 100 times its own size"):
        read(write(gzip.compress(huge), "a.txt.gz"))
    with zipfile.ZipFile(path := tmp_path / "a.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("a.jsonl", RECORD)
        archive.writestr("manual.pdf", huge)
    assert labels(read(path)) == ["PER"]
    with zipfile.ZipFile(path, "a", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("b.txt", huge)
        archive.writestr("c.txt", huge)
    with pytest.raises(KerasnerError, match="over 100 times its own size"):
        read(path)
