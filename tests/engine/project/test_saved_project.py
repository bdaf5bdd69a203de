import errno
import io
import json
import os
import random
import subprocess
import sys
import zipfile
from dataclasses import fields, is_dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from msgspec import Struct, structs

from dtengine.data import limits
from dtengine.data.read.reader import read_table
from dtengine.data.steps.dataset import Dataset
from dtengine.data.table import Table
from dtengine.errors import Cancelled, DataError, LimitError
from dtengine.evaluation.validation import predictions_of, validate
from dtengine.grow.problem import Problem
from dtengine.learners.fit import build
from dtengine.learners.learner import Model
from dtengine.progress import Progress
from dtengine.project import archive
from dtengine.project.keeping import AS_SAVED, ready_to_edit
from dtengine.project.marks import is_project
from dtengine.project.project import Project
from dtengine.project.saved_project import VERSION, load_project, save_project, tree_in
from dtengine.settings import Settings
from tests.engine.project.projects import full_project
from tests.tables import mixed


@pytest.fixture(scope="module")
def project():
    return full_project()


@pytest.fixture
def path(project, tmp_path):
    save_project(project, tmp_path / "work.branchwork")
    return tmp_path / "work.branchwork"


def assert_same(a, b):
    """By way of every field, so that one added later and not saved is noticed."""
    if is_dataclass(a):
        for each in fields(a):
            # A searched tree's other sizes are found again.
            if not (isinstance(a, Model) and each.name == "searches"):
                assert_same(getattr(a, each.name), getattr(b, each.name))
    elif isinstance(a, Dataset):
        assert_same((a.rows, a.source, a.steps, a.table), (b.rows, b.source, b.steps, b.table))
    elif isinstance(a, Struct):
        assert type(a) is type(b)
        assert_same(structs.astuple(a), structs.astuple(b))
    elif isinstance(a, pd.Index):
        pd.testing.assert_index_equal(a, b, exact=True)
    elif isinstance(a, np.ndarray):
        np.testing.assert_array_equal(a, b)
    elif isinstance(a, tuple):
        for pair in zip(a, b, strict=True):
            assert_same(*pair)
    else:
        assert a == b


def reopened(project, folder):
    save_project(project, folder / "again.branchwork")
    return load_project(folder / "again.branchwork")


@pytest.mark.parametrize("asked", [{"aim": "medians"}, {"exposure": "years"}, {"aim": "order"}])
def test_every_kind_of_target_comes_back_with_its_validation(asked, tmp_path):
    frame = mixed(200, classes=0).assign(y=lambda rows: rows.y.abs().round(1), years=0.5)
    if asked == {"aim": "order"}:
        frame["y"] = pd.qcut(frame.y, 3, labels=list("abc"))
    table, settings = Table.from_frame(frame), Settings(method="cart", max_depth=2, folds=2, cv=2, **asked)
    model, validation = build(table, "y", settings), validate(table, "y", settings)
    project = replace(
        Project(table, "y", settings=settings), model=model, validation=validation, validated=True
    )
    again = reopened(project, tmp_path)
    assert_same((model.tree, validation), (again.model.tree, again.validation))


def members_of(path):
    with zipfile.ZipFile(path) as file:
        return {name: file.read(name) for name in file.namelist()}


def repack(path, members):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as file:
        for name, content in members.items():
            file.writestr(name, content)


def change_json(path, name, **changes):
    members = members_of(path)
    repack(path, members | {name: json.dumps(json.loads(members[name]) | changes)})


def parquet_bytes(table, **options):
    pq.write_table(table, sink := io.BytesIO(), **options)
    return sink.getvalue()


def test_everything_comes_back(project, path):
    loaded = load_project(path)
    assert_same(project, loaded)
    assert project.model.curve and project.model.holdout_fingerprint and project.model.is_edited
    assert loaded.spec.locks is loaded.model
    assert loaded.validation.summary == project.validation.summary


