"""The curves of a decision, drawn on a matplotlib figure. Each runs over the share of rows above the cut-off."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from dtengine.decide.decision import Decision
from dtengine.decide.ranking import ratio
from dtengine.decide.wording import rate_text
from dtengine.kernels.compiled import Floats

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_MOST_MARKED = 40


class Curve(NamedTuple):
    """With a point for each cut-off."""

    title: str
    shares: Floats
    heights: Floats
    text: Callable[[float], str]
    chance: tuple[float, float]
    """The heights at either end of the straight line that rows in random order would give."""

    def draw(self, figure: Figure, line: str, faint: str, cut: int | None = None) -> None:
        """`line` and `faint` are colours."""
        axes, marker = figure.subplots(), "o" if len(self.shares) <= _MOST_MARKED else ""
        axes.plot((0, 1), self.chance, color=faint, linestyle=(0, (3, 3)), linewidth=1)
        axes.plot(self.shares, self.heights, color=line, marker=marker, markersize=3.5, clip_on=False)
        if cut:
            axes.axvline(self.shares[cut], color=faint, linewidth=1, zorder=0)
        axes.set(xlim=(0, 1), xlabel="Share of the rows, from the top")
        axes.locator_params(nbins=4)
        axes.xaxis.set_major_formatter("{x:.0%}")
        axes.yaxis.set_major_formatter(lambda value, _: self.text(value))


def curves(decision: Decision) -> dict[str, Curve]:
    """Those that apply: "gains" and "lift", or else "mean"; and "profit"."""
    segments, (rows, events), on = decision.segments, decision.gains, f"on {decision.rows_text}"
    if segments.has_total:
        found = {
            "gains": Curve(f"Gains {on}", rows, events, "{:.0%}".format, (0, 1)),
            "lift": Curve(f"Lift {on}", rows, ratio(events, rows), "{:.3g}×".format, (1, 1)),
        }
    else:
        means = np.append(np.nan, ratio(decision.tried_events.cumsum(), decision.tried_rows.cumsum()))
        overall = (means[-1], means[-1])
        found = {"mean": Curve(f"Mean {on}", rows, means, lambda mean: rate_text(segments, mean), overall)}
    if profit := decision.profit:
        heights = profit.curve
        found["profit"] = Curve(f"Profit {on}", rows, heights, profit.text, (heights[0], heights[-1]))
    return found
