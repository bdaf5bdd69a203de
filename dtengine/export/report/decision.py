"""The sections on what to do: the decision in a sentence, the segments, and their curves."""

from dataclasses import replace

import numpy as np

from dtengine.data.kinds import Kind
from dtengine.data.text import count_text, share_text
from dtengine.decide import wording
from dtengine.decide.charts import Curve, curves
from dtengine.decide.decision import Decision
from dtengine.export.report.blocks import Block, Cell, Grid, Heading, Paragraph, Section, clipped, cut_note
from dtengine.export.report.plots import Plot, Plots

_MOST_SEGMENTS, _MOST_MEASURES, _MOST_ACTIONS, _MOST_POINTS = 30, 2, 6, 200
_LONGEST_RULE, _LONGEST_HEADING = 400, 30
_WIDTHS = {"node": 0.8, "rule": 5.0, "interval": 1.9, "action": 1.4, "measure": 1.4, "profit": 1.5}
_NUMBER_FORMATS = {"gains": "0%", "lift": '0.0"×"', "profit": "#,##0"}


def about_its_actions(decision: Decision) -> Decision:
    """If no segment has the action above the cut-off, the sentence is about the top segment's instead."""
    policy, named = decision.policy, [each for each in decision.actions if each]
    if not named or policy.worths or policy.above in named or named[0] == policy.below:
        return decision
    return replace(decision, policy=replace(policy, above=named[0]))


def decision_section(decision: Decision, counted: str) -> Section:
    """`counted` says what rows the segments hold. Only two classes pose a decision before one is begun."""
    segments, actions = decision.segments, decision.actions
    if len(segments) == 1 or not (len(segments.tree.classes) == 2 or decision.policy.event or any(actions)):
        return Section("", [])
    blocks: list[Block] = [
        Paragraph(f"{clipped(wording.sentence(decision), _LONGEST_RULE)}.", "headline"),
        Paragraph(wording.basis(decision), "note"),
    ]
    names = [each for each in dict.fromkeys(actions) if each]
    for name in names[:_MOST_ACTIONS]:
        own = actions == name
        share = share_text(segments.rows[own].sum() / segments.rows.sum())
        which = count_text(own.sum(), "segment")
        blocks.append(Paragraph(f"{clipped(name)}: {which}, with {share} of {counted}."))
    return Section("", [*blocks, *cut_note(_MOST_ACTIONS, len(names), "actions")])


def segments_section(decision: Decision, counted: str) -> Section:
    columns, count = wording.columns(decision), len(decision.segments)
    hidden = [each for each in columns if each.key == "measure"][_MOST_MEASURES:]
    columns = [c for c in columns if c not in hidden and (c.key != "action" or any(decision.actions))]
    headings = [
        Heading(clipped(each.heading, _LONGEST_HEADING), _WIDTHS.get(each.key, 1.1), each.is_figure)
        for each in columns
    ]
    rows = [
        [Cell(clipped(c.text(line), _LONGEST_RULE), is_strong=c.key in ("rate", "action")) for c in columns]
        for line in range(min(count, _MOST_SEGMENTS))
    ]
    order = wording.order_note(decision.segments) or "The highest comes first."
    return Section(
        "The segments",
        [
            Paragraph(f"Each leaf is a segment. {order} The figures are of {counted}.", "note"),
            *cut_note(len(rows), count, "segments", "The rule list export has every leaf."),
            *cut_note(_MOST_MEASURES, _MOST_MEASURES + len(hidden), "measures"),
            Grid(headings, rows),
        ],
    )


def curves_section(decision: Decision) -> Section:
    """The profit takes the place of the lift."""
    if len(decision.segments) == 1 or decision.segments.tree.target.attribute.kind is Kind.DATE:
        return Section("", [])
    found = curves(decision)
    cut = decision.cut if decision.policy.above in decision.actions else None
    plots = [_plot(name, found[name], cut) for name in found if name != "lift" or "profit" not in found]
    reading = (
        f"The segments are taken in turn, the highest first, to find {clipped(wording.events_text(decision.segments))}."
        " The straight line is what rows in random order would give." + " The dot is the cut-off." * bool(cut)
    )
    return Section("The curves", [Paragraph(reading, "note"), Plots(plots)])


def _plot(name: str, curve: Curve, cut: int | None) -> Plot:
    known = np.flatnonzero(np.isfinite(curve.heights))
    shown = known[np.unique(np.linspace(0, len(known) - 1, _MOST_POINTS).round().astype(int))]

    def points(places: list[int]) -> list[tuple[float, float]]:
        return list(zip(curve.shares[places].tolist(), curve.heights[places].tolist(), strict=True))

    marked = [cut] if cut and cut in known else []
    chance = [(0.0, float(curve.chance[0])), (1.0, float(curve.chance[1]))]
    line = points(sorted({*shown.tolist(), *marked}))
    return Plot(curve.title, line, chance, points(marked), curve.text, _NUMBER_FORMATS.get(name, "General"))
