"""Arithmetic on several numbers at once, for loops too short for the compiler to vectorise. In kernels only.

A Vector is WIDTH numbers. It adds, subtracts, multiplies and compares with another, or with a number on its right.
"""

import operator
from collections.abc import Callable
from typing import Any, cast

import numpy as np
from llvmlite import ir
from numba import types
from numba.core.cgutils import get_or_insert_function
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

from dtengine.kernels.compiled import Flags, Floats, inlined
from dtengine.kernels.lowering import touching

WIDTH = 8
Vector = Floats


def larger(left: Vector, right: Vector | float) -> Vector:
    return np.maximum(left, right)


def smaller(left: Vector, right: Vector | float) -> Vector:
    return np.minimum(left, right)


@inlined
def bits_for(count: int) -> int:
    """Those of a Vector's first numbers, or of all."""
    return (1 << min(count, WIDTH)) - 1


class _VectorType(types.Type):
    def __init__(self, element: ir.Type) -> None:
        self.lowered = ir.VectorType(element, WIDTH)
        super().__init__(str(self.lowered))


@register_model(_VectorType)
class _VectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: _VectorType) -> None:
        super().__init__(manager, kind, kind.lowered)


_NUMBERS, _FLAGS = _VectorType(ir.DoubleType()), _VectorType(ir.IntType(1))


def _packed(builder: Any, numbers: list[Any]) -> Any:
    vector = ir.VectorType(ir.DoubleType(), len(numbers))(None)
    for lane, number in enumerate(numbers):
        vector = builder.insert_element(vector, number, ir.IntType(32)(lane))
    return vector


def _widened(builder: Any, value: Any) -> Any:
    return value if isinstance(value.type, ir.VectorType) else _packed(builder, [value] * WIDTH)


def _address(context: Any, builder: Any, array: Any, arguments: Any, kind: ir.VectorType) -> Any:
    start = context.make_array(array)(context, builder, arguments[0]).data
    return builder.bitcast(builder.gep(start, [arguments[1]]), kind.as_pointer())


def _define(function: Any, result: _VectorType, generate: Callable[..., Any]) -> None:
    @type_callable(function)
    def typing(_context: Any) -> Any:
        return lambda left, right: result if left == _NUMBERS and right in (left, types.float64) else None

    @lower_builtin(function, _VectorType, types.Any)
    def lower(_context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        return generate(builder, arguments[0], _widened(builder, arguments[1]))


def _first_if(order: str) -> Callable[..., Any]:
    return lambda builder, left, right: builder.select(builder.fcmp_ordered(order, left, right), left, right)


_define(operator.add, _NUMBERS, ir.IRBuilder.fadd)
_define(operator.sub, _NUMBERS, ir.IRBuilder.fsub)
_define(operator.mul, _NUMBERS, ir.IRBuilder.fmul)
_define(operator.ge, _FLAGS, lambda builder, left, right: builder.fcmp_ordered(">=", left, right))
_define(larger, _NUMBERS, _first_if(">"))
_define(smaller, _NUMBERS, _first_if("<"))


@intrinsic
def _vector_at(_typing: Any, array: Any, _first: Any) -> Any:
    def generate(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        address = _address(context, builder, array, arguments, _NUMBERS.lowered)
        return touching(types.float64, builder.load(address, align=8))

    return _NUMBERS(array, types.int64), generate


@intrinsic
def _store(_typing: Any, array: Any, _first: Any, _vector: Any) -> Any:
    def generate(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        address = _address(context, builder, array, arguments, _NUMBERS.lowered)
        touching(types.float64, builder.store(arguments[2], address, align=8))

    return types.void(array, types.int64, _NUMBERS), generate


@intrinsic
def _are_missing(_typing: Any, _vector: Any) -> Any:
    return _FLAGS(_NUMBERS), lambda _c, builder, _s, given: builder.fcmp_unordered("uno", *given, *given)


@intrinsic
def _repeated(_typing: Any, _number: Any) -> Any:
    return _NUMBERS(types.float64), lambda _context, builder, _signature, given: _widened(builder, given[0])


@intrinsic
def _roots(_typing: Any, _vector: Any) -> Any:
    def generate(_context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        kind = ir.FunctionType(_NUMBERS.lowered, [_NUMBERS.lowered])
        return builder.call(get_or_insert_function(builder.module, kind, f"llvm.sqrt.v{WIDTH}f64"), arguments)

    return _NUMBERS(_NUMBERS), generate


@intrinsic
def _number_in(_typing: Any, _vector: Any, _lane: Any) -> Any:
    def generate(_context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        return builder.extract_element(*arguments)

    return types.float64(_NUMBERS, types.int64), generate


@intrinsic
def _add_where(_typing: Any, _flags: Any, _vector: Any, _number: Any) -> Any:
    def generate(_context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        flags, vector, number = arguments
        return builder.select(flags, builder.fadd(vector, _widened(builder, number)), vector)

    return _NUMBERS(_FLAGS, _NUMBERS, types.float64), generate


@intrinsic
def _as_bits(_typing: Any, _flags: Any) -> Any:
    def generate(_context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        return builder.zext(builder.bitcast(arguments[0], ir.IntType(WIDTH)), ir.IntType(64))

    return types.int64(_FLAGS), generate


@intrinsic
def _add_at_once(_typing: Any, array: Any, _first: Any, amounts: Any) -> Any:
    def generate(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        vector = _packed(builder, [builder.extract_value(arguments[2], i) for i in range(len(amounts))])
        address = _address(context, builder, array, arguments, vector.type)
        total = builder.fadd(touching(types.float64, builder.load(address, align=8)), vector)
        touching(types.float64, builder.store(total, address, align=8))

    return types.void(array, types.int64, amounts), generate


vector_at = cast(Callable[[Floats, int], Vector], _vector_at)
"""An array's entries from this one on."""
store = cast(Callable[[Floats, int, Vector], None], _store)
are_missing = cast(Callable[[Vector], Flags], _are_missing)
repeated = cast(Callable[[float], Vector], _repeated)
roots = cast(Callable[[Vector], Vector], _roots)
number_in = cast(Callable[[Vector, int], float], _number_in)
add_where = cast(Callable[[Flags, Vector, float], Vector], _add_where)
as_bits = cast(Callable[[Flags], int], _as_bits)
"""The first flag is the lowest bit."""
add_at_once = cast(Callable[[Floats, int, tuple[float, ...]], None], _add_at_once)
"""Adds several amounts to as many neighbouring entries, from this one on."""
