"""What the window adds to a tree's `Summary`, which has the figures and their words: colours, bars and facts."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import ClassVar, NamedTuple

import numpy as np

from desktop.canvas.colouring import Scale, by_error
from desktop.theme.colours import Colours, mixed
from dtengine.data.text import share_text
from dtengine.edit.case import Case
from dtengine.edit.histogram import Histogram
from dtengine.evaluation.unseen import NodeScores, UnseenFigures
from dtengine.kernels.compiled import Floats
from dtengine.tree.tree import Tree

Segment = tuple[float, float, str]
"""A start and a length as shares of a bar, and a colour."""
ClassLine = tuple[int | None, str, str]
"""A class's code, name and count. The code is None on the line that sums up the rarer ones."""


class Fact(NamedTuple):
    name: str
    value: str
    tip: str


class Presenter(ABC):
    prediction_name: ClassVar[str]
    gain_name: ClassVar[str] = "Variance explained"
    needs_quartiles: ClassVar[bool] = False
    """Whether the inspector should find them from the rows."""

    def __init__(self, tree: Tree) -> None:
        self.tree, self.target, self.summary = tree, tree.target, tree.summary

    def gain_text(self, gain: float) -> str:
        return share_text(gain) if gain else "0%"

    def error_text(self, error: float) -> str:
        return self.target.error_text(error)

    # Colours

    def scale(self) -> Scale | None:
        """What colour stands for at first. None is a colour for each class."""
        return None

    def other_scales(self) -> dict[str, Callable[[], Scale]]:
        return {}

    def unseen_scale(self, unseen: UnseenFigures) -> Scale:
        return by_error(self.tree, unseen.errors, self.error_text)

    def colour(self, node: int, theme: Colours) -> str:
        """For a leaf that is drawn with no legend, as in a saved picture."""
        if self.summary.legend:
            return theme.of_class(int(self.summary.tints[node]))
        return theme.tint(theme.accent, 0.3 + 0.7 * float(self.summary.bar(node)[0]))

    def class_colour(self, code: int, theme: Colours) -> str:
        return theme.of_class(self.target.hue(code))

    @abstractmethod
    def histogram_colour(self, histogram: Histogram, bar: int, code: int, theme: Colours) -> str: ...

    # Bars

    @abstractmethod
    def bar(self, node: int, theme: Colours) -> list[Segment]: ...

    def full_bar(self, node: int, theme: Colours) -> list[Segment]:
        """The inspector's, above its class lines."""
        return self.bar(node, theme)

    @abstractmethod
    def bar_tip(self, node: int) -> str: ...

    def class_lines(self, node: int, most: int) -> list[ClassLine]:
        """What is listed beneath the bar."""
        return []

    # Facts

    def lead(self, node: int, ess_per_weight: float) -> Fact | None:
        """A figure for the inspector to open with, in place of the prediction."""
        return None

    def unseen_facts(self, node: int, unseen: UnseenFigures) -> list[Fact]:
        """What stands right beneath that figure, once the tree has been checked."""
        return []

    @abstractmethod
    def facts(self, node: int, ess_per_weight: float) -> list[Fact]:
        """Those that follow the prediction and the support."""

    def remark(self, node: int) -> str:
        """Why the prediction may be a surprise."""
        return ""

    def case_text(self, case: Case) -> str:
        return self.target.text(case.decision)

    def case_facts(self, case: Case) -> list[Fact]:
        return []

    @abstractmethod
    def scores(self, node: int, scores: NodeScores, by_class: bool) -> dict[str, str]:
        """How the node does on some rows, as figures by their names."""

    @abstractmethod
    def levels(self, node: int, means: Floats) -> dict[str, str]:
        """The node's line of these class shares or means, by name."""

    @abstractmethod
    def makeup(self, histogram: Histogram, bar: int) -> list[str]:
        """What a histogram's bar holds, the main thing first."""

    # For subclasses

    def _level_scale(self, title: str, is_two_sided: bool = True) -> Scale:
        """By the summary's level: warm above the root's and cool below it, or else ever deeper."""
        level = self.summary.level()
        assert level
        scale = (title, level.values, np.nanmin(level.values), np.nanmax(level.values), level.text)
        return Scale(*scale, hue=0, middle=level.values[0]) if is_two_sided else Scale(*scale)

    def _index(self, node: int) -> Fact:
        return Fact(
            "Against all rows", self.summary.corner(node), "The index: this rate over the overall one"
        )


def rate_bar(length: float, theme: Colours) -> list[Segment]:
    return [(0.0, 1.0, mixed(theme.border, theme.edge, 0.4)), (0.0, float(length), theme.of_class(0))]
