"""What the Attributes page works out on a worker."""

from dataclasses import dataclass, replace

import pandas as pd

from desktop.document.state import State
from desktop.loading import load_engine
from desktop.widgets.crosstab.subject import Subject
from dtengine.grow.pricing import cost_weighted
from dtengine.grow.problem import Problem
from dtengine.learners.ranking import Rating, ranking_frame, rate_attributes
from dtengine.progress import Progress
from dtengine.settings import Settings

FREE = "free"


@dataclass(frozen=True, eq=False)
class Ranking:
    problem: Problem
    ratings: dict[str, Rating]
    frame: pd.DataFrame
    """In the order of the problem's inputs."""

    @classmethod
    def of(cls, subject: Subject, progress: Progress) -> "Ranking":
        assert subject.target
        load_engine(progress)
        settings = Settings(task=subject.task, weights=subject.weights)
        problem = Problem.of(subject.rows, subject.target, settings, None, progress.part(0, 0.4))
        ratings = rate_attributes(problem, progress.part(0.4, 1))
        by_name = {rating.attribute: rating for rating in ratings}
        frame = ranking_frame(ratings, problem).set_index("attribute").loc[list(by_name)].reset_index()
        return cls(problem, by_name, frame)

    def priced(self, state: State) -> "Ranking":
        """With the state's costs, which leave the gains and splits as they are."""
        rule = {"cost_rule": state.settings.cost_rule, "cost_weight": state.settings.cost_weight}
        problem = self.problem.under(self.problem.asked.changed(rule), state.costs.matched(state.table.names))
        frame = self.frame.assign(
            cost=[problem.costs[name].cost for name in self.ratings],
            cost_weighted_gain=cost_weighted(problem, self.frame["gain"].to_numpy()),
        )
        return replace(self, problem=problem, frame=frame)
