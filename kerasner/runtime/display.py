"""Showing a text with its entities highlighted, in a Jupyter notebook."""

import zlib
from collections.abc import Iterable
from typing import Any, Generic, Protocol, TypeVar

_HUES = {"PER": 210, "ORG": 25, "LOC": 130, "MISC": 290}
_MAX_SHOWN = 20_000


class _Labelled(Protocol):
    @property
    def start(self) -> int: ...
    @property
    def end(self) -> int: ...
    @property
    def label(self) -> str: ...


_Entity = TypeVar("_Entity", bound=_Labelled)


def hue(label: str) -> int:
    """Choose the colour of an entity type, which is the same in every notebook and report.

    Args:
        label: The entity type.

    Returns:
        A hue in degrees, from 0 to 359.
    """
    return _HUES.get(label, zlib.crc32(label.encode(errors="replace")) % 360)


class TaggedText(list[_Entity], Generic[_Entity]):
    """A list of entities that a notebook displays as their text with the entities highlighted.

    Args:
        entities: The entities, each with `start`, `end` and `label`.
        text: The text that the offsets point into. Only its first 20,000 characters are displayed.
    """

    __slots__ = ("text",)

    def __init__(self, entities: Iterable[_Entity] = (), text: str = "") -> None:
        super().__init__(entities)
        self.text = text

    def __reduce__(self) -> tuple[Any, ...]:
        """Pickle and copy as a plain list, so that storing or sending entities never takes the text along."""
        return list, (list(self),)

    def _repr_html_(self) -> str:
        from html import escape

        parts, done = [], 0
        for entity in sorted(self, key=lambda entity: entity.start):
            if done <= entity.start < _MAX_SHOWN:
                parts.append(
                    f'{escape(self.text[done : entity.start])}<mark style="border-radius:4px;padding:.1em .25em;'
                    f'color:#1c2430;background:hsl({hue(entity.label)} 80% 88%)">'
                    f'{escape(self.text[entity.start : entity.end])}<b style="font-size:.7em;margin-left:.4em">'
                    f"{escape(entity.label)}</b></mark>"
                )
                done = entity.end
        parts.append(escape(self.text[done:_MAX_SHOWN]) + " …" * (len(self.text) > _MAX_SHOWN))
        # The classes keep a notebook from reading what stands between two dollar signs as mathematics.
        start = '<div class="tex2jax_ignore mathjax_ignore" style="white-space:pre-wrap;line-height:1.9">'
        return f"{start}{''.join(parts)}</div>".encode(errors="backslashreplace").decode()
