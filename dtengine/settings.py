"""The one value that says how a tree is built, filled in by the window, the command line and Python."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, fields, replace
from numbers import Integral, Real
from typing import Any, Literal, get_args

from dtengine.errors import DataError, suggestion

Method = Literal["auto", "id3", "c45", "cart", "chaid"]
Task = Literal["classification", "regression", "count"]
Aim = Literal["classes", "rates", "order", "means", "medians"]
Criterion = Literal["gain", "gain_ratio", "gini", "variance", "poisson"]
Categories = Literal["each", "groups"]
Missing = Literal["learned", "common", "common_in_class", "fractional"]
Prune = Literal["none", "chi2", "reduced_error", "pessimistic", "cost_complexity"]
CostRule = Literal["eg2", "cs_id3", "idx"]
WeightKind = Literal["survey", "counts"]

CHOICES: dict[str, tuple[str, ...]] = {
    "method": get_args(Method),
    "task": get_args(Task),
    "aim": get_args(Aim),
    "criterion": get_args(Criterion),
    "categories": get_args(Categories),
    "missing": get_args(Missing),
    "prune": get_args(Prune),
    "cost_rule": get_args(CostRule),
    "weight_kind": get_args(WeightKind),
}

METHOD_TITLES = {"auto": "Automatic", "id3": "ID3", "c45": "C4.5", "cart": "CART", "chaid": "CHAID"}
WEIGHT_KIND_TITLES = {"survey": "Survey weights", "counts": "Counts of rows"}

FEWEST_ROWS_TO_VALIDATE = 40
"""Below this, held-out rows are too few to choose a size by, and the default prunes pessimistically."""

_ROWS_IN_A_RATE = 20
"""The evidence that the search asks of a rate, unless the table has room for under `_FEWEST_LEAVES` such."""
_FEWEST_LEAVES = 30

_OWN_CRITERIA = {"regression": "variance", "count": "poisson"}
_CLASS_CRITERIA = ("gain", "gain_ratio", "gini")

CHAID_CHILD_ROWS = 50
_CHAID_LEAVES = 8
"""Three levels of two branches. A table too small to fill them asks for fewer rows in each."""
NOT_FOR_CHAID = (
    "search",
    "criterion",
    "penalize_cuts",
    "categories",
    "missing",
    "monotone",
    "prune",
    "cost_rule",
    "cost_budget",
)


@dataclass(frozen=True)
class Range:
    low: float
    high: float = math.inf
    whole: bool = False

    def holds(self, value: object) -> bool:
        if isinstance(value, bool) or not isinstance(value, Integral if self.whole else Real):
            return False
        return self.low <= float(value) <= self.high and math.isfinite(value)

    def __str__(self) -> str:
        bounds = (
            f"from {self.low:g} to {self.high:,.10g}" if self.high < math.inf else f"of {self.low:g} or more"
        )
        return f"a {'whole ' if self.whole else ''}number {bounds}"


RANGES = {
    "max_depth": Range(0, 1e9, whole=True),
    "min_leaf": Range(0),
    "min_support": Range(0, 1),
    "max_leaves": Range(1, 1e9, whole=True),
    "leaves": Range(1, 1e9, whole=True),
    "test_share": Range(0, 0.9),
    "cv": Range(2, 100, whole=True),
    "max_p": Range(0, 1),
    "merge_p": Range(0, 1),
    "bands": Range(2, 64, whole=True),
    "min_split": Range(0),
    "confidence": Range(0.0001, 0.5),
    "holdout": Range(0.01, 0.9),
    "folds": Range(2, 100, whole=True),
    "cost_weight": Range(0, 10),
    "cost_cap": Range(0),
    "cost_budget": Range(0),
    "seed": Range(0, 2**32 - 1, whole=True),
}
SWITCHES = (
    "exhaustive",
    "search",
    "balance",
    "penalize_cuts",
    "pool_rare",
    "raise_subtrees",
    "one_se",
    "latest",
)
TESTING = ("test_share", "cv", "time", "latest", "partition", "test_part")
"""The settings that say which rows test the tree."""


@dataclass(frozen=True)
class Settings:
    """A setting left at None takes the method's own value. docs/methods.md explains each."""

    method: Method = "auto"
    task: Task | None = None
    aim: Aim | None = None
    event: str | None = None
    exposure: str | None = None
    search: bool | None = None
    criterion: Criterion | None = None
    penalize_cuts: bool | None = None
    categories: Categories | None = None
    pool_rare: bool | None = None
    missing: Missing | None = None
    exhaustive: bool | None = None
    merge_p: float | None = None
    bands: int | None = None
    max_depth: int | None = None
    min_leaf: float | None = None
    min_split: float | None = None
    min_support: float = 0.0
    max_leaves: int | None = None
    monotone: tuple[tuple[str, int], ...] = ()
    """Inputs with 1 or -1. A dict may be given, or texts such as "debt=1"."""
    weights: str | None = None
    weight_kind: WeightKind = "survey"
    group: str | None = None
    """A column, "" for no groups, or None to look for them."""
    balance: bool = False
    prune: Prune | None = None
    max_p: float = 0.05
    holdout: float = 1 / 3
    confidence: float = 0.25
    raise_subtrees: bool | None = None
    folds: int | None = None
    one_se: bool | None = None
    leaves: int | None = None
    test_share: float = 0.0
    cv: int | None = None
    time: str | None = None
    """A column, "" for no order in time, or None to look for one."""
    latest: bool | None = None
    """Whether the latest rows give the figure. None: if they do clearly worse than the others."""
    partition: str | None = None
    test_part: str | None = None
    cost_rule: CostRule | None = None
    cost_weight: float = 1.0
    cost_cap: float | None = None
    cost_budget: float | None = None
    seed: int = 0

    def __post_init__(self) -> None:
        for field in fields(self):
            value = getattr(self, field.name)
            if value is not field.default:
                object.__setattr__(self, field.name, _checked(field.name, value))

    def changed(self, changes: Mapping[str, Any]) -> "Settings":
        known = [field.name for field in fields(self)]
        for name in changes:
            if name not in known:
                raise DataError(f"There is no setting named “{name}”. {suggestion(name, known)}")
        return replace(self, **changes)

    def tested_like(self, other: "Settings") -> "Settings":
        return replace(self, **{name: getattr(other, name) for name in TESTING})

    def chosen(self) -> dict[str, Any]:
        """The settings that differ from the defaults."""
        return {f.name: value for f in fields(self) if (value := getattr(self, f.name)) != f.default}

    @property
    def searches(self) -> bool:
        return self.method == "auto" if self.search is None else self.search

    @property
    def distills(self) -> bool:
        """Whether resolved settings leave the splits and the size to the automatic search."""
        return bool(
            self.search
            and (self.prune, self.categories, self.missing) == ("cost_complexity", "groups", "learned")
            and self.criterion in ("gain", "variance")
            and not (self.penalize_cuts or self.one_se)
        )

    def resolved(self, task: Task, rows: int, weight: float = 0.0, weight_per_row: float = 1.0) -> "Settings":
        """With every None that the method has a value for filled in, for a table of this size.

        `weight` is its total, and `weight_per_row` what one independent row is worth.
        """
        preset: dict[str, Any] = (
            _COMMON | {"search": self.searches, "folds": 10 if rows < 20_000 else 5} | _PRESETS[self.method]
        )
        if self.method == "auto" and rows < FEWEST_ROWS_TO_VALIDATE:
            preset |= _TINY_TABLE
        if self.method == "c45" and self.min_leaf is None and not self.min_support:
            # C4.5 asks for its two rows in just two branches. A limit that the user sets holds in all.
            preset["pool_rare"] = False
        if self.method == "chaid":
            preset |= self._chaid_limits(rows, weight or rows)
        is_ordered = (task, self.aim) == ("classification", "order")
        own_criterion = "variance" if is_ordered else _OWN_CRITERIA.get(task)
        preset["criterion"] = own_criterion or preset["criterion"]
        if self.method == "auto" and (
            is_ordered or task == "count" or (task, self.aim) == ("regression", "medians")
        ):
            preset["min_leaf"] = max(min(_ROWS_IN_A_RATE, rows // _FEWEST_LEAVES), 1)
        if self.criterion and self.criterion not in ([own_criterion] if own_criterion else _CLASS_CRITERIA):
            fits = f"“{own_criterion}”" if own_criterion else "“gain”, “gain_ratio” or “gini”"
            raise DataError(
                f"The criterion “{self.criterion}” does not suit {'ordered classes' if is_ordered else task}. "
                f"Use {fits}, or change the task."
            )
        if self.method == "chaid":
            unused = {name: getattr(Settings, name) for name in NOT_FOR_CHAID}
            given = {k: v for k, v in preset.items() if k in unused or getattr(self, k) is None}
            return replace(self, task=task, **unused | given)
        filled = replace(self, task=task, **{k: v for k, v in preset.items() if getattr(self, k) is None})
        if filled.distills and self.min_leaf is None and (task, self.aim) == ("classification", "rates"):
            enough = min(_ROWS_IN_A_RATE * weight_per_row, (weight or rows) // _FEWEST_LEAVES)
            return replace(filled, min_leaf=max(round(enough), 1))
        return filled

    def _chaid_limits(self, rows: int, weight: float) -> dict[str, float]:
        """In units of weight. Under survey weights a row stands for the mean weight."""
        observed = weight if self.weight_kind == "counts" else rows
        usual = min(CHAID_CHILD_ROWS, max(observed // _CHAID_LEAVES, 2)) * (
            weight / observed if observed else 1
        )
        return {"min_leaf": usual, "min_split": 2 * (usual if self.min_leaf is None else self.min_leaf)}


_COMMON: dict[str, Any] = {
    "criterion": "gain",
    "penalize_cuts": False,
    "categories": "groups",
    "pool_rare": True,
    "missing": "learned",
    "min_leaf": 1,
    "prune": "cost_complexity",
    "raise_subtrees": False,
    "one_se": False,
    "cost_rule": "eg2",
}
_PRESETS: dict[str, dict[str, Any]] = {
    "auto": {},
    "id3": {"categories": "each", "missing": "common", "prune": "none"},
    "c45": {
        "criterion": "gain_ratio",
        "penalize_cuts": True,
        "categories": "each",
        "missing": "fractional",
        "min_leaf": 2,
        "prune": "pessimistic",
        "raise_subtrees": True,
    },
    "cart": {"criterion": "gini"},
    "chaid": {
        "search": False,
        "prune": "none",
        "max_depth": 3,
        "exhaustive": False,
        "merge_p": 0.05,
        "bands": 10,
    },
}
_TINY_TABLE: dict[str, Any] = {"categories": "each", "prune": "pessimistic"}


def _checked(name: str, value: Any) -> Any:
    """The value as a plain Python one, if the setting allows it."""
    if name in CHOICES and value not in CHOICES[name]:
        raise DataError(f"{name} cannot be “{value}”. Choose from: {', '.join(CHOICES[name])}.")
    if name in RANGES:
        if not RANGES[name].holds(value):
            raise DataError(f"{name} must be {RANGES[name]}, not {value!r}.")
        return int(value) if RANGES[name].whole else float(value)
    if name in SWITCHES:
        if str(value) not in ("True", "False"):
            raise DataError(f"{name} must be True or False, not {value!r}.")
        return str(value) == "True"
    if name in ("group", "time") and value is False:
        return ""
    if name == "monotone":
        return _directions(value)
    if name in ("event", "test_part"):
        return str(value)
    if not isinstance(value, str):
        raise DataError(f"{name} must be the name of a column, not a {type(value).__name__}.")
    return value


def _directions(given: Any) -> tuple[tuple[str, int], ...]:
    try:
        pairs = (each.rpartition("=")[::2] if isinstance(each, str) else each for each in given)
        directions = {
            name: float(each) for name, each in (given.items() if isinstance(given, Mapping) else pairs)
        }
    except (TypeError, ValueError):
        directions = {"": math.nan}
    if not all(direction in (1, 0, -1) for direction in directions.values()):
        raise DataError(
            'monotone takes 1 for rising or -1 for falling by name, such as {"debt": 1, "income": -1}.'
        )
    return tuple((str(name), int(direction)) for name, direction in directions.items() if direction)
