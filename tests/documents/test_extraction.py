import csv
import gzip
import io
import sys
import zipfile
from email.message import EmailMessage

import docx
import openpyxl
import pytest
from docx.oxml import parse_xml
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from reportlab.lib.utils import ImageReader
from reportlab.pdfgen.canvas import Canvas

import kerasner
from kerasner import KerasnerError
from kerasner.documents import extracts
from kerasner.documents.kinds import extracted_text, kind_of
from kerasner.documents.sentences import read_texts
from kerasner.documents.tables import read_rows
from kerasner.documents.web_pages import html_text

FULL_LINE = "The board met on Monday and heard a long report from Maria"


def texts(path, **options):
    return [document.text for document in kerasner.extract(path, **options)]


def pdf(*pages, **options):
    """Each page is a list of (x, y, text), or None for a picture."""
    canvas = Canvas(out := io.BytesIO(), **options)
    for page in pages:
        if page is None:
            canvas.drawImage(ImageReader(Image.new("L", (8, 8))), 50, 50)
        for x, y, text in page or ():
            canvas.drawString(x, y, text)
        canvas.showPage()
    canvas.save()
    return out.getvalue()


def saved(document):
    document.save(out := io.BytesIO())
    return out.getvalue()


def message(body="Ask Ada.", **headers):
    mail = EmailMessage()
    for name, value in {"From": "José Núñez <jn@example.com>", **headers}.items():
        mail[name] = value
    mail.set_content(body, cte="base64")
    return mail


@pytest.mark.parametrize(
    ("name", "start", "kind"),
    [
        ("A.HTM.gz", b"", "html"),
        ("download", b"%PDF-1.4", "pdf"),
        ("page.php", b"\xef\xbb\xbf <!-- a --><!DOCTYPE html>", "html"),
        ("page.txt", b"<!doctype html>", "text"),
        ("Inbox", b"From a@b.c Mon May  2 16:07:05 2005\n", "mbox"),
        ("1.", b"Message-ID: <1>\r\nFrom: a\r\n\r\n", "mail"),
        ("note", b"From Oslo we went north.\n", "text"),
        ("form", b"Name: Ada\nCity: Oslo\n", "text"),
    ],
)
def test_a_file_s_kind(name, start, kind):
    assert kind_of(name, start) == kind


@pytest.mark.parametrize(
    ("source", "text"),
    [
        ("<p><b>M</b>aria\n  <a href=x>Okafor</a>&nbsp;&amp; Co", "Maria Okafor & Co"),
        ("<ul><li>Oslo<li>Lima</ul><table><tr><td>Ann<td>Lee</table>", "Oslo\n\nLima\n\nAnn\n\nLee"),
        ("<title>T</title><style>p{}</style><script>Ada</script><!-- Bo -->x<br>y", "T\n\nx\ny"),
        ("Infosys<sup>1</sup> on 4<sup>th</sup> Ave&shy;nue", "Infosys 1 on 4th Avenue"),
        ("<a>Home</a><a>About</a><span style='display: block'>Ann</span>Lee", "Home\n\nAbout\n\nAnn\n\nLee"),
        ("<head><title/></head><body><pre>a\nb</pre>", "a\nb"),
        ("<span>" * 3000 + "deep", "deep"),
    ],
    ids=range(7),
)
def test_html_keeps_words_whole_and_blocks_apart(source, text):
    assert html_text("a.html", source) == text


def test_html_in_its_declared_encoding_compressed_or_raw(write):
    source = '<meta charset="iso-8859-1"><p>Zoë’s</p>'
    assert texts(write(source.encode("cp1252"), "a.html")) == ["Zoë’s"]
    assert texts(write(source.encode("utf-16"), "b.html")) == ["Zoë’s"]
    assert texts(path := write(gzip.compress(source.encode()), "c.html.gz")) == ["Zoë’s"]
    assert texts(path, raw=True) == [source]


def test_a_pdf_s_sentence_runs_over_a_page_end_and_its_running_lines(write):
    bodies = [
        [(50, 700, "Results"), (50, 686, FULL_LINE)],
        [(50, 700, "Okafor about Germany."), (50, 660, "Ann Lee"), (200, 660, "Oslo")],
        [],
        [(50, 700, "See https://example.com/a-very-long/address-that-is-bro"), (50, 686, "ken/here now.")],
    ]
    pages = [[(50, 800, "Annual report"), *body, (300, 30, f"Page {n}")] for n, body in enumerate(bodies, 1)]
    (document,) = kerasner.extract(path := write(pdf(*pages), "a.pdf"))
    assert document.text.split("\n\n") == [
        "Annual report", "Page 1", "Results", f"{FULL_LINE} Okafor about Germany.", "Ann Lee\tOslo",
        "See https://example.com/a-very-long/address-that-is-broken/here now.",
    ]  # fmt: skip
    assert document.pages == (0, document.text.index("Okafor"), *[document.text.index("See")] * 2)
    found = {mention.text: mention.page for mention in kerasner.tag_files(path)}
    assert (found["Maria Okafor"], found["Germany"]) == (1, 2)
    assert [line.place["page"] for line in kerasner.extract(path, lines=True)][-2:] == [2, 4]


