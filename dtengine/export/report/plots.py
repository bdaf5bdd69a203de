"""Curves over the share of rows. Slides make charts of them, and pages draw them."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from dtengine.export.pictures.shapes import Box, Curve, Drawing, Point, Shape, Text
from dtengine.threads import cached_property

ACROSS = "Share of the rows, from the top"

_WIDTH, _HEIGHT = 720, 230
_LEFT, _TOP, _RIGHT, _BOTTOM = 64, 30, 22, 42
_INK, _MUTED, _RULE, _ACCENT = "#1b2130", "#5f6b82", "#e1e4ea", "#1c7859"


@dataclass(frozen=True)
class Plot:
    title: str
    points: Sequence[Point]
    chance: Sequence[Point]
    """The line that rows in random order would give."""
    cut: Sequence[Point]
    """The cut-off's point, if there is one."""
    text: Callable[[float], str]
    number_format: str
    """The same, as a spreadsheet spells it."""

    @cached_property
    def ticks(self) -> list[float]:
        from matplotlib.ticker import MaxNLocator

        heights = [y for _, y in (*self.points, *self.chance)]
        ticks = MaxNLocator(5, steps=[1, 2, 5, 10]).tick_values(min(heights), max(heights))
        return np.asarray(ticks).tolist()


@dataclass(frozen=True)
class Plots:
    """Side by side."""

    plots: Sequence[Plot]

    def drawing(self) -> Drawing:
        width = _WIDTH / len(self.plots)
        shapes = [
            each for place, plot in enumerate(self.plots) for each in _drawn(plot, place * width, width)
        ]
        return Drawing(", ".join(each.title for each in self.plots), _WIDTH, _HEIGHT, shapes)


def _drawn(plot: Plot, start: float, width: float) -> Iterator[Shape]:
    left, right, bottom = start + _LEFT, start + width - _RIGHT, _HEIGHT - _BOTTOM
    low, high = plot.ticks[0], plot.ticks[-1]

    def at(share: float, height: float) -> Point:
        return left + share * (right - left), bottom - (height - low) / (high - low) * (bottom - _TOP)

    def line(points: Sequence[Point], colour: str, thickness: float) -> Iterator[Curve]:
        for one, other in pairwise(at(*each) for each in points):
            yield Curve((one, one, other, other), other, colour, thickness)

    yield Text(plot.title, left, 16, "start", 13, 600, _INK)
    for tick in plot.ticks:
        yield from line([(0, tick), (1, tick)], _RULE, 1)
        yield Text(plot.text(tick), left - 6, at(0, tick)[1] + 4, "end", 11, 400, _MUTED)
    for share in (0, 0.25, 0.5, 0.75, 1):
        yield Text(f"{share:.0%}", at(share, low)[0], bottom + 17, "middle", 11, 400, _MUTED)
    yield Text(ACROSS, (left + right) / 2, bottom + 35, "middle", 11, 400, _MUTED)
    yield from line(plot.chance, _MUTED, 0.8)
    yield from line(plot.points, _ACCENT, 2)
    for x, y in (at(*each) for each in plot.cut):
        yield Box(x - 5, y - 5, 10, 10, _ACCENT, radius=5)
