"""Tagged text as a notebook shows it."""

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
    """Give the angle on the colour wheel that stands for a type on every page."""
    return _HUES.get(label, zlib.crc32(label.encode(errors="replace")) % 360)


class TaggedText(list[_Entity], Generic[_Entity]):
    """A list of the entities in `text`, in their order. A notebook shows the text with them highlighted."""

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
