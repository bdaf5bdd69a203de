"""What an analyst asks of a tree's segments. It never changes the tree, and it is quick to import."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, NamedTuple

from dtengine.errors import DataError

if TYPE_CHECKING:
    from dtengine.tree.tree import Tree

ANY_OUTCOME = ""
"""Among an action's worths, the key for every outcome that has none of its own."""


class Job(NamedTuple):
    """A usual action above the cut-off: the action below it, and the words for a sentence."""

    below: str
    doing: str
    effect: str


JOBS = {
    "Decline": Job("Accept", "Declining", "avoids"),
    "Mail": Job("Skip", "Mailing", "reaches"),
    "Call": Job("Skip", "Calling", "reaches"),
    "Review": Job("Pass", "Reviewing", "catches"),
    "Pick": Job("Skip", "Picking", "takes in"),
}


@dataclass(frozen=True)
class Policy:
    target: str = ""
    """The column that the event, the worths and the cut-off were set for."""
    event: str = ""
    """The class whose rate ranks the segments. Empty for the tree's own."""
    measures: Mapping[str, str] = field(default_factory=dict)
    """Formulas such as "avg(amount)", by name."""
    above: str = "Decline"
    below: str = "Accept"
    """The actions on either side of the cut-off."""
    worths: Mapping[str, Mapping[str, str]] = field(default_factory=dict)
    """By action and then by class, what a case is worth, as it was typed."""
    cut_off: float = 0.0
    """The share of the rows that was last put above the cut-off. The tree's actions have the last word."""

    def __post_init__(self) -> None:
        if not (self.above and self.below) or self.above == self.below:
            raise DataError("The actions above and below the cut-off need two different names.")

    def for_tree(self, tree: "Tree") -> "Policy":
        """Without what was set for another target. The measures suit any."""
        if tree.target.name == self.target:
            return self
        above = "Decline" if tree.classes else "Pick"
        return Policy(tree.target.name, measures=self.measures, above=above, below=JOBS[above].below)

    def worth(self, action: str, outcome: str) -> str:
        own = self.worths.get(action, {})
        return own.get(outcome, own.get(ANY_OUTCOME, ""))

    def with_worth(self, action: str, outcome: str, typed: str) -> "Policy":
        """An empty text takes the worth away."""
        own = {**self.worths.get(action, {}), outcome: typed.strip()}
        worths = {**self.worths, action: {name: text for name, text in own.items() if text}}
        return replace(self, worths={name: each for name, each in worths.items() if each})

    def with_measure(self, name: str, formula: str) -> "Policy":
        """An empty formula takes the measure away."""
        measures = {**self.measures, name: formula}
        return replace(self, measures={name: text for name, text in measures.items() if text})

    def renamed(self, above: str, below: str) -> "Policy":
        """The worths stay with their side of the cut-off."""
        names = {self.above: above, self.below: below}
        worths = {name: each for name, each in self.worths.items() if name not in names}
        worths |= {names[name]: each for name, each in self.worths.items() if name in names}
        return replace(self, above=above, below=below, worths=worths)
