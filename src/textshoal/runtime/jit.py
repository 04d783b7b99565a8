"""How kernels are compiled.

Numba notices a change only in a kernel's own file, so a kernel calls no helper from another file. `prefetch` is the
one exception, since it never changes a result.
"""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
from llvmlite import ir
from numba.core import event
from numba.core.caching import FunctionCache
from numba.core.runtime import rtsys
from numba.extending import intrinsic

from textshoal.runtime.progress import log

Function = TypeVar("Function", bound=Callable[..., Any])

uint64: Any = numba.uint64  # inside a kernel this is a cast, which Numba's type hints do not say

# Reordering sums lets LLVM vectorise them. Infinities and NaN keep their meaning.
_OPTIONS: dict[str, Any] = {"nogil": True, "error_model": "numpy", "fastmath": {"reassoc", "contract", "nsz"}}


class _FirstCompilation(event.Listener):
    """This listener says, once, that kernels are being compiled."""

    announced = False

    def on_start(self, compilation: event.Event) -> None:
        if not self.announced and compilation.data["dispatcher"].py_func.__module__.startswith("textshoal."):
            self.announced = True
            log.info("Compiling the kernels for this machine. Each takes a few seconds, once.")

    def on_end(self, compilation: event.Event) -> None:
        pass


event.register("numba:compile", _FirstCompilation())


class _QuickCache(FunctionCache):
    """This cache loads machine code without first importing Numba's compiler, which is a tenth of a short run.

    Kernels call only Numba's memory manager and the C library. A compilation imports the rest for itself.
    """

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        rtsys.initialize(target_context)
        return super().load_overload(sig, target_context.subtarget(refresh=lambda: None))


def kernel(function: Function) -> Function:
    """Make a function a kernel, which compiles on first use, releases the GIL, and is cached where a folder allows."""
    try:
        compiled: Any = numba.njit(cache=True, **_OPTIONS)(function)
    except RuntimeError:
        return cast(Function, numba.njit(**_OPTIONS)(function))
    compiled._cache = _QuickCache(function)  # a Numba that renames this keeps its own cache, and is only slower
    return cast(Function, compiled)


def _prefetch(typing_context: Any, array: Any, place: Any) -> Any:
    """Ask the processor to start loading array[place]. It is only a hint, so the place may be out of bounds."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        data = context.make_array(array)(context, builder, arguments[0]).data
        address = builder.bitcast(builder.gep(data, [arguments[1]]), ir.IntType(8).as_pointer())
        number = ir.IntType(32)
        kind = ir.FunctionType(ir.VoidType(), [address.type, number, number, number])
        function = builder.module.declare_intrinsic("llvm.prefetch", [address.type], kind)
        builder.call(function, [address, number(0), number(3), number(1)])  # to be read, and kept, as data

    return numba.void(array, place), generate


prefetch: Any = intrinsic(_prefetch)


def helper(function: Function) -> Function:
    """Compile a function that only kernels call. Leaving out its Python wrapper shortens compilation."""
    options: dict[str, Any] = {"no_cpython_wrapper": True, "no_cfunc_wrapper": True, "forceinline": True}
    return cast(Function, numba.njit(**options, **_OPTIONS)(function))
