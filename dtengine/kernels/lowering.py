"""Leaner code than numba's own for what kernels do most: indexing arrays, and handing on tuples of them.

numba wraps each negative index round, and passes a tuple as all of its arrays' fields, some 200 for the grower.
"""

from typing import Any
from zlib import crc32

from llvmlite import ir as llvm
from numba import types
from numba.core import cgutils, ir, lowering, typeconv
from numba.core.typing.templates import AttributeTemplate, infer_getattr
from numba.extending import lower_cast, lower_getattr_generic, models, register_model

_MOST_FIELDS_BY_VALUE = 6


class Reference(types.Type):
    """The address of a named tuple. Its fields can be read by name only."""

    def __init__(self, target: Any) -> None:
        self.target = target
        super().__init__(f"&{target}")

    @property
    def mangling_args(self) -> tuple[str, tuple[int]]:
        return self.target.instance_class.__name__, (crc32(self.name.encode()),)

    def can_convert_from(self, _context: Any, other: Any) -> Any:
        return typeconv.Conversion.safe if other == self.target else None


def by_reference(kind: Any) -> Any:
    """The type in which a value is handed on: a Reference for a named tuple, unless it is a few numbers."""
    if not isinstance(kind, types.BaseNamedTuple):
        return kind
    is_small = len(kind) <= _MOST_FIELDS_BY_VALUE and not any(isinstance(each, types.Array) for each in kind)
    return kind if is_small else Reference(kind)


@register_model(Reference)
class _ReferenceModel(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: Reference) -> None:
        super().__init__(manager, kind, manager.lookup(kind.target).get_value_type().as_pointer())


@infer_getattr
class _Fields(AttributeTemplate):
    key = Reference

    def generic_resolve(self, kind: Reference, name: str) -> Any:
        fields = kind.target.fields
        return by_reference(kind.target[fields.index(name)]) if name in fields else None


@lower_cast(types.BaseNamedTuple, Reference)
def _address_of(_context: Any, builder: Any, _source: Any, _kind: Any, value: Any) -> Any:
    address = cgutils.alloca_once(builder, value.type)
    builder.store(value, address)
    return address


@lower_getattr_generic(Reference)
def _field(_context: Any, builder: Any, kind: Reference, address: Any, name: str) -> Any:
    index = kind.target.fields.index(name)
    field = cgutils.gep_inbounds(builder, address, 0, index)
    is_nested = by_reference(kind.target[index]) != kind.target[index]
    return field if is_nested else touching("fields", builder.load(field))


def touching(memory: object, access: Any) -> Any:
    """Tells LLVM that this load or store cannot overlap one of another kind, so that it need not read again."""
    module = access.module
    zero = llvm.IntType(64)(0)
    kind = module.add_metadata([str(memory), module.add_metadata(["kernels"]), zero])
    access.set_metadata("tbaa", module.add_metadata([kind, kind, zero]))
    return access


class Lower(lowering.Lower):
    """An index into a contiguous array counts from its start. Only a literal such as -1 counts from the end."""

    def lower_inst(self, instruction: Any) -> None:
        if not isinstance(instruction, ir.Del):  # there are no references to count
            super().lower_inst(instruction)

    def lower_getitem(self, result: Any, expression: Any, array: Any, index: Any, signature: Any) -> Any:
        context, builder, kind = self.context, self.builder, signature.return_type
        if (address := self._address(array, index)) is None:
            return super().lower_getitem(result, expression, array, index, signature)
        if isinstance(kind, types.Array):
            return context.cast(builder, self._row(kind, array, address), kind, result)
        item = context.data_model_manager[kind].from_data(builder, touching(kind, builder.load(address)))
        return context.cast(builder, item, kind, result)

    def lower_setitem(self, array: Any, index: Any, value: Any, signature: Any) -> Any:
        whole, indices = self.typeof(array.name), self.typeof(index.name)
        is_one_item = getattr(whole, "ndim", 0) == getattr(indices, "count", 1)
        if not is_one_item or (address := self._address(array, index)) is None:
            return super().lower_setitem(array, index, value, signature)
        item = self.context.data_model_manager[whole.dtype].as_data(
            self.builder, self._cast_var(value, whole.dtype)
        )
        return touching(whole.dtype, self.builder.store(item, address))

    def _address(self, array: Any, index: Any) -> Any:
        """Of an item, or of a row of a matrix. None for any other way of indexing."""
        whole, kind, builder = self.typeof(array.name), self.typeof(index.name), self.builder
        parts = list(kind) if isinstance(kind, types.BaseTuple) else [kind]
        if not (
            isinstance(whole, types.Array)
            and whole.layout == "C"
            and whole.ndim in (len(parts), 2)
            and all(
                isinstance(each, types.Integer) and getattr(each, "literal_value", 0) >= 0 for each in parts
            )
        ):
            return None
        given = self.loadvar(index.name)
        values = cgutils.unpack_tuple(builder, given) if isinstance(kind, types.BaseTuple) else [given]
        offset, *later = (
            self.context.cast(builder, value, each, types.intp)
            for value, each in zip(values, parts, strict=True)
        )
        for axis in range(1, whole.ndim):
            offset = builder.mul(offset, self._part(array, "shape", axis), flags=["nsw"])
            offset = builder.add(offset, later[axis - 1], flags=["nsw"]) if later else offset
        return builder.gep(self._part(array, "data"), [offset], inbounds=True)

    def _row(self, kind: Any, matrix: Any, address: Any) -> Any:
        model = self.context.data_model_manager[kind]
        length, size = self._part(matrix, "shape", 1), self._part(matrix, "itemsize")
        row = model.get_value_type()(None)
        for name, value in {"data": address, "nitems": length, "itemsize": size}.items():
            row = self.builder.insert_value(row, value, model.get_field_position(name))
        for name, value in {"shape": length, "strides": size}.items():
            row = self.builder.insert_value(row, value, [model.get_field_position(name), 0])
        return row

    def _part(self, array: Any, name: str, *axis: int) -> Any:
        position = self.context.data_model_manager[self.typeof(array.name)].get_field_position(name)
        return self.builder.extract_value(self.loadvar(array.name), [position, *axis])
