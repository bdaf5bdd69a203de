"""The question that a node asks, in the user's own values."""

from dataclasses import dataclass

from dtengine.data.column import Attribute


@dataclass(frozen=True, eq=False)
class Split:
    """Cuts of a number, or groups of categories, with a stated route for every other value."""

    attribute: Attribute
    cuts: tuple[float, ...] = ()
    """Rising. A value takes the branch of the first cut that is not below it, or else the last branch.
    A last cut of infinity leaves that branch to missing values."""
    groups: tuple[tuple[int, ...], ...] = ()
    """For each branch, the codes of its categories. A branch with none is for missing values alone."""
    missing_branch: int | None = 0
    """None sends a missing value down every branch, in proportion to the branches' training rows."""
    unseen_branch: int = 0
    """For a category that is in no group."""
    saw_missing: bool = False
    """Whether training rows with a missing value came here, so that the route is worth showing."""

    @property
    def n_branches(self) -> int:
        return len(self.groups) or len(self.cuts) + 1

    @property
    def threshold(self) -> float | None:
        """The first cut."""
        return self.cuts[0] if self.cuts else None