def test_a_pdf_s_form_fields_are_read_and_its_scanned_pages_named(write, capsys):
    canvas = Canvas(out := io.BytesIO())
    canvas.acroForm.textfield(name="who", value="Ada Byron", x=50, y=700)
    canvas.showPage()
    canvas.save()
    assert texts(write(out.getvalue(), "form.pdf")) == ["Ada Byron"]
    assert texts(write(pdf([(50, 700, "Ada")], None), "a.pdf")) == ["Ada"]
    assert "may need OCR: 2" in capsys.readouterr().err
    canvas = Canvas(out := io.BytesIO())
    canvas.drawImage(ImageReader(Image.new("L", (8, 8))), 0, 0, 590, 800)
    canvas.drawString(50, 20, "Scanned with an app")
    canvas.save()
    texts(write(out.getvalue(), "stamped.pdf"))
    assert "may need OCR: 1" in capsys.readouterr().err


def test_word_runs_are_joined_and_tracked_changes_accepted(write):
    document = docx.Document()
    paragraph = document.add_paragraph("Maria Oka")
    for change in ("<del {}><r><delText>x</delText></r></del>", "<ins {}><r><t>for</t></r></ins>"):
        paragraph._p.append(parse_xml(change.format(f'xmlns="{paragraph._p.nsmap["w"]}"')))
    first, second = document.add_table(1, 2).rows[0].cells
    first.text, second.text = "Oslo", "Lima"
    document.sections[0].footer.paragraphs[0].text = "Acme"
    assert texts(write(saved(document), "a.docx")) == ["Maria Okafor\n\nOslo\n\nLima\n\nAcme"]


def test_a_workbook_s_sheets(write, capsys):
    book = openpyxl.Workbook()
    book.active.append(["Read me"])
    sheet = book.create_sheet("Calls")
    for row in (["Export"], [], ["id", "Note"], [7.0, "Ask Ada.", "late"], [8, "=A1"]):
        sheet.append(row)
    (cell,) = kerasner.extract(path := write(saved(book), "a.xlsx"), column="note")
    assert (cell.text, cell.place) == ("Ask Ada.", {"sheet": "Calls", "row": 4, "column": "Note"})
    assert "sheet Sheet: there is no column" in capsys.readouterr().err
    assert texts(path) == ["Read me", "Export", "id", "Note", "7", "Ask Ada.", "late", "8"]
    assert "7\tAsk Ada.\tlate\n" in extracted_text("a.xlsx", path.read_bytes())


def test_mail_is_decoded_with_its_attachments(write, capsys):
    mail = message("See the HTML.", Subject="Café")
    mail.add_alternative("<p>Ask <b>Zoë</b>.</p>", subtype="html", charset="iso-8859-1")
    mail.add_attachment(pdf([(50, 700, "Oslo")]), "application", "pdf", filename="a.pdf")
    mail.add_attachment(b"\0\1", "application", "octet-stream", filename="b.bin")
    mail.add_attachment(message("> Maria\n> Okafor", From="Bo <b@example.com>"))
    body, attached = kerasner.extract(write(bytes(mail), "a.eml"))
    assert body.text.split("\n\n") == [
        "From:\tJosé Núñez <jn@example.com>", "Subject:\tCafé", "Ask Zoë.",
        "From:\tBo <b@example.com>", "Maria\nOkafor",
    ]  # fmt: skip
    assert (attached.text, attached.place) == ("Oslo", {"message": 1, "attachment": "a.pdf"})
    assert "attachment b.bin: this kind of file is not read" in capsys.readouterr().err


def test_a_bad_message_in_an_mbox_is_skipped_alone(write):
    messages = [
        b"Content-Type: text/plain; format=flowed\n\nMaria \nOkafor\nFrom here on\n>From there\n",
        b"Content-Type: application/pkcs7-mime\n\nAAAA\n",
        b"Subject: Last\n\n",
    ]
    path = write(b"".join(b"From a@b.c Mon May  2 16:07:05 2005\n" + one for one in messages), "a.mbox")
    errors = []
    found = [(d.document, d.place["message"], d.text) for d in kerasner.extract(path, on_bad=errors.append)]
    assert found == [(1, 1, "Maria Okafor\nFrom here on\nFrom there"), (3, 3, "Subject:\tLast")]
    assert "a.mbox, message 2: this message is encrypted" in str(errors[0])


