import gzip
import json
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

from kerasner import KerasnerError, Tagger
from stub_tagger import StubTagger
from support import KERASNER, run_command

LETTER = "\ufeffDear Clara Dunn,\r\nDunn's <PERSON_9> met Bo at Acme.\r"
COPY = "\ufeffDear <PERSON_1>,\r\n<PERSON_2>'s <PERSON_9> met Bo at Acme.\r"


@pytest.fixture(autouse=True)
def _with_a_stub_in_an_empty_folder(monkeypatch, tmp_path):
    stub = StubTagger({"Clara Dunn": "PERSON", "Acme": "ORG"}, nearly=("Bo", "Clara Dunn"))
    monkeypatch.setattr(Tagger, "load", lambda model: stub)
    monkeypatch.setattr("signal.signal", lambda *_: None)
    monkeypatch.chdir(tmp_path)


def contents(folder):
    files = filter(Path.is_file, Path(folder).rglob("*"))
    return {file.relative_to(folder).as_posix(): file.read_bytes() for file in files}


def test_a_text_is_printed_and_no_key_is_written_unasked(write):
    write("bo\r\n\r\n", "list.txt")
    printed = run_command(
        "redact", "--text", "Clara Dunn, Acme, Bo", "--also", "org,loc", "--always", "list.txt"
    )
    assert printed == "<PERSON_1>, <ORG_1>, <HIDDEN_1>\n"
    assert list(contents(".")) == ["list.txt"]


@pytest.mark.parametrize("options", [[], ["--lines"]])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_a_file_comes_back_byte_for_byte(write, options, encoding):
    original, common = write(LETTER.encode(encoding)), ["--key", "key.json", "--encoding", encoding]
    run_command("redact", original, "-o", "copy.txt", *common, *options)
    run_command("restore", "copy.txt", "-o", "back.txt", *common)
    assert Path("copy.txt").read_bytes() == COPY.encode(encoding)
    assert Path("back.txt").read_bytes() == original.read_bytes()


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no permission bits")
def test_a_folder_s_names_are_redacted_and_its_permissions_kept(write):
    write("", "in/dunn/clara.txt")  # This name is known only from a later file.
    write(LETTER, "in/letter.txt")
    for name, mode in {"dunn/clara.txt": 0o400, "dunn": 0o710, ".": 0o750}.items():
        Path("in", name).chmod(mode)
    for _ in range(2):  # The second run must not read the first one's key.
        run_command("redact", "in", "-o", f"out{_}", "--key", "in/key.json")
        assert contents(f"out{_}") == {"[PERSON_3]/[PERSON_4].txt": b"", "letter.txt": COPY.encode()}
    modes = {"[PERSON_3]/[PERSON_4].txt": 0o400, "[PERSON_3]": 0o710, ".": 0o750}
    assert {name: Path("out0", name).stat().st_mode & 0o777 for name in modes} == modes
    run_command("restore", "out0", "-o", "back", "--key", Path("in/key.json").rename("key.json"))
    assert contents("back") == contents("in")


def test_copies_that_join_a_folder_overwrite_nothing(write):
    write("earlier", "out/a.txt")
    run_command("redact", write("Clara Dunn", "a.txt"), "-o", "out")
    assert contents("out") == {"a.txt": b"earlier", "a (2).txt": b"<PERSON_1>"}


def test_unreadable_content_is_named_without_its_values_and_left_out(write, capsys):
    write(b"%PDF-1.4 Clara Dunn", "in/Clara Dunn.pdf")
    write(b"Zo\xeb", "in/latin.txt")
    write("Ada".encode("utf-16-le"), "in/wide.txt")
    write("Content-Transfer-Encoding: base64\n\nSGkgQWRh\n", "in/mail.txt")
    write(gzip.compress(b"Clara Dunn"), "in/log.gz")
    with zipfile.ZipFile("in/two.zip", "w") as archive:
        archive.writestr("Clara Dunn.txt", "")
        archive.writestr("b.txt", "")
    with pytest.raises(KerasnerError, match="could not be read"):
        run_command("redact", "in", "-o", "out")
    assert contents("out") == {
        "log": b"<PERSON_1>",
        "mail.txt": b"Content-Transfer-Encoding: base64\n\n<ENCODED_1>\n",
    }
    messages = capsys.readouterr().err
    assert all(
        name in messages for name in ("[PERSON_1].pdf", "latin.txt", "wide.txt", "mail.txt", "two.zip")
    )
    assert "Dunn" not in messages


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("in/a.txt -o in/a.txt", "is an input"),
        ("in -o in/out", "outside the folders"),
        ("in -o .", "not empty"),
        ("in -o out --key out/key.json", "outside --output"),
        ("in -o out --html out/view.html", "outside --output"),
        ("in/a.txt --key in/a.txt", "cannot also be inputs"),
        ("in --html in/a.txt", "is an input"),
        ("--text Ada --key in/a.txt", "not a kerasner key"),
        ("missing.txt -o copy.txt", "could not be read"),
    ],
)
def test_a_mistake_is_refused_and_nothing_is_lost(write, arguments, message):
    write(LETTER, "in/a.txt")
    write(LETTER, "in/b.txt")
    with pytest.raises(KerasnerError, match=message):
        run_command("redact", *arguments.split())
    assert contents(".") == {"in/a.txt": LETTER.encode(), "in/b.txt": LETTER.encode()}


def test_the_view_is_private_and_marks_what_was_nearly_hidden(write):
    assert run_command("redact", write(LETTER), "--html", "view.html") == COPY
    page = Path("view.html").read_text(encoding="utf-8")
    assert 'title="score 0.900">Clara Dunn</mark>' in page and "&lt;PERSON_9&gt;" in page
    assert '<mark class="nearly" data-label="PERSON?">Bo</mark>' in page
    assert sys.platform == "win32" or Path("view.html").stat().st_mode & 0o777 == 0o600


def test_restore_reports_unknown_placeholders_and_writes_no_name_outside_its_folder(write):
    write(json.dumps({"format": 1, "placeholders": {"<URL_1>": "../x"}}), "key.json")
    with pytest.raises(KerasnerError, match="does not know <PERSON_1>"):
        run_command("restore", "--text", "<url_1> <PERSON_1>", "--key", "key.json", "-o", "back.txt")
    assert Path("back.txt").read_text() == "../x <PERSON_1>"
    with pytest.raises(KerasnerError, match="cannot be restored"):
        run_command("restore", write("", "in/[URL_1]").parent, "--key", "key.json", "-o", "out")


def exchange(process, line):
    process.stdin.write(line)
    process.stdin.flush()
    return process.stdout.readline()


@pytest.mark.parametrize("jobs", ["1", "2"])
def test_a_live_pipe_through_redact_and_restore_answers_each_line_at_once(jobs):
    pipe = subprocess.PIPE
    options = ["--key", "key.json", "--lines", "--jobs", jobs]
    with (
        subprocess.Popen([*KERASNER, "redact", *options], stdin=pipe, stdout=pipe) as redact,
        subprocess.Popen([*KERASNER, "restore", "--key", "key.json"], stdin=pipe, stdout=pipe) as restore,
    ):
        for line in (b"Maria Okafor flew home.\r\n", b"So did Daniel Weiss.\n"):
            copy = exchange(redact, line)
            assert b"<PER" in copy and exchange(restore, copy) == line
    assert redact.returncode == restore.returncode == 0
