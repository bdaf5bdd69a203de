"""What pictures, rules and reports say about a tree's nodes. Each kind of target has its own Summary."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, ClassVar, NamedTuple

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
    predicts_at_splits: ClassVar[bool]
    """Whether a split's box shows a prediction too."""
    certainty_heading: ClassVar[str]
    gain_heading: ClassVar[str]
    gain_meaning: ClassVar[str]
    gain_format: ClassVar[str]

    def prediction(self, node: int) -> str:
        return self.target.text(self.decisions[node])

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
    def longest(self) -> tuple[list[str], int]:
        """The longest prediction of each colour, and the letters that a leaf's certainty needs beside it."""

    @abstractmethod
    def figures(self) -> list[Figure]: ...

    @abstractmethod
    def level(self) -> Level | None:
        """None if nodes have no order, as with three classes."""
