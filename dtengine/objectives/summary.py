"""What pictures, rules and reports say about a tree's nodes. Each kind of target has its own Summary."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, ClassVar, NamedTuple

from dtengine.data.text import whole_share_text
from dtengine.kernels.compiled import Floats

if TYPE_CHECKING:
    from dtengine.objectives.objective import Answers, Objective


class Figure(NamedTuple):
    """A number for each node, which is a column in a table of rules."""

    name: str
    meaning: str
    values: Floats
    text: Callable[[float], str]
    is_share: bool = False


class Level(NamedTuple):
    """The one number by which nodes can be ranked, with sentences that have gaps for it."""

    values: Floats
    text: Callable[[float], str]
    overall: str
    extreme: str
    event: int | None = None
    """The class whose share it is."""


@dataclass(frozen=True, eq=False)
class Summary(ABC):
    """Arrays have an entry for each node, and the root comes first."""

    target: "Objective"
    stats: Floats
    decisions: "Answers"

    title: ClassVar[str]
    """Of a picture. Here and in `reading`, {name} stands for the target's name."""
    reading: ClassVar[str]
    """How to read a picture's boxes."""
    needs_unit: ClassVar[bool] = False
    """Whether a headline says too little without its second part, which a narrow card would drop."""
    certainty_heading: ClassVar[str]
    gain_heading: ClassVar[str]
    gain_meaning: ClassVar[str]
    gain_format: ClassVar[str]

    def prediction(self, node: int) -> str:
        return self.target.text(self.decisions[node])

    def outcome(self, node: int) -> str:
        """What follows a rule's THEN."""
        return f"{self.target.name} = {self.prediction(node)}"

    def certainty(self, node: int) -> str:
        """What qualifies a prediction: "93%", "± 4.2" or "2.0×"."""
        return self.target.certainty_text(self.stats[node], self.decisions[node])

    def headline(self, node: int) -> tuple[str, str]:
        """A card's first line: in large letters, and then in small."""
        return self.prediction(node), self.certainty(node)

    def corner(self, node: int) -> str:
        """What a card shows beside its rows."""
        rows, total = self.target.weight(self.stats[[node, 0]])
        return whole_share_text(rows / (total or 1))

    def verdict(self, node: int) -> str:
        """What a leaf decides, where its headline does not say so and the user has taken an interest."""
        return ""

    @property
    @abstractmethod
    def legend(self) -> list[str]:
        """A name for each colour. With none, everything has the accent colour."""

    @property
    @abstractmethod
    def tints(self) -> "Answers":
        """Each node's colour, as a position in the legend."""

    @abstractmethod
    def bar(self, node: int) -> Floats:
        """The share of a node's bar that each colour fills."""

    @abstractmethod
    def longest(self) -> tuple[list[str], str]:
        """The longest that a headline's parts can be: the first for each colour, and the second."""

    @abstractmethod
    def figures(self) -> list[Figure]: ...

    def unlisted_figures(self) -> list[Figure]:
        """Those that scripts can ask a rule for, and tables leave out."""
        return []

    @abstractmethod
    def level(self) -> Level | None:
        """None if nodes have no order, as with three classes."""