@pytest.mark.parametrize("target", ["y", "smooth", "day"])
def test_validation_comes_back_for_each_kind_of_target(target, tmp_path):
    asked = Table.from_frame(mixed(60, classes=3)), target, Settings()
    project = Project(
        *asked[:2], model=build(*asked), validation=replace(validate(*asked), unseen=False), validated=True
    )
    assert_same(project, reopened(project, tmp_path))


def test_labels_keep_their_type_and_order_and_numbers_their_bits(tmp_path):
    frame = pd.DataFrame(
        {
            "whole": pd.Categorical([3, None, 2**60], [2**60, 7, 3], ordered=True),
            "a.0": pd.Categorical([0.5, 1.0, None]),
            "yes/no": [True, False, True],
            "words": pd.Categorical(["", "NaN", "1"], ["NaN", "unused\n", "1", ""]),
            "nothing": [None] * 3,
            "number": [-0.0, 5e-324, np.nan],
            "moment": np.array(["1066-10-14T09:00:00.25", "NaT", "2024-02-29"], "datetime64[us]"),
        }
    )
    project = Project(Table.from_frame(frame))
    loaded = reopened(project, tmp_path)
    assert_same(project, loaded)
    assert loaded.source["number"].values.tobytes() == project.source["number"].values.tobytes()


def test_a_subset_is_saved_without_the_other_rows(tmp_path):
    table = Table.from_frame(mixed(20)).take([7, 3])
    pd.testing.assert_frame_equal(reopened(Project(table), tmp_path).source.to_frame(), table.to_frame())


def test_every_format_s_table_comes_back(corpus, tmp_path):
    paths = [
        each for each in sorted((corpus / "formats").iterdir()) if each.suffix in (".csv", ".arff", ".tab")
    ]
    for each in paths:
        project = Project(read_table(each))
        assert_same(project, reopened(project, tmp_path))
    assert paths


def test_no_folder_s_name_is_kept(tmp_path):
    (folder := tmp_path / "secret").mkdir()
    (folder / "plain.csv").write_text("title\n\na;b\n1,5;x\n2,5;y\n")
    save_project(Project(read_table(folder / "plain.csv")), folder / "p.branchwork")
    assert not any(b"secret" in content for content in members_of(folder / "p.branchwork").values())


def test_a_loaded_tree_can_be_edited_further(project, path):
    loaded = ready_to_edit(load_project(path))
    asked = loaded.table, "y", loaded.settings, loaded.costs
    problem = Problem.of(*asked)
    assert_same(
        tuple(predictions_of(loaded.model.tree, problem)), tuple(predictions_of(project.model.tree, problem))
    )
    assert loaded.model.holdout_fingerprint == problem.holdout_fingerprint
    assert_same(build(*asked, keep=loaded.spec.locks).tree, build(*asked, keep=project.spec.locks).tree)


def test_a_tree_with_other_inputs_is_kept_under_a_name(project):
    ready = ready_to_edit(replace(project, dataset=Dataset(project.source)))
    assert (ready.model, ready.validation, ready.spec.locks) == (None, None, project.model)
    assert (ready.trees[-1].name, ready.trees[-1].model) == (AS_SAVED, project.model)


def test_trees_are_taken_from_a_project_by_name(project, path):
    assert (
        tree_in(path).predict(project.source).tolist() == project.model.tree.predict(project.source).tolist()
    )
    assert tree_in(path, "Numbers").target.name == "smooth"
    with pytest.raises(DataError, match="Did you mean “Numbers”"):
        tree_in(path, "number")


@pytest.mark.parametrize("version", range(1, VERSION + 1))
def test_a_project_of_every_version_opens_for_good(version):
    project = ready_to_edit(load_project(Path(__file__).with_name(f"project-version-{version}.branchwork")))
    assert (len(project.source), project.source.name, project.target) == (150, "O'Neil <b>", "y")
    assert (str(project.dataset.row_filter), project.costs["smooth"].cost) == ("count is not 6", 2.5)
    assert project.model.is_edited and [each.name for each in project.trees] == ["Numbers"]
    assert project.spec.locks is project.model and project.dataset.source.options.sheet == 1
    assert project.trees[0].spec.inputs["skewed"].band_edges == (0.5, 2)
    scored = project.table.take(project.validation.rows)
    right = project.model.tree.predict(scored) == scored.to_frame()["y"].to_numpy()
    assert project.validation.unseen and project.validation.accuracy == pytest.approx(right.mean())


