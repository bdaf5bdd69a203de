"""What a node's colour stands for."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from desktop.widgets.figures import percent_text
from dtengine.kernels.compiled import Floats
from dtengine.tree.tree import Tree

SHADES = 25
NO_COLOUR = -1
NEUTRAL_HUE = 7
"""The class colour borrowed for figures that are about no class. Few targets have so many classes."""


@dataclass(frozen=True, eq=False)
class Scale:
    """Colour that deepens with one figure per node of the real tree. NaN has no colour."""

    title: str
    values: Floats
    low: float
    high: float
    text: Callable[[float], str]
    unit: str = ""
    """With one, cards show the figure and this in their corner."""
    hue: int = NEUTRAL_HUE
    """Which of the class colours is used."""
    middle: float | None = None
    """With one, the colour is cool below this figure, and `hue` above it."""

    def shades(self) -> NDArray[np.intp]:
        shares = np.clip((self.values - self.low) / (self.high - self.low or 1), 0, 1)
        if self.middle is not None and self.low < self.middle < self.high:
            shares = np.interp(self.values, (self.low, self.middle, self.high), (0, 0.5, 1))
        elif self.middle is not None:
            shares = np.where(np.isnan(shares), np.nan, 0.5)
        return np.nan_to_num(np.rint(shares * (SHADES - 1)), nan=NO_COLOUR).astype(np.intp)


def by_share(tree: Tree, code: int) -> Scale:
    shares = tree.nodes.stats[:, code] / np.where(tree.counts > 0, tree.counts, np.nan)
    name = tree.target.text(code)
    return Scale(f"Share of {name}", shares, 0.0, 1.0, percent_text, name, tree.target.hue(code))


def by_cost(tree: Tree) -> Scale:
    return Scale(
        "Cost to reach", tree.costs_to_reach, 0.0, tree.costs_to_reach.max(), tree.costs.text, "paid"
    )


def by_error(tree: Tree, errors: Floats, text: Callable[[float], str] = percent_text) -> Scale:
    """From each node's error on unseen rows, which is NaN where none arrived."""
    return Scale("Error on unseen rows", errors, 0.0, np.nanmax(errors, initial=0.0), text, "error")
