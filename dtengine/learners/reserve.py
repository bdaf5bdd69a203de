"""Whether a table can afford to keep rows aside from the start. Like spec.py, it imports no kernels."""

from dataclasses import replace

import numpy as np
import pandas as pd

from dtengine.data.groups.grouping import find_groups
from dtengine.data.periods import find_timeline
from dtengine.data.roles import guess_task, weight_column
from dtengine.data.table import Table
from dtengine.settings import TESTING, Settings

SHARE_KEPT_ASIDE = 0.25
_FEWEST_ROWS = 1000
"""They measure an accuracy to within about 3 points."""
_FEWEST_EVENTS = 100
"""They measure a rate to within a fifth of itself. As many groups are asked for."""


def with_reserve(table: Table, target: str, settings: Settings) -> Settings:
    """With a quarter of the rows kept aside, if both sides then have enough events. They are the latest where
    time orders the rows, and no groups come back. Settings that choose a test stay as they are.
    """
    if not target or len(table) < 2 * _FEWEST_ROWS or settings.chosen().keys() & set(TESTING) - {"time"}:
        return settings
    if settings.weight_kind == "counts" and (settings.weights or weight_column(table)):
        return settings
    column = table[target]
    rows = np.flatnonzero(~column.missing).astype(np.int32)
    is_event = np.ones(len(rows), bool)
    if len(rows) and (settings.task or guess_task(table.stored_column(target))) == "classification":
        codes = pd.factorize(column.values[rows])[0]
        is_event = codes != np.bincount(codes).argmax()
    if min(len(rows) / _FEWEST_ROWS, is_event.sum() / _FEWEST_EVENTS) * SHARE_KEPT_ASIDE < 1:
        return settings
    reserved = replace(settings, test_share=SHARE_KEPT_ASIDE)
    if grouping := find_groups(table, target, settings.group):
        with_events = len(pd.unique(grouping.keys[rows][is_event]))
        return reserved if with_events * SHARE_KEPT_ASIDE >= _FEWEST_EVENTS else settings
    if timeline := find_timeline(table, target, settings.time):
        is_latest = timeline.latest(rows, SHARE_KEPT_ASIDE)
        events = min(is_event[is_latest].sum(), is_event[~is_latest].sum())
        if events >= _FEWEST_EVENTS and _FEWEST_ROWS <= is_latest.sum() <= len(rows) / 3:
            return replace(reserved, latest=True)
    return reserved
