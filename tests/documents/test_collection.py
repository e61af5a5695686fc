import bz2
import gzip
import json
import lzma
import subprocess
import zipfile

import pytest
from hypothesis import given
from hypothesis import strategies as st

from kerasner import KerasnerError
from kerasner.documents.collection import Collection
from kerasner.documents.sentences import read_sentences, read_texts
from kerasner.documents.streams import split_lines
from support import KERASNER, cli

SENTENCE = "Flights to Germany resumed."
RECORD = json.dumps({"text": SENTENCE}).encode() + b"\n"


def documents(*paths, **options):
    """Each document's number and text, with the messages about bad ones in their turn."""
    found = []
    for piece in filter(
        None, Collection(paths, on_bad=lambda error: found.append(str(error)), **options).pieces()
    ):
        found.append((piece.record.number, (found.pop()[1] if piece.offset else "") + piece.text))
    return found


def records(output):
    return [json.loads(line) for line in output.splitlines()]


def test_a_folder_of_all_sorts_is_read_in_order_and_each_file_named(write, tmp_path):
    files = {
        "a.txt": SENTENCE.encode(),
        "b/c.jsonl.gz": gzip.compress(RECORD),
        "b/d.txt.bz2": bz2.compress(SENTENCE.encode()),
        "e.NDJSON.xz": lzma.compress(RECORD),
    }
    for name, content in {**files, ".DS_Store": b"\xff", ".git/x": b"\xff"}.items():
        write(content, f"in/{name}")
    with zipfile.ZipFile(tmp_path / "in" / "f.zip", "w") as archive:
        archive.writestr("all.jsonl", RECORD)
    (tmp_path / "in" / "loop").symlink_to(tmp_path / "in")
    names = [f"in/{name}" for name in (*files, "f.zip")]
    found = records(cli("tag", "in", "--format", "jsonl", cwd=tmp_path).stdout)
    assert [(record["file"], record["text"]) for record in found] == [(name, SENTENCE) for name in names]
    rows = [line.split("\t") for line in cli("tag", "in", cwd=tmp_path).stdout.splitlines()]
    assert [(row[0], *row[5:]) for row in rows] == [
        (str(n), "Germany", name) for n, name in enumerate(names, 1)
    ]


def test_odd_file_names_and_a_record_s_own_file_field(write, tmp_path):
    write(SENTENCE, "in/<b>\t\x1b.txt")
    write('{"text": "", "file": "mine"}', "in/z.jsonl")
    assert cli("tag", "in", cwd=tmp_path).stdout.endswith("\tGermany\tin/<b>\\t\\x1b.txt\n")
    assert "<h2>in/&lt;b&gt;" in cli("tag", "in", "--format", "html", cwd=tmp_path).stdout
    assert records(cli("tag", "in", "--format", "jsonl", cwd=tmp_path).stdout)[1]["file"] == "mine"


def test_the_output_is_never_read_as_input(write, tmp_path):
    write(RECORD, "a.jsonl")
    for source, status in ((".", 0), ("z.jsonl", 1)):
        with (tmp_path / "z.jsonl").open("a") as out:
            done = subprocess.run([*KERASNER, "tag", source, "--format", "jsonl"], stdout=out, cwd=tmp_path)
        assert (done.returncode, len(records((tmp_path / "z.jsonl").read_text()))) == (status, 1)


@pytest.mark.parametrize("jobs", [1, 2])
def test_a_bad_record_stops_tag_after_all_before_it_or_is_skipped(jobs, write, tmp_path):
    write(SENTENCE, "a.txt")
    write(RECORD + b'{"text": null}\n' + RECORD, "b.jsonl")
    arguments = ["tag", "a.txt", "b.jsonl", "gone.txt", "a.txt", "--jobs", jobs]
    stopped = cli(*arguments, cwd=tmp_path, ok=False)
    assert [line[0] for line in stopped.stdout.splitlines()] == ["1", "2"]
    assert stopped.stderr == 'error: b.jsonl, line 2: expected an object with a string under "text"\n'
    skipped = cli(*arguments, "--skip-bad", cwd=tmp_path, ok=False)
    assert [line[0] for line in skipped.stdout.splitlines()] == ["1", "2", "4", "6"]
    assert [line.split(":")[0] for line in skipped.stderr.splitlines()] == [
        "skipped b.jsonl, line 2",
        "skipped gone.txt",
        "error",
    ]


@pytest.mark.parametrize(
    ("content", "name", "message"),
    [
        (b"word\n" * 200_000 + b"caf\xe9 ", "late.txt", "line 200001: this is not utf-8"),
        (gzip.compress(b"word " * 100_000)[:-20], "cut.gz", "cut short"),
        (b"not compressed", "fake.bz2", ""),
        (b"", "all.tar.gz", "unpack it"),
    ],
    ids=["encoding", "gzip", "bzip2", "tar"],
)
def test_a_bad_plain_file_gives_nothing_but_its_error(content, name, message, write):
    error, after = documents(write(content, name), write("good"))
    assert (name in error, message in error, after) == (True, True, (2, "good"))


@pytest.mark.parametrize(
    ("encoding", "bad"), [("utf-8", b"\xe9 "), ("cp1252", b"\x81"), ("utf-32-le", b"\xff" * 4)]
)
def test_only_the_line_with_bad_bytes_is_skipped(encoding, bad, write):
    path = write("é\n".encode(encoding) + bad + f"{'x' * 300_000}\nc".encode(encoding))
    first, error, last = documents(path, lines=True, encoding=encoding)
    assert (first, last) == ((1, "é"), (3, "c"))
    assert f"line 2: this is not {encoding}" in error


def test_a_pipe_that_goes_bad_part_way_leaves_valid_json():
    done = cli("tag", "--format", "jsonl", stdin="It rained.\n" * 30_000 + "\udcff", ok=False)
    assert "line 30001" in done.stderr
    assert records(done.stdout)[0]["text"].startswith("It rained.\n" * 10_000)


@given(st.lists(st.text("a\r\n\x0c", max_size=5)), st.booleans())
def test_lines_are_the_same_however_the_text_arrives(blocks, pauses):
    expected = [line.decode() for line in "".join(blocks).encode().splitlines()]
    assert ["".join(parts) for parts in split_lines(blocks, pauses=pauses) if parts is not None] == expected


def test_text_to_learn_from(write, english):
    path = write('{"tokens": ["New York", "!"]}\n{"text": " "}\n{"text": "It rained. We left."}\n', "a.jsonl")
    assert list(read_texts([path])) == ["New York !", "It rained. We left."]
    sentences = [["New York", "!"], ["It", "rained", "."], ["We", "left", "."]]
    assert list(read_sentences([path], english.tokenizer)) == sentences
    with pytest.raises(KerasnerError, match=r"gone\.txt: No such file"):
        list(read_texts([path.with_name("gone.txt")]))


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("report.pdf", b"%PDF-1.7\n%\xe2\xe3\xcf\xd3\n", "this PDF is damaged"),
        ("report.pdf.gz", gzip.compress(b"%PDF-1.4\n1 0 obj\n"), "this PDF is damaged"),
        ("slides.pptx", b"PK\3\4\x14\0\xe9", "an office document"),
        ("scan.png", b"\x89PNG\r\n\x1a\n", "an image"),
        ("renamed.txt", gzip.compress(b"Ada"), "compressed with gzip"),
        ("program", b"\x7fELF\0\0\x81", "a binary file"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_file_that_is_not_text_is_named_for_what_it_is(name, content, message, encoding, write):
    (error,) = documents(write(content, name), encoding=encoding)
    assert message in error
    assert "--encoding cp1252" not in error
