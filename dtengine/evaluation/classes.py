"""The confusion matrix, and one class's ROC, precision-recall, lift and calibration curves."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from dtengine.data.text import label_text
from dtengine.errors import DataError, suggestion
from dtengine.evaluation.ranking import auc_terms
from dtengine.evaluation.validation import Validation
from dtengine.kernels.compiled import Floats, Ints
from dtengine.objectives.objective import Objective

_CALIBRATION_BANDS = 10
_LIFT_STEPS = 200


@dataclass(frozen=True, eq=False)
class Confusion:
    names: list[str]
    counts: Floats
    """By weight, with a row for each true class and a column for each predicted one."""

    @classmethod
    def of(cls, validation: Validation) -> "Confusion":
        names = validation.scorecard.class_names()
        cells = validation.answers.astype(np.int64) * len(names) + validation.decisions
        counts = np.bincount(cells, validation.weights, len(names) ** 2).astype(np.float64)
        return cls(names, counts.reshape(len(names), -1))

    @property
    def precision(self) -> Floats:
        """NaN for a class that is never predicted."""
        return _ratio(self.counts.diagonal(), self.counts.sum(axis=0))

    @property
    def recall(self) -> Floats:
        return _ratio(self.counts.diagonal(), self.counts.sum(axis=1))

    def to_frame(self) -> pd.DataFrame:
        return pd.DataFrame(
            self.counts, pd.Index(self.names, name="true"), pd.Index(self.names, name="predicted")
        )

    def by_class(self) -> pd.DataFrame:
        true, said = self.counts.sum(axis=1), self.counts.sum(axis=0)
        figures = {"precision": self.precision, "recall": self.recall}
        f1 = _ratio(2 * self.counts.diagonal(), true + said)
        return pd.DataFrame({"class": self.names, "rows": true, **figures, "f1": f1})


@dataclass(frozen=True, eq=False)
class Curves:
    """One class against the rest, as the probability needed to predict it falls."""

    points: pd.DataFrame
    """threshold, recall, false_alarms, precision, picked and lift, for rows at or above each threshold."""
    calibration: pd.DataFrame
    """predicted, observed, its interval from low to high, and rows, for each band of probabilities."""
    auc: float
    """Within each round, whereas the points pool them."""
    average_precision: float
    share: float
    """Of all rows that are of the class."""

    @classmethod
    def of(cls, validation: Validation, code: int) -> "Curves":
        from sklearn.metrics import average_precision_score, roc_curve

        is_class, scores = validation.answers == code, validation.estimates[:, code]
        weights = validation.weights
        if is_class.all() or not is_class.any():
            which = "Every" if is_class.any() else "No"
            raise DataError(
                f"{which} scored row is “{validation.target.text(code)}”, so there is nothing to rank."
            )
        false_alarms, recall, thresholds = roc_curve(
            is_class, scores, sample_weight=weights, drop_intermediate=False
        )
        share = float(np.average(is_class, weights=weights))
        rates = {"threshold": thresholds, **_rates(recall, false_alarms, share)}
        return cls(
            pd.DataFrame(rates),
            calibration(validation, code),
            float(np.average(auc_terms(validation, code), weights=weights)),
            float(average_precision_score(is_class, scores, sample_weight=weights)),
            share,
        )

    def smooth_lift(self) -> pd.DataFrame:
        """Also for picking part of a tie, across which recall runs straight and lift does not."""
        picked = np.union1d(self.points.picked[1:], np.linspace(0, 1, _LIFT_STEPS + 1)[1:])
        recall = np.interp(picked, self.points.picked, self.points.recall)
        return pd.DataFrame({"picked": picked, "lift": recall / picked})


def class_code(validation: Validation, label: object = None) -> int:
    """With no label, the event, or else the rarest class that has rows, since that is usually the one sought."""
    names = validation.scorecard.class_names()
    if label is None and "calibration" in validation.scorecard.views:
        return validation.target.level_column
    if label is None:
        totals = np.bincount(validation.answers, validation.weights, len(names))
        return len(names) - 1 - int(np.where(totals > 0, totals, np.inf)[::-1].argmin())
    if label_text(label) not in names:
        raise DataError(f"There is no class “{label}”. {suggestion(label_text(label), names)}")
    return names.index(label_text(label))


def cell_rows(validation: Validation, true: int, predicted: int) -> Ints:
    """Positions in the scored table, in its order."""
    return np.sort(validation.rows[(validation.answers == true) & (validation.decisions == predicted)])


def operating_point(confusion: Confusion, code: int) -> dict[str, float]:
    """Where the decisions that were made lie among the points of that class's curves."""
    counts = confusion.counts
    own, total = counts[code].sum(), counts.sum()
    false_alarms = _ratio(counts[:, [code]].sum(axis=0) - counts[code, code], np.array([total - own]))
    rates = _rates(confusion.recall[[code]], false_alarms, own / total)
    return {name: float(values[0]) for name, values in rates.items()}


def at_threshold(validation: Validation, code: int, threshold: float) -> Validation:
    """Each row is given this class if its probability is above the threshold, else the likeliest other."""
    if not 0 <= threshold <= 1:
        raise DataError(f"The threshold must be from 0 to 1, not {threshold}.")
    others = validation.estimates.copy()
    others[:, code] = -1
    is_above = validation.estimates[:, code] > threshold
    return replace(validation, decisions=np.where(is_above, code, others.argmax(axis=1)))


def own_threshold(target: Objective, code: int) -> float:
    """The threshold at which a tree of two classes changes its mind."""
    if target.width != 2:
        return 0.5
    costs = target.balanced((1 - np.eye(2) if target.error_costs is None else target.error_costs).T).T
    false_alarm = costs[1 - code, code] - costs[1 - code, 1 - code]
    miss = costs[code, 1 - code] - costs[code, code]
    return float(np.clip(false_alarm / (false_alarm + miss), 0, 1)) if false_alarm + miss > 0 else 0.5


def _rates(recall: Floats, false_alarms: Floats, share: float) -> dict[str, Floats]:
    picked = recall * share + false_alarms * (1 - share)
    lift = _ratio(recall, picked)
    return {
        "recall": recall,
        "false_alarms": false_alarms,
        "precision": lift * share,
        "picked": picked,
        "lift": lift,
    }


def calibration(found: Validation, code: int) -> pd.DataFrame:
    """By tenths of the probability or, since a rare event's would all lie in the first, by tenths of the rows."""
    is_class, scores, weights = found.answers == code, found.estimates[:, code], found.weights
    edges = np.arange(1, _CALIBRATION_BANDS) / _CALIBRATION_BANDS
    if "calibration" in found.scorecard.views:
        edges = np.quantile(scores, edges, weights=weights, method="inverted_cdf")
    bands = np.searchsorted(edges, scores, side="right")
    lines = [
        (np.average(scores[own], weights=weights[own]), *found.share_of(is_class, own), weights[own].sum())
        for own in (bands == band for band in np.unique(bands))
    ]
    return pd.DataFrame(lines, columns=["predicted", "observed", "low", "high", "rows"])


def _ratio(above: Floats, below: Floats) -> Floats:
    return np.divide(above, below, out=np.full(len(above), np.nan), where=below > 0)
