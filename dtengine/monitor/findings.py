"""What counts as a change. It must be both unlikely by chance and large enough to matter."""

from typing import Literal, NamedTuple, get_args

from dtengine.stats.stability import Shift

ALPHA = 0.002
"""For each family of tests, so that all of them together raise a false alarm about once in a hundred times."""
NOTABLE_PSI = 0.1

FindingKind = Literal[
    "unusable", "units", "unknown", "missing", "performance", "calibration", "node", "leaves", "column"
]
"""Causes come before their effects."""


class Finding(NamedTuple):
    kind: FindingKind
    clause: str
    column: str = ""

    @property
    def text(self) -> str:
        return f"{self.clause[0].upper()}{self.clause[1:]}."

    @property
    def rank(self) -> int:
        return get_args(FindingKind).index(self.kind)

    @property
    def is_about_answers(self) -> bool:
        return self.kind in ("performance", "calibration", "node")


def has_shifted(shift: Shift, alpha: float = ALPHA) -> bool:
    return shift.p < alpha and shift.excess >= NOTABLE_PSI
