"""Reading and writing lexicons as people keep them: a folder with a list for each category, or a CSV table."""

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
"""The most tokens that a name may have. Partial matching takes space that grows with the square of this."""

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
    """Find a lexicon, tokenise its names and compile it.

    Args:
        name: "senna", the path of a folder of lists or of a table, or the name of a folder under `$KERASNER_DATA`.
        tokenizer: The model's tokeniser, so that names are split in the same way as the text.
        matching: The matching rule; see `compile_lexicon`.
        encoding: How matches are encoded as features, "bioes" or "yn".
        text_encoding: The character encoding of the files.

    Returns:
        The lexicon, and its name and terms of use for the model to record.

    Raises:
        KerasnerError: The lexicon is missing, empty or malformed, or has a name of over `MAX_NAME` tokens.
    """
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
    """Read the names of a lexicon without tokenising them.

    Args:
        path: A list with one name on each line, a .csv or .tsv table of names and categories, or a folder of such
            files. A list's category is its file name without the suffix. In a folder, hidden files, subfolders,
            a README and a licence are skipped. A single file with a tab in every line is a table, whatever its suffix.
        encoding: The character encoding of the files.

    Returns:
        The names of each category. The categories are in capitals and sorted.

    Raises:
        KerasnerError: There are no names, or a row of a table lacks its name or category.
    """
    lists: dict[str, list[str]] = defaultdict(list)
    for file in sorted(path.iterdir()) if path.is_dir() else [path]:
        if file != path and (file.is_dir() or file.name.startswith(".") or file.stem.lower() in _NOT_LISTS):
            continue
        lines = read_lines(file, encoding)
        has_columns = file == path and all("\t" in line for line in filter(None, map(str.strip, lines)))
        if has_columns or file.suffix.lower() in (".csv", ".tsv"):
            for name, category in _table_rows(file, lines):
                lists[category.upper()].append(name)
        else:
            lists[file.stem.upper()] += filter(None, map(str.strip, lines))
    if not any(lists.values()):
        raise KerasnerError(f"{path}: no names found")
    return dict(sorted(lists.items()))


def write_names(folder: Path, lists: dict[str, list[str]], terms: str) -> None:
    """Write a lexicon as a folder of lists, with its format version and terms in `lexicon.json`.

    Args:
        folder: The folder to write to.
        lists: The names of each category.
        terms: The terms of use, which every model trained with this lexicon will record.
    """
    for category, names in lists.items():
        write_text(folder / f"{category}.txt", "".join(f"{name}\n" for name in names))
    write_json(folder / _ABOUT, {"format": FORMAT, "terms": terms})


def _table_rows(path: Path, lines: list[str]) -> Iterator[tuple[str, str]]:
    """Yield the name and category in each row of a table.

    The header may be any of the first 30 rows. Without one, the first column holds the names, unless the second has
    so many more distinct values that the columns must be the other way round.
    """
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
