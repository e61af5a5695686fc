import base64
import email
import io
import json
import mailbox
import sys
from email.message import EmailMessage
from email.policy import default
from html.parser import HTMLParser
from pathlib import Path

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kerasner import KerasnerError, Redactor, Tagger
from stub_tagger import StubTagger
from support import run_command

STUB = StubTagger({"Zoë Okafor": "PERSON", "zo@example.com": "EMAIL", "5550199": "PHONE"})
PAGE = """<!DOCTYPE html><html><head><meta name=author content="Bo Lind"><title>Okafor</title>
<script type="application/ld+json">{"by": "Okafor", "tel": 5550199}</script><script>a = 'Okafor' < "b"</script>
<body class="by-Okafor"><!-- <b>Oka</b>for --><p>Dear <b>Z</b>o&euml;
  Oka&shy;<i title='Okafor &gt; 1'>for</i>, <a href=mailto:zo%40example.com>write</a> <zo@example.com>
<p>&lt;PERSON_1&gt; <img alt="OKAFOR" src="/zo%C3%AB_okafor.png" width=5550199>"""


@pytest.fixture(autouse=True)
def _with_a_stub_in_an_empty_folder(monkeypatch, tmp_path):
    monkeypatch.setattr(Tagger, "load", lambda model: STUB)
    monkeypatch.setattr("signal.signal", lambda *_: None)
    monkeypatch.chdir(tmp_path)


def there_and_back(name, data, *options):
    Path(name).write_bytes(data)
    run_command("redact", name, "-o", f"copy-{name}", "--key", "key.json", *options)
    run_command("restore", f"copy-{name}", "-o", f"back-{name}", "--key", "key.json")
    return Path(f"copy-{name}").read_bytes(), Path(f"back-{name}").read_bytes()


def tags(source):
    parser, found = HTMLParser(), []
    parser.handle_starttag = lambda tag, attributes: found.append((tag, [name for name, _ in attributes]))
    parser.feed(source)
    return [one for one in found if "@" not in one[0]]


@pytest.mark.parametrize("options", [[], ["--lines"], ["--html", "view.html"]])
def test_a_page_keeps_its_markup_and_comes_back_byte_for_byte(options):
    copy, back = there_and_back("a.html", PAGE.encode(), *options)
    assert back == PAGE.encode() and tags(copy.decode()) == tags(PAGE)
    assert not [
        part for part in (b"oka", b"for", b"lind", b"euml", b"example", b">z<") if part in copy.lower()
    ]
    assert copy.count(b"5550199") == 1 and b"<p>Dear <b>&lt;PERSON_" in copy
    assert set(json.loads(copy.split(b'json">')[1].split(b"</")[0])) == {"by", "tel"}
    assert Redactor(STUB).redact(PAGE).text == copy.decode()


@pytest.mark.parametrize("tag", ["<img alt=Ms Okafor>", "<https://a.test/Okafor/?a=b>", "<Ms Okafor>"])
def test_careless_markup_hides_no_name_from_redaction(tag):
    assert "kafor" not in Redactor(STUB).redact(f"Zoë Okafor {tag}", format="html").text


def test_a_page_keeps_the_encoding_that_it_declares():
    page = '<meta charset="iso-8859-1"><p>Zoë Okafor'.encode("latin-1")
    assert there_and_back("a.html", page) == (b'<meta charset="iso-8859-1"><p>&lt;PERSON_1&gt;', page)


def test_a_long_page_is_followed_across_cuts():
    page = "<p>Zoë Okafor" + "<p title=Okafor>Some words, <b>Oka</b>for." * 4000
    result = Redactor(STUB).redact(page, format="html")
    assert "Oka" not in result.text and result.key.restore(result.text) == page
    assert all(page[one.start : one.end] == one.text for one in result.entities)


@settings(max_examples=150, derandomize=True, deadline=None, database=None)
@given(
    st.lists(st.sampled_from(["", "<b>", "</b>", "<!-- a -->", "<wbr>", "&shy;", "<a b='>'>"]), min_size=10)
)
def test_no_inline_markup_exposes_a_letter_of_a_name(gaps):
    page = "".join(gap + letter for gap, letter in zip(gaps, "Zoë Okafor", strict=False))
    result = Redactor(STUB).redact(page, format="html")
    hidden = "".join(one.text for one in result.entities).replace("&shy;", "")
    assert hidden.replace(" ", "") == "ZoëOkafor" and tags(result.text) == tags(page)
    assert result.key.restore(result.text) == page


@settings(max_examples=300, derandomize=True, deadline=None, database=None)
@given(
    st.lists(
        st.sampled_from([*"<>\"'=&; /\n", "<a ", "<!--", "-->", "<script>", "Zoë Okafor", "ID_1", "&lt;"])
    )
)
def test_any_broken_page_restores_exactly(parts):
    result = Redactor(STUB).redact(page := "".join(parts), format="html")
    assert result.key.restore(result.text) == page


