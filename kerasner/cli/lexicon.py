from enum import StrEnum
from pathlib import Path
from typing import Annotated

from typer import Argument, Option, Typer

from kerasner.cli import options
from kerasner.console import print_table, say
from kerasner.errors import KerasnerError
from kerasner.files import check_empty

command = Typer(help="Build lexicons, and see what they cover.", no_args_is_help=True)


class Matching(StrEnum):
    exact = "exact"
    partial = "partial"
    collobert = "collobert"


@command.command()
def build(
    ontology: Annotated[Path, Option(help="dbpedia.owl")],
    types: Annotated[Path, Option(help="The instance-types dump, compressed or not.")],
    output: Annotated[Path, Option("--output", "-o", help="The folder to make.")],
    labels: Annotated[Path | None, Option(help="The labels dump. Default: names from the addresses.")] = None,
) -> None:
    """Build Chiu and Nichols' lexicon from DBpedia's dumps."""
    from kerasner.lexicon.dbpedia import TERMS, build_names
    from kerasner.lexicon.lists import write_names

    check_empty(output)
    names = build_names(ontology, types, labels)
    write_names(output, names, TERMS)
    print_table(["category", "names"], [[category, f"{len(found):,}"] for category, found in names.items()])


@command.command()
def coverage(
    file: Annotated[Path, Argument(help="Labelled sentences.")],
    lexicons: Annotated[list[str], Option("--lexicon", help="senna, a folder or a CSV file; repeatable.")],
    matching: Matching = Matching.exact,
    output: Annotated[Path | None, Option("--output", "-o", help="Draw it to a .png, .svg or .pdf.")] = None,
    encoding: options.Encoding = "utf-8",
) -> None:
    """Show the share of each entity type that each lexicon category matches."""
    from kerasner.data.formats import read_corpus
    from kerasner.lexicon.coverage import coverage, draw
    from kerasner.lexicon.lists import load_lexicon
    from kerasner.text.tokens import Tokenizer

    if output and output.suffix.lower() not in (".png", ".svg", ".pdf"):
        raise KerasnerError(f"{output}: the heat map can be a .png, .svg or .pdf file")
    sentences = read_corpus(file, encoding).sentences
    tokenizer = Tokenizer.learn(sentence.tokens for sentence in sentences)
    columns: list[str] = []
    rows: dict[str, list[float]] = {}
    for name in lexicons:
        lexicon, source = load_lexicon(name, tokenizer, matching=matching.value, text_encoding=encoding)
        columns += [f"{source.name} {c}" if len(lexicons) > 1 else c for c in lexicon.categories]
        for label, shares in coverage(lexicon, sentences).items():
            rows.setdefault(label, []).extend(shares)
    print_table(
        ["% matched", *columns], [[label, *(f"{100 * s:.1f}" for s in row)] for label, row in rows.items()]
    )
    if output:
        draw(rows, columns, output)
        say(f"wrote {output}")
