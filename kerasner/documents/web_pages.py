"""The text of an HTML page, parsed as a browser parses it. Nothing that the page links to is loaded."""

import re
from itertools import accumulate

from selectolax.lexbor import LexborHTMLParser, LexborNode

from kerasner.documents.lines import decode, wrong_encoding
from kerasner.errors import KerasnerError

DEEPEST = 5_000
"""The most block elements that may be open at once. The parser's time grows with the square of that depth."""

_BLOCKS = frozenset(
    "address article aside blockquote body button caption center dd details dialog div dl dt fieldset figcaption "
    "figure footer form h1 h2 h3 h4 h5 h6 header hr label legend li main menu nav ol option p pre section select "
    "summary svg table td text textarea th title tr ul".split()
)
_UNREAD = frozenset("script style template iframe noembed noframes rt rp ix:header".split())
"""Code, content that a browser does not show, and the machine-readable header of a financial filing."""

_NESTING = re.compile(r"<(/?)(?:div|section|article|blockquote|center|[uod]l)[\s>]", re.IGNORECASE)
_DECLARED_ENCODING = re.compile(rb"(?i)<meta[^<>]+charset|<\?xml[^<>]+encoding|\A(\xff\xfe|\xfe\xff)")
_WINDOWS_1252 = {code: bytes([code]).decode("cp1252", "replace") for code in range(0x80, 0xA0)}
"""What browsers show for the control characters of Latin-1: curly quotation marks, dashes and a few letters."""
_STYLED_AS_BLOCK = re.compile(r"display\s*:\s*(block|flex|grid|table|list-item)", re.IGNORECASE)
_XML_EMPTY_TAG = re.compile(r"<(title|script|style|textarea|iframe)\b[^<>]*/>", re.IGNORECASE)
_WHITE_SPACE = re.compile(r"\s+")
_INVISIBLE = re.compile("[\xad\u200b\ufeff]")
_GAP = re.compile(r" *\n[ \n]*|  +")


def read_html(name: str, data: bytes, encoding: str) -> str:
    """Extract the text of an HTML file.

    Args:
        name: The file's name, for messages.
        data: Its content.
        encoding: Its text encoding. A page that is not valid in that one is read in the one that it declares.

    Returns:
        The text, as `html_text` gives it.

    Raises:
        KerasnerError: The page is in neither encoding, or is nested too deeply.
    """
    try:
        source = decode(name, data, encoding)
    except KerasnerError:
        if not _DECLARED_ENCODING.search(data, 0, 1024):
            raise
        _check_depth(name, data.replace(b"\0", b"").decode("latin-1"))
        source = (
            LexborHTMLParser(data, encoding=True).raw_html.decode(errors="replace").translate(_WINDOWS_1252)
        )
    if "\0" in source[:1024]:
        raise wrong_encoding(name, 1, encoding)
    return html_text(name, source)


def html_text(name: str, source: str) -> str:
    """Extract the title and the text of a page, without its scripts, styles, comments and attributes.

    Args:
        name: The page's name, for messages.
        source: Its HTML.

    Returns:
        The text. An inline element such as a link adds nothing around its words, `<br>` gives a line end, and a blank
        line separates blocks, list items and table cells.

    Raises:
        KerasnerError: The page is nested too deeply.
    """
    _check_depth(name, source)
    # XHTML may write `<title/>`, which in HTML would swallow the rest of the page.
    root = LexborHTMLParser(_XML_EMPTY_TAG.sub("", source.removeprefix("\ufeff"))).root
    parts: list[str] = []
    # Each entry is a node to read with its later siblings, and whether it is inside `<pre>`. None ends a block.
    stack: list[tuple[LexborNode | None, bool]] = [(root, False)]
    while stack:
        node, keeps_lines = stack.pop()
        if node is None:
            parts.append("\n\n")
            continue
        if (following := node.next) is not None:
            stack.append((following, keeps_lines))
        tag = node.tag
        if tag == "-text":
            text = node.text_content or ""
            parts.append(text.replace("  ", "\t") if keeps_lines else _WHITE_SPACE.sub(" ", text))
        elif tag == "br":
            parts.append("\n")
        elif tag not in _UNREAD and node.is_element_node:
            if tag in _BLOCKS or _STYLED_AS_BLOCK.search(node.attrs.get("style") or ""):
                parts.append("\n\n")
                stack.append((None, False))
            elif tag == "img" or (tag == "sup" and not node.text().islower()):
                parts.append(
                    " "
                )  # A footnote's mark is no part of the name before it, but the "th" of "4th" is.
            elif tag == "a" and _is_next_in_menu(node, parts):
                parts.append("\n\n")
            if (child := node.first_child) is not None:
                stack.append((child, keeps_lines or tag in ("pre", "textarea")))
    text = _INVISIBLE.sub("", "".join(parts))
    return _GAP.sub(lambda gap: "\n" * min(gap[0].count("\n"), 2) or " ", text).strip()


def _is_next_in_menu(link: LexborNode, parts: list[str]) -> bool:
    """Tell whether a link touches the one before it with a new word, as items that only a style sheet separates do."""
    before = link.prev
    is_after_link = before is not None and before.tag == "a" and parts[-1][-1:].isalnum()
    return is_after_link and link.text()[:1].isupper()


def _check_depth(name: str, source: str) -> None:
    if max(accumulate(-1 if closes else 1 for closes in _NESTING.findall(source)), default=0) > DEEPEST:
        raise KerasnerError(f"{name}: its HTML elements are nested past the limit of {DEEPEST:,} levels")
