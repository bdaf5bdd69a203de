"""How a contingency table is worded and coloured, in its grid and its charts alike."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import partial
from typing import NamedTuple

import numpy as np

from desktop.theme.colours import Colours
from dtengine.data.column import Attribute
from dtengine.data.text import SECONDS_PER_DAY, figure_text, rounded_text, share_text
from dtengine.stats.association import Counts
from dtengine.stats.crosstab import Crosstab, Measure
from dtengine.stats.layout import short_count
from dtengine.threads import cached_property

_UNUSUAL, _STRIKING = 2, 6
"""Residuals."""
_PALEST = 0.22
_LEAD_IN = 0.15
_AMOUNT_HUE, _FEWER_HUE = 7, 5
_OTHER_HUES = (2, 3, 4, 6, 7, 8, 5, 0, 1)
"""For levels that are not classes: the first classes' colours last, and the palette's grey left out."""


class Cell(NamedTuple):
    """Levels of the axes. A margin is one past the last level."""

    row: int
    column: int
    layer: int


@dataclass(frozen=True, eq=False)
class Display:
    table: Crosstab
    measure: Measure = Measure.COUNT
    target: str = ""
    classes: Mapping[str, int] = field(default_factory=dict)
    """The code of each of the target's classes, which decides its colour on every page."""
    mean_text: Callable[[float], str] = rounded_text
    of_dates: bool = False
    """Whether the means are dates, which have no zero."""
    with_counts: bool = False
    """Whether the grid shows each share with its count."""
    is_scale: bool = False
    """Whether the classes have an order, in which their colours then run."""

    @cached_property
    def figures(self) -> dict[Measure, Counts]:
        """Each measure's cells, with margins."""
        return {each: self.table.cells(each, margins=True) for each in self.table.measures}

    @property
    def title(self) -> str:
        names = [axis.name for axis in self.table.axes]
        return ", by ".join([" × ".join(names[:2]), *names[2:]])

    def text(self, figure: float, measure: Measure | None = None) -> str:
        measure = measure or self.measure
        if math.isnan(figure):
            return ""
        if self.table.is_share(measure):
            return share_text(figure)
        if measure is Measure.RESIDUAL:
            return f"{figure:+.1f}".replace("-", "−") if abs(figure) >= 0.05 else "0.0"
        if measure is Measure.EXPECTED:
            return f"{figure:,.1f}"
        return self.mean_text(figure) if measure is Measure.MEAN else short_count(figure)

    def name_of(self, cell: Cell) -> str:
        parts = []
        for axis, level in zip(self.table.axes, cell, strict=False):
            if level < len(axis):
                label = axis.labels[level]
                is_comparison = axis.edges and label[0] in "≤>"
                parts.append(f"{axis.name} {label}" if is_comparison else f"{axis.name} is {label}")
        return " and ".join(parts) or "all rows"

    def tip(self, cell: Cell) -> str:
        known = [
            (each, figures[cell]) for each, figures in self.figures.items() if np.isfinite(figures[cell])
        ]
        lines = [f"{self.table.heading(each)}: {self.text(figure, each)}" for each, figure in known]
        return "\n".join([self.name_of(cell), *lines])

    @cached_property
    def surprises(self) -> Counts:
        """From -1 to 1 by residual, and 0 in a cell that chance can account for."""
        residuals = np.nan_to_num(self.figures[Measure.RESIDUAL])
        sizes = np.abs(residuals)
        beyond = (sizes - _UNUSUAL) / (max(sizes.max(), _STRIKING) - _UNUSUAL)
        return np.where(beyond >= 0, np.sign(residuals) * (_PALEST + (1 - _PALEST) * beyond), 0)

    @cached_property
    def span(self) -> tuple[float, float]:
        """The figures at the two ends of the colour scale."""
        figures = self.figures[self.measure][:-1, :-1]
        known = figures[np.isfinite(figures)]
        if not known.size:
            return 0.0, 0.0
        return float(known.min()) if self.measure is Measure.MEAN else 0.0, float(known.max())

    @property
    def baseline(self) -> float:
        """Where bars start: at zero, or a little before the earliest date."""
        low, high = self.span
        return low - _LEAD_IN * (high - low or SECONDS_PER_DAY) if self.of_dates else 0.0

    def heat(self, cell: Cell, theme: Colours, depth: float = 1.0) -> str:
        """A cell's colour by its figure. At a `depth` of a half, ordinary text can be read on it."""
        if self.measure is Measure.RESIDUAL:
            return surprise_colour(self.surprises[cell] * depth, theme)
        figure, (low, high) = self.figures[self.measure][cell], self.span
        if math.isnan(figure):
            return theme.surface
        return theme.tint(self.hue(theme), depth * (0.08 + 0.92 * (figure - low) / (high - low or 1)))

    def hue(self, theme: Colours) -> str:
        share_of = self.table.share_of if self.measure is Measure.MEAN else None
        return theme.of_class(_AMOUNT_HUE if share_of is None else self.classes.get(share_of, _AMOUNT_HUE))

    def level_colours(self, side: int, theme: Colours) -> list[str]:
        """Classes keep their own colours, bands deepen in order, and Other and Missing are grey."""
        axis = self.table.axes[side]
        greys = [theme.muted] * bool(axis.folded) + [theme.edge] * axis.has_missing
        labels = axis.labels[: len(axis) - len(greys)]
        if axis.name == self.target and all(label in self.classes for label in labels):
            own = partial(theme.on_scale, count=len(self.classes)) if self.is_scale else theme.of_class
            return [own(self.classes[label]) for label in labels] + greys
        if axis.edges is not None:
            strengths = np.linspace(1, _PALEST, len(labels))[::-1]
            return [theme.tint(theme.of_class(_AMOUNT_HUE), each) for each in strengths] + greys
        hues = [*_OTHER_HUES, *range(len(theme.classes), len(labels) + 1)]
        return [theme.of_class(hue) for hue in hues[: len(labels)]] + greys


def class_hues(codes: dict[str, int], event: str | None) -> dict[str, int]:
    """Each class's colour, as on the tree: the event has the first, which is the warm one."""
    warm = codes.get(event or "", 0)
    return {name: 0 if code == warm else code + (code < warm) for name, code in codes.items()}


def mean_wording(table: Crosstab, averaged: Attribute) -> Callable[[float], str]:
    """As many decimals in every cell: four digits of the largest mean, or two of the range of them all."""
    scale, sign = (100, "%") if averaged.spelling.percent else (1, "")
    means = table.cells(Measure.MEAN) * scale if table.mean_of else np.empty(0)
    means = means[np.isfinite(means)]
    largest = np.abs(means).max(initial=0)
    if averaged.kind.is_clock or not 1e-4 < largest < 1e12:
        return partial(figure_text, averaged)
    spread = max(np.ptp(means), largest / 1e6) if np.ptp(means) else largest
    decimals = max(3 - math.floor(math.log10(largest)), 1 - math.floor(math.log10(spread)), 0)
    return lambda mean: f"{mean * scale:,.{decimals}f}{sign}"


def surprise_colour(surprise: float, theme: Colours) -> str:
    return theme.tint(theme.accent if surprise > 0 else theme.of_class(_FEWER_HUE), abs(surprise))
