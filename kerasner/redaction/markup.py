"""Reading HTML for redaction.

A page is never parsed into a tree and written again. Its source is only split into tags and text, as the HTML
standard's tokeniser does it, so that everything but the hidden values survives byte for byte. The parsers in libraries
do not say where in the source an attribute's value stands.
"""

import re
from html import unescape
from urllib.parse import unquote

from kerasner.documents.kinds import SAMPLE, kind_of
from kerasner.redaction.fields import field_type, json_fields
from kerasner.redaction.passages import Passage
from kerasner.redaction.spans import Span
from kerasner.redaction.structure import CodeStructure, JsonStructure

BRACKETS = ("&lt;", "&gt;")
"""The brackets of a placeholder in HTML, where plain ones would make it a tag."""

_MARKUP = re.compile(
    r"<!--(?P<comment>-?(?=>)|.*?)(?:(?:--!?|(?<=<!--)|(?<=<!---))>|\Z)"
    r"|<(?:!\[CDATA\[|[!?]|/(?![a-z]))(?P<other>[^>]*)>?"
    r"""|</?(?P<name>[a-z][^\s/>]*)(?P<attributes>(?:[^>=]+|=\s*"[^"]*"|=\s*'[^']*'|=)*+)>?""",
    re.IGNORECASE | re.DOTALL,
)
_ATTRIBUTE = re.compile(r"""([^\s/=]+)(?:\s*=\s*(?:"([^"]*)"|'([^']*)'|(\S*)))?""")
_NOT_A_TAG = re.compile(r"<[^\s=>]{1,200}(?:@|://)|<[A-Z][a-z]+ [A-Z][^=>]{1,200}>")
"""What a careless writer put between angle brackets, such as a mail address. A browser hides it, but it is there."""
_IN_TEXT = re.compile(r"&#?\w{1,32};?|\s{2,}|[^\S ]|\xad")
_IN_LINES = re.compile(r"&#?\w{1,32};?|\xad")
_IN_VALUE = re.compile(r"&#\w{1,8};?|&\w{1,32};|%[0-7][0-9a-f]|%[c-f][0-9a-f](?:%[89ab][0-9a-f]){1,3}", re.I)
_BLOCKS = frozenset(
    """
    address article aside blockquote body button caption center dd details dialog div dl dt fieldset figcaption figure
    footer form h1 h2 h3 h4 h5 h6 head header hr html iframe label legend li main menu nav noscript ol option p pre
    section select summary svg table template text textarea title tr ul
    """.split()
)
_SEPARATORS = dict.fromkeys(_BLOCKS, "\n\n") | {"br": "\n", "td": "\t", "th": "\t", "img": " ", "input": " "}
_LAYOUT = frozenset("class style id for name property itemprop itemtype role aria-labelledby".split())
_KEYWORDS = frozenset(
    """
    accesskey align aria-expanded aria-hidden autocomplete bgcolor border cellpadding cellspacing charset color colspan
    crossorigin d dir face fill height http-equiv inputmode integrity lang loading media method points rel rowspan size
    sizes stroke tabindex target transform type valign viewbox width xml:lang xmlns
    """.split()
)
"""Attributes whose values are keywords or measures, which must stay as they are."""


def is_html(text: str, format: str) -> bool:
    """Tell whether a text is to be redacted as HTML, given the `format` that the user chose."""
    if format != "auto" or "<" not in text[:SAMPLE]:
        return format == "html"
    return kind_of("", text[:SAMPLE].encode(errors="replace")) == "html"


def html_passages(source: str) -> list[Passage]:
    """Split a page into what the model is to read.

    Args:
        source: The page, or any fragment of HTML.

    Returns:
        First the page's text, in which inline tags leave no trace. Then each attribute, comment, script and style.
    """
    passages: list[Passage] = []
    for start, end in _read(source, 0, len(source), passages):
        # Comments often hold markup. One that seems to start inside another is just its text.
        for inner in _read(source, start, end, passages):
            passages.append(_decoded(Passage(), source, *inner, _IN_LINES))
    return [passage for passage in passages if passage.runs]


