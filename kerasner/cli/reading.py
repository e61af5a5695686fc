"""Options of every command that reads labelled files. Each is a keyword of `kerasner.corpus.formats.read`."""

from typing import Annotated

from typer import Option

Strict = Annotated[bool, Option("--strict", help="Refuse labelled data that needs repairs.")]
TagColumn = Annotated[
    str | None,
    Option(metavar="NAME|N", help="The column or field of tags, by name or number. Default: the outer one."),
]
KeepEmpty = Annotated[
    bool,
    Option(
        "--keep-empty",
        help="Keep the texts that nobody seems to have checked: empty "
        "ones at the end of an export, and unchanged pre-labels.",
    ),
]
