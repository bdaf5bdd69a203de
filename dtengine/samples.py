"""The tables that ship with the program. resources/samples/CREDITS.md has their sources in full."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING

from dtengine.decide.policy import Policy
from dtengine.errors import DataError, suggestion
from dtengine.resources import resource
from dtengine.settings import Settings

if TYPE_CHECKING:
    from dtengine.costs.prices import Costs
    from dtengine.data.table import Table


@dataclass(frozen=True)
class Sample:
    """The readers are imported on use, since the welcome page lists samples before pandas is loaded."""

    name: str
    title: str
    question: str
    target: str
    rows: int
    shows: str
    """What it is a good example of."""
    credit: str
    cost_unit: str | None = None
    """Set if the sample comes with prices."""
    settings: Settings = field(default_factory=Settings)
    policy: Policy = field(default_factory=Policy)
    """The window opens it with these two."""

    @property
    def path(self) -> Path:
        return resource(f"samples/{self.name}.csv")

    def table(self) -> Table:
        from dtengine.data.read.reader import read_table

        return replace(read_table(self.path), name=self.title)

    def costs(self) -> Costs:
        from dtengine.costs.files import read_costs
        from dtengine.costs.prices import Costs

        if self.cost_unit is None:
            return Costs()
        return replace(read_costs(self.path.with_stem(f"{self.name}-costs")), unit=self.cost_unit)


_GENERATED = "Generated for Branchwork. Nobody in it is real."

SAMPLES = (
    Sample(
        name="loans",
        title="Loans",
        question="Who is likely to default? Find the risky segments, and the cut-off that earns most.",
        target="status",
        rows=7000,
        shows="a rare event",
        credit=_GENERATED,
        settings=Settings(test_share=0.25, latest=True),
        policy=Policy("status", worths={"Accept": {"good": "0.09 × amount", "bad": "-0.6 × amount"}}),
    ),
    Sample(
        name="survey",
        title="Survey",
        question="Who is satisfied, and why? Segment customers by CHAID, and make a banner.",
        target="satisfaction",
        rows=2400,
        shows="weights, scales and a tick-all set",
        credit=_GENERATED,
        settings=Settings(method="chaid", weights="weight"),
        policy=Policy("satisfaction", above="Pick", below="Skip"),
    ),
    Sample(
        name="penguins",
        title="Penguins",
        question="Which species is it, going by bill, flipper and island?",
        target="species",
        rows=344,
        shows="three classes",
        credit="Gorman and Palmer Station LTER; Horst, Hill and Gorman. CC0",
    ),
    Sample(
        name="heart",
        title="Heart disease",
        question="Which tests find heart disease, and at what price?",
        target="diagnosis",
        rows=303,
        shows="test costs",
        credit="Janosi, Steinbrunn, Pfisterer and Detrano; prices by Turney. UCI, CC BY 4.0",
        cost_unit="$",
        # The best tests cost a hundred times the cheapest, so at full weight the tree buys none of them.
        settings=Settings(cost_weight=0.1),
    ),
    Sample(
        name="concrete",
        title="Concrete",
        question="How strong will a mix be, given its recipe and age?",
        target="strength (MPa)",
        rows=1030,
        shows="regression",
        credit="I-Cheng Yeh. UCI, CC BY 4.0",
    ),
    Sample(
        name="golf",
        title="Golf",
        question="Is the weather right for a round of golf?",
        target="decision",
        rows=14,
        shows="textbook",
        credit="After Quinlan, C4.5: Programs for Machine Learning",
    ),
    Sample(
        name="restaurant",
        title="Restaurant",
        question="Is it worth waiting for a table?",
        target="decision",
        rows=12,
        shows="textbook",
        credit="After Russell and Norvig, Artificial Intelligence: A Modern Approach",
    ),
)


def sample(name: str) -> Sample:
    by_name = {each.name: each for each in SAMPLES}
    if name not in by_name:
        raise DataError(f"There is no sample named “{name}”. {suggestion(name, by_name)}")
    return by_name[name]
