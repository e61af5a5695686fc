"""The one error for data that is in no known layout."""

from collections.abc import Iterable, Sequence

from kerasner.errors import KerasnerError

_SIMPLEST_RECORD = '{"text": "Ada flew to Oslo.", "entities": [[0, 3, "PER"], [12, 16, "LOC"]]}'
_FIELDS_SHOWN = 15


class UnknownLayoutError(KerasnerError):
    """The data is in no layout that any reader knows."""


def unknown_layout(where: object, fields: Iterable[object] = (), *, found: str = "") -> UnknownLayoutError:
    """Make the error that says what was found and shows the simplest accepted record.

    Args:
        where: The file, and the line or record if there is one.
        fields: The names of the fields that were found.
        found: A description of the content, for data that has no fields.

    Returns:
        The error, for the caller to raise.
    """
    names = [str(name)[:40] for name in dict.fromkeys(fields)]
    if names:
        found = "the fields " + ", ".join(names[:_FIELDS_SHOWN] + ["..."] * (len(names) > _FIELDS_SHOWN))
    return UnknownLayoutError(
        f"{where}: this is not labelled data in any known layout; found {found or 'no fields'}.\n"
        f"The simplest accepted record is a line of JSON such as\n  {_SIMPLEST_RECORD}"
    )


def are_texts(cells: Sequence[str]) -> bool:
    """Say whether cells that were taken for tokens are whole texts: most of them hold three words or more.

    Args:
        cells: A sample of the cells.

    Returns:
        True if they are texts.
    """
    return sum(cell.strip().count(" ") > 1 for cell in cells) > len(cells) / 2