def test_a_renamed_project_is_recognised(path, tmp_path):
    repack(tmp_path / "table.zip", {"table.csv": "a,b\n1,2\n"})
    assert is_project(path.rename(tmp_path / "work.zip"))
    assert not is_project(tmp_path / "table.zip") and not is_project(tmp_path / "absent")


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda path: change_json(path, "project.json", version=VERSION + 1, more=1), "newer Branchwork"),
        (lambda path: change_json(path, "project.json", format="other"), "is not a project"),
        (
            lambda path: change_json(
                path, "project.json", trees=[{"target": "gone", "model": 1, "locks": None}]
            ),
            "damaged: its target",
        ),
        (lambda path: path.write_bytes(path.read_bytes()[:-100]), "damaged: it is cut short"),
        (lambda path: path.write_text("a,b\n1,2\n"), "is not a project"),
        (lambda path: path.unlink(), "Cannot read"),
    ],
)
def test_a_bad_file_gets_a_clear_message(path, spoil, message):
    spoil(path)
    with pytest.raises(DataError, match=message):
        load_project(path)


def test_a_project_cannot_name_a_file_to_be_read(path):
    dataset = {"source": {"type": "file", "path": "other.csv"}, "steps": []}
    change_json(path, "project.json", dataset=dataset)
    with pytest.raises(DataError, match="damaged: its source names a file"):
        load_project(path)


def test_garbled_bytes_give_the_same_project_or_a_message(project, path):
    whole, chance, refused = path.read_bytes(), random.Random(1), 0
    for _ in range(150):
        garbled = bytearray(whole)
        # Half of them in the zip's directory, which no checksum covers.
        garbled[-chance.randrange(1, chance.choice([1500, len(whole)]))] ^= 1 << chance.randrange(8)
        path.write_bytes(garbled)
        try:
            assert_same(project, load_project(path))
        except DataError as error:
            refused += 1
            assert "\n" not in str(error)
    assert refused > 50


def mutated_json(content, chance):
    data = holder = json.loads(content)
    while True:
        key = chance.choice(list(holder) if isinstance(holder, dict) else range(len(holder)))
        if not (isinstance(holder[key], dict | list) and holder[key] and chance.random() < 0.85):
            break
        holder = holder[key]
    holder[key] = chance.choice([None, -1, 0, 2, 10**30, 0.5, "", "y", "date", "text", [], {}, [1], True])
    return json.dumps(data)


def mutated_parquet(content, chance):
    table = pq.read_table(io.BytesIO(content))
    if not len(table) or chance.random() < 0.4:
        garbled = bytearray(content)
        garbled[chance.randrange(len(content))] = chance.randrange(256)
        return bytes(garbled)
    place = chance.randrange(table.num_columns)
    cells, field = table.column(place).to_pylist(), table.field(place)
    wild = {pa.int32(): [-2, 99, 2**31 - 1], pa.float64(): [np.inf, np.nan, -1e300]}.get(field.type, [])
    cells[chance.randrange(len(cells))] = chance.choice([*wild, None, cells[0]])
    return parquet_bytes(table.set_column(place, field, pa.array(cells, field.type))[chance.random() < 0.1 :])


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
def test_changed_members_give_a_usable_project_or_a_message(path):
    members, chance, opened = members_of(path), random.Random(2), 0
    for _ in range(int(os.environ.get("BRANCHWORK_MUTATIONS", 120))):
        name = chance.choice([*members, *["project.json", "table/about.json", "table/values.parquet"] * 3])
        mutate = mutated_json if name.endswith(".json") else mutated_parquet
        repack(path, members | {name: mutate(members[name], chance)})
        try:
            loaded = ready_to_edit(load_project(path))
            assert len(loaded.source.to_frame()) == len(loaded.tree().predict(loaded.source))
            assert not loaded.validation or loaded.validation.summary
            opened += 1
        except DataError as error:
            assert "\n" not in str(error)
    assert opened


