"""Self-contained HTML pages. Everything put into them is escaped, and they allow no script."""

import functools
import math
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import jinja2

from kerasner.evaluation.unmeasured import percent
from kerasner.runtime.display import hue


class Series(NamedTuple):
    """One set of points in a chart.

    Attributes:
        name: The name in the legend.
        points: The (x, y) pairs.
        style: "line", "dots", or "guide" for a reference line.
    """

    name: str
    points: Sequence[tuple[float, float]]
    style: str = "line"


class Axis:
    """A chart's axis, with ticks at multiples of 1, 2 or 5 times a power of ten.

    Args:
        values: The values that the axis must cover.
        log: Whether the scale is logarithmic.
        names: For a categorical axis, the names of the positions 0, 1, 2 and so on.

    Attributes:
        ticks: The value and the text of each tick.
    """

    def __init__(self, values: Sequence[float], *, log: bool = False, names: Sequence[str] = ()) -> None:
        self._log = log
        low, high = (self._scaled(pick(values, default=1)) for pick in (min, max))
        span = high - low or abs(high) or 1
        power = 10 ** math.floor(math.log10(span / 5))
        step = next(power * factor for factor in (1, 2, 5, 10) if power * factor >= span / 5)
        if log or all(float(value).is_integer() for value in values):
            step = max(step, 1)
        first = math.floor(low / step + 1e-9)
        marks = [step * n for n in range(first, max(math.ceil(high / step - 1e-9), first + 1) + 1)]
        self._low: float = -0.5 if names else marks[0]
        self._high: float = len(names) - 0.5 if names else marks[-1]
        self.ticks = list(enumerate(names)) or [(v, f"{v:.6g}") for v in (10**m if log else m for m in marks)]

    def __call__(self, value: float) -> float:
        """Return the position of `value` along the axis, from 0 to 1."""
        return (self._scaled(value) - self._low) / (self._high - self._low)

    def _scaled(self, value: float) -> float:
        return math.log10(value) if self._log else value


@dataclass
class Chart:
    """A chart, which the templates draw as inline SVG.

    Attributes:
        x_label: The name of the horizontal axis.
        y_label: The name of the vertical axis.
        series: What to draw.
        log_x: Whether the horizontal axis is logarithmic.
        x_names: For a categorical horizontal axis, the names. The x values are then indices into this list.
    """

    x_label: str
    y_label: str
    series: Sequence[Series]
    log_x: bool = False
    x_names: Sequence[str] = ()

    def __post_init__(self) -> None:
        points = [point for series in self.series for point in series.points]
        self.x = Axis([x for x, _ in points], log=self.log_x, names=self.x_names)
        self.y = Axis([y for _, y in points])


@functools.cache
def templates() -> jinja2.Environment:
    """Return the Jinja environment that loads the templates and escapes every value."""
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).with_name("templates")),
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
        undefined=jinja2.StrictUndefined,
    )
    environment.filters |= {"hue": hue, "percent": percent}
    return environment


def render(template: str, **values: Any) -> str:
    """Fill in a template.

    Args:
        template: The name of a file in the `templates` folder.
        **values: The template's variables.

    Returns:
        The HTML.
    """
    return templates().get_template(template).render(values)
