"""Compiling a kernel and its steps as one program.

numba would optimise each step and make machine code of it, and then do both again in every caller.
"""

import gc
import inspect
import logging
from collections.abc import Callable
from functools import cache
from typing import Any

from llvmlite import binding
from numba import types
from numba.core import codegen, compiler, typed_passes
from numba.core.compiler_machinery import register_pass
from numba.core.registry import CPUDispatcher, cpu_target
from numba.core.typing.templates import AbstractTemplate, infer_global
from numba.extending import lower_builtin

from dtengine.kernels.digest import COMPILING
from dtengine.kernels.lowering import Lower, by_reference

# Without numba's runtime a kernel cannot allocate, so callers pass in every array. In return it counts no
# references, which was most of the time at small nodes, and compiles faster.
_OPTIONS = {
    "nopython": True,
    "nogil": True,
    "error_model": "numpy",
    "_nrt": False,
    "no_cfunc_wrapper": True,
    "no_rewrites": True,
}


class _StepLibrary(codegen.JITCodeLibrary):
    """Holds a step's code as it was generated."""

    def _optimize_functions(self, module: Any) -> None:
        module.data_layout = self._codegen._data_layout

    def finalize(self) -> None:
        self._finalized = True


class _KernelLibrary(_StepLibrary):
    unrolls = True

    def finalize(self) -> None:
        needed: dict[Any, None] = {}

        def add_callees(library: Any) -> None:
            for callee in library._linking_libraries if isinstance(library, _StepLibrary) else ():
                if callee not in needed:
                    add_callees(callee)
                    needed[callee] = None

        add_callees(self)
        # Callers first, since the linker drops a function that nothing calls yet.
        self._linking_libraries = list(reversed(needed))
        codegen.JITCodeLibrary.finalize(self)

    def _optimize_final_module(self) -> None:
        tuning = binding.create_pipeline_tuning_options(speed_level=3)
        tuning.loop_vectorization = True
        tuning.loop_unrolling = tuning.loop_interleaving = self.unrolls
        builder = binding.create_pass_builder(self._codegen._tm, tuning)
        builder.getModulePassManager().run(self._final_module, builder)


@register_pass(mutates_CFG=True, analysis_only=False)
class _Lowering(typed_passes.NativeLowering):
    _name = "kernel_lowering"
    lowering_class = Lower


class Compiler(compiler.CompilerBase):
    unrolls = True

    def compile_extra(self, function: Callable[..., Any]) -> Any:
        state = self.state
        library = _StepLibrary if state.flags.no_compile else _KernelLibrary
        state.library = library(state.targetctx.codegen(), function.__qualname__)
        state.library.enable_object_caching()
        state.library.unrolls = self.unrolls
        arguments = zip(inspect.signature(function).parameters, state.args, strict=True)
        state.locals = {name: by_reference(kind) for name, kind in arguments if by_reference(kind) != kind}
        return super().compile_extra(function)

    def define_pipelines(self) -> list[Any]:
        pipeline = compiler.DefaultPassBuilder.define_nopython_pipeline(self.state)
        pipeline.passes = [
            (_Lowering if each is typed_passes.NativeLowering else each, text)
            for each, text in pipeline.passes
        ]
        pipeline.finalize()
        return [pipeline]


class LargeCompiler(Compiler):
    """For a kernel that takes seconds. Most of its loops are short, and unrolling them would double the wait."""

    unrolls = False

    def compile_extra(self, function: Callable[..., Any]) -> Any:
        logging.getLogger("dtengine").warning(COMPILING)
        # The compiler makes millions of objects and keeps most, so collections would only slow it.
        was_collecting = gc.isenabled()
        gc.disable()
        try:
            return super().compile_extra(function)
        finally:
            if was_collecting:
                gc.enable()


class Kernel(CPUDispatcher):
    """Python calls it as numba's own, and another kernel as a step."""

    def __init__(self, function: Callable[..., Any], pipeline: type[Compiler]) -> None:
        super().__init__(function, targetoptions=dict(_OPTIONS), pipeline_class=pipeline)
        self._as_step = register_step(function, is_inlined=False)

    @property
    def _numba_type_(self) -> Any:
        return self._as_step


def register_step(function: Callable[..., Any], is_inlined: bool) -> Any:
    """Lets kernels and other steps call it. Returns the type by which they know it."""

    @cache
    def compiled(arguments: tuple[Any, ...]) -> Any:
        flags = compiler.Flags()
        cpu_target.options.parse_as_flags(flags, _OPTIONS | {"forceinline": is_inlined})
        flags.no_compile = flags.no_cpython_wrapper = True
        contexts = cpu_target.typing_context, cpu_target.target_context
        return compiler.compile_extra(
            *contexts, function, arguments, None, flags, {}, pipeline_class=Compiler
        )

    class Typing(AbstractTemplate):
        key = function

        def generic(self, arguments: tuple[Any, ...], _keywords: Any) -> Any:
            return compiled(tuple(map(_as_argument, arguments))).signature

    @lower_builtin(function, types.VarArg(types.Any))
    def call(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        step = compiled(signature.args)
        context.add_linking_libs([step.library])
        # A step raises nothing, so its status needs no check.
        return context.call_internal_no_propagate(builder, step.fndesc, signature, arguments)[1]

    infer_global(function, kind := types.Function(Typing))
    return kind


def _as_argument(kind: Any) -> Any:
    """Narrow integers are widened, so that a step is not compiled again for each width."""
    return types.int64 if isinstance(kind, types.Integer) and kind.bitwidth < 64 else by_reference(kind)
