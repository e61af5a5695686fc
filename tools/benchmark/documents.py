"""What reading real file formats costs, in accuracy and in time.

    python tools/benchmark/documents.py DATA [--split dev] [--folder FOLDER]

DATA holds worldwide/, with dev.txt and test.txt. Each article is written as plain text, PDF, Word, HTML and mail, with
what makes those formats hard, and is scored on the people, places and organisations that the tagger finds in the file.
Every format has the same title, which the PDFs repeat on each page. The time is the CPU time for a folder of all these
files, or for FOLDER. This needs the `documents` extra and reportlab.
"""

import argparse
import html
import random
import re
import sys
import tempfile
import textwrap
import time
from collections import defaultdict
from difflib import SequenceMatcher
from email.message import EmailMessage
from pathlib import Path

sys.path.append(str(Path(__file__).parents[1]))
import docx
from rawtext import f1, raw_documents
from reportlab import platypus
from reportlab.lib.enums import TA_JUSTIFY, TA_LEFT
from reportlab.lib.styles import ParagraphStyle
from reportlab.pdfbase import pdfmetrics, ttfonts

import kerasner

TYPES = {"Person": "PER", "Location": "LOC", "Organization": "ORG"}
TITLE = "World News Digest"
FONT = "/usr/share/fonts/truetype/dejavu/DejaVuSerif.ttf"


def paragraphs(text: str) -> list[str]:
    """Break an article into paragraphs of three sentences, because the corpus does not mark its own."""
    blocks = [re.split(r"(?<=[a-z]{4}\.) (?=[A-Z])", block) for block in text.split("\n\n")]
    return [" ".join(block[at : at + 3]) for block in blocks for at in range(0, len(block), 3)]


