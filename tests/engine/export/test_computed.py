"""Trees on random expressions: `predict` on the original columns must equal every export that is run."""

import os
import random
from datetime import time
from functools import cache

import duckdb
import numpy as np
import pandas as pd
import pytest
import sqlglot

import dtengine as dt
from dtengine.data.expressions.functions import FUNCTIONS
from dtengine.export.code.dialects import DIALECTS
from dtengine.export.code.sql import where_clause
from tests.engine.export.cases import records
from tests.engine.export.test_runs import load  # noqa: F401

ROWS, SEEDS = 60, range(int(os.environ.get("BRANCHWORK_SEEDS", 6)))
LEAVES = {
    "number": ["a", "b", '"odd name"', "0", "2", "-1.5", "1000", "a", "b"],
    "text": ["s", "u", "'é'", "' GOLD'", "''", "s", "'it''s \\'"],
    "date": ["d", "e", "DATE '2024-02-29'", "d"],
    "condition": ["flag", "a IS NULL", "s IN ('gold', 'ÉCOLE')", "u LIKE '%1%'", "b BETWEEN 0 AND 2"],
    "time": ["t", "TIME '12:30'"],
    "duration": ["INTERVAL 90 MINUTE", "(t - TIME '06:00')"],
}
FORMS = [
    ("" if name.isidentifier() and name not in ("and", "or") else f"({{}} {name} {{}})", each)
    for name, forms in FUNCTIONS.items()
    for each in forms
    if name[0] != "_" and name != "replace"
]
SPECIAL = {
    "number": [("CAST({} AS DOUBLE)", "text"), ("({}) + 0", "condition"), ("CAST({} AS INT)", "number")],
    "text": [("replace({}, 'o', 'oo')", "text"), ("CAST({} AS TEXT)", "number")],
}


def expression(chance, wanted, depth, leaves=LEAVES):
    def part(own):
        return expression(chance, str(own), depth - 1, leaves)

    roll = chance.random()
    if depth == 0 or roll < 0.1:
        return f"({chance.choice(leaves[wanted])})"
    forms = [(pattern, each) for pattern, each in FORMS if each.result == wanted]
    if roll < 0.2 or not forms:
        return f"CASE WHEN {part('condition')} THEN {part(wanted)} {chance.choice(['', f'ELSE {part(wanted)}'])} END"
    if roll < 0.27:
        return f"{chance.choice(['coalesce', 'nullif'])}({part(wanted)}, {part(wanted)})"
    if roll < 0.37 and wanted in SPECIAL:
        pattern, own = chance.choice(SPECIAL[wanted])
        return f"({pattern.format(part(own))})"
    pattern, form = chance.choice(forms)
    parts = [part(each) for each in form.parameters.values()]
    return pattern.format(*parts) if pattern else f"({form.name}({', '.join(parts)}))"


@cache
def rows():
    chance = np.random.default_rng(0)

    def some(*values):
        return pd.Series([[*values, None][each] for each in chance.integers(0, len(values) + 1, ROWS)])

    def dates():
        days = [
            "2024-01-31",
            "2024-02-29",
            "2023-02-28 23:59:59",
            "1969-12-31 08:00",
            "1900-03-01",
            "2021-01-03",
        ]
        return pd.to_datetime(some(*days, "2000-12-31", "2040-03-31 12:00"), format="ISO8601")

    return pd.DataFrame(
        {
            "a": some(0.0, 1, -1, 2.5, -2.5, 7, 1000, 0.1, 999),
            "b": some(0.0, 2, 3, -4, 0.5, 31),
            "odd name": chance.normal(size=ROWS),
            "s": some("Gold", " gold ", "École", "silver", "", "12"),
            "u": some("A1", "-1.5", "007", "1.", "n/a", "o'o"),
            "d": dates(),
            "e": dates(),
            "t": some(time(0), time(12, 30), time(23, 59, 59)),
            "flag": some(True, False).astype("boolean"),
        }
    )


