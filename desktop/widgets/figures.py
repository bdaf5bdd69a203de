"""Figures as the window writes them, the same on every page."""

from __future__ import annotations

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from dtengine.evaluation.validation import Validation
    from dtengine.tree.tree import Tree

_SMALLEST_P = 0.001


def percent_text(share: float) -> str:
    """Never rounded to none or all when it is not."""
    return "<1%" if 0 < share < 0.005 else ">99%" if 0.995 <= share < 1 - 1e-9 else f"{share:.0%}"


def p_text(p: float) -> str:
    return f"< {_SMALLEST_P}" if p < _SMALLEST_P else f"{p:.3f}"


def gain_text(gain: float) -> str:
    """Three decimals, or two digits of a figure that those would hide."""
    return f"{gain:.3f}" if abs(gain) >= 0.00995 or abs(gain) < 1e-12 else f"{gain:.2g}"


def paid_text(tree: Tree, validation: Validation | None, in_parts: bool = False) -> str:
    """What a case costs, or "" if nothing is priced. A total is all the validation's, as on Evaluate."""
    text = tree.costs.text
    if validation is None or tree.target.error_costs is None:
        return f"{text(tree.mean_cost)} per case for tests" if tree.costs else ""
    tests, mistakes = validation.mean_cost, validation.mean_error_cost
    total = f"{text(tests + mistakes)} per case{'' if validation.unseen else ' on training rows'}"
    if not tree.costs:
        return f"{total} for mistakes"
    parts = f": {text(tests)} for tests, {text(mistakes)} for mistakes"
    return total + (parts if in_parts else " in all")