def _read(source: str, done: int, end: int, passages: list[Passage]) -> list[tuple[int, int]]:
    """Add the passages of a stretch of the source, and give the start and end of each comment in it."""
    text, comments, escapes = Passage(), [], _IN_TEXT
    passages.append(text)
    while found := _MARKUP.search(source, done, end):
        _decoded(text, source, done, found.start(), escapes)
        done = found.end()
        if found["comment"] is not None:
            comments.append(found.span("comment"))
        elif found["other"] is not None:
            if not found["other"].lower().startswith(("doctype", "xml ")):
                passages.append(_decoded(Passage(), source, *found.span("other"), _IN_LINES))
        elif _NOT_A_TAG.match(found[0]):
            passages.append(
                _decoded(Passage(), source, found.start("name"), found.end("attributes"), _IN_VALUE)
            )
        else:
            name, opens = found["name"].lower(), found[0][1] != "/"
            if (separator := _SEPARATORS.get(name)) and text.parts[-1:] != [separator]:
                text.add(separator)
            passages += _attributes(source, *found.span("attributes"))
            if name in ("pre", "textarea"):
                escapes = _IN_LINES if opens else _IN_TEXT
            elif name in ("script", "style") and opens and not found[0].endswith("/>"):
                closing = re.compile(rf"</{name}[\s/>]", re.IGNORECASE).search(source, done, end)
                start, done = done, closing.start() if closing else end
                passages.append(_code(source, start, done, name, "json" in found["attributes"].lower()))
    _decoded(text, source, done, end, escapes)
    return comments


def _attributes(source: str, start: int, end: int) -> list[Passage]:
    # An attribute without a value is read as a value itself, since it may be the rest of one that lacks its quotes.
    values = [
        (found[1].lower() if found.lastindex != 1 else "", *found.span(found.lastindex or 0))
        for found in _ATTRIBUTE.finditer(source, start, end)
    ]
    # A form's field and a meta tag say in another attribute what their value is.
    subjects = (
        source[first:last] for name, first, last in values if name in ("name", "property", "itemprop")
    )
    subject = next(subjects, "")[:50]
    passages = []
    for name, first, last in values:
        if name in _KEYWORDS or name.startswith("xmlns:") or first == last:
            continue
        about = subject if subject and name in ("value", "content") else name[:50]
        is_flag = not name and (source[first:last].islower() or source[first:last].isupper())
        is_layout = is_flag or name in _LAYOUT or about == "viewport"
        passage = Passage(about and f"{about}: ", CodeStructure, is_layout)
        passages.append(_decoded(passage, source, first, last, _IN_VALUE))
        if source[first : first + 4].lower() == "tel:":
            passage.labelled.append(Span(4, passage.length, "PHONE"))
        elif label := "PERSON" if about.lower() in ("author", "data-author") else field_type(about):
            passage.labelled.append(Span(0, passage.length, label))
    return passages


def _code(source: str, start: int, end: int, tag: str, is_json: bool) -> Passage:
    passage = Passage(structure=JsonStructure if is_json else CodeStructure, is_layout=tag == "style")
    passage.add(source[start:end], (start, end))
    passage.labelled += json_fields(source[start:end])
    return passage


def _decoded(passage: Passage, source: str, done: int, end: int, escapes: re.Pattern[str]) -> Passage:
    """Add a stretch of the source to a passage, with each match of `escapes` as a reader sees it."""
    for found in escapes.finditer(source, done, end):
        spelt = found[0]
        seen = " " if spelt.isspace() else unquote(spelt) if spelt[0] == "%" else unescape(spelt)
        passage.add(source[done : found.start()], (done, found.start()))
        passage.add(seen.replace("\xad", "").replace("\xa0", " "), found.span())
        done = found.end()
    passage.add(source[done:end], (done, end))
    return passage
