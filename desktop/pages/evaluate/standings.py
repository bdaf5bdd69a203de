"""Several models side by side, as a table and a chart."""

from dataclasses import dataclass
from functools import partial

from desktop.pages.evaluate import charts
from desktop.widgets.chart import Draw
from dtengine.costs.prices import Costs
from dtengine.data.notes import quoted
from dtengine.evaluation.metrics import Measure, headline, lead_text
from dtengine.evaluation.standings import Entry, Standings
from dtengine.objectives.objective import Objective


@dataclass(frozen=True)
class Shown:
    """What a study found, ready for the screen."""

    sentence: str
    notes: tuple[str, ...] = ()
    headings: tuple[str, ...] = ()
    lines: tuple[tuple[str, ...], ...] = ()
    draw: Draw | None = None
    method: str = ""
    """How it was found, if there is more to say than the invitation did."""


def shown_standings(standings: Standings, costs: Costs) -> Shown:
    entries = standings.entries
    assert entries[0].validation
    target = entries[0].validation.target
    cells = [_cells(standings, entry, costs) for entry in entries]
    headings = tuple(dict.fromkeys(heading for each in cells for heading in each))
    headings = tuple(sorted(headings, key=lambda heading: heading == "Remark"))
    lines = tuple(tuple(each.get(heading, "") for heading in headings) for each in cells)
    named = [
        (each.name, headline(each.validation))
        for each in entries
        if each.validation and each.validation.unseen
    ]
    draw = partial(charts.scores, named, target) if named else None
    return Shown(standings.verdict or _leader(named, target), standings.notes, headings, lines, draw)


def _leader(named: list[tuple[str, Measure]], target: Objective) -> str:
    if len(named) < 2:
        return ""
    name, score = (min if target.is_numeric else max)(named, key=lambda each: each[1].estimate.value)
    return f"{quoted(name)} does best on these rows: {score.name} {score.text(score.estimate.value)}."


def _cells(standings: Standings, entry: Entry, costs: Costs) -> dict[str, str]:
    cells = {"Name": entry.name} | ({"Leaves": f"{entry.leaves:,}"} if entry.leaves else {})
    if found := entry.validation:
        score = headline(found)
        cells |= {score.name: score.text(score.estimate.value), "95% interval": score.interval_text}
        if costs or found.target.error_costs is not None:
            cells["Cost per case"] = costs.text(found.mean_cost + found.mean_error_cost)
        if ahead := standings.lead_of(entry):
            amount = (
                f"{'better' if ahead.value > 0 else 'worse'} by {lead_text(found.target, abs(ahead.value))}"
            )
            doubt = ", could be chance" * (ahead.low <= 0 <= ahead.high)
            cells[f"Against the {standings.entries[0].name.lower()}"] = (
                amount + doubt if ahead.value else "the same"
            )
    return cells | ({"Remark": entry.remark} if entry.remark else {})
