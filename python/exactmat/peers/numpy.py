"""NumPy's arrays, which the library reads and writes in place, and those that become one."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from exactmat import _core, entries, sources
from exactmat.entries import Elements
from exactmat.errors import RangeError, UndefinedError
from exactmat.ring import Ring

if TYPE_CHECKING:
    from exactmat.matrix import Matrix
    from exactmat.sources import Request

_DLPACK_HOST = 1
_MACHINE_TYPES = {"i32": np.int32, "f32": np.float32, "f64": np.float64}


def address(array: Any) -> int:
    return int(array.__array_interface__["data"][0])


def _steps(array: Any) -> list[int]:
    """The strides of rows, columns and coefficients, in elements."""
    return [stride // array.itemsize for stride in (*array.strides, 0)[:3]]


def _layout(array: Any, words: int = 1) -> _core.Layout:
    return array.itemsize, words, *_steps(array), array.dtype.kind != "u"  # type: ignore[return-value]


def _readable(array: Any) -> Any:
    """The array itself if a layout can describe it, and else a copy."""
    if array.dtype.kind == "b":
        array = array.astype(np.uint8)
    if array.dtype.kind == "f" and array.itemsize < 4:
        array = array.astype(np.float32)
    if array.dtype.isnative and array.flags.aligned:
        return array
    return array.astype(array.dtype.newbyteorder("="))


# ---- In ----


def element(value: Any) -> tuple[Ring | None, Any] | None:
    if np.ma.is_masked(value):
        raise ValueError("an entry is masked")
    if not hasattr(value, "dtype") or value.dtype.kind not in "biufOU":
        return None
    if isinstance(value, np.ndarray):
        return None, list(value) if value.ndim else value[()]
    if isinstance(value, np.longdouble):  # which a float might round
        is_whole = value.is_integer()
        if not is_whole and float(value).is_integer():
            raise UndefinedError(f"the float {value} is not an integer")
        is_exact = is_whole and abs(value) < 2.0 ** (np.finfo(value.dtype).nmant + 1)
        return None, value.as_integer_ratio()[0] if is_exact else float(value)
    return None, value.item()


def import_digits(array: Any, ring: Ring, request: Request) -> Matrix:
    array = _readable(array)
    m = entries.new(array.shape, ring, request.context)
    _core.mat_import_digits(m, address(array), _layout(array))
    return m


def _from_integers(array: Any, request: Request) -> Matrix:
    ring = request.ring or Ring("Z")
    is_numbered = array.ndim == 2 and entries.may_be_numbered(ring)
    if is_numbered and request.elements == "digits":
        return import_digits(array, ring, request)
    m = entries.new(
        array.shape[:2], Ring("Z") if is_numbered else ring, request.context
    )
    length = array.shape[2] if array.ndim == 3 else 1
    _core.mat_import_coeffs(m, address(array), _layout(array), length, _steps(array)[2])
    return entries.read_integers(m, ring, request.elements) if is_numbered else m


def _from_floats(array: Any, bits: int, request: Request) -> Matrix:
    ring = request.ring
    if ring and not ring.is_exact:
        own = ring if array.ndim == 3 else ring.base
        m = entries.new(array.shape[:2], own, request.context)
        words = array.shape[2] if array.ndim == 3 else 1
        _core.mat_import_floats(m, address(array), _layout(array, words))
        return m
    largest = float(np.abs(array).max(initial=0))
    if np.isfinite(largest):
        entries.require_unrounded(largest, bits)
        integers = array.astype(np.int64)
        if np.array_equal(integers, array):
            return _from_integers(integers, request)
    return _from_objects(array, request)  # which names an entry that is no integer


def _from_objects(array: Any, request: Request) -> Matrix:
    rows, cols, *rest = array.shape
    values = array.reshape(rows * cols, *rest).tolist()
    return sources.from_entries(values, (rows, cols), request)


def _over_extension(array: Any, ring: Ring, request: Request) -> Matrix:
    """Over GF(p^k)[x], the third axis has the coefficients, which are over the field."""
    if array.ndim == 2 and array.dtype.kind in "OU":
        return _from_objects(array, request)
    rows, cols, length, *rest = (*array.shape, 1) if array.ndim == 2 else array.shape
    if length == 0:
        return entries.new((rows, cols), ring, request.context)
    stack = np.moveaxis(array.reshape(rows, cols, length, *rest), 2, 0)
    field = sources.Request(request.context, ring.base, None, request.elements)
    batch = sources.convert(stack.reshape(length * rows, cols, *rest), field)
    return _core.mat_from_coefficients(batch, ring._handle, length)


def as_matrix(source: Any, request: Request) -> Any:
    """A plain array of two axes, or of three for polynomials."""
    if np.ma.is_masked(source):
        raise ValueError("the array has masked entries")
    array = np.asarray(source)
    if array.ndim == 1 and request.shape:
        return array.reshape(request.shape)
    ring = request.ring
    inner_axes = bool(ring and ring.variable) + bool(ring and ring.inner_degree)
    if 2 <= array.ndim <= 2 + inner_axes:
        return array
    raise ValueError(
        f"an array of shape {array.shape} is no matrix: it needs two axes, or a third for "
        "coefficients over a ring with a variable"
    )


def matrix(source: Any, request: Request) -> Matrix:
    array = as_matrix(source, request)
    kind = array.dtype.kind
    if request.ring and request.ring.inner_degree:
        return _over_extension(array, request.ring, request)
    if kind in "biu":
        return _from_integers(_readable(array), request)
    if kind == "f" and array.itemsize <= 8:
        return _from_floats(_readable(array), np.finfo(array.dtype).nmant + 1, request)
    if kind in "fOU":
        return _from_objects(array, request)
    raise TypeError(f"an entry cannot be of type {array.dtype}")


def from_foreign_array(source: Any, request: Request) -> Matrix:
    """An array on a device is copied to the host by its own package."""
    if not hasattr(source, "__dlpack__"):
        return matrix(np.asarray(source), request)
    if source.__dlpack_device__()[0] == _DLPACK_HOST:
        return matrix(np.from_dlpack(source), request)
    return matrix(np.from_dlpack(source, device="cpu"), request)


# ---- Out ----


def _shape(m: Matrix) -> tuple[int, ...]:
    if m.ring.variable:
        return *m.shape, m.ring.degree or m.length()
    return m.shape


def _to_objects(m: Matrix) -> Any:
    shape = _shape(m)
    values = entries.coefficients(m, shape[2] if m.ring.variable else 1)
    return np.array(values, dtype=object).reshape(shape)


def _too_narrow(dtype: Any, cause: object) -> RangeError:
    return RangeError(f"the matrix does not fit an array of {dtype}: {cause}")


def _to_integers(m: Matrix, dtype: Any, digits: bool = False) -> Any:
    array = np.empty(m.shape if digits else _shape(m), dtype)
    length = array.shape[2] if array.ndim == 3 else 1
    try:
        if digits:
            _core.mat_export_digits(address(array), _layout(array), m)
        else:
            steps = _steps(array)
            _core.mat_export_coeffs(address(array), _layout(array), length, steps[2], m)
    except ValueError as error:
        if isinstance(error, UndefinedError):
            raise
        raise _too_narrow(dtype, error) from None
    return array


def _to_digits(m: Matrix, dtype: Any) -> Any:
    ring = m.ring
    if not ring.modulus or (ring.variable and not ring.degree):
        raise ValueError(f"digits number the elements of GF(q), not of {ring:.100}")
    if not ring.variable:
        return export(m, dtype, None)
    if ring.modulus**ring.degree <= 2**63 and (dtype is None or dtype.kind == "O"):
        return _to_integers(m, np.dtype(np.int64), digits=True).astype(
            dtype or np.int64
        )
    if dtype is not None and dtype.kind in "iu":
        return _to_integers(m, dtype, digits=True)
    if dtype is not None and dtype.kind != "O":
        raise TypeError(f"digits are integers, not {dtype}")
    powers = np.array([ring.modulus**k for k in range(ring.degree)], dtype=object)
    return _to_objects(m) @ powers


def _narrowed(array: Any, dtype: Any) -> Any:
    """The array in a type of floats or of truth values, if no entry changes."""
    try:
        with np.errstate(over="ignore"):
            result = array.astype(dtype)
    except OverflowError as error:
        raise _too_narrow(dtype, error) from None
    # NumPy would compare an integer with a float by rounding it. Python does not.
    wide = array.dtype if array.dtype.kind == "f" else object
    if not np.all((result.astype(wide) == array.astype(wide)) | (array != array)):  # noqa: PLR0124
        raise _too_narrow(dtype, "an entry would change")
    return result


def export(m: Matrix, dtype: Any, elements: Elements) -> Any:
    ring = m.ring
    dtype = None if dtype is None else np.dtype(dtype)
    if dtype is not None and not dtype.isnative:
        return export(m, dtype.newbyteorder("="), elements).astype(dtype)
    if ring.inner_degree:
        (rows, cols), length = m.shape, m.length()
        stack = export(_core.mat_coefficients(m, 0, length), dtype, elements)
        return np.moveaxis(stack.reshape(length, rows, cols, *stack.shape[2:]), 0, 2)
    if entries.element_flags(elements) == _core.READ_DIGITS:
        return _to_digits(m, dtype)

    if dtype is None and not ring.is_exact:
        array = np.empty(_shape(m), _MACHINE_TYPES[ring.base])
        _core.mat_export_floats(address(array), _layout(array, ring.degree or 1), m)
        return array
    if dtype is None and ring.base != "Q":
        try:
            return _to_integers(m, np.dtype(_MACHINE_TYPES.get(ring.base, np.int64)))
        except RangeError:
            return _to_objects(m)
    if dtype is None or dtype.kind == "O":
        return _to_objects(m)
    if dtype.kind in "iu":
        return _to_integers(m, dtype)
    if dtype.kind in "bf" and dtype.itemsize <= 8:
        return _narrowed(export(m, None, None), dtype)
    raise TypeError(f"cannot make an array of {dtype}")
