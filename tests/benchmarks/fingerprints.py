"""The trees, figures and CPU times of all methods on the corpus, to hold a redesign against what it replaces.

python -m tests.benchmarks.fingerprints OUT.csv [EARLIER.csv]

It uses only public names, so it also runs in a checkout of an earlier release.
"""

import hashlib
import os
import sys
import time
from pathlib import Path

import numpy as np
import pandas as pd

import dtengine as dt

METHODS = {
    "auto": {},
    "id3": {"method": "id3"},
    "c45": {"method": "c45"},
    "cart": {"method": "cart", "folds": 5},
    "reduced error": {"method": "cart", "prune": "reduced_error"},
}
PRICED = {
    "eg2": {},
    "cheapest": {"error_cost": 500},
    "budget": {"cost_budget": 20},
    "cap": {"method": "c45", "cost_cap": 30},
}
MOST_ROWS_TO_EVALUATE = 400


def fingerprint(table, **settings):
    start, target = time.process_time(), table.names[-1]
    tree = dt.fit(table, target, **settings)
    seconds, graph = time.process_time() - start, dt.to_networkx(tree)
    nodes = [(each["attribute"], each["threshold"], round(each["count"], 6)) for each in graph.nodes.values()]
    digest = hashlib.sha256(repr((nodes, tree.predict(table).tolist())).encode()).hexdigest()[:12]
    figure = np.nan
    if len(table) <= MOST_ROWS_TO_EVALUATE and "cost_budget" not in settings:
        figure = dt.evaluate(table, target, **settings)["accuracy" if tree.classes else "rmse"]
    return {"leaves": tree.n_leaves, "tree": digest, "figure": round(figure, 9), "seconds": seconds}


def record(corpus):
    dt.fit(dt.sample("penguins").table(), "species")  # so that no time includes loading the kernels
    for path in sorted((corpus / "tables").glob("*.csv")):
        table, prices = dt.read_table(path), corpus / "costs" / path.name
        priced = {
            name: each | {"costs": dt.read_costs(prices)} for name, each in PRICED.items() if prices.exists()
        }
        for name, settings in (METHODS | priced).items():
            yield {"table": path.stem, "method": name} | fingerprint(table, **settings)


def main(out, earlier=None):
    pd.DataFrame(record(Path(os.environ["BRANCHWORK_CORPUS"]))).to_csv(out, index=False)
    if earlier:
        old, new = (pd.read_csv(each, index_col=["table", "method"]) for each in (earlier, out))
        changes = old.drop(columns="seconds").compare(new.drop(columns="seconds"))
        print(f"{len(changes)} of {len(new)} differ", changes.to_string() if len(changes) else "", sep="\n")
        print(
            "CPU time against the earlier:",
            (new.seconds.groupby("method").sum() / old.seconds.groupby("method").sum()).round(2).to_string(),
            sep="\n",
        )


if __name__ == "__main__":
    main(*sys.argv[1:])
