"""What each stage of the default search earns: the same folds with one stage left out at a time.

python -m tests.benchmarks.ablation [STAGE ...]

Classes are measured on the corpus's tables of up to 1,000 rows, rates on its risk tables of up to 6,000, and numbers
on its regression tables of up to 5,000. The folds are those of seeds 2 and 3, which the published figures do not use.
"""

import os
import sys
import time
from contextlib import nullcontext
from pathlib import Path
from unittest.mock import patch

import numpy as np
import pandas as pd

import dtengine as dt
from dtengine.learners.distilled import learner, teacher
from tests.benchmarks import accuracy, regression, risk

SEEDS = 2, 3


def nothing(*_, **__):
    return None


STAGES = {
    "nothing": nullcontext(),
    "the teacher": patch.object(learner, "student_of", nothing),
    "its ridge": patch.object(
        teacher.KernelRidge, "_points", lambda _, values: np.zeros((1, len(values[0])), "f")
    ),
    "hidden pairs": patch.object(learner, "hidden_pairs", nothing),
}


def unexplained(table):
    """RMSE as a share of the target's spread."""
    target = table.names[-1]
    answers = table[target].values
    misses = [
        regression.ours(table, target, is_test)[0] - answers[is_test]
        for is_test in accuracy.folds_of(len(table), SEEDS)
    ]
    return np.sqrt(np.mean(np.concatenate(misses) ** 2)) / answers.std()


def figures(of_classes, of_rates, of_numbers):
    start = time.process_time()
    right, leaves = np.transpose([accuracy.measure(each, "auto", "classes", SEEDS) for each in of_classes])
    auc, skill, segments, _ = np.transpose([risk.measure(each, seed) for each in of_rates for seed in SEEDS])
    sizes = [np.exp(np.log(each).mean()) for each in (leaves, segments)]
    cells = (
        f"{100 * right.mean():.2f} | {sizes[0]:.1f} | {auc.mean():.2f} | {skill.mean():.2f} | {sizes[1]:.1f}"
    )
    rmse = 100 * np.mean([unexplained(each) for each in of_numbers])
    return f"{cells} | {rmse:.1f} | {time.process_time() - start:.0f}"


def main(*stages):
    corpus = Path(os.environ["BRANCHWORK_CORPUS"])
    names = pd.read_csv(corpus / "peer-accuracy.csv").table.unique()
    of_classes = [
        table for name in names if len(table := dt.read_table(corpus / "tables" / f"{name}.csv")) <= 1000
    ]
    of_rates = [
        table for path in sorted(corpus.glob("risk/*.csv")) if len(table := dt.read_table(path)) <= 6000
    ]
    of_numbers = [
        table
        for name in regression.TABLES
        if len(table := dt.read_table(corpus / "tables" / f"{name}.csv")) <= 5000
    ]
    print(
        f"{len(of_classes)} tables of classes, {len(of_rates)} of rates and {len(of_numbers)} of numbers.\n"
    )
    print(
        "| Left out | Accuracy | Leaves | AUC | Brier skill | Leaves | RMSE | CPU seconds |",
        "| --- " * 8 + "|",
        sep="\n",
    )
    for name in stages or STAGES:
        with STAGES[name]:
            print(f"| {name.capitalize()} | {figures(of_classes, of_rates, of_numbers)} |", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
