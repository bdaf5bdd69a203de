"""Ranking and calibration of the default on the corpus's yes/no business tables, beside other tools'.

python -m tests.benchmarks.risk [SEED]

The other tools' figures are those of seed 0.
"""

import os
import sys
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.metrics import brier_score_loss, roc_auc_score

import dtengine as dt
from tests.benchmarks.accuracy import folds_of


def figures(said, is_event, is_test):
    """AUC in points, and Brier skill in percent."""
    truth = is_event[is_test]
    blind = np.full(len(truth), is_event[~is_test].mean())
    return 100 * roc_auc_score(truth, said), 100 * (
        1 - brier_score_loss(truth, said) / brier_score_loss(truth, blind)
    )


def measure(table, seed=0, target="event", event="yes"):
    """The figures and the leaves, as means over the folds, and the fewest rows in a leaf."""
    is_event, scores = table.to_frame()[target].to_numpy() == event, []
    for is_test in folds_of(len(table), seeds=(seed,)):
        tree = dt.fit(table.take(~is_test), target)
        said = tree.predict_proba(table.take(is_test))[:, tree.classes.index(event)]
        scores.append((*figures(said, is_event, is_test), tree.n_leaves, tree.counts.min()))
    return *np.mean(scores, axis=0)[:3], min(each[3] for each in scores)


def main(seed=0):
    corpus = Path(os.environ["BRANCHWORK_CORPUS"])
    results, smallest = pd.read_csv(corpus / "peer-risk.csv"), np.inf
    for name in results.table.unique():
        auc, skill, leaves, rows = measure(dt.read_table(corpus / "risk" / f"{name}.csv"), int(seed))
        print(f"{name}: AUC {auc:.1f}, skill {skill:.1f}, {leaves:.1f} leaves", file=sys.stderr)
        results.loc[len(results)] = {
            "table": name,
            "peer": "Branchwork",
            "auc": auc,
            "skill": skill,
            "leaves": leaves,
        }
        smallest = min(smallest, rows)
    print("| Tool | AUC | Brier skill | Leaves (geometric mean) |\n| --- | --- | --- | --- |")
    for peer, own in sorted(results.groupby("peer"), key=lambda group: -group[1].auc.mean()):
        leaves = np.exp(np.log(own.leaves).mean())
        print(f"| {peer} | {own.auc.mean():.2f} | {own.skill.mean():.2f} | {leaves:.1f} |".replace("nan", ""))
    print(f"\nThe smallest leaf has {smallest:.0f} rows.")


if __name__ == "__main__":
    main(*sys.argv[1:])
