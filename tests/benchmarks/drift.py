"""How often `drift` raises a false alarm, and how often it catches a change.

Each table is halved at random. A tree is grown on one half, and months are drawn from the other, as they are or
after a change. Tables are made up, and from the corpus if BRANCHWORK_CORPUS is set. Arguments name the methods.
"""

import os
import sys
from collections import defaultdict
from itertools import islice, product
from pathlib import Path

import numpy as np
import pandas as pd

import dtengine as dt

SIZES, MONTHS, MOST_ROWS = (30, 100, 300, 1000), 5, 6000
METHODS = {
    "cart": {"method": "cart"},
    "unpruned": {"method": "cart", "prune": "none"},
    "auto": {},
}


def made_up(kind, seed):
    random = np.random.default_rng(seed)
    frame = pd.DataFrame(random.normal(size=(MOST_ROWS, 6)), columns=list("abcdef"))
    frame["income"] = random.lognormal(10, 0.5, MOST_ROWS)
    frame["shop"] = [f"s{each}" for each in random.zipf(1.6, MOST_ROWS) % 60]
    frame.loc[random.random(MOST_ROWS) < 0.05, "b"] = np.nan
    signal = frame.a + frame.b.fillna(0) / 2 + np.log(frame.income) - 10
    noisy = signal + random.logistic(size=MOST_ROWS)
    answers = {
        "rare": np.where(noisy > 3, "bad", "good"),
        "even": np.where(noisy > 0, "yes", "no"),
        "classes": pd.qcut(noisy, 4, labels=list("wxyz")).astype(str),
        "number": signal + random.normal(size=MOST_ROWS),
        "skewed": np.exp(signal / 2 + random.normal(size=MOST_ROWS)),
    }
    return frame.assign(y=answers[kind])


def tables():
    for seed, kind in enumerate(("rare", "even", "classes", "number", "skewed") * 2):
        yield "made up", kind, made_up(kind, seed)
    corpus = os.environ.get("BRANCHWORK_CORPUS")
    for path in sorted(Path(corpus).glob("[rt]*/*.csv*")) if corpus else ():
        frame = dt.read_table(path).to_frame()
        if len(frame) >= 200 and frame.shape[1] <= 70:
            yield "corpus", path.stem, frame.sample(min(len(frame), MOST_ROWS), random_state=0)


def changes(tree, pool, size, random):
    """Months of this size, by what was done to them."""
    month, target, root = pool.sample(size, random_state=random), tree.target.name, tree.split_at(0).attribute
    yield "none", month
    yield (
        "answers shuffled",
        month.assign(**{target: month[target].sample(frac=1, random_state=random).values}),
    )
    yield "root blank", month.assign(**{root.name: month[root.name].where(np.zeros(size, bool))})
    yield (
        "root missing in 20%",
        month.assign(**{root.name: month[root.name].where(random.random(size) > 0.2)}),
    )
    if root.kind == "number":
        yield "root times 100", month.assign(**{root.name: month[root.name] * 100})
    if len(pool) < 2 * size:
        return
    is_first = tree.apply(pool) < tree.shape.end[1]
    if 0.2 < is_first.mean() < 0.8:
        yield "root's odds tripled", pool.iloc[tilted(np.where(is_first, 3, 1), size, random)]
    if len(tree.classes) == 2:
        is_rare = pool[target] == pool[target].value_counts().index[-1]
        yield "event's odds doubled", pool.iloc[tilted(np.where(is_rare, 2, 1), size, random)]


def tilted(weights, size, random):
    return random.choice(len(weights), size, p=weights / weights.sum())


def main():
    alarms = defaultdict(list)
    for source, name, frame in tables():
        random = np.random.default_rng(0)
        target = "event" if "event" in frame else frame.columns[-1]
        is_old = random.random(len(frame)) < 0.5
        for method in sys.argv[1:] or METHODS:
            tree, pool = dt.fit(frame[is_old], target, **METHODS[method]), frame[~is_old]
            sizes = [each for each in SIZES if each <= len(pool) and len(tree) > 1]
            for number, size in product(range(MONTHS), sizes):
                for change, month in islice(changes(tree, pool, size, random), 1 if number else None):
                    found = dt.drift(tree, month, time="")
                    alarms[method, source, change, size].append(not found.holds)
                    if change == "none" and not found.holds:
                        print(f"{name}, {method}, {size} rows: {found.verdict}", flush=True)
    rates = pd.Series({key: f"{sum(each)}/{len(each)}" for key, each in alarms.items()})
    print(rates.unstack().to_string())


if __name__ == "__main__":
    main()
