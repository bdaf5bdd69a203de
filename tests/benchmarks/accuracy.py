"""Accuracy and size of a method on the corpus, beside other tools' on the same folds.

python -m tests.benchmarks.accuracy [METHOD [AIM]]
"""

import os
import sys
from pathlib import Path

import numpy as np
import pandas as pd

import dtengine as dt


def folds_of(rows, seeds=(0, 1)):
    for seed in seeds:
        numbers = np.random.default_rng(seed).permutation(rows) % 5
        yield from (numbers == fold for fold in range(5))


def measure(table, method, aim=None, seeds=(0, 1)):
    target, scores = table.names[-1], []
    answers = table.to_frame()[target].to_numpy()
    for is_test in folds_of(len(table), seeds):
        tree = dt.fit(table.take(~is_test), target, method=method, aim=aim, task="classification")
        scores.append((np.mean(tree.predict(table.take(is_test)) == answers[is_test]), tree.n_leaves))
    return np.mean(scores, axis=0)


def main(method="auto", aim=None):
    corpus = Path(os.environ["BRANCHWORK_CORPUS"])
    results = pd.read_csv(corpus / "peer-accuracy.csv")
    for name in results.table.unique():
        accuracy, leaves = measure(dt.read_table(corpus / "tables" / f"{name}.csv"), method, aim)
        print(f"{name}: {accuracy:.2%}, {leaves:.1f} leaves", file=sys.stderr)
        results.loc[len(results)] = name, f"Branchwork {method}", accuracy, leaves
    print("| Tool | Mean accuracy | Leaves (geometric mean) |\n| --- | --- | --- |")
    for peer, own in sorted(results.groupby("peer"), key=lambda group: -group[1].accuracy.mean()):
        print(f"| {peer} | {own.accuracy.mean() * 100:.2f} | {np.exp(np.log(own.leaves).mean()):,.1f} |")


if __name__ == "__main__":
    main(*sys.argv[1:])