def runs(paragraph: str) -> list[str]:
    """Cut a paragraph at random places, also inside words, as editing and formatting do."""
    cuts = sorted(random.Random(paragraph).choices(range(len(paragraph)), k=len(paragraph) // 40))
    return [paragraph[start:end] for start, end in zip([0, *cuts], [*cuts, None], strict=True)]


def write_pdf(path: Path, blocks: list[str], columns: int = 1) -> None:
    """Set the article on small pages with a running head and page numbers: ragged, or justified in two columns."""
    width, height = 250 * columns + 120, 400

    def furniture(canvas, document):
        canvas.drawString(40, height - 25, TITLE)
        canvas.drawString(width / 2, 20, f"Page {document.page}")

    step = (width - 80) / columns
    frames = [platypus.Frame(40 + step * column, 40, step, height - 80) for column in range(columns)]
    template = platypus.PageTemplate(frames=frames, onPage=furniture)
    layout = (
        {"alignment": TA_JUSTIFY, "firstLineIndent": 12}
        if columns > 1
        else {"alignment": TA_LEFT, "spaceAfter": 6}
    )
    style = ParagraphStyle("body", fontName="Body", fontSize=9, leading=12, **layout)
    document = platypus.BaseDocTemplate(str(path), pagesize=(width, height), pageTemplates=[template])
    document.build([platypus.Paragraph(html.escape(block), style) for block in blocks])


def write_word(path: Path, blocks: list[str]) -> None:
    document = docx.Document()
    document.sections[0].header.paragraphs[0].text = TITLE
    for block in blocks:
        paragraph = document.add_paragraph()
        for number, run in enumerate(runs(block)):
            paragraph.add_run(run).bold = number % 2 == 1
    document.save(path)


def write_html(path: Path, blocks: list[str]) -> None:
    span = '<span style="font-family: Times New Roman">{}</span>'
    wrapped = (textwrap.fill(block, 90, break_long_words=False, break_on_hyphens=False) for block in blocks)
    body = "".join(
        f"<p>{''.join(span.format(html.escape(run)) for run in runs(block))}</p>" for block in wrapped
    )
    head = f"<head><title>{TITLE}</title><script>var city = 'Paris';</script></head>"
    path.write_text(f"<!doctype html><html>{head}<body>{body}</body></html>", "utf-8")


def write_mail(path: Path, blocks: list[str]) -> None:
    """Write a plain-text message, wrapped at 72 characters and encoded as quoted-printable."""
    message = EmailMessage()
    message["From"], message["To"], message["Subject"] = "desk@example.com", "all@example.com", TITLE
    wrapped = (textwrap.fill(block, 72, break_long_words=False, break_on_hyphens=False) for block in blocks)
    message.set_content("\n\n".join(wrapped), cte="quoted-printable")
    path.write_bytes(bytes(message))


FORMATS = {
    "Plain text": (".txt", lambda path, blocks: path.write_text("\n\n".join([TITLE, *blocks]), "utf-8")),
    "PDF, one column": (".pdf", write_pdf),
    "PDF, two columns": (".two.pdf", lambda path, blocks: write_pdf(path, blocks, 2)),
    "Word": (".docx", write_word),
    "HTML": (".html", write_html),
    "Mail": (".eml", write_mail),
}


def in_article(article: str, extracted: str, mentions: list) -> list[tuple[int, int, str]]:
    """Move the mentions' offsets from the extracted text to the article, by aligning the words of the two.

    A mention in words that the article lacks, such as a running head, gets offsets that no label has, and so is wrong.
    """
    ours, theirs = (list(re.finditer(r"\w+|\S", text)) for text in (extracted, article))
    blocks = SequenceMatcher(None, [w[0] for w in ours], [w[0] for w in theirs]).get_matching_blocks()
    moved = {}
    for first, other, size in blocks:
        for word, same in zip(ours[first : first + size], theirs[other : other + size], strict=True):
            moved.update(zip(range(*word.span()), range(*same.span()), strict=True))
    return [(moved.get(m.start, -1 - m.start), moved.get(m.end - 1, -2) + 1, m.label) for m in mentions]


def score(tagger, articles, paths: list[Path]) -> float:
    texts = [document.text for document in kerasner.extract(paths)]
    mentions = defaultdict(list)
    for mention in kerasner.tag_files(paths, tagger):
        if mention.label in TYPES.values():
            mentions[mention.document - 1].append(mention)
    return f1(articles, [in_article(text, texts[n], mentions[n]) for n, (text, _) in enumerate(articles)])


def time_folder(tagger, folder: Path) -> None:
    """Compare tagging the files with extracting their text and then tagging those strings. The best of three counts."""
    texts = [document.text for document in kerasner.extract(folder, on_bad=print)]
    jobs = {
        "extracting": lambda: list(kerasner.extract(folder, on_bad=bool)),
        "tagging the texts": lambda: list(tagger.tag_many(texts)),
        "tagging the folder": lambda: list(kerasner.tag_files(folder, tagger, on_bad=bool)),
    }
    best = dict.fromkeys(jobs, float("inf"))
    for name, job in [*jobs.items()] * 3:
        start = time.process_time()
        job()
        best[name] = min(best[name], time.process_time() - start)
    extracting, tagging, both = best.values()
    print(f"\n{len(texts):,} documents, {sum(len(text.split()) for text in texts):,} words")
    print(", ".join(f"{name} {seconds:.2f} s" for name, seconds in best.items()))
    print(f"ratio: {both / (extracting + tagging):.2f}")


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("data", type=Path)
    parser.add_argument("--split", default="test", choices=["dev", "test"])
    parser.add_argument("--folder", type=Path, help="A folder of your own documents to time.")
    parser.add_argument("--font", default=FONT, help="A TrueType font for the PDFs, with accented letters.")
    options = parser.parse_args()
    pdfmetrics.registerFont(ttfonts.TTFont("Body", options.font))
    labelled = kerasner.read(options.data / "worldwide" / f"{options.split}.txt").documents
    articles = [
        (text, {(start, end, TYPES[label]) for start, end, label in gold if label in TYPES})
        for text, gold in raw_documents(labelled)
    ]
    tagger = kerasner.Tagger.load()
    with tempfile.TemporaryDirectory() as folder:
        print("| Format | F1 | Against plain text |\n|---|---|---|")
        scores = []
        for name, (suffix, write) in FORMATS.items():
            paths = [Path(folder, f"{number}{suffix}") for number in range(len(articles))]
            for path, (text, _) in zip(paths, articles, strict=True):
                write(path, paragraphs(text))
            scores.append(score(tagger, articles, paths))
            print(f"| {name} | {scores[-1]:.2f} | {scores[-1] - scores[0]:+.2f} |", flush=True)
        time_folder(tagger, options.folder or Path(folder))


if __name__ == "__main__":
    main()
