"""Each setting in plain words, and when it has an effect."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

from dtengine.settings import COST_RULE_TITLES, WEIGHT_KIND_TITLES, Settings

METHOD_SUMMARIES = {
    "auto": "Automatic searches for a small, accurate tree. With costs or locked nodes, it does not search.",
    "id3": "ID3 splits by information gain, with a branch for each category, and does not prune.",
    "c45": "C4.5 splits by gain ratio and prunes by a cautious estimate of each leaf's errors.",
    "cart": "CART makes two-way splits by Gini and picks the size by cross-validation.",
}


@dataclass(frozen=True)
class Field:
    name: str
    title: str
    explanation: str
    captions: Mapping[str, str] = field(default_factory=dict)
    """For a list: what each value is called."""
    step: float = 1
    percent: bool = False
    unset: str = ""
    """For a number that may be left out: what to show then."""
    applies: Callable[[Settings], bool] = lambda settings: True
    """Given the resolved settings."""
    needs_costs: bool = False


def _pruned_by(prune: str) -> Callable[[Settings], bool]:
    return lambda settings: settings.prune == prune


def _has_classes(settings: Settings) -> bool:
    return settings.task == "classification"


MAIN = (
    Field(
        "prune",
        "Pruning",
        "How to cut back branches that only fit noise.",
        {
            "cost_complexity": "Cross-validation",
            "pessimistic": "Pessimistic",
            "reduced_error": "Reduced error",
            "chi2": "Chi-square",
            "none": "None",
        },
    ),
    Field("max_depth", "Greatest depth", "The most questions asked about any one case.", unset="No limit"),
    Field("max_leaves", "Most leaves", "The most rules that the tree may have.", unset="No limit"),
    Field("min_leaf", "Rows per leaf", "A split must leave at least this many rows in its branches."),
    Field("balance", "Balance classes", "Rare classes count as much as common ones.", applies=_has_classes),
)

FOLDED = {
    "Splits": (
        Field(
            "search",
            "Search harder",
            "Look ahead, and learn from a forest, for a smaller and more accurate tree. It is not used with "
            "costs, balancing, locked nodes or most other settings here.",
        ),
        Field(
            "task",
            "Target holds",
            "Whether to predict a class, or a number by regression.",
            {"classification": "Classes", "regression": "Numbers"},
        ),
        Field(
            "criterion",
            "Criterion",
            "The score by which splits compete. Numbers are always split by variance.",
            {"gain": "Information gain", "gain_ratio": "Gain ratio", "gini": "Gini", "variance": "Variance"},
            applies=_has_classes,
        ),
        Field(
            "categories",
            "Categories",
            "Give each category its own branch, or gather those that behave alike.",
            {"groups": "Best groups", "each": "One branch each"},
        ),
        Field(
            "pool_rare",
            "Pool rare categories",
            "Categories with too few rows for a leaf share one branch.",
            applies=lambda settings: settings.categories == "each",
        ),
        Field(
            "missing",
            "Missing values",
            "A row with no value takes the branch that suits such rows best, follows the commonest value "
            "(the median, for numbers), or is shared among all branches.",
            {
                "learned": "Best branch",
                "common": "Commonest",
                "common_in_class": "Class's commonest",
                "fractional": "Every branch",
            },
        ),
        Field(
            "penalize_cuts",
            "Charge for cuts tried",
            "Mark a split down for the number of cuts or groupings it was picked from, as C4.5 does.",
        ),
        Field("min_support", "Least support", "The smallest share of all rows in a leaf.", percent=True),
        Field("weights", "Row weights", "A column that says how many cases each row stands for."),
        Field(
            "weight_kind",
            "Weights are",
            "A survey's weights add no certainty. Counts say that a row was really observed so many times, "
            "which narrows intervals and lowers p.",
            WEIGHT_KIND_TITLES,
        ),
    ),
    "Pruning": (
        Field(
            "leaves", "Tree size", "Prune to this many leaves, or the nearest size below.", unset="Automatic"
        ),
        Field(
            "folds",
            "Pruning folds",
            "To choose the size, each of this many parts of the rows is held back in turn.",
            applies=_pruned_by("cost_complexity"),
        ),
        Field(
            "one_se",
            "Prefer a smaller tree",
            "Cross-validation takes the smallest tree within one standard error of the best.",
            applies=_pruned_by("cost_complexity"),
        ),
        Field(
            "confidence",
            "Confidence",
            "Pessimistic pruning cuts more when this is lower.",
            step=5,
            percent=True,
            applies=_pruned_by("pessimistic"),
        ),
        Field(
            "raise_subtrees",
            "Raise subtrees",
            "Pessimistic pruning may replace a split with its largest branch.",
            applies=_pruned_by("pessimistic"),
        ),
        Field(
            "holdout",
            "Rows held out",
            "Reduced-error pruning judges branches on this share of the rows, kept out of growing.",
            step=5,
            percent=True,
            applies=_pruned_by("reduced_error"),
        ),
        Field(
            "max_p",
            "Largest p",
            "Chi-square pruning removes a split that chance would match more often than this.",
            step=0.01,
            applies=_pruned_by("chi2"),
        ),
    ),
    "Costs": (
        Field(
            "cost_rule",
            "Cost rule",
            "How a split's gain is set against the price of its attribute.",
            COST_RULE_TITLES,
            needs_costs=True,
        ),
        Field(
            "cost_weight",
            "Weight of costs",
            "At 0, prices are ignored. The higher it is, the more cheap attributes are favoured.",
            step=0.1,
            needs_costs=True,
        ),
        Field(
            "cost_cap",
            "Cost cap",
            "The most that the tests of any one case may cost.",
            unset="No limit",
            needs_costs=True,
        ),
        Field(
            "cost_budget",
            "Budget per case",
            "Gives the most accurate tree whose tests cost at most this on average.",
            unset="No limit",
            needs_costs=True,
        ),
    ),
    "Checking": (
        Field(
            "test_share",
            "Test rows",
            "A share of the rows kept from all learning, to test the tree on.",
            step=5,
            percent=True,
        ),
        Field("seed", "Seed", "Decides which rows are held back. The same seed gives the same tree."),
    ),
}