def letter(transfer_encoding="base64"):
    message = EmailMessage()
    message["From"] = '"Lind, Bo" <bo@example.org>'
    message["To"] = "Zoë Okafor <zo@example.com>, ann@example.org"
    message["Cc"] = "Friends: cy@example.org;"
    message["Date"] = "Mon, 01 Feb 2010 12:21:16 +0100"
    message["Message-ID"] = "<1234@lindbook.local>"
    message["Received"] = "from lindbook.local ([192.0.2.7]); Mon, 01 Feb 2010 12:21:17 +0100"
    message["Subject"] = "SUBJECT"
    message.set_content(f"{'word ' * 14}Zoë Okafor and Lind\nFrom now on.\n", cte=transfer_encoding)
    message.add_alternative("<p>Oka<b>for</b></p>", subtype="html", charset="utf-16", cte="base64")
    message.add_attachment("password,n\nsunshine,1\n", subtype="csv", filename="Zoë_Okafor.csv")
    inner = EmailMessage()
    inner["From"] = "Dee Marsh <dee@example.org>"
    inner.set_content("Marsh wrote this.")
    message.add_attachment(inner)
    split = b"=?iso-8859-1?q?For_Zo=EB_Ok?=\n =?utf-8?b?" + base64.b64encode(b"afor") + b"?="
    return message.as_bytes().replace(b"SUBJECT", split)


def readable(data):
    """Everything that a mail program would show. The mail must be free of defects."""
    shown = []
    for part in email.message_from_bytes(data, policy=default).walk():
        assert not part.defects and not any(value.defects for value in part.values())
        shown += [
            f"{name}: {value}" for name, value in part.items() if not name.startswith(("Content-", "MIME"))
        ]
        if not part.is_multipart():
            shown += [
                part.get_content_type(),
                part.get_filename(""),
                part.get_content().replace("\r\n", "\n"),
            ]
    return shown


@pytest.mark.parametrize("transfer_encoding", ["base64", "quoted-printable", "8bit"])
@pytest.mark.parametrize("line_end", [b"\n", b"\r\n"])
def test_mail_is_redacted_through_its_encodings_and_restored(transfer_encoding, line_end):
    original = letter(transfer_encoding).replace(b"\n", line_end)
    copy, back = there_and_back("a.eml", original)
    shown = "\n".join(readable(copy))
    secrets = ("zoë", "oka", "for<", "lind", "example", "192.0", "sunshine", "marsh", "1234")
    assert not [secret for secret in secrets if secret in shown.lower()]
    assert all(kept in shown for kept in ("Subject: For <PERSON_", "From now on.", "12:21:16", "wrote this"))
    assert readable(back) == readable(original)


def test_an_mbox_stays_one_and_a_pipe_is_read_by_its_kind(monkeypatch):
    entry = b"From bo@example.org Mon Feb  1 12:21:16 2010\n" + letter() + b"\n"
    copy, _ = there_and_back("a.mbox", entry * 2)
    assert b"example" not in copy
    for name, expected in (("copy", b"Kerasner"), ("back", b"bo@example.org")):
        box = mailbox.mbox(f"{name}-a.mbox")
        assert [expected in box.get_bytes(key) for key in box.iterkeys()] == [True, True]
        box.close()
    with open("a.mbox") as stdin:
        monkeypatch.setattr(sys, "stdin", stdin)
        assert run_command("redact", "-").encode() == copy


def workbook():
    book, file = openpyxl.Workbook(), io.BytesIO()
    book.active.append(["Zoë Okafor", "a"])
    for row in (["n", "password"], [1, "sunshine"]):
        (book["Logins"] if "Logins" in book else book.create_sheet("Logins")).append(row)
    book.save(file)
    return file.getvalue()


def test_an_attachment_becomes_text_or_is_dropped(capsys):
    message = EmailMessage()
    message["Subject"] = "Zoë Okafor"
    message.add_attachment(workbook(), "application", "octet-stream", filename="a.xlsx")
    message.add_attachment(b"\x89PNG Okafor", "image", "png", filename="Okafor.png")
    message.add_attachment(b"%PDF-1.4 Okafor", "text", "plain", filename="b.pdf")
    with pytest.raises(KerasnerError, match="could not be read"):
        there_and_back("a.eml", message.as_bytes())
    shown = readable(Path("copy-a.eml").read_bytes())
    assert [one for one in shown if one.endswith(".txt")] == ["a.xlsx.txt", "<PERSON_2>.png.txt", "b.pdf.txt"]
    assert "Okafor" not in str(shown) and "sunshine" not in str(shown) and "<PERSON_1>\ta" in shown[4]
    assert "2 of its attachments" in capsys.readouterr().err


def test_a_workbook_becomes_text_and_is_never_named_as_a_workbook():
    Path("in").mkdir()
    Path("in/a.xlsx").write_bytes(workbook())
    run_command("redact", "in", "-o", "out")
    assert (
        Path("out/a.xlsx.txt").read_text()
        == "Sheet\n\n<PERSON_1>\ta\n\nLogins\n\nn\tpassword\n1\t<SECRET_1>\n"
    )
    with pytest.raises(KerasnerError, match="plain text"):
        run_command("redact", "in/a.xlsx", "-o", "copy.xlsx")
    assert not Path("copy.xlsx").exists()


def test_mail_that_is_nested_without_end_is_refused(capsys):
    with pytest.raises(KerasnerError):
        there_and_back("a.eml", b"Content-Type: message/rfc822\n\n" * 2000)
    assert "nested" in capsys.readouterr().err