@pytest.mark.parametrize(
    "content",
    [
        'id,note\n1,"Ann, Bo"\n2,Cy\n',
        "\ufeffID; Note \r\n1;Ann, Bo\r\n;\r\n2;Cy\r\n",
        "Note\r\rid\tnote\r1\tAnn, Bo\r2\tCy",
        "sep=|\nid|note\n1|Ann, Bo\n2|Cy\n",
        "note\nAnn, Bo\nCy\n",
    ],
)
def test_a_table_as_people_save_it(content, write):
    assert texts(write(content.encode(), "a.csv"), column="note") == ["Ann, Bo", "Cy"]


def test_cells_columns_and_stray_quotation_marks(write):
    path = write('1\t"Go" said Ann\n2\t"Bo left\n3\tCy\n', "a.tsv")
    assert texts(path, column="2") == ['"Go" said Ann', '"Bo left', "Cy"]
    assert texts(write("2,Ann\n3,Bo\n", "b.csv"), column="2") == ["Ann", "Bo"]
    assert texts(write("id,2024\n3,Bo\n", "c.csv"), column="2024") == ["Bo"]
    assert texts(path)[:3] == ["1", '"Go" said Ann', "2"]
    assert list(read_texts([write("a;b\nx;y\n", "export.txt")], column=["b", "a"])) == ["y", "x"]


@given(st.lists(st.lists(st.text('aé,;"\n', max_size=5), min_size=3, max_size=3), max_size=4))
def test_rows_are_read_as_they_were_written(rows):
    csv.writer(out := io.StringIO(), lineterminator="\n").writerows(rows := [["a", "b", "c"], *rows])
    assert list(read_rows("a.csv", out.getvalue().splitlines(keepends=True), ",")) == rows


@pytest.mark.parametrize(
    ("name", "content", "error"),
    [
        ("scan.pdf", lambda: pdf(None), "probably scanned"),
        ("locked.pdf", lambda: pdf([(50, 700, "Ada")], encrypt="secret"), "PDF is encrypted"),
        ("cut.pdf", lambda: pdf([(50, 700, "Ada")])[:300], "PDF is damaged"),
        ("cut.docx", lambda: saved(docx.Document())[:3000], "Word file is damaged"),
        ("empty.docx", lambda: saved(docx.Document()), "has no text"),
        ("locked.xlsx", lambda: b"\xd0\xcf\x11\xe0" + "EncryptedPackage".encode("utf-16-le"), "is encrypted"),
        ("old.doc", lambda: b"\xd0\xcf\x11\xe0", "save it as .docx"),
        ("deep.html", lambda: b"<div>" * 6000, "nested past the limit"),
        ("open.csv", lambda: b'id,note\n1,"Ann\n2,Bo\n', "open.csv, line 2: a quotation mark"),
        ("wide.csv", lambda: b"id,note\n1,Ann, Bo\n2,Cy\n", "row 2: it has 3 cells"),
        ("other.csv", lambda: b"id,body\n1,Ann\n", "no column 'note'; its columns are id, body"),
        ("latin.csv", lambda: b"id,note\n1,Zo\xeb\n", "line 2: this is not utf-8"),
    ],
    ids=lambda value: value if isinstance(value, str) and "." in value[-5:] else "",
)
def test_a_bad_file_gets_its_own_message(name, content, error, write):
    with pytest.raises(KerasnerError, match=error):
        texts(write(content(), name), column="note")


def test_a_bad_row_is_skipped_alone_and_an_empty_table_is_named(write, capsys):
    errors = []
    assert texts(write("id,note\n1,Ann, Bo\n2,Cy\n", "a.csv"), column="note", on_bad=errors.append) == ["Cy"]
    assert len(errors) == 1
    assert texts(write("id,note\n", "b.csv"), column="note") == []
    assert "b.csv: it has no text" in capsys.readouterr().err


def test_limits_on_size_and_expansion(write, monkeypatch):
    monkeypatch.setattr(extracts, "LARGEST_FILE", 2**20)
    with zipfile.ZipFile(out := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("word/document.xml", " " * 2**21)
    for path in (write(out.getvalue(), "a.docx"), write(gzip.compress(b" " * 2**21), "a.html.gz")):
        with pytest.raises(KerasnerError, match="larger than the limit of 1 MiB"):
            texts(path)


@pytest.mark.parametrize(
    ("name", "module"), [("a.pdf", "pypdfium2"), ("a.docx", "docx.opc.package"), ("a.xlsx", "openpyxl")]
)
def test_without_the_extra_the_error_names_it(name, module, write, monkeypatch):
    monkeypatch.setitem(sys.modules, module, None)
    with pytest.raises(KerasnerError, match=r"pip install 'kerasner\[documents\]'"):
        texts(write(b"x", name))
