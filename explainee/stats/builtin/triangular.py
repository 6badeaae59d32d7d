"""LAPACK's routines for lower triangular matrices, called so that other threads can run meanwhile.

SciPy's Python wrappers hold the interpreter's lock, and NumPy has none of these routines. ctypes releases
the lock, so it calls the functions that SciPy exports for Cython. Matrices are in Fortran's order.
"""

import ctypes
from collections.abc import Callable
from functools import cache

import numpy as np
from scipy.linalg import cython_blas, cython_lapack

from explainee.stats.builtin.arrays import Floats

_signature = ctypes.PYFUNCTYPE(ctypes.c_char_p, ctypes.py_object)(("PyCapsule_GetName", ctypes.pythonapi))
_address = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)(
    ("PyCapsule_GetPointer", ctypes.pythonapi)
)


def add_gram(symmetric: Floats, rows: Floats, factor: float) -> None:
    """Add factor · rowsᵀ rows to the lower triangle, in place."""
    size = len(symmetric)
    if not (symmetric.flags.f_contiguous and symmetric.shape == (size, size) == (size, rows.shape[1])):
        raise ValueError("The sum needs a square matrix in Fortran's order, as wide as the rows.")
    _call("dsyrk", b"L", b"N", size, len(rows), factor, np.asfortranarray(rows.T), size, 1.0, symmetric, size)


def cholesky(symmetric: Floats) -> Floats:
    """L, with LLᵀ the matrix. It reads the lower triangle only, and may overwrite the matrix."""
    lower = _transformed("dpotrf", np.asfortranarray(symmetric), b"L")
    if (above := len(lower) - 1) > 0:
        _call("dlaset", b"U", above, above, 0.0, 0.0, lower[:, 1:], len(lower))
    return lower


def inverse(lower: Floats) -> Floats:
    return _transformed("dtrtri", lower.copy(order="F"), b"L", b"N")


def gram(lower: Floats) -> Floats:
    """The lower triangle of LᵀL."""
    return _transformed("dlauum", lower.copy(order="F"), b"L")


def times(lower: Floats, columns: Floats, *, transposed: bool = False) -> Floats:
    return _applied("dtrmm", lower, columns, transposed)


def solve(lower: Floats, columns: Floats, *, transposed: bool = False) -> Floats:
    return _applied("dtrsm", lower, columns, transposed)


def _transformed(routine: str, matrix: Floats, *options: bytes) -> Floats:
    status = np.zeros(1, dtype=np.int64)
    _call(routine, *options, len(matrix), matrix, len(matrix), status)
    if status.any():
        raise np.linalg.LinAlgError(f"{routine} met a matrix that is not positive definite.")
    return matrix


def _applied(routine: str, lower: Floats, columns: Floats, transposed: bool) -> Floats:
    size, count = columns.shape
    if lower.shape != (size, size):
        raise ValueError("The matrix and the columns differ in length.")
    result = np.array(columns, dtype=float, order="F")
    form = b"T" if transposed else b"N"
    _call(routine, b"L", b"L", form, b"N", size, count, 1.0, np.asfortranarray(lower), size, result, size)
    return result


def _call(routine: str, *arguments: bytes | int | float | np.ndarray) -> None:
    """Fortran takes every argument by reference."""
    function, integer = _function(routine)
    references: list[object] = []
    for argument in arguments:
        if isinstance(argument, np.ndarray):
            references.append(ctypes.c_void_p(argument.ctypes.data))
        elif isinstance(argument, bytes):
            references.append(argument)
        elif isinstance(argument, int):
            references.append(ctypes.byref(integer(argument)))
        else:
            references.append(ctypes.byref(ctypes.c_double(argument)))
    function(*references)


@cache
def _function(routine: str) -> tuple[Callable[..., None], type[ctypes.c_int] | type[ctypes.c_int64]]:
    """The routine, and the integer type that this build of SciPy gives it."""
    capsule = (cython_blas.__pyx_capi__ | cython_lapack.__pyx_capi__)[routine]
    signature = _signature(capsule)
    integer = ctypes.c_int64 if b"int64" in signature else ctypes.c_int
    return ctypes.CFUNCTYPE(None)(_address(capsule, signature)), integer
