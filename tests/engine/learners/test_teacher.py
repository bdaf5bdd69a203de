"""The teacher of the default search, and the synthetic rows that it labels."""

import numpy as np
import pandas as pd
import pytest

import dtengine as dt
from dtengine.grow.problem import Problem
from dtengine.learners.distilled.forest import Forest
from dtengine.learners.distilled.kernel_ridge import KernelRidge
from dtengine.learners.distilled.samples import like_classmates, like_neighbours
from dtengine.learners.distilled.teacher import Teacher
from dtengine.progress import SILENT
from tests.tables import mixed


def problem_of(frame, **settings):
    return Problem.of(frame, "y", dt.Settings(**settings))


def rng():
    return np.random.default_rng(0)


@pytest.mark.parametrize("classes", [0, 2, 4])
def test_its_own_estimate_of_its_loss_holds_on_new_rows(classes):
    whole = problem_of(mixed(4600, classes=classes, missing=0.05), aim="classes" if classes else None)
    known, new = whole.part(np.arange(600)), whole.part(np.arange(600, 4600))
    teacher = Teacher(known, rng(), SILENT, calibrated=classes == 4)
    said = teacher.estimates([values[new.rows] for values in new.values], SILENT)
    loss = new.target.errors(new.answers, new.target.decide(said)).mean()
    assert loss == pytest.approx(teacher.loss, rel=0.15) and loss < 0.7 * new.loss_of_guessing
    assert not classes or np.allclose(said.sum(axis=1), 1)


def test_it_learns_nothing_from_a_group_that_it_scores():
    people = pd.DataFrame(rng().normal(size=(60, 5))).assign(person=range(60), y=rng().normal(size=60))
    frame = people.loc[people.index.repeat(8)]
    grouped, parted = (
        problem_of(frame.drop(columns=[] if name else "person"), group=name) for name in ("person", "")
    )
    assert Teacher(grouped, rng(), SILENT).loss > 0.85 * grouped.loss_of_guessing
    assert Teacher(parted, rng(), SILENT).loss < 0.1 * parted.loss_of_guessing


def test_the_forest_equals_the_mean_of_its_trees_shrunk_one_node_at_a_time():
    problem = problem_of(mixed(200, classes=3), method="cart")
    forest = Forest(problem, rng(), SILENT)

    def plain(prior):
        for tree in forest._trees:
            shares = tree.nodes.stats.copy()
            for node, parent in enumerate(tree.shape.parent):
                shares[node] += prior * shares[parent] if node else 0
                shares[node] /= shares[node].sum()
            yield shares[problem.route(tree).leaf]

    said = forest.estimates(problem.values, SILENT)
    assert any(np.allclose(said, np.mean(list(plain(prior)), axis=0)) for prior in (0, 1, 4, 16, 64))


def test_the_ridge_is_judged_without_each_rows_own_help():
    frame = mixed(150, classes=0).assign(y=np.random.default_rng(1).normal(size=150))
    problem = problem_of(frame)
    ridge = KernelRidge(problem, np.ones(6), rng(), SILENT)
    fitted, unseen = ridge.estimates(problem.values, SILENT)[:, 0], ridge.unseen_estimates[:, 0]
    assert (np.abs(unseen - frame.y) > np.abs(fitted - frame.y)).all()


@pytest.mark.parametrize("by_class", [False, True])
def test_synthetic_rows_are_new_but_use_only_the_values_of_the_rows_given(by_class):
    part = problem_of(mixed(200, missing=0.1)).part(np.arange(120))
    leaves = Forest(part, rng(), SILENT).leaves
    made = (
        like_classmates(part, 2400, rng()) if by_class else like_neighbours(part, leaves, 2400, 1200, rng())
    )
    for column, real in zip(made.columns, part.values, strict=True):
        assert np.isin(np.nan_to_num(column), np.nan_to_num(real[:120])).all()
        assert np.nanmean(column) == pytest.approx(np.nanmean(real[:120]), abs=0.3 * np.nanstd(real))
    assert pd.DataFrame(np.transpose(made.columns)).duplicated().mean() < 0.1
    assert np.bincount(made.sources).min() > 0
