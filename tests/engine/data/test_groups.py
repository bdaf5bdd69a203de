import numpy as np
import pandas as pd
import pytest

import dtengine as dt
from dtengine.data.groups.grouping import find_groups, groups_note, key_columns
from dtengine.data.groups.search import search
from dtengine.data.roles import choose_inputs
from dtengine.data.table import Table
from tests.panels import GROUPED, customers, strangers


@pytest.mark.parametrize("shape", GROUPED)
def test_groups_are_found_whatever_their_shape(shape):
    make, keys = GROUPED[shape]
    frame = make()
    table = Table.from_frame(frame)
    grouping = find_groups(table, "left")
    assert key_columns(table, "left", None) == keys
    assert choose_inputs(table, "left")[0] == [name for name in frame if name not in (*keys, "left")]
    mixed = frame.groupby(grouping.keys).left.nunique() > 1
    assert mixed.mean() < 0.05 and len(mixed) < 0.8 * len(frame)


def real_inputs():
    random, rows = np.random.default_rng(5), 5000
    place, height, weight = (random.integers(*span, rows) for span in ((0, 800), (150, 195), (50, 100)))
    by_place = np.where(random.random(rows) < random.random(800)[place], "yes", "no")
    trait, people = random.random(800)[place], random.integers(1000, 10**5, 800)[place]
    return {
        "postcode with its own figures": {
            "zip": place + 10000,
            "people": people,
            "v1": trait,
            "left": by_place,
        },
        "product": {"product_id": place, "v1": people, "v2": trait, "left": by_place},
        "stores by their values": {"v1": [f"Store {each}" for each in place], "left": by_place},
        "forty codes": {"v1": [f"R{each % 40}" for each in place], "left": by_place},
        "sorted number": {"v1": np.sort(place)},
        "number that decides": {"v1": place, "left": np.where(place > 400, "yes", "no")},
        "computed": {"v1": height, "v2": weight, "v3": weight / height**2, "v4": height * 2.54},
        "misleading names": {"household": place % 12, "customer_id": place % 3, "customer_age": weight},
    }


@pytest.mark.parametrize("case", real_inputs())
def test_real_inputs_are_not_groups(case):
    table = Table.from_frame(strangers(5000).assign(**real_inputs()[case]))
    assert find_groups(table, "left") is None
    assert not choose_inputs(table, "left")[1]


def loyal(rows=4000, seed=0):
    """Purchases in order of household, with no key and no traits."""
    random = np.random.default_rng(seed)
    home = np.cumsum(random.random(rows) < 0.06)
    liked = np.where(
        random.random(rows) < 0.03, random.integers(3, size=rows), random.integers(3, size=rows)[home]
    )
    prices = {f"price{each}": random.integers(90, 110, rows) / 100 for each in range(3)}
    return pd.DataFrame(prices).assign(left=np.array(list("abc"))[liked]), home


@pytest.mark.parametrize("is_number", [False, True])
def test_neighbours_with_like_answers_are_held_out_in_runs(is_number):
    frame, home = loyal()
    if is_number:
        frame["left"] = pd.factorize(frame.left)[0] + np.random.default_rng(1).random(len(frame)) / 2
    grouping = find_groups(Table.from_frame(frame), "left")
    assert grouping.unit == "runs of rows" and grouping.note.startswith("Neighbouring rows")
    assert (pd.Series(grouping.keys).groupby(home).nunique() > 1).mean() < 0.15


def test_sorted_tables_are_not_runs():
    frame, home = loyal()
    random = np.random.default_rng(1)
    wave = np.sin(np.arange(len(frame)) / 7) + random.normal(0, 0.05, len(frame))
    for each in (
        frame.sample(frac=1, random_state=0),
        frame.sort_values("left"),
        frame.assign(store=[f"Store {each}" for each in random.permutation(len(home))[home]]),
        frame.assign(height=np.sort(random.normal(size=len(frame)))),
        frame.assign(heat=wave, left=wave > 0),
        strangers().sort_values(["plan", "left", "age"]),
    ):
        assert find_groups(Table.from_frame(each), "left") is None


def test_natural_repeats_are_not_groups():
    few = pd.DataFrame(np.random.default_rng(0).choice(list("abcd"), (4000, 5))).add_prefix("x")
    design = pd.MultiIndex.from_product([range(5)] * 5).to_frame(index=False).add_prefix("x")
    for frame in (few, pd.get_dummies(few, dtype=int), design):
        left = pd.factorize(frame.iloc[:, 0])[0] + pd.factorize(frame.iloc[:, 3])[0] > 1
        assert find_groups(Table.from_frame(frame.assign(left=left)), "left") is None


def test_a_large_table_is_judged_by_a_sample_once():
    table = Table.from_frame(customers(10_000, 3, shuffled=True).drop(columns="customer_id"))
    assert 9900 < len(np.unique(find_groups(table, "left").keys)) <= 10_000
    assert search(table.take(np.arange(100)), "left") is search(table, "left")


def test_roles_and_the_setting():
    table = Table.from_frame(customers(100))

    def outcome(role, name="customer_id", group=None):
        prepared = dt.prepare(table, {name: {"role": role}})
        grouping = find_groups(prepared, "left", group)
        return grouping and grouping.column, name in choose_inputs(prepared, "left", group=group)[0]

    assert outcome("automatic") == outcome("ignored") == ("customer_id", False)
    assert outcome("input") == outcome("automatic", group="") == (None, True)
    assert outcome("group", "region") == outcome("automatic", "region", "region") == ("region", False)
    assert "is set to be an input" in groups_note(
        dt.prepare(table, {"customer_id": {"role": "input"}}), "left", None
    )
    assert "customer_id" not in choose_inputs(table, "left", group="region")[0]
    with pytest.raises(dt.DataError, match="both the target and the group"):
        dt.fit(table, "left", group="left")
    with pytest.raises(dt.DataError, match="no column named “custmer”"):
        dt.fit(table, "left", group="custmer")


def test_rows_with_no_key_stand_alone():
    frame = customers(100)
    frame["customer_id"] = frame.customer_id.where(frame.index >= 80)
    assert len(np.unique(find_groups(Table.from_frame(frame), "left").keys)) == 80 + 90


@pytest.mark.parametrize(
    "name, key", [("Cracker", "id"), ("Males", "nr"), ("PSID7682", "id"), ("rwm5yr", "id")]
)
def test_the_people_of_real_panels_are_found_unnamed_and_shuffled(corpus, name, key):
    frame = (
        pd.read_csv(corpus / "panels" / f"{name}.csv")
        .rename(columns={key: "v1"})
        .sample(frac=1, random_state=0)
    )
    assert key_columns(Table.from_frame(frame), frame.columns[-1], None) == ["v1"]
