"""Trees, and raw rows that are hard on them, which every runnable export must predict as `predict` does."""

from dataclasses import replace
from functools import cache

import numpy as np
import pandas as pd

import dtengine as dt
from dtengine.costs.mistakes import Mistakes
from dtengine.data.steps.prepare import prepare
from dtengine.kernels.route import EVERY_BRANCH
from tests.engine.graph.trees import category, chain, made, number, random_tree
from tests.tables import mixed

AWKWARD = ["O'Neil", 'say "hi"', "two\nlines", "<script>", "=1+1", "a & b", "back\\", "\\n", "$x$", "${x}"]
AWKWARD += ["Émile", "ÅSA", "100%s", "'); DROP TABLE cases; --", "{0}", "]`", "<r>x</r>", "@a", "a,b", "'''"]

RECIPES = {
    "smooth": {"bands": [-1, -0.25, 0.5, 1], "rename": {"≤ -1": "ends", "> 1": "ends"}},
    "skewed": {"missing": [0]},
    "count": {"type": "category", "missing": [5, 6], "rename": {1: "few", 2: "few"}},
    "colour": {"rename": {"pink": "red", "red": "blue"}, "missing": ["grey"]},
    "day": {"bands": ["2020-04-01", "2020-09-30"], "missing": ["2020-04-01"]},
}


def grown(classes=3, choices=None, change=lambda frame: frame, **settings):
    frame = change(mixed(400, classes=classes, missing=0.12))
    tree = dt.fit(prepare(frame, choices), "y", **{"prune": "none", "max_depth": 5} | settings)
    rows = change(mixed(300, seed=1, classes=classes, missing=0.15)).drop(columns="y")
    rows["size"] = rows["size"].astype("str")
    rows.loc[:40, "colour"] = np.resize(["teal", " RED ", "Green", "", "Grey"], 41)
    rows.loc[30:50, "size"] = "XXL"
    rows.loc[299] = rows.mask(rows.notna()).loc[299]
    return tree, pd.concat([rows, *on_thresholds(tree, rows)], ignore_index=True)


def on_thresholds(tree, rows):
    splits = filter(None, map(tree.split_at, range(len(tree))))
    cuts = [(split.attribute, cut) for split in splits for cut in split.cuts]
    cuts += [(each, edge) for each in tree.inputs for edge in each.recipe.band_edges]
    for attribute, cut in cuts:
        if np.isfinite(cut):
            on = [pd.Timestamp(cut + step, unit="s") for step in (0, 1)] if attribute.name == "day" else []
            yield rows.sample(12, random_state=abs(int(cut))).assign(
                **{attribute.name: (on or [cut, np.nextafter(cut, np.inf)]) * 6}
            )


def with_other_types(frame):
    flag = (frame.smooth > 0.3).astype("boolean").mask(frame["count"].isna())
    return frame.assign(smooth=flag, y=frame.y.str[1:].astype(int))


def with_dates_as_target(frame):
    return frame.assign(y=pd.Timestamp("2021-01-01") + pd.to_timedelta((frame.y * 90).round(), "D"))


def with_scale_as_target(frame):
    return frame.assign(y=pd.qcut(frame.y, 4, labels=["poor", "fair", "good", "great"]))


def with_claims(frame):
    years = np.linspace(0.1, 1, len(frame))
    return frame.assign(years=years, y=np.floor(years * frame.y.abs()))


def fractional(tree):
    routes = np.where(tree.shape.is_leaf, 0, EVERY_BRANCH).astype(np.int32)
    return replace(tree, nodes=replace(tree.nodes, missing_branch=routes))


def awkward(blend=False):
    name, labels = 'it\'s "a"\n<b> `col]\\', AWKWARD
    leaves = np.eye(len(labels)) * np.arange(1, len(labels) + 1)
    entries = [(0, [[code] for code in range(len(labels))]), *leaves.tolist()]
    tree = made([category(name, *labels)], category("=cmd|' /C'", *labels), entries)
    return fractional(tree) if blend else tree, pd.DataFrame({name: [*labels, "new", None, "o'neil"]})


def case_matters():
    entries = [(0, [[0], [1, 3], [2]]), [5, 0, 0], [0, 1, 0], [0, 0, 1]]
    tree = made([category("x", "other", "a", "A", "b")], category("y", "p", "q", "r"), entries)
    return tree, pd.DataFrame({"x": ["a", "A", " A ", "b", "z", "", None]})


def neighbours():
    rng = np.random.default_rng(0)
    cuts = np.sort(
        np.append(rng.normal(size=200) * 10.0 ** rng.integers(-12, 20, 200), [0, 0.1, 1e-7, 2**40])
    )
    entries = [entry for at, cut in enumerate(cuts) for entry in ((0, cut), [at % 2, 1 - at % 2])]
    tree = made([number("x")], category("y", "a", "b"), [*entries, [0, 1]])
    return tree, pd.DataFrame({"x": np.concatenate([cuts, np.nextafter(cuts[cuts != 0], np.inf)])})


