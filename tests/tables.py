"""Small tables that many tests share: textbook ones typed from their facts, and generated ones."""

import itertools

import numpy as np
import pandas as pd


def _typed(text):
    header, *rows = (line.split() for line in text.strip().splitlines())
    frame = pd.DataFrame(rows, columns=header)
    return frame.apply(lambda column: pd.to_numeric(column) if column.str.isdigit().all() else column)


def golf():
    return _typed("""
        outlook temperature humidity windy play
        sunny 85 85 no no\n sunny 80 90 yes no\n overcast 83 78 no yes\n rain 70 96 no yes\n rain 68 80 no yes
        rain 65 70 yes no\n overcast 64 65 yes yes\n sunny 72 95 no no\n sunny 69 70 no yes\n rain 75 80 no yes
        sunny 75 70 yes yes\n overcast 72 90 yes yes\n overcast 81 75 no yes\n rain 71 80 yes no
    """)


def tennis():
    return _typed("""
        Outlook Temperature Humidity Wind PlayTennis
        Sunny Hot High Weak No\n Sunny Hot High Strong No\n Overcast Hot High Weak Yes\n Rain Mild High Weak Yes
        Rain Cool Normal Weak Yes\n Rain Cool Normal Strong No\n Overcast Cool Normal Strong Yes
        Sunny Mild High Weak No\n Sunny Cool Normal Weak Yes\n Rain Mild Normal Weak Yes
        Sunny Mild Normal Strong Yes\n Overcast Mild High Strong Yes\n Overcast Hot Normal Weak Yes
        Rain Mild High Strong No
    """)


def two_letters(times=1):
    rows = [(first, second, "yes" if first != second else "no") for first in "AB" for second in "AB"]
    return pd.DataFrame(rows * times, columns=["first", "second", "differ"])


def x_or_y_and_z():
    rows = [(x, y, z, (x or y) and z) for x, y, z in itertools.product([False, True], repeat=3)]
    return pd.DataFrame(rows, columns=["X", "Y", "Z", "out"])


def mixed(rows, seed=0, classes=2, missing=0.0):
    """Inputs of every kind, and a noisy target `y` that depends on most. No classes gives a numeric target."""
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame(
        {
            "smooth": rng.normal(size=rows),
            "skewed": np.where(rng.random(rows) < 0.6, 0, rng.lognormal(size=rows)),
            "count": rng.integers(0, 7, rows).astype(float),
            "colour": rng.choice(
                ["red", "green", "blue", "grey", "pink"], rows, p=[0.4, 0.3, 0.15, 0.1, 0.05]
            ),
            "size": pd.Categorical.from_codes(rng.integers(0, 4, rows), ["S", "M", "L", "XL"], ordered=True),
            "day": pd.Timestamp("2020-01-01") + pd.to_timedelta(rng.integers(0, 400, rows), "D"),
        }
    )
    signal = (
        frame.smooth + (frame.skewed > 1) + frame.colour.isin(["green", "grey"]) + frame["size"].cat.codes / 3
    )
    signal += (frame.day > "2020-07-01") * 0.5 + rng.normal(size=rows) * 0.7
    frame = frame.mask(rng.random(frame.shape) < missing)
    ranks = signal.rank(method="first").to_numpy().astype(int) - 1
    return frame.assign(y=[f"c{rank * classes // rows}" for rank in ranks] if classes else signal)


def loans(rows, seed=0, signal=1.0, late=False):
    """About a tenth go bad, the more so with debt and the less with income. `late` adds a third class."""
    random = np.random.default_rng(seed)
    debt, income = random.normal(size=(2, rows)).round(2)
    odds = np.exp(signal * (debt - 0.5 * income) - 2.5)
    status = np.where(random.random(rows) < odds / (1 + odds), "bad", "good")
    if late:
        status = np.where((status == "good") & (random.random(rows) < 0.2), "late", status)
    return pd.DataFrame({"debt": debt, "income": income, "status": status})


def churn_workbook(path, seed, sheet="Usage"):
    """Writes customers and their monthly rows. Returns the customers with their tenure and ratio, worked out here."""
    random, count = np.random.default_rng(seed), 300
    as_of = pd.Timestamp(2024, 5 + seed, 28) - pd.to_timedelta(random.integers(0, 3, count) * 365, unit="D")
    signup = as_of - pd.to_timedelta(random.integers(10, 1000, count), unit="D")
    people = pd.DataFrame({"customer": np.arange(1, count + 1), "signup": signup, "as_of": as_of})
    people["fee"] = random.integers(5, 100, count)
    usage = people[5:].loc[lambda rows: rows.index.repeat(4)]
    months = usage["as_of"] + pd.to_timedelta(np.tile([-70, -40, -10, 20], count - 5), unit="D")
    calls = random.poisson(usage["fee"] * np.repeat(random.uniform(0, 0.6, count - 5), 4))
    usage = pd.DataFrame(
        {"Customer ID": usage["customer"].map("{:05}".format), "month": months, "calls": calls}
    )
    known = usage[months < people["as_of"][usage.index]]["calls"].groupby(level=0).sum()
    tenure = (as_of.year - signup.year) * 12 + as_of.month - signup.month - (as_of.day < signup.day)
    ratio = known.reindex(people.index, fill_value=0) / people["fee"]
    people["left"] = np.where((tenure < 12) | (ratio < 0.5), "yes", "no")
    with pd.ExcelWriter(path) as book:
        people.to_excel(book, sheet_name="Customers", index=False)
        usage.to_excel(book, sheet_name=sheet, index=False)
    return people.assign(tenure=tenure, ratio=ratio)
