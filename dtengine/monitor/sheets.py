"""A check's tables as text, the same in the window and on the command line."""

from typing import NamedTuple

import numpy as np

from dtengine.data.notes import listed
from dtengine.data.text import share_text
from dtengine.monitor.check import Drift
from dtengine.tree.conditions import rule_text

_CATEGORIES_LISTED = 4


class Sheet(NamedTuple):
    title: str
    headings: list[str]
    lines: list[list[str]]
    changed: list[bool]
    """For each line."""


def sheets(found: Drift, most_nodes: int) -> list[Sheet]:
    return [each for each in (_nodes(found, most_nodes), _columns(found), _periods(found)) if each.lines]


def _nodes(found: Drift, most: int) -> Sheet:
    """Of a large tree, the nodes that changed and then the fullest."""
    batch, tree, answered = found.batch, found.batch.tree, found.batch.answered
    changed = answered.changed if answered else np.zeros(len(tree), bool)
    shown = np.sort(np.lexsort((-np.maximum(batch.old_shares, batch.new_shares), ~changed))[:most])
    columns = {
        "Node": [str(node) for node in shown],
        "Old share": [share_text(each) for each in batch.old_shares[shown]],
        "New share": [share_text(each) for each in batch.new_shares[shown]],
    }
    if answered:
        for age, levels in {"Old": answered.old_levels, "New": answered.new_levels}.items():
            columns[f"{age} {answered.key}"] = [answered.text(each) for each in levels[shown]]
        columns["Expected"] = [
            answered.text(each)
            for each in np.where(answered.counts > 0, answered.expected_levels, np.nan)[shown]
        ]
        columns["p"] = [_p_text(each) for each in answered.p[shown]]
    columns["Rule"] = [rule_text(tree.conditions(node), _CATEGORIES_LISTED) for node in shown]
    title = "Nodes" if len(shown) == len(tree) else f"Nodes ({len(shown):,} of {len(tree):,})"
    return Sheet(
        title,
        list(columns),
        [list(each) for each in zip(*columns.values(), strict=True)],
        changed[shown].tolist(),
    )


def _columns(found: Drift) -> Sheet:
    shares = ["old_missing", "new_missing", "new_unknown"]
    lines = [
        [
            each["column"],
            f"{each['psi']:.3f}",
            _p_text(each["p"]),
            *(share_text(each[name]) for name in shares),
            listed(each["new_categories"]),
        ]
        for each in found.columns.to_dict("records")
    ]
    headings = ["Column", "PSI", "p", "Old missing", "New missing", "Unknown", "Unknown values"]
    return Sheet("Columns", headings, lines, [bool(each.findings) for each in found.batch.columns])


def _periods(found: Drift) -> Sheet:
    """The latest first."""
    headings, lines = [found.time, "Rows", "PSI"], []
    if overall := found.batch.answered:
        headings += [f"Expected {overall.key}", f"New {overall.key}"]
        headings += [overall.performance.name] * (overall.performance.name != overall.key)
    for name, batch in reversed(found.by_period.items()):
        line = [name, f"{batch.n_rows:,}", f"{batch.shift.psi:.3f}"]
        if own := batch.answered:
            line += [own.text(own.expected_levels[0]), own.text(own.new_levels[0])]
            line.append(own.score_text(own.performance.new))
        line = [*line, *["–"] * len(headings)][: len(headings)]
        lines.append([*line, batch.findings[0].text if batch.findings else ""])
    changed = [bool(batch.findings) for batch in reversed(found.by_period.values())]
    return Sheet("Periods", [*headings, "Finding"], lines, changed)


def summary_line(found: Drift) -> str:
    parts = [f"{found.batch.n_rows:,} rows", f"PSI {found.psi:.3f} over the leaves"]
    if not (answered := found.batch.answered):
        return " · ".join([*parts, "no answers"])
    score = answered.performance
    new, expected, training = map(answered.score_text, (score.new, score.expected, score.training))
    return " · ".join([*parts, f"{score.name} {new}, against {expected} expected and {training} in training"])


def _p_text(p: float) -> str:
    return "–" if np.isnan(p) else "< 0.001" if p < 0.001 else f"{p:.3f}"