def deep(blend=False):
    rows = pd.DataFrame({"x": [*np.arange(-1, 2002, 37.0), 1998.5, 1999, np.nan]})
    return fractional(chain(2000)) if blend else chain(2000), rows


def bushy(levels=11):
    entries, pending, rng = [], [0], np.random.default_rng(0)
    while pending:
        level = pending.pop()
        entries.append((level, 0.5) if level < levels else rng.integers(1, 99, 3).tolist())
        pending += [level + 1] * 2 * (level < levels)
    tree = made([number(f"x{i}") for i in range(levels)], category("y", "a", "b", "c"), entries)
    rows = pd.DataFrame(rng.random((200, levels)) - 0.2, columns=tree.tested)
    return tree, rows.mask(rng.random(rows.shape) < 0.05)


def multiway():
    tree, rng = random_tree(300, most_branches=5), np.random.default_rng(0)
    rows = pd.DataFrame({each.name: rng.normal(size=200) for each in tree.inputs[:3]})
    rows["kind"] = rng.choice([*tree.inputs[3].labels, "new"], 200)
    return fractional(tree), rows.mask(rng.random(rows.shape) < 0.2)


def known_or_missing():
    tree = made([number("x")], category("y", "a", "b"), [(0, np.inf), [3, 0], [0, 1]])
    nodes = replace(tree.nodes, missing_branch=np.array([1, 0, 0], np.int32))
    return replace(tree, nodes=nodes), pd.DataFrame({"x": [1e300, None, -1]})


def cut_by_hand(**settings):
    editor = dt.shape(
        mixed(400, classes=3, missing=0.12), "y", method="cart", prune="none", max_depth=3, **settings
    )
    editor = editor.split(0, "smooth", at=[-1, -0.25, 0.5, 1.25])
    tree = editor.split(1, "day", at=["2020-03-01", "2020-09-30"]).tree
    rows = mixed(300, seed=1, classes=3, missing=0.15).drop(columns="y").astype({"size": "str"})
    return tree, pd.concat([rows, *on_thresholds(tree, rows)], ignore_index=True)


def with_telling_gaps(frame):
    return frame.assign(smooth=frame.smooth.mask((frame.y == "c1") & (frame.index % 3 == 0)))


COSTLY = {"error_cost": Mistakes(3, (("c0", "c1", 11), ("c2", "c1", 1.3))), "balance": True}
CASES = {
    **{
        way: lambda way=way: grown(missing=way)
        for way in ("learned", "common", "common_in_class", "fractional")
    },
    "c45": lambda: grown(2, method="c45", max_depth=None),
    "recipes": lambda: grown(choices=RECIPES, max_depth=7),
    "recipes, fractional": lambda: grown(choices=RECIPES, missing="fractional"),
    "error costs": lambda: grown(**COSTLY),
    "error costs, fractional": lambda: grown(missing="fractional", **COSTLY),
    "regression": lambda: grown(0),
    "regression, fractional": lambda: grown(0, missing="fractional"),
    "date target": lambda: grown(0, change=with_dates_as_target),
    "date target, fractional": lambda: grown(0, change=with_dates_as_target, missing="fractional"),
    "ordered": lambda: grown(0, change=with_scale_as_target, aim="order"),
    "ordered, fractional": lambda: grown(0, change=with_scale_as_target, aim="order", missing="fractional"),
    "medians, fractional": lambda: grown(0, aim="medians", missing="fractional"),
    "counts, fractional": lambda: grown(0, change=with_claims, exposure="years", missing="fractional"),
    "medians": lambda: grown(0, aim="medians"),
    "counts": lambda: grown(0, change=with_claims, exposure="years"),
    "other types": lambda: grown(
        choices={"count": {"type": "category", "missing": [3]}}, change=with_other_types
    ),
    "one leaf": lambda: grown(max_depth=0),
    "awkward": awkward,
    "awkward, fractional": lambda: awkward(blend=True),
    "case matters": case_matters,
    "neighbours": neighbours,
    "deep": deep,
    "deep, fractional": lambda: deep(blend=True),
    "bushy": bushy,
    "multiway, fractional": multiway,
    "known or missing": known_or_missing,
    "several cuts": cut_by_hand,
    "several cuts, fractional": lambda: cut_by_hand(missing="fractional"),
    "chaid": lambda: grown(change=with_telling_gaps, method="chaid", min_leaf=8, merge_p=0.4, max_p=0.5),
}


@cache
def case(name):
    return CASES[name]()


def records(rows):
    """Plain Python values, with None for missing."""
    cells = rows.astype(object).where(rows.notna(), None).to_dict("records")
    return [
        {k: v.to_pydatetime() if isinstance(v, pd.Timestamp) else v for k, v in row.items()} for row in cells
    ]


def assert_agrees(tree, rows, found):
    expected = tree.predict(rows)
    if expected.dtype.kind == "M":
        # A mean that falls on half a second may round either way.
        assert (np.abs(np.array(found, "datetime64[s]") - expected) <= np.timedelta64(1, "s")).all()
    elif tree.target.is_numeric:
        np.testing.assert_allclose(np.array(found, float), expected, rtol=1e-12, atol=1e-13)
    else:
        assert list(found) == expected.tolist()