def test_a_small_file_that_expands_past_memory_is_refused(path, monkeypatch):
    monkeypatch.setattr(limits, "usable_memory", lambda: 20_000_000)
    members = members_of(path)
    values, labels = (pq.read_table(io.BytesIO(members[f"table/{n}.parquet"])) for n in ("values", "labels"))
    one_long_label = pa.array(["x" * 200_000] * len(labels), pa.large_string())
    swollen = [
        {"project.json": members["project.json"] + b" " * 2_000_000},
        {"table/values.parquet": bytes(15_000_000)},
        {"table/values.parquet": parquet_bytes(values.take(np.zeros(400_000, int)))},
        {"table/labels.parquet": parquet_bytes(labels.set_column(0, "text", one_long_label))},
    ]
    for member in swollen:
        repack(path, members | member)
        assert path.stat().st_size < 200_000
        with pytest.raises(LimitError, match="memory"):
            load_project(path)


def test_the_stated_limits_hold(project, path, monkeypatch):
    change_json(path, "table/about.json", rows=limits.MAX_ROWS + 1)
    with pytest.raises(LimitError, match="rows"):
        load_project(path)
    monkeypatch.setattr(archive, "MOST_JSON_BYTES", 100)
    for work in (lambda: load_project(path), lambda: save_project(project, path)):
        with pytest.raises(LimitError, match="the limit is"):
            work()


def test_a_cancelled_save_changes_nothing(project, path):
    before = path.read_bytes()
    progress = Progress(lambda done, _: done > 0.5 and progress.cancel())
    with pytest.raises(Cancelled):
        save_project(replace(project, trees=()), path, progress)
    assert (path.read_bytes(), list(path.parent.iterdir())) == (before, [path])


@pytest.mark.parametrize("share", [0.01, 0.2, 0.6, 0.99])
def test_a_failed_write_leaves_the_previous_file_whole(project, path, share):
    resource, before = pytest.importorskip("resource"), path.read_bytes()
    usual = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (int(len(before) * share), usual[1]))
    try:
        with pytest.raises(DataError, match=f"Cannot write.*{os.strerror(errno.EFBIG)}"):
            save_project(project.with_spec(settings=Settings()), path)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, usual)
    assert (path.read_bytes(), list(path.parent.iterdir())) == (before, [path])


STALLED_SAVE = """
import sys
from dtengine.progress import Progress
from dtengine.project.saved_project import load_project, save_project

def stall(done, message):
    if done > 0.85:
        print("writing", flush=True)
        sys.stdin.read()

save_project(load_project(sys.argv[1]).with_spec(target="day"), sys.argv[1], Progress(stall))
"""


def test_a_kill_during_a_save_leaves_the_previous_file_whole(project, path):
    command = [sys.executable, "-c", STALLED_SAVE, path]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as saver:
        assert saver.stdout.readline() == "writing\n"
        save_project(project, path)  # This must leave a draft alone while it is still being written.
        saver.kill()
    assert [each.stat().st_size > 0 for each in path.parent.glob(".*.part")] == [True]
    assert_same(project, load_project(path))
    (download := path.with_name(".download.part")).touch()
    save_project(project, path)
    assert set(path.parent.iterdir()) == {path, download}


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs named pipes")
def test_only_an_ordinary_file_is_replaced(project, tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    with pytest.raises(DataError, match="a folder or a device"):
        save_project(project, pipe)
    assert pipe.is_fifo()


def test_a_tilde_is_the_home_folder_in_writing_as_in_reading(project, tmp_path, monkeypatch):
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(tmp_path))
    save_project(project, "~/at-home.branchwork")
    assert (tmp_path / "at-home.branchwork").is_file()
    assert_same(project, load_project("~/at-home.branchwork"))