@cache
def grown(seed):
    """Each tree has a leaf for each value of its column, so that any other value gives another prediction."""
    chance, trees = random.Random(seed), []
    prepared = dt.prepare(
        rows(), {"a": {"missing": [999]}, "u": {"missing": ["n/a"], "rename": {"A1": "a 1"}}}
    )
    for wanted in ("number", "number", "number", "text", "condition", "date"):
        first = expression(chance, "number", 2)
        second = expression(chance, wanted, 3, LEAVES | {"number": [*LEAVES["number"], "x", "x", "x"]})
        table = dt.compute(prepared, {"x": first, "z": second})
        if wanted == "number" and chance.random() < 0.3 and len(np.unique(table["z"].values)) > 4:
            table = dt.prepare(table, {"z": {"bands": 3}})
        values = table["z"].values.astype(float)
        # Libraries may differ in the last digit of a logarithm.
        target = pd.factorize(pd.Series([f"{each:.9g}" for each in values]))[0].astype(str)
        if len(set(target)) > 1:
            table = dt.Table((table["z"], *dt.Table.from_frame(pd.DataFrame({"y": target})).stored))
            table = dt.prepare(table, {"z": {"role": "input"}})
            tree = dt.fit(table, "y", method="cart", prune="none", min_leaf=1, aim="classes", group="")
            trees.append((f"x = {first}; z = {second}", tree, tree.predict(table).tolist()))
    return trees


def agree(seed, run):
    for text, tree, expected in grown(seed):
        assert list(run(tree)) == expected, text


every_seed = pytest.mark.parametrize("seed", SEEDS)


@every_seed
def test_predict_and_a_saved_tree(seed, tmp_path):
    def run(tree):
        dt.save_tree(tree, tmp_path / "tree.json")
        return dt.load_tree(tmp_path / "tree.json").predict(rows())

    agree(seed, run)


@every_seed
def test_python(seed):
    def run(tree):
        exec(dt.export(tree, "python"), module := {})
        return map(module["predict"], records(rows()))

    agree(seed, run)


@pytest.mark.parametrize("dialect", ["sqlite", "duckdb", "postgresql"])
def test_sql(dialect, load):  # noqa: F811
    query = load(rows().assign(t=rows()["t"].map(str, na_action="ignore").astype("str")))
    for seed in SEEDS:
        agree(
            seed,
            lambda tree: query(dt.export(tree, "sql", dialect=dialect)).sort_values("place")["prediction"],
        )


def tenure_tree(text="months_between(d, e) / b + (s = 'gold')"):
    table = dt.compute(dt.prepare(rows(), steps=["rename b, size"]), {"z": text.replace(" b ", " size ")})
    table = dt.compute(table, {"y": "CASE WHEN z > 0 THEN 'up' WHEN size > 2 THEN 'big' ELSE 'down' END"})
    roles = {name: {"role": "input" if name in ("z", "size") else "ignored"} for name in table.names[:-1]}
    return dt.fit(
        dt.prepare(table, roles), "y", method="cart", prune="none", min_leaf=1, aim="classes", group=""
    )


def test_a_where_clause_selects_a_leafs_rows():
    tree = tenure_tree()
    assert tree.tested == ["size", "z"]
    with duckdb.connect() as database:
        database.register("cases", rows().reset_index(names="place"))
        for leaf in np.flatnonzero(tree.shape.is_leaf):
            found = database.execute(
                f"SELECT place FROM cases {where_clause(tree, leaf, 'duckdb')}"
            ).fetchall()
            assert sorted(place for (place,) in found) == np.flatnonzero(tree.apply(rows()) == leaf).tolist()


@pytest.mark.parametrize("dialect", sorted(DIALECTS.keys() - {"sqlite", "duckdb", "postgresql"}))
def test_other_databases_get_sql_that_parses_or_are_told_why_not(dialect):
    sqlglot.parse_one(dt.export(tenure_tree(), "sql", dialect=dialect), dialect.replace("sqlserver", "tsql"))
    with pytest.raises(dt.DataError, match=r"cannot carry the computed column “z” = strpos"):
        dt.export(tenure_tree("strpos(s, 'o')"), "sql", dialect=dialect)


def test_pmml_carries_what_it_can(jpmml):
    given = [
        {name: value.isoformat() if hasattr(value, "hour") else value for name, value in row.items()}
        for row in records(rows())
    ]
    given = pd.DataFrame(given).astype(object).where(rows().notna(), None)
    trees = [(text, tree) for seed in SEEDS[:4] for text, tree, _ in grown(seed)]
    carried = 0
    for text, tree in [("tenure", tenure_tree()), *trees]:
        try:
            evaluator = jpmml(dt.export(tree, "pmml"))
        except dt.DataError as error:
            assert text != "tenure" and "PMML cannot carry the computed column “z”" in str(error)
            continue
        found, errors = evaluator.evaluateAll(given, error_col=None)
        assert errors is None or errors.isna().all(), (text, errors.dropna().iloc[0])
        assert found["prediction"].tolist() == tree.predict(rows()).tolist(), text
        carried += 1
    assert carried > 3
