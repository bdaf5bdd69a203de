"""Figures as the window writes them, the same on every page."""

from __future__ import annotations

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from dtengine.learn.validate import Validation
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


def paid_text(tree: Tree, validation: Validation | None) -> str:
    """What a case costs, or "" if nothing is priced."""
    # The folds' trees may buy other tests, so their cost can be far from this tree's.
    paid = {"tests": tree.mean_cost} if tree.costs else {}
    if validation and tree.target.error_costs is not None:
        paid["mistakes" if validation.unseen else "mistakes on training rows"] = validation.mean_error_cost
    return " and ".join(
        f"{tree.costs.text(amount)}{'' if place else ' per case'} for {what}"
        for place, (what, amount) in enumerate(paid.items())
    )
