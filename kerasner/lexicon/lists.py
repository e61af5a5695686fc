"""Lexicons as people keep them: a folder with a file for each category, or a table."""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from kerasner.corpus.types import Source
from kerasner.data.download import locate
from kerasner.data.locations import folders_for
from kerasner.data.remotes import SENNA_LEXICON, SENNA_TERMS
from kerasner.documents.lines import read_lines, split_row
from kerasner.errors import KerasnerError, place
from kerasner.files import check_format, read_json, write_json, write_text
from kerasner.lexicon.compiling import compile_lexicon
from kerasner.lexicon.matching import Encoding, Lexicon, Matching
from kerasner.text.tokens import Tokenizer

FORMAT = 1
MAX_NAME = 64
"""Tokens. Partial matching takes space that grows with the square of a name's length."""

_ABOUT = "lexicon.json"
_NAME = ("name", "names", "entity", "entry", "term", "text", "phrase", "pattern")
_CATEGORY = ("category", "type", "label", "class", "tag")
_NOT_LISTS = ("readme", "license", "licence", "lexicon")


def load_lexicon(
    name: str,
    tokenizer: Tokenizer,
    *,
    matching: Matching = "exact",
    encoding: Encoding = "bioes",
    text_encoding: str = "utf-8",
) -> tuple[Lexicon, Source]:
    """Find the lexicon called `name`, split its names as the model splits text, and compile it."""
    if name == "senna":
        # SENNA's lists come split into tokens, with every number written 0.
        files = locate(name, (SENNA_LEXICON,))
        entries = {
            n.split(".")[1].upper(): map(str.split, read_lines(f, "latin-1")) for n, f in files.items()
        }
        lexicon = compile_lexicon(entries, matching=matching, encoding=encoding, folds_digits=True)
        return lexicon, Source("lexicon", name, SENNA_TERMS)
    path = next(filter(Path.exists, (Path(name).expanduser(), *folders_for(name))), None)
    if path is None:
        raise KerasnerError(f"no lexicon named '{name}': give a folder of lists, a CSV file, or senna")
    terms = "supplied by the user"
    if (path / _ABOUT).is_file():
        about = read_json(path / _ABOUT)
        check_format(path, about.get("format"), FORMAT)
        terms = about.get("terms", terms)
    lists = read_names(path, text_encoding)
    tokens = {category: _tokenised(path, names, tokenizer) for category, names in lists.items()}
    return compile_lexicon(tokens, matching=matching, encoding=encoding), Source("lexicon", path.name, terms)


def read_names(path: Path, encoding: str = "utf-8") -> dict[str, list[str]]:
    """Give each category's names, from a folder of lists or from a table."""
    lists: dict[str, list[str]] = defaultdict(list)
    for file in sorted(path.iterdir()) if path.is_dir() else [path]:
        if file != path and (file.is_dir() or file.name.startswith(".") or file.stem.lower() in _NOT_LISTS):
            continue
        lines = read_lines(file, encoding)
        if file.suffix.lower() in (".csv", ".tsv"):
            for name, category in _table_rows(file, lines):
                lists[category.upper()].append(name)
        else:
            lists[file.stem.upper()] += filter(None, map(str.strip, lines))
    if not any(lists.values()):
        raise KerasnerError(f"{path}: no names found")
    return dict(sorted(lists.items()))


def write_names(folder: Path, lists: dict[str, list[str]], terms: str) -> None:
    """Write a folder of lists, with a note of their terms."""
    for category, names in lists.items():
        write_text(folder / f"{category}.txt", "".join(f"{name}\n" for name in names))
    write_json(folder / _ABOUT, {"format": FORMAT, "terms": terms})


def _table_rows(path: Path, lines: list[str]) -> Iterator[tuple[str, str]]:
    separator = max("\t;,|", key=lambda mark: sum(mark in line for line in lines[:200]))
    rows = [(n, cells) for n, line in enumerate(lines, 1) if any(cells := split_row(line, separator))]
    name, category, width = 0, 1, 2
    for at, (_, cells) in enumerate(rows[:30]):
        titles = [cell.casefold() for cell in cells]
        names, categories = ([titles.index(t) for t in known if t in titles] for known in (_NAME, _CATEGORY))
        if names and categories:
            name, category, width, rows = names[0], categories[0], len(cells), rows[at + 1 :]
            break
    else:
        firsts, seconds = ({cell for _, cells in rows for cell in cells[at : at + 1]} for at in (0, 1))
        if len(seconds) > max(2 * len(firsts), 4):
            name, category = category, name
    for number, cells in rows:
        if len(cells) <= max(name, category) or not cells[name] or not cells[category] or any(cells[width:]):
            raise KerasnerError(
                f"{place(path, number)}: expected a name and its category, under the header name,category"
            )
        yield cells[name], cells[category]


def _tokenised(path: Path, names: list[str], tokenizer: Tokenizer) -> Iterator[list[str]]:
    for first in range(0, len(names), 10_000):
        block = names[first : first + 10_000]
        for name, words in zip(block, tokenizer.words(block), strict=True):
            if len(words) > MAX_NAME:
                raise KerasnerError(
                    f"{path}: '{name[:60]}...' has over {MAX_NAME} tokens; put one name on a line"
                )
            yield words
