"""How tree kernels are compiled, and how they read a table's columns without copying them."""

import ctypes
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar, cast

import numpy as np
from numba import types
from numba.core import caching
from numba.cpython.unsafe.numbers import leading_zeros, trailing_zeros
from numba.extending import intrinsic, overload
from numpy.typing import NDArray

from dtengine.kernels.digest import kernels_are_shipped, source_digest
from dtengine.kernels.pipeline import Compiler, Kernel, LargeCompiler, register_step
from dtengine.kernels.shipped import ShippedCache

Function = TypeVar("Function", bound=Callable[..., Any])

Floats = NDArray[np.float64]
Ints = NDArray[np.int32]
Longs = NDArray[np.int64]
Flags = NDArray[np.bool_]

whole = cast(Callable[[Any], int], np.int64)
"""Makes a narrow or unsigned integer an ordinary one."""


class _FolderStamp:
    """numba checks only a kernel's own file for edits, and would miss one to a step that it calls."""

    _py_file: str

    def get_source_stamp(self) -> str:
        return source_digest(Path(self._py_file).parent)


class _FolderCacheImpl(caching.CompileResultCacheImpl):
    _locator_classes = tuple(
        type(locator.__name__, (_FolderStamp, locator), {}) for locator in caching.CacheImpl._locator_classes
    )


class _FolderCache(caching.FunctionCache):
    _impl_class = _FolderCacheImpl

    def load_overload(self, signature: Any, context: Any) -> Any:
        # numba would first import its whole compiler, which kernels without its runtime do not need.
        with self._guard_against_spurious_io_errors():
            return self._load_overload(signature, context)


def kernel(function: Function, pipeline: type[Compiler] = Compiler) -> Function:
    """Compiled, cached on disk, and called from Python."""
    compiled = Kernel(function, pipeline)
    with suppress(RuntimeError):  # with no folder to write to, each run compiles it again
        compiled._cache = (ShippedCache if kernels_are_shipped() else _FolderCache)(function)
    return cast(Function, compiled)


def large_kernel(function: Function) -> Function:
    """One that takes so long to compile that the user is told."""
    return kernel(function, LargeCompiler)


def step(function: Function) -> Function:
    """Compiled into the kernels of the same folder that call it."""
    register_step(function, is_inlined=False)
    return function


def inlined(function: Function) -> Function:
    """A step so short, and called so often, that the call would cost more than its work."""
    register_step(function, is_inlined=True)
    return function


def addresses_of(columns: Sequence[NDArray[Any] | None]) -> Longs:
    """Where each contiguous column starts. The caller keeps the columns alive while kernels use them."""
    return np.array([0 if values is None else values.ctypes.data for values in columns], np.int64)


def number_at(address: int, row: int) -> float:
    return ctypes.c_double.from_address(int(address) + 8 * int(row)).value


def code_at(address: int, row: int) -> int:
    return ctypes.c_int32.from_address(int(address) + 4 * int(row)).value


def bit_length(number: int) -> int:
    return int(number).bit_length()


def lowest_bit(number: int | np.uint64) -> int:
    return bit_length(int(number) & -int(number)) - 1


overload(bit_length, jit_options={"_nrt": False})(
    lambda number: lambda number: 64 - leading_zeros(whole(number))
)
overload(lowest_bit, jit_options={"_nrt": False})(lambda number: lambda number: trailing_zeros(whole(number)))


def _compile_as_load(function: Callable[[int, int], Any], element: Any) -> None:
    @intrinsic
    def load(_typing: Any, address: Any, row: Any) -> Any:
        def generate(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
            start = builder.inttoptr(arguments[0], context.get_value_type(types.CPointer(element)))
            return builder.load(builder.gep(start, [arguments[1]]))

        return element(types.int64, types.int64), generate

    overload(function, jit_options={"_nrt": False})(
        lambda address, row: lambda address, row: load(address, row)
    )


_compile_as_load(number_at, types.float64)
_compile_as_load(code_at, types.int32)
