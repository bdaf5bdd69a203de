"""How kernels are compiled."""

import pkgutil
from importlib import import_module
from typing import NamedTuple

import numpy as np

from dtengine import kernels, warmup
from dtengine.kernels import vectors
from dtengine.kernels.compiled import inlined, step
from dtengine.kernels.digest import COMPILING
from dtengine.kernels.grower.sort import sort_pairs
from dtengine.kernels.pipeline import Compiler, Kernel, LargeCompiler


class Inner(NamedTuple):
    flags: np.ndarray
    scale: float


class Outer(NamedTuple):
    matrix: np.ndarray
    inner: Inner


@inlined
def scaled(inner, value, place):
    inner.flags[place] = value > 4
    return value * inner.scale


@step
def shift_rows(outer, order):
    for place in range(len(order)):
        row = outer.matrix[order[place]]
        row[0] = scaled(outer.inner, row[-1] + outer.matrix[place, 1], place)


def shuffle(outer, order):
    shift_rows(outer, order)
    shift_rows(Outer(outer.matrix[1:], outer.inner), order[:1])
    return outer.matrix[:, 0][order[1]]


def test_a_kernel_equals_plain_python_and_a_long_wait_is_announced(caplog):
    def run(function):
        outer = Outer(np.arange(9.0).reshape(3, 3), Inner(np.zeros(3, bool), 0.5))
        return (
            function(outer, np.array([0, 2, 1], np.int32)),
            outer.matrix.tolist(),
            outer.inner.flags.tolist(),
        )

    compiled = Kernel(shuffle, LargeCompiler)
    assert run(compiled) == run(compiled) == run(shuffle)
    assert caplog.messages == [COMPILING]


def test_vectors_equal_numpys_arithmetic():
    def work(numbers, out):
        left, right = vectors.vector_at(numbers, 1), vectors.vector_at(numbers, 10)
        mixed = vectors.larger(left * right, 0.0) + vectors.smaller(left - 2.0, right)
        vectors.store(out, 2, vectors.add_where(left >= right, vectors.roots(mixed * mixed), 0.5))
        return vectors.as_bits(vectors.are_missing(left)) & vectors.bits_for(5), vectors.number_in(right, 3)

    numbers, out = np.random.default_rng(0).normal(size=18), np.zeros(10)
    numbers[[2, 4, 7]] = np.nan
    left, right = numbers[1:9], numbers[10:]
    assert Kernel(work, Compiler)(numbers, out) == (0b01010, right[3])
    expected = abs(np.fmax(left * right, 0) + np.fmin(left - 2, right)) + 0.5 * (left >= right)
    np.testing.assert_allclose(out, [0, 0, *expected])


def sort_some(keys, order, start, stop):
    sort_pairs(keys, order, start, stop)


def test_sorting_equals_numpys_stable_sort():
    compiled, rng = Kernel(sort_some, Compiler), np.random.default_rng(0)
    for size in (2, 19, 20, 300):
        normal = rng.normal(size=size)
        for values in (
            normal,
            normal.round(),
            np.exp(20 * normal),
            normal * 0,
            np.sign(normal) * 1e308,
            normal * 1e-320,
        ):
            keys, order = np.tile(values, (2, 1)), np.tile(np.arange(size, dtype=np.int32), (3, 1))
            compiled(keys, order, 1, size - 1)
            expected = [0, *np.argsort(values[1:-1], kind="stable") + 1, size - 1]
            assert (order[0].tolist(), keys[0].tolist()) == (expected, values[expected].tolist())


def test_warming_up_runs_every_kernel_and_needs_the_grower_only_for_itself(monkeypatch):
    called, call = set(), Kernel.__call__

    def noted(kernel, *arguments):
        called.add(kernel.__name__)
        return call(kernel, *arguments)

    monkeypatch.setattr(Kernel, "__call__", noted, raising=False)
    warmup._run_tree_kernels()
    warmup._run_table_kernels()
    modules = [
        import_module(each.name) for each in pkgutil.walk_packages(kernels.__path__, "dtengine.kernels.")
    ]
    known = {
        each.__name__ for module in modules for each in vars(module).values() if isinstance(each, Kernel)
    }
    assert known - called == {"grow_nodes"}
