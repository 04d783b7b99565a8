"""Settings of the whole process that make the command faster. The library leaves them to its caller."""

import gc
import os
import sys
from importlib import util


def tune_process() -> None:
    # Imports and vocabularies make many objects and few cycles, so frequent collection only costs time.
    gc.set_threshold(1_000_000)
    # A thread that comes back from NumPy would otherwise wait 5 ms, each time, for one that is running Python.
    sys.setswitchinterval(0.0005)
    # The work is divided among our own threads, so those of BLAS would only spin.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")


def defer_numpy_tools() -> None:
    """SciPy touches every attribute of NumPy, which would import these in a tenth of a short run."""
    import numpy

    for name in ("f2py", "testing"):
        if name not in vars(numpy) and (spec := util.find_spec(f"numpy.{name}")) and spec.loader:
            spec.loader = util.LazyLoader(spec.loader)
            sys.modules[spec.name] = vars(numpy)[name] = module = util.module_from_spec(spec)
            spec.loader.exec_module(module)
