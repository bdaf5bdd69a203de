"""The page's charts. Each fills an empty figure, on a worker."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from desktop.theme.colours import Colours
from desktop.widgets.text import told_apart
from dtengine.evaluation import classes
from dtengine.evaluation.classes import Curves
from dtengine.evaluation.metrics import Residuals
from dtengine.evaluation.scorecards.scorecard import Measure, Scorecard
from dtengine.evaluation.validation import Validation

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.axis import Axis
    from matplotlib.figure import Figure

Point = Mapping[str, float]

_MOST_BARS = 16
_LONGEST_NAME = 28
_WHOLE = (-0.02, 1.02)


def message(text: str, figure: Figure, theme: Colours) -> None:
    figure.text(0.5, 0.5, text, ha="center", va="center", color=theme.muted, wrap=True)


def roc(curves: Curves, point: Point, figure: Figure, theme: Colours) -> None:
    axes = _shares(figure, f"Area under the curve {curves.auc:.3f}", "False alarms", "Found (recall)")
    axes.plot([0, 1], [0, 1], **_chance(theme))
    _curve(axes, curves.points, point, "false_alarms", "recall", theme)


def precision_recall(curves: Curves, point: Point, figure: Figure, theme: Colours) -> None:
    axes = _shares(figure, f"Average precision {curves.average_precision:.3f}", "Found (recall)", "Precision")
    axes.axhline(curves.share, **_chance(theme))
    _curve(axes, curves.points.bfill(), point, "recall", "precision", theme, "steps-pre")


def lift(curves: Curves, point: Point, figure: Figure, theme: Colours) -> None:
    axes = _shares(
        figure, f"The class is {curves.share:.1%} of all rows", "Rows picked, likeliest first", "Lift"
    )
    axes.set_ylim(0, curves.points.lift.max() * 1.1)
    axes.yaxis.set_major_formatter(lambda times, _: f"{times:g}×")
    axes.axhline(1, **_chance(theme))
    _curve(axes, curves.smooth_lift(), point, "picked", "lift", theme)


def calibration(bands: pd.DataFrame, figure: Figure, theme: Colours) -> None:
    axes = _shares(figure, "Bands of rows, with 95% intervals", "Predicted probability", "Observed share")
    reach = np.multiply(_WHOLE, min(1.1 * max(bands.predicted.max(), bands.high.max()), 1))
    axes.set(xlim=reach, ylim=reach)
    axes.plot([0, 1], [0, 1], **_chance(theme, "Perfect"))
    axes.vlines(bands.predicted, bands.low, bands.high, theme.accent, linewidth=1)
    sizes = 16 + 50 * bands.rows / bands.rows.max()
    axes.scatter(bands.predicted, bands.observed, sizes, theme.accent, zorder=3, clip_on=False)
    axes.legend(loc="upper left")


def _calibration_of(curves: Curves, _: Point, figure: Figure, theme: Colours) -> None:
    calibration(curves.calibration, figure, theme)


CURVES = {"roc": roc, "precision": precision_recall, "lift": lift, "calibration": _calibration_of}


def event_calibration(validation: Validation, figure: Figure, theme: Colours) -> None:
    calibration(classes.calibration(validation, validation.target.level_column), figure, theme)


def residuals(validation: Validation, figure: Figure, theme: Colours) -> None:
    said, actual, misses, heights, edges, is_date = Residuals.of(validation)
    residual = "Actual less predicted" + ", in days" * is_date
    sample = f", {len(said):,} of {len(validation.rows):,} rows" * (len(said) < len(validation.rows))
    fit, spread, counts = figure.subplots(1, 3)
    dots = {"s": 14, "color": theme.accent, "alpha": 0.4, "linewidths": 0}
    fit.scatter(said, actual, **dots)
    fit.plot(*[[said.min(), said.max()]] * 2, **_chance(theme))
    fit.set(title=f"Predictions{sample}", xlabel="Predicted", ylabel="Actual")
    spread.scatter(said, misses, **dots)
    spread.axhline(0, **_chance(theme))
    spread.set(title="Residuals", xlabel="Predicted", ylabel=residual)
    counts.stairs(heights, edges, fill=True, color=theme.accent)
    counts.set(title="Spread of the residuals", xlabel=residual, ylabel="Rows")
    for axes in (fit, spread, counts):
        if is_date and axes is not counts:
            axes.tick_params("x", labelrotation=45)
        else:
            axes.locator_params("x", nbins=3)  # prices' long labels would run together
            _label_ticks(axes.xaxis, _grouped)
        if not (is_date and axes is fit):
            _label_ticks(axes.yaxis, _grouped)


def importance(frame: pd.DataFrame, card: Scorecard, scored: str, figure: Figure, theme: Colours) -> None:
    shown = frame[frame.low.ne(0) | frame.high.ne(0) | frame.gain_share.gt(0)].head(_MOST_BARS)
    if shown.empty:
        message("The tree tests no attribute.", figure, theme)
        return
    lost, gained = figure.subplots(1, 2, sharey=True)
    places = _named_lines(lost, shown.attribute.tolist(), at_least=8)
    lost.barh(places, shown.loss, 0.62, color=theme.accent)
    lost.hlines(places, shown.low, shown.high, theme.text, linewidth=1)
    gained.barh(places, shown.gain_share, 0.62, color=theme.edge)
    lost.set(title=f"{card.worsening} when shuffled, on {scored}")
    gained.set(title="Share of this tree's gain, on training rows")
    _label_ticks(lost.xaxis, _score_ticks(card))
    _label_ticks(gained.xaxis, _percent)
    for axes in (lost, gained):
        axes.grid(axis="x")


def learning_curve(frame: pd.DataFrame, card: Scorecard, scored: str, figure: Figure, theme: Colours) -> None:
    axes = figure.subplots()
    axes.fill_between(frame.rows, frame.low, frame.high, color=theme.accent, alpha=0.15, linewidth=0)
    axes.plot(
        frame.rows, frame.unseen, "o-", color=theme.accent, label=f"{scored.capitalize()}, with 95% interval"
    )
    axes.plot(frame.rows, frame.training, color=theme.muted, linewidth=1.5, label="Training rows")
    axes.plot(frame.rows, frame.guess, **_chance(theme, card.guess_name.capitalize()))
    axes.set(xlabel="Rows learned from", ylabel=card.name[0].upper() + card.name[1:])
    _label_ticks(axes.xaxis, _grouped)
    _label_ticks(axes.yaxis, _score_ticks(card))
    axes.grid(axis="y")
    figure.legend(loc="outside upper right", ncols=3)


def recurrence(frame: pd.DataFrame, figure: Figure, theme: Colours) -> None:
    axes = figure.subplots()
    places = _named_lines(axes, frame.split.tolist(), at_least=4)
    axes.barh(places, frame.recurs, 0.62, color=theme.accent, label="The same attribute")
    axes.barh(places, frame.rival_share, 0.62, frame.recurs, color=theme.edge, label="Its chief rival")
    axes.set_xlim(0, 1)
    _label_ticks(axes.xaxis, _percent)
    figure.legend(loc="outside right upper")


def scores(named: Sequence[tuple[str, Measure]], card: Scorecard, figure: Figure, theme: Colours) -> None:
    """Each model's headline figure with its interval, beside that of a guess."""
    axes, named = figure.subplots(), named[:_MOST_BARS]
    places, first = _named_lines(axes, [name for name, _ in named]), named[0][1]
    value, low, high = np.array([measure.estimate for _, measure in named]).T
    tones = [theme.accent, *[theme.muted] * (len(named) - 1)]
    axes.hlines(places, low, high, tones)
    axes.scatter(value, places, 60, tones, zorder=3)
    axes.axvline(first.guess, **_chance(theme, card.guess_name.capitalize()))
    axes.set(xlabel=f"{first.name}, with 95% interval")
    _label_ticks(axes.xaxis, _score_ticks(card))
    axes.grid(axis="x")
    figure.legend(loc="outside upper right")


