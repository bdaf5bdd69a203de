"""How the panel shows each setting, and when it has an effect."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from itertools import chain
from typing import Any

from dtengine.setting_help import SETTING_HELP
from dtengine.settings import METHOD_TITLES, WEIGHT_KIND_TITLES, Settings

METHOD_SUMMARIES = {
    "auto": "Automatic searches for a small, accurate tree.",
    "id3": "ID3 splits by information gain, with a branch for each category, and does not prune.",
    "c45": "C4.5 splits by gain ratio and prunes by a cautious estimate of each leaf's errors.",
    "cart": "CART makes two-way splits by Gini and picks the size by cross-validation.",
    "chaid": "CHAID merges categories that do not differ, and splits while a test is significant, as SPSS does.",
}
RULE_CAPTIONS = {"eg2": "EG2: balanced", "cs_id3": "CS-ID3: gain first", "idx": "IDX: price first"}
RULE_MEANINGS = {
    "eg2": "Sets gain against price, and does not pick a test just for being nearly free.",
    "cs_id3": "Counts gain twice over, so a telling test wins even if it is dear.",
    "idx": "Picks the most gain for the money, so a very cheap test usually wins.",
}
_RULE_FORMULAS = {
    "eg2": "(2^gain − 1) / (cost + 1)^weight, after Núñez",
    "cs_id3": "gain² / cost^weight, after Tan and Schlimmer",
    "idx": "gain / cost^weight, after Norton",
}
RULES_TIP = "\n\n".join(
    f"{caption}\n{RULE_MEANINGS[rule]}\n{_RULE_FORMULAS[rule]}" for rule, caption in RULE_CAPTIONS.items()
)


@dataclass(frozen=True)
class Field:
    name: str
    title: str
    captions: Mapping[str, str] = field(default_factory=dict)
    """For a list: what each value is called."""
    step: float = 1
    percent: bool = False
    unset: str = ""
    """For a number that may be left out: what to show then."""
    applies: Callable[[Settings], bool] = lambda settings: True
    """Given the resolved settings."""
    needs_costs: bool = False
    needs_weights: bool = False

    @property
    def explanation(self) -> str:
        return SETTING_HELP[self.name]

    def text(self, value: Any) -> str:
        if isinstance(value, bool):
            return "yes" if value else "no"
        if self.name == "monotone":
            return ", ".join(name for name, _ in value)
        return f"{value * 100:g}%" if self.percent else self.captions.get(value, str(value)) or "none"


def _pruned_by(prune: str) -> Callable[[Settings], bool]:
    return lambda settings: settings.prune == prune


def _is_chaid(settings: Settings) -> bool:
    return settings.method == "chaid"


def _has_classes(settings: Settings) -> bool:
    return settings.task == "classification"


def _has_event(settings: Settings) -> bool:
    return _has_classes(settings) and (settings.aim == "rates" or bool(settings.monotone))


MAIN = (
    Field(
        "prune",
        "Pruning",
        {
            "cost_complexity": "Cross-validation",
            "pessimistic": "Pessimistic",
            "reduced_error": "Reduced error",
            "chi2": "Chi-square",
            "none": "None",
        },
    ),
    Field("max_depth", "Greatest depth", unset="No limit"),
    Field("max_leaves", "Most leaves", unset="No limit"),
    Field("min_leaf", "Rows per leaf"),
    Field("balance", "Balance classes", applies=_has_classes),
    Field("monotone", "Monotone in"),
)

FOLDED = {
    "Splits": (
        Field("search", "Search harder", applies=lambda settings: replace(settings, search=True).distills),
        Field(
            "aim",
            "Find",
            {
                "classes": "Classes",
                "rates": "Rates",
                "order": "Mean scores",
                "means": "Means",
                "medians": "Medians",
            },
            applies=lambda settings: settings.task != "count",
        ),
        Field("event", "Event", applies=_has_event),
        Field(
            "task", "Target holds", {"classification": "Classes", "regression": "Numbers", "count": "Counts"}
        ),
        Field("exposure", "Exposure", applies=lambda settings: not _has_classes(settings)),
        Field(
            "criterion",
            "Criterion",
            {
                "gain": "Information gain",
                "gain_ratio": "Gain ratio",
                "gini": "Gini",
                "variance": "Variance",
                "poisson": "Poisson deviance",
            },
            applies=lambda settings: _has_classes(settings) and settings.aim != "order",
        ),
        Field("categories", "Categories", {"groups": "Best groups", "each": "One branch each"}),
        Field("pool_rare", "Pool rare categories", applies=lambda settings: settings.categories == "each"),
        Field(
            "missing",
            "Missing values",
            {
                "learned": "Best branch",
                "common": "Commonest",
                "common_in_class": "Class's commonest",
                "fractional": "Every branch",
            },
        ),
        Field("penalize_cuts", "Charge for cuts tried"),
        Field("min_support", "Least support", percent=True),
        Field("weights", "Row weights"),
        Field("weight_kind", "Weights are", WEIGHT_KIND_TITLES, needs_weights=True),
    ),
    "Pruning": (
        Field("leaves", "Tree size", unset="Automatic"),
        Field("folds", "Pruning folds", applies=_pruned_by("cost_complexity")),
        Field("one_se", "Prefer a smaller tree", applies=_pruned_by("cost_complexity")),
        Field("confidence", "Confidence", step=5, percent=True, applies=_pruned_by("pessimistic")),
        Field("raise_subtrees", "Raise subtrees", applies=_pruned_by("pessimistic")),
        Field("holdout", "Rows held out", step=5, percent=True, applies=_pruned_by("reduced_error")),
        Field(
            "max_p",
            "Largest p",
            step=0.01,
            applies=lambda settings: settings.prune == "chi2" or _is_chaid(settings),
        ),
    ),
    "CHAID": (
        Field("exhaustive", "Exhaustive", applies=_is_chaid),
        Field("merge_p", "Merge above p", step=0.01, applies=_is_chaid),
        Field("bands", "Bands of a number", applies=_is_chaid),
        Field("min_split", "Rows to split", applies=_is_chaid),
    ),
    "Costs": (
        Field("cost_rule", "Cost rule", RULE_CAPTIONS, needs_costs=True),
        Field("cost_weight", "Weight of costs", step=0.1, needs_costs=True),
        Field("cost_cap", "Cost cap", unset="No limit", needs_costs=True),
        Field("cost_budget", "Budget per case", unset="No limit", needs_costs=True),
    ),
    "Checking": (
        Field("group", "Groups"),
        Field("time", "Time"),
        Field("latest", "Test on the latest"),
        Field("cv", "Test folds", unset="Automatic"),
        Field("test_share", "Test rows", step=5, percent=True),
        Field("partition", "Partition"),
        Field("test_part", "Test part", applies=lambda settings: bool(settings.partition)),
        Field("seed", "Seed"),
    ),
}


def chosen_text(settings: Settings) -> str:
    """Those that the user has set, in the panel's words: "Method: CART. Most leaves: 6"."""
    fields = {
        each.name: each for each in chain(MAIN, *FOLDED.values(), [Field("method", "Method", METHOD_TITLES)])
    }
    chosen = ((fields[name], value) for name, value in settings.chosen().items() if name in fields)
    return ". ".join(f"{each.title}: {each.text(value)}" for each, value in chosen)
