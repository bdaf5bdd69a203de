"""A lender's tables, which nothing is tuned to: several loans for each borrower, their payments, and next month's."""

import sqlite3
from contextlib import closing

import duckdb
import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv

from tests.benchmarks.sweep.features import EVENT

SCALE = ["Very dissatisfied", "Dissatisfied", "Neutral", "Satisfied", "Very satisfied"]


def loans(rows, seed=0, first_day="2019-01-01", days=2190):
    rng = np.random.default_rng(seed)
    borrower = rng.integers(people := max(rows // 3, 1), size=rows)

    def own(values):
        return values[borrower]

    def words(name, count):
        return np.char.add(name, ((rng.zipf(1.3, rows) - 1) % count).astype(str))

    income, bureau = own(rng.lognormal(10.8, 0.5, people).round(-2)), own(rng.normal(680, 60, people).round())
    use, years = rng.beta(1.5, 3, rows).round(3), rng.uniform(0.1, 5, rows).round(2)
    amount = (income * rng.gamma(2, 0.1, rows) + 500).round(-1)
    risk = (680 - bureau) / 70 + 2 * use + amount / income * (use > 0.5) + own(rng.normal(0, 0.5, people))
    mood = np.digitize(rng.logistic(size=rows) - risk / 2 + 1, [-2, -0.7, 0.5, 2])
    columns = {
        "borrower_id": np.char.add("B", (borrower + 10**7).astype(str)),
        "issued": (np.datetime64(first_day) + rng.integers(days, size=rows)).astype(str),
        "income": np.where(own(rng.random(people)) < 0.1, np.nan, income),
        "bureau": np.where(rng.random(rows) < 0.03, np.nan, bureau),
        "amount": amount,
        "utilisation": use,
        "term": rng.choice([12, 36, 60], rows),
        "purpose": words("purpose", 14),
        "state": words("state", 50),
        "broker": words("broker", 400),
        "housing": own(rng.choice(["rent", "own", "mortgage"], people)),
        "years": years,
        "claims": rng.poisson(years * np.exp(risk / 2 - 3)),
        "balance": (amount * use * rng.lognormal(0, 1, rows)).round(2),
        "satisfaction": np.take(SCALE, mood),
        **{f"Q7_{box}": (rng.random(rows) < 0.1 * box).astype(int) for box in range(1, 5)},
        EVENT: np.where(risk + rng.logistic(size=rows) > 4.8, "yes", "no"),
    }
    return pd.DataFrame(columns)


def write_all(folder, rows):
    """Files that are there already are kept."""
    if (folder / "loans.csv").exists():
        return
    folder.mkdir(parents=True, exist_ok=True)
    frame, rng = loans(rows), np.random.default_rng(2)
    payments = {
        "borrower_id": rng.choice(frame.borrower_id.to_numpy(), rows),
        "day": (np.datetime64("2018-06-01") + rng.integers(2400, size=rows)).astype(str),
        "paid": rng.gamma(2, 150, rows).round(2),
    }
    for name in ("loans.db", "loans.duckdb"):
        (folder / name).unlink(missing_ok=True)
    with closing(sqlite3.connect(folder / "loans.db")) as connection:
        frame.to_sql("loans", connection, index=False, chunksize=50_000)
    with duckdb.connect(folder / "loans.duckdb") as connection:
        typed = pa.Table.from_pandas(frame.astype({"issued": "datetime64[s]"}))
        connection.from_arrow(typed).create("loans")
    tables = {
        "payments": pd.DataFrame(payments),
        "next": loans(rows // 5, 1, "2025-01-01", 90),
        "loans": frame,
    }
    for name, each in tables.items():
        options = pyarrow.csv.WriteOptions(quoting_style="none")
        pyarrow.csv.write_csv(pa.Table.from_pandas(each), folder / f"{name}.csv", options)