def _shares(figure: Figure, title: str, across: str, up: str) -> Axes:
    axes = figure.subplots()
    axes.set(title=title, xlabel=across, ylabel=up, xlim=_WHOLE, ylim=_WHOLE)
    _label_ticks(axes.xaxis, _percent)
    _label_ticks(axes.yaxis, _percent)
    axes.grid()
    return axes


def _curve(
    axes: Axes, points: pd.DataFrame, point: Point, x: str, y: str, theme: Colours, style: str = "default"
) -> None:
    axes.plot(points[x], points[y], color=theme.accent, drawstyle=style)
    axes.plot(
        point[x], point[y], "o", color=theme.text, markersize=8, label="At the threshold", clip_on=False
    )
    axes.legend(loc="lower right" if x == "false_alarms" else "best")


def _named_lines(axes: Axes, names: list[str], at_least: int = 0) -> range:
    lines = told_apart([" ".join(name.split()) for name in names], _LONGEST_NAME)
    axes.set_yticks(
        range(len(names)), [each[:_LONGEST_NAME] + "…" * (len(each) > _LONGEST_NAME) for each in lines]
    )
    axes.set_ylim(max(len(names), at_least) - 0.5, -0.5)
    return range(len(names))


def _chance(theme: Colours, label: str = "Chance") -> dict[str, Any]:
    return {"color": theme.muted, "linewidth": 1, "linestyle": "--", "label": label}


def _score_ticks(card: Scorecard) -> Callable[[float], str]:
    """A share needs no more decimals than its tick has."""
    return lambda score: card.text(score).replace(".0%", "%").replace("-0%", "0%")


def _grouped(number: float) -> str:
    return f"{number:z,.10g}".replace("-", "−")


def _percent(share: float) -> str:
    return f"{round(share * 100, 4):zg}%"


def _label_ticks(axis: Axis, text: Callable[[float], str]) -> None:
    axis.set_major_formatter(lambda value, _: text(value))
