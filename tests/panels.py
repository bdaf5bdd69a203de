"""Made-up tables with several rows for each customer."""

import numpy as np
import pandas as pd


def customers(count=400, rows=8, seed=0, uneven=False, shuffled=False):
    """Each customer's answer is random, so only remembering customers can beat a guess."""
    random = np.random.default_rng(seed)
    sizes = random.geometric(1 / rows, count) if uneven else np.full(count, rows)
    who = np.repeat(np.arange(count), sizes)
    frame = pd.DataFrame(
        {
            "customer_id": who + 1001,
            "month": np.concatenate([np.arange(size) for size in sizes]) + 1,
            "age": random.integers(18, 80, count)[who],
            "income": random.lognormal(10, 0.5, count).round(2)[who],
            "region": random.choice(["north", "south", "east", "west"], count)[who],
            "usage": random.normal(50, 10, len(who)).round(1),
            "left": random.choice(["no", "yes"], count)[who],
        }
    )
    return frame.sample(frac=1, random_state=seed).reset_index(drop=True) if shuffled else frame


def strangers(rows=3000, seed=0):
    """One row each, and an answer that follows a real input."""
    random = np.random.default_rng(seed)
    age = random.integers(18, 80, rows)
    return pd.DataFrame(
        {
            "age": age,
            "usage": random.normal(50, 10, rows).round(1),
            "plan": random.choice(["basic", "plus", "max"], rows),
            "left": np.where(random.random(rows) < age / 100, "yes", "no"),
        }
    )


def _texts(numbers, pattern="C{:05d}"):
    return numbers.map(pattern.format)


def _scattered(numbers):
    return np.random.default_rng(1).choice(10**7, numbers.max() + 1, replace=False)[numbers]


def _words(numbers):
    return numbers.map(
        lambda number: "".join("bdfgklmnrs"[int(digit)] + "a" for digit in str(number)).title()
    )


def _key(frame, name, change=lambda numbers: numbers):
    return frame.assign(customer_id=change(frame.customer_id)).rename(columns={"customer_id": name})


def _households(frame, name):
    homes = (frame.customer_id - 1001) // 3
    answers = np.random.default_rng(2).choice(["no", "yes"], homes.max() + 1)[homes]
    return frame.assign(**{name: homes + 1}).drop(columns="left").assign(left=answers)


def _copies(make, columns, count=400, times=8):
    random = np.random.default_rng(3)
    frame = pd.DataFrame(make(random, (count, columns))).add_prefix("x")
    frame["left"] = random.choice(["no", "yes"], count)
    return frame.loc[frame.index.repeat(times)].sample(frac=1, random_state=0).reset_index(drop=True)


def _bare(**shape):
    return customers(**shape)[["customer_id", "usage", "left"]]


GROUPED = {
    "sorted": (customers, ["customer_id"]),
    "shuffled, uneven": (lambda: customers(uneven=True, shuffled=True), ["customer_id"]),
    "mostly one row": (lambda: customers(2000, 1.3, uneven=True, shuffled=True), ["customer_id"]),
    "text key": (lambda: _key(customers(shuffled=True), "customer", _texts), ["customer"]),
    "unnamed text key": (lambda: _key(customers(uneven=True, shuffled=True), "v1", _texts), ["v1"]),
    "unnamed words": (lambda: _key(customers(shuffled=True), "v1", _words), ["v1"]),
    "unnamed scattered numbers": (lambda: _key(customers(shuffled=True), "v1", _scattered), ["v1"]),
    "misleading name": (lambda: _key(customers(uneven=True, shuffled=True), "score"), ["score"]),
    "unnamed key, no traits": (lambda: _key(_bare(shuffled=True), "v1"), ["v1"]),
    "person in household": (
        lambda: _households(customers(900, 4, shuffled=True), "household_id"),
        ["household_id", "customer_id"],
    ),
    "two unnamed keys": (
        lambda: _key(_households(customers(900, 4, shuffled=True), "v2"), "v1"),
        ["v2", "v1"],
    ),
    "no key": (lambda: customers(uneven=True, shuffled=True).drop(columns="customer_id"), []),
    "no key, rounded traits": (
        lambda: (
            customers(1000)
            .drop(columns="customer_id")
            .round({"income": -2})
            .assign(tenure=np.repeat(np.random.default_rng(4).integers(1, 120, 1000), 8))
            .pipe(lambda frame: frame[[*frame.columns.drop("left"), "left"]])
        ),
        [],
    ),
    "no key, one trait": (lambda: customers(shuffled=True)[["income", "usage", "left"]], []),
    "no key, runs of months": (lambda: customers()[["month", "region", "usage", "left"]], []),
    "copied measurements": (lambda: _copies(lambda random, shape: random.normal(size=shape), 5), []),
    "copied whole numbers": (lambda: _copies(lambda random, shape: random.integers(1000, size=shape), 5), []),
    "copied categories": (lambda: _copies(lambda random, shape: random.choice(list("abcd"), shape), 8), []),
}
"""By name: what makes the table, and its keys, the coarsest first."""
