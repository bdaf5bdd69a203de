"""A decision in words, and its table as texts, for the window, the terminal, slides and reports."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from dtengine.data.text import count_text, rounded_count, share_text, whole_share_text
from dtengine.decide.measures import Measure
from dtengine.decide.policy import JOBS
from dtengine.decide.ranking import Segments
from dtengine.evaluation.ranking import TOP_SHARE
from dtengine.kernels.compiled import Floats

if TYPE_CHECKING:
    from dtengine.decide.decision import Decision

_CATEGORIES_LISTED = 6


class Column(NamedTuple):
    key: str
    heading: str
    meaning: str
    text: Callable[[int], str]
    """Of a line of the table."""

    @property
    def is_figure(self) -> bool:
        return self.key not in ("rule", "action")


def sentence(decision: Decision) -> str:
    """What the actions achieve on the tried rows or, before there are any, what the top segments hold."""
    segments, above = decision.segments, decision.policy.above
    picked, effect = decision.actions == above, JOBS.get(above, JOBS["Mail"]).effect
    if picked.any():
        subject = JOBS[above].doing if above in JOBS else f"“{above}” for"
    elif len(segments) == 1:
        return "The tree is a single leaf, so all rows are one segment"
    elif decision.profit and any(decision.actions) and decision.profit.best() == 0:
        return f"No segment earns more with “{above}” than with “{decision.policy.below}”"
    elif decision.top:
        share, held = map(whole_share_text, decision.top)
        return f"The top {share} of the rows hold {held} of {events_text(segments)}"
    else:
        top = 1 + np.abs(segments.rows_so_far[:-1] - TOP_SHARE).argmin()
        picked, subject, effect = np.arange(len(segments)) < top, "The top", "hold"
    rows, events = decision.tried_rows, decision.tried_events
    words = f"{subject} {_percent(rows[picked].sum() / rows.sum())} of the {_unit(segments)}"
    if segments.has_total and events.any():
        words += f" {effect} {_percent(events[picked].sum() / events.sum())} of {events_text(segments)}"
    elif rows[picked].any():
        mean = rate_text(segments, events[picked].sum() / rows[picked].sum())
        words += f" {'have' if effect == 'hold' else 'gives'} a mean of {mean}"
    if decision.profit and (added := decision.added) is not None and effect != "hold":
        words += f", and {'loses' if added < 0 else 'adds'} {decision.profit.text(abs(added))}"
    return words


def basis(decision: Decision) -> str:
    """The small print under the sentence."""
    words = f"On {decision.rows_text}" + f" ({decision.scheme})" * bool(decision.scheme) + "."
    if profit := decision.profit:
        rows = count_text(round(decision.segments.answered.sum()), "row")
        words += f" Profit is for {rows}, against “{decision.policy.below}” for all"
        words += f", less {profit.text(profit.tests)} for tests" * bool(profit.tests)
        if optimism := profit.optimism(decision.cut):
            words += f", less {profit.text(optimism)} for having picked the cut-off"
        words += "."
        if profit.unpriced:
            words += f" A worth is missing, and taken as 0, in {count_text(profit.unpriced, 'row')}."
    return words


def order_note(segments: Segments) -> str:
    """Why a rate may be higher than the one above it, or "" if none is."""
    if not (np.diff(segments.rates) > 0).any():
        return ""
    if segments.medians is not None:
        return "Ranked by median."
    return "Ranked by the tree's estimate, which trusts a small segment less."


def events_text(segments: Segments) -> str:
    return f"all {segments.event_name}" if segments.event is None else f"the “{segments.event_name}” cases"


def rate_text(segments: Segments, rate: float) -> str:
    return (
        share_text(rate) if segments.event is not None or np.isnan(rate) else segments.tree.target.text(rate)
    )


def columns(decision: Decision) -> list[Column]:
    segments, (low, high) = decision.segments, decision.segments.intervals
    nodes, name = segments.nodes, segments.event_name

    def rule(line: int) -> str:
        conditions = segments.tree.conditions(nodes[line])
        return " · ".join(each.text(_CATEGORIES_LISTED) for each in conditions) or "all rows"

    def rate(value: float) -> str:
        return rate_text(segments, value)

    def interval(line: int) -> str:
        if np.isnan(low[line]):
            return "–"
        return f"{rate(low[line]).removesuffix('%')}{' to ' if low[line] < 0 else '–'}{rate(high[line])}"

    unit = _unit(segments)
    heading = f"Mean {name}" if segments.event is None and unit == "rows" else f"Rate of {name}"
    listed = [
        Column("node", "Node", "The leaf's number, here and in every export", lambda line: str(nodes[line])),
        Column("rule", "Segment", "What its rows have in common", rule),
        _figures("rows", unit.title(), "The training rows, by weight", segments.rows, _rows_text),
        _figures("rate", heading, "Among its training rows", segments.rates, rate),
        Column("interval", "Interval", "The 95% interval of that figure", interval),
    ]
    if segments.medians is not None:
        listed.insert(3, _figures("median", "Median", "What ranks the segments", segments.medians, rate))
    if decision.unseen and (unseen := decision.unseen_rates) is not None:
        listed.append(_figures("unseen", decision.unseen.heading, decision.unseen.source, unseen, rate))
    if segments.has_total:
        listed.append(_figures("index", "Index", "Against all rows", segments.index, "{:.1f}×".format))
    meaning = "The share of {} in this segment and those above it".format
    listed.append(
        _figures("so far", f"{unit.title()} so far", meaning(f"the {unit}"), segments.rows_so_far, _percent)
    )
    if segments.has_total:
        heading, events = f"{name[:1].upper()}{name[1:]} so far", meaning(events_text(segments))
        listed.append(_figures("gains", heading, events, segments.events_so_far, _percent))
    listed += [_measure(each, segments) for each in decision.measures]
    if profit := decision.profit:
        listed.append(_figures("profit", profit.heading, profit.meaning, profit.stake, profit.text))
    purpose = "What to do with its cases. Exports carry it."
    return [*listed, Column("action", "Action", purpose, decision.actions.__getitem__)]


def _unit(segments: Segments) -> str:
    return "exposure" if segments.tree.target.exposure else "rows"


def _measure(measure: Measure, segments: Segments) -> Column:
    values = measure.values[segments.nodes]
    return _figures("measure", measure.name, measure.problem or measure.formula, values, measure.text)


def _figures(key: str, heading: str, meaning: str, values: Floats, text: Callable[[float], str]) -> Column:
    return Column(key, heading, meaning, lambda line: "–" if np.isnan(values[line]) else text(values[line]))


def _rows_text(count: float) -> str:
    return count_text(rounded_count(count))


def _percent(share: float) -> str:
    return f"{share:.0%}" if 0.01 <= share <= 0.99 or round(share, 9) in (0, 1) else share_text(share)
