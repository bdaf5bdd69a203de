"""Branchwork's trees as scikit-learn estimators. Text, dates and missing values need no encoding."""

from dataclasses import KW_ONLY, dataclass, replace
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.utils import Tags, check_array, check_consistent_length, check_random_state, column_or_1d
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from dtengine.costs.mistakes import MistakesLike
from dtengine.costs.prices import CostsLike
from dtengine.data.frames import unique_names
from dtengine.data.kinds import Role
from dtengine.data.table import Table
from dtengine.errors import DataError
from dtengine.evaluation.studies import gain_shares
from dtengine.kernels.compiled import Floats
from dtengine.learners.fit import fit
from dtengine.settings import RANGES, Task


@dataclass(eq=False, repr=False)
class _TreeEstimator(BaseEstimator):
    """The parameters are those of `dtengine.fit`, with `random_state` for its `seed`.

    `weight_kind` defaults to "counts", since scikit-learn defines a `sample_weight` as repeated rows.
    There is no `cv`: it changes no tree, and scikit-learn takes that name for a splitter that tunes the model.
    """

    _task: ClassVar[Task]

    method: str = "auto"
    _: KW_ONLY
    aim: str | None = None
    event: Any = None
    exposure: str | None = None
    monotone: Any = None
    search: bool | None = None
    criterion: str | None = None
    penalize_cuts: bool | None = None
    categories: str | None = None
    pool_rare: bool | None = None
    missing: str | None = None
    exhaustive: bool | None = None
    merge_p: float | None = None
    bands: int | None = None
    max_depth: int | None = None
    min_leaf: float | None = None
    min_split: float | None = None
    min_support: float | None = None
    max_leaves: int | None = None
    weight_kind: str = "counts"
    group: str | None = None
    balance: bool = False
    prune: str | None = None
    max_p: float | None = None
    holdout: float | None = None
    confidence: float | None = None
    raise_subtrees: bool | None = None
    folds: int | None = None
    one_se: bool | None = None
    leaves: int | None = None
    test_share: float | None = None
    time: str | None = None
    latest: bool | None = None
    partition: str | None = None
    test_part: Any = None
    cost_rule: str | None = None
    cost_weight: float | None = None
    cost_cap: float | None = None
    cost_budget: float | None = None
    costs: CostsLike = None
    error_cost: MistakesLike | None = None
    random_state: Any = 0

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = True
        return tags

    def fit(self, X: Any, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        frame = self._frame(X, reset=True)
        if y is None:
            raise DataError("Growing a tree requires y to be passed, but the target y is None.")
        answers = self._answers(
            check_array(column_or_1d(y, warn=True), ensure_2d=False, dtype=None, input_name="y")
        )
        check_consistent_length(frame, answers, sample_weight)
        *_, target, weights = unique_names([*frame.columns, getattr(y, "name", None) or "y", "sample_weight"])
        settings = {name: value for name, value in self.get_params(deep=False).items() if value is not None}
        seed = settings.pop("random_state", None)
        settings["seed"] = seed if RANGES["seed"].holds(seed) else check_random_state(seed).randint(2**31 - 1)
        frame[target] = self._in_order(answers, getattr(y, "dtype", None))
        if sample_weight is not None:
            frame[weights], settings["weights"] = column_or_1d(sample_weight, dtype=np.float64), weights
        table = Table.from_frame(frame)
        if not hasattr(self, "feature_names_in_"):
            # Whoever hands over a bare matrix has chosen its columns, so none is taken for an identifier.
            table = replace(table, stored=tuple(replace(each, role=Role.INPUT) for each in table.stored))
        self.tree_ = fit(table, target, task=self._task, **settings)
        return self

    @property
    def feature_importances_(self) -> Floats:
        """Each column's share of what the splits gain on the training rows."""
        check_is_fitted(self)
        shares = dict(zip((each.name for each in self.tree_.inputs), gain_shares(self.tree_), strict=True))
        return np.array([shares.get(name, 0.0) for name in self._names()])

    def _answers(self, y: NDArray[Any]) -> Any:
        raise NotImplementedError

    def _in_order(self, answers: Any, dtype: Any) -> Any:
        return answers

    def _frame(self, X: Any, reset: bool = False) -> pd.DataFrame:
        if not reset:
            check_is_fitted(self)
        if not isinstance(X, pd.DataFrame):
            # NumPy would turn a list's numbers into text if any text is beside them.
            cells = np.array(X, dtype=object) if isinstance(X, list) else X
            rows = check_array(cells, dtype=None, ensure_all_finite=False, estimator=self)
        validate_data(self, X, reset=reset, skip_check_array=True)
        frame = X if isinstance(X, pd.DataFrame) else pd.DataFrame(rows).infer_objects()
        return frame.set_axis(self._names(), axis=1)

    def _names(self) -> list[str]:
        return unique_names(getattr(self, "feature_names_in_", [f"x{i}" for i in range(self.n_features_in_)]))


class TreeClassifier(ClassifierMixin, _TreeEstimator):
    """A classification tree. Once fitted, `tree_` is the `dtengine.Tree`."""

    _task = "classification"

    def predict(self, X: Any, *, force: bool = False) -> NDArray[Any]:
        frame = self._frame(X)
        return self.classes_[self.tree_.decide(self.tree_.route_new(frame, force)[0])]

    def predict_proba(self, X: Any, *, force: bool = False) -> Floats:
        frame = self._frame(X)
        return self.tree_.predict_proba(frame, force=force)

    def _answers(self, y: NDArray[Any]) -> pd.Categorical:
        check_classification_targets(y)
        self.classes_, codes = np.unique(y, return_inverse=True)
        return pd.Categorical.from_codes(codes, pd.Index(self.classes_.tolist()))

    def _in_order(self, answers: pd.Categorical, dtype: Any) -> pd.Categorical:
        """Only the aim "order" lists `classes_` as an ordered categorical does, since metrics expect them sorted."""
        if self.aim != "order" or not getattr(dtype, "ordered", False):
            return answers
        self.classes_ = self.classes_[np.argsort(dtype.categories.get_indexer(self.classes_))]
        return answers.reorder_categories(self.classes_.tolist(), ordered=True)


class TreeRegressor(RegressorMixin, _TreeEstimator):
    """A regression tree. Once fitted, `tree_` is the `dtengine.Tree`."""

    _task = "regression"

    def predict(self, X: Any, *, force: bool = False) -> Floats:
        frame = self._frame(X)
        return self.tree_.predict(frame, force=force)

    def _answers(self, y: NDArray[Any]) -> Floats:
        return y.astype(np.float64)
