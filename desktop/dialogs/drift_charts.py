"""The charts of a check on new rows. Each fills a figure, on a worker."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING

import numpy as np

from desktop.theme.colours import Colours
from dtengine.data.notes import quoted
from dtengine.monitor.check import Drift
from dtengine.monitor.columns import ColumnCheck

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure
    from numpy.typing import NDArray

_MOST_BARS, _LONGEST_LABEL, _PIXELS_PER_TICK = 14, 18, 90


def draw_leaves(found: Drift, figure: Figure, colours: Colours) -> None:
    batch = found.batch
    leaves = np.flatnonzero(batch.tree.shape.is_leaf)
    names = [f"node {node}" for node in leaves]
    _paired_bars(
        figure.subplots(),
        "Share of rows in each leaf",
        names,
        batch.old_shares[leaves],
        batch.new_shares[leaves],
        colours,
    )


def draw_column(column: ColumnCheck, figure: Figure, colours: Colours) -> None:
    title = f"Share of rows by {quoted(column.name)}" + f", at node {column.node}" * bool(column.node)
    _paired_bars(figure.subplots(), title, column.bins.names, column.bins.old, column.bins.new, colours)


def draw_periods(found: Drift, figure: Figure, colours: Colours) -> None:
    frame, answered = found.periods, found.batch.answered
    panels = figure.subplots(1, 2 if answered else 1, squeeze=False)[0]
    places, marks = np.arange(len(frame)), np.where(frame["holds"], colours.accent, colours.danger)
    panels[0].bar(places, frame["psi"], 0.7, color=marks)
    panels[0].set(title="PSI over the leaves", ylim=(0, max(0.25, 1.1 * frame["psi"].max())))
    if answered:
        axes = panels[1]
        axes.plot(places, frame[f"expected_{answered.key}"], "--", color=colours.muted, label="expected")
        axes.plot(places, frame[answered.key], color=colours.accent, label="new")
        axes.scatter(places, frame[answered.key], color=marks, zorder=3)
        axes.set_title(answered.title[0].upper() + answered.title[1:])
        axes.yaxis.set_major_formatter(lambda level, _: answered.text(level))
        axes.margins(y=0.25)
        axes.legend(loc="lower right", bbox_to_anchor=(1, 1), ncols=2, borderaxespad=0)
    room = figure.get_figwidth() * 72 / len(panels) // _PIXELS_PER_TICK
    shown = places[::-1][:: math.ceil(len(places) / max(room, 1))]
    for axes in panels:
        axes.set_xticks(shown, [name.partition(" to ")[0] for name in frame["period"][shown]])
        axes.grid(axis="y")


def _paired_bars(
    axes: Axes,
    title: str,
    names: list[str],
    old: NDArray[np.float64],
    new: NDArray[np.float64],
    colours: Colours,
) -> None:
    """Of many bins, those that moved most."""
    used = np.flatnonzero(old + new)
    shown = np.sort(used[np.argsort(-np.abs(new - old)[used], kind="stable")[:_MOST_BARS]])
    places = np.arange(len(shown))
    axes.bar(places - 0.2, old[shown], 0.38, color=colours.disabled, label="training rows")
    axes.bar(places + 0.2, new[shown], 0.38, color=colours.accent, label="new rows")
    labels = [names[each] for each in shown]
    labels = [each if len(each) <= _LONGEST_LABEL else f"{each[: _LONGEST_LABEL - 1]}…" for each in labels]
    axes.set_xticks(places, [each.replace(" to ", " to\n") for each in labels])
    if max(len(line) for each in labels for line in each.split(" to ")) * len(labels) > 120:
        axes.set_xticks(places, labels, rotation=25, ha="right")
    axes.set_title(title + f": the {len(shown)} that moved most" * (len(shown) < len(used)))
    axes.yaxis.set_major_formatter(lambda share, _: f"{100 * share:g}%")
    axes.grid(axis="y")
    axes.legend(loc="lower right", bbox_to_anchor=(1, 1), ncols=2, borderaxespad=0)
