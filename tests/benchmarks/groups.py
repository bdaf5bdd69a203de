"""Whether the reported accuracy holds for new people, which tables are found to have groups, and how quickly.

python -m tests.benchmarks.groups [panels | made-up | corpus | speed]
"""

import os
import sys
import time
from pathlib import Path

import numpy as np
import pandas as pd

import dtengine as dt
from dtengine.data.groups.grouping import find_groups, groups_note, key_columns
from dtengine.data.table import Table
from dtengine.data.unfit import unfit_reason
from tests import panels as made

PEOPLE = {"Cracker": "id", "Males": "nr", "PSID7682": "id", "rwm5yr": "id"}


def corpus_files(*folders):
    return [
        path for name in folders for path in sorted(Path(os.environ["BRANCHWORK_CORPUS"], name).glob("*.csv"))
    ]


def on_new_people(frame, target, people, **settings):
    """Five folds of people, dealt here and not by the engine."""
    codes, names = pd.factorize(people)
    folds = (np.random.default_rng(1).permutation(len(names)) % 5)[codes]
    hits = 0
    for fold in range(5):
        tree, new = dt.fit(frame[folds != fold], target, **settings), frame[folds == fold]
        hits += np.sum(tree.predict(new) == new[target].to_numpy())
    return hits / len(frame)


def panels():
    print(
        "| Table | Reported | On new people | Person tested | Reported, column removed | Reported, no groups |"
    )
    for path in corpus_files("panels"):
        frame, person = pd.read_csv(path), PEOPLE[path.stem]
        target = frame.columns[-1]
        reported, real = dt.evaluate(frame, target)["accuracy"], on_new_people(frame, target, frame[person])
        tested = person in dt.fit(frame, target).tested
        unnamed = dt.evaluate(frame.drop(columns=person), target)["accuracy"]
        plain = dt.evaluate(frame, target, group="")["accuracy"]
        print(
            f"| {path.stem} | {reported:.1%} | {real:.1%} | {tested} | {unnamed:.1%} | {plain:.1%} |",
            flush=True,
        )


def made_up():
    print("| Random answers | Keys found | Reported | Blind guess | Reported, no groups |")
    for name, (make, keys) in made.GROUPED.items():
        table = Table.from_frame(make())
        found, plain = (dt.evaluate(table, "left", group=group).validation for group in (None, ""))
        figures = f"{found.accuracy:.1%} | {found.majority_accuracy:.1%} | {plain.accuracy:.1%}"
        print(f"| {name} | {key_columns(table, 'left', None) == keys} | {figures} |", flush=True)


def corpus():
    paths = corpus_files("tables", "risk")
    notes = {path.stem: groups_note(table := dt.read_table(path), table.names[-1], None) for path in paths}
    print(*(f"{name}: {note}" for name, note in notes.items() if note), sep="\n")
    print(f"No groups in {sum(not note for note in notes.values())} of {len(notes)} tables.")


def speed():
    random = np.random.default_rng(0)
    long = made.customers(125_000, shuffled=True)
    wide = pd.DataFrame(random.integers(300, size=(2000, 5000))).add_prefix("x")
    frames = {
        "1,000,000 rows, a key": long,
        "1,000,000 rows, no key": long.drop(columns="customer_id"),
        "1,000,000 rows, no groups": made.strangers(1_000_000),
        "5,000 columns": wide.assign(left=made.strangers(2000).left),
    }
    dt.fit(made.strangers(100), "left")
    for name, frame in frames.items():
        table = Table.from_frame(frame)
        for column in table.stored:
            unfit_reason(column)  # a fit does this anyway
        start = time.process_time()
        find_groups(table, "left")
        searched = time.process_time()
        dt.fit(table, "left")
        print(f"{name}: {searched - start:.2f} s of CPU, and {time.process_time() - searched:.1f} s to fit")


if __name__ == "__main__":
    parts = {"panels": panels, "made-up": made_up, "corpus": corpus, "speed": speed}
    for part in sys.argv[1:] or parts:
        parts[part]()
