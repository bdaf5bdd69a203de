"""Several models scored on the same rows, each set against the first."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from dtengine.evaluation.metrics import Estimate, headline, lead
from dtengine.evaluation.validation import Validation


@dataclass(frozen=True, eq=False)
class Entry:
    name: str
    validation: Validation | None
    leaves: int | None = None
    remark: str = ""
    """Why it has no figures, or only training figures."""


@dataclass(frozen=True, eq=False)
class Standings:
    entries: list[Entry]
    notes: tuple[str, ...] = ()
    verdict: str = ""

    def lead_of(self, entry: Entry) -> Estimate | None:
        """Over the first entry, if both were scored on unseen rows."""
        own, first = entry.validation, self.entries[0].validation
        is_fair = own and first and own is not first and own.unseen and first.unseen
        return lead(own, first) if own and first and is_fair else None

    def to_frame(self) -> pd.DataFrame:
        """`score` is accuracy or RMSE. A positive `lead` is better than the first row."""
        nothing, rows = (np.nan,) * 3, []
        for entry in self.entries:
            found = entry.validation
            score, ahead = headline(found).estimate if found else nothing, self.lead_of(entry) or nothing
            paid = (found.mean_cost, found.mean_error_cost) if found else nothing[:2]
            rows.append((entry.name, *score, *ahead, *paid, bool(found and found.unseen), entry.remark))
        figures = ["score", "low", "high", "lead", "lead_low", "lead_high", "test_cost", "error_cost"]
        return pd.DataFrame(rows, columns=["name", *figures, "unseen", "remark"])
