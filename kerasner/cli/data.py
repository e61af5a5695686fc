"""The commands that check and convert labelled files."""

import sys
from enum import StrEnum
from functools import partial
from pathlib import Path
from typing import Annotated

from typer import Argument, Option, Typer

from kerasner.cli import options, reading
from kerasner.console import print_table, printable, say
from kerasner.errors import KerasnerError

command = Typer(help="Check and convert labelled files.", no_args_is_help=True)


class Target(StrEnum):
    """The layouts that `convert` writes."""

    jsonl = "jsonl"
    spans = "spans"
    conll = "conll"


@command.command()
def check(
    file: Annotated[Path, Argument(help="The training file.")],
    more: Annotated[list[Path] | None, Argument(metavar="[[DEV] TEST]", help="Held-out files.")] = None,
    dev: Annotated[list[Path] | None, Option(help="A dev file; repeatable.")] = None,
    test: Annotated[list[Path] | None, Option(help="A test file; repeatable.")] = None,
    show: Annotated[
        int | None, Option(min=1, help="Examples of each finding. Default: 5, or 50 repairs.")
    ] = None,
    encoding: options.Encoding = "utf-8",
    strict: reading.Strict = False,
    tag_column: reading.TagColumn = None,
    keep_empty: reading.KeepEmpty = False,
) -> None:
    """Report what labelled files hold, and what may be wrong with them."""
    from kerasner.corpus import checks
    from kerasner.corpus.formats import read
    from kerasner.corpus.types import FILE_LEFT_OUT, labels_of, respell

    held = list(more or [])
    test = test or ([held.pop()] if held else [])
    dev = dev or ([held.pop()] if held else [])
    if held:
        raise KerasnerError("give at most three files: train, dev and test")
    read_files = partial(read, encoding=encoding, strict=strict, tag_column=tag_column, keep_empty=keep_empty)
    train = read_files(file)
    others = [read_files(paths, tokenizer=train.tokenizer) if paths else None for paths in (dev, test)]
    corpora = [train, *filter(None, others)]
    dev_sentences, test_sentences = (corpus.sentences if corpus else [] for corpus in others)
    respell(dev_sentences + test_sentences, labels_of(train.sentences))
    sizes = [corpus.sizes for corpus in corpora]
    types = [labels_of(corpus.sentences) for corpus in corpora]
    rows = [["format", *(corpus.format for corpus in corpora)], ["scheme", *(c.scheme for c in corpora)]]
    for name in ("documents", "sentences", "tokens", "entities"):
        rows.append([name, *(f"{own[name]:,}" if name in own else "not marked" for own in sizes)])
    if any("unknown tokens" in own for own in sizes):
        rows.insert(-1, ["unknown tokens", *(f"{own.get('unknown tokens', 0):,}" for own in sizes)])
    for label in sorted(set().union(*types)):
        rows.append([f"  {label}", *(f"{counts[label]:,}" for counts in types)])
    names = [", ".join(path.name for path in paths) for paths in ([file], dev, test) if paths]
    print_table(["", *names], rows)
    everything = train.sentences + dev_sentences + test_sentences
    notes = [note for corpus in corpora for note in corpus.notes]
    notes += checks.across_splits(train.sentences, dev_sentences, test_sentences)
    notes += checks.conflicting_sentences(everything) + checks.conflicting_names(everything)
    for kind, found in checks.by_kind(notes).items():
        print(f"\n{kind}: {len(found):,}")
        for note in found[: show or (50 if found[0].repair or kind == FILE_LEFT_OUT else 5)]:
            print(printable(f"  {note.place}: {note.detail}"))
    if not notes:
        print("\nnothing looks wrong")


@command.command()
def convert(
    file: Path,
    to: Annotated[Target, Option()],
    output: Annotated[Path | None, Option("--output", "-o", help="Default: standard output.")] = None,
    encoding: options.Encoding = "utf-8",
    strict: reading.Strict = False,
    tag_column: reading.TagColumn = None,
    keep_empty: reading.KeepEmpty = False,
) -> None:
    """Write any labelled file in IOB2, as JSON Lines or as columns, or as raw texts with their spans."""
    from kerasner.corpus.checks import warnings_for
    from kerasner.corpus.formats import read
    from kerasner.corpus.formats.sources import companions
    from kerasner.corpus.writing import as_conll, as_jsonl, as_spans_jsonl
    from kerasner.files import check_output, write_text

    inputs = [file, *companions(file)]
    if output:
        check_output(output, inputs)
    corpus = read(file, encoding=encoding, strict=strict, tag_column=tag_column, keep_empty=keep_empty)
    for warning in warnings_for(corpus.notes):
        say(warning)
    writers = {Target.jsonl: as_jsonl, Target.spans: as_spans_jsonl, Target.conll: as_conll}
    lines = writers[to](corpus.documents)
    if output:
        write_text(output, "".join(lines), inputs)
    else:
        sys.stdout.writelines(lines)
