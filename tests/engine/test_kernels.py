"""How kernels are compiled."""

import pkgutil
from importlib import import_module
from typing import NamedTuple

import numpy as np

from dtengine import kernels, warmup
from dtengine.kernels.compiled import inlined, step
from dtengine.kernels.digest import COMPILING
from dtengine.kernels.pipeline import Kernel, LargeCompiler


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
